"""`loomfft nufft` against NumPy's direct sums, and its benchmark."""

import json
from pathlib import Path

import numpy as np
import pytest

rng = np.random.default_rng(7)


def noise(*shape):
    return rng.standard_normal(shape) + 1j * rng.standard_normal(shape)


def matrix(points, frequencies, sign):
    return np.exp(sign * 1j * frequencies @ points.T.astype(float))


def modes_of(*shape):
    return np.stack(np.meshgrid(*(np.arange(n) - n // 2 for n in shape), indexing="ij"), -1).reshape(-1, len(shape))


def run(loomfft, kind, points, values, *options):
    np.save("x.npy", points)
    np.save("in.npy", values)
    loomfft("nufft", kind, "x.npy", "in.npy", "out.npy", *options)
    return np.load("out.npy")


def assert_close(got, wanted, tolerance):
    assert got.shape == wanted.shape
    assert np.linalg.norm(got - wanted) <= 2 * tolerance * np.linalg.norm(wanted)


def test_type_1_takes_a_batch_in_any_order_and_keeps_the_precision(loomfft):
    points = np.asfortranarray(rng.uniform(-9, 9, (300, 2)).astype(">f4"))
    strengths = np.asfortranarray(noise(2, 3, 300).astype(np.complex64))
    got = run(loomfft, 1, points, strengths, "--modes", "7x10", "--tolerance", "1e-5")
    assert got.dtype == np.complex64
    assert_close(got, (strengths @ matrix(points, modes_of(7, 10), 1).T).reshape(2, 3, 7, 10), 1e-5)


def test_real_and_integer_strengths_give_all_modes_in_fft_order(loomfft):
    points, strengths = rng.uniform(-3, 3, 50), rng.integers(-9, 9, 50)
    got = run(loomfft, 1, points, strengths, "--modes", 9, "--fft-order", "--sign", -1, "--tolerance", "1e-12")
    assert_close(got, np.fft.ifftshift(matrix(points[:, None], modes_of(9), -1) @ strengths), 1e-12)


def test_type_2_and_the_adjoint_of_type_1_read_the_modes_shape(loomfft):
    points, modes = rng.uniform(-3, 3, (40, 3)), noise(4, 5, 6)
    wanted = modes.ravel() @ matrix(points, modes_of(4, 5, 6), -1)
    assert_close(run(loomfft, 2, points, modes), wanted, 1e-6)
    assert_close(run(loomfft, 1, points, modes, "--adjoint", "--real"), wanted.real, 2e-6)


def test_type_3_goes_both_ways(loomfft):
    points, targets = rng.uniform(90, 100, (60, 2)), rng.uniform(-5, 2, (30, 2))
    np.save("s.npy", targets)
    forward, strengths, values = matrix(points, targets, 1), noise(60), noise(30)
    assert_close(run(loomfft, 3, points, strengths, "--targets", "s.npy"), forward @ strengths, 1e-6)
    assert_close(run(loomfft, 3, points, values, "--targets", "s.npy", "--adjoint"), values @ forward.conj(), 1e-6)


def test_spreading_alone_keeps_the_sum_and_empty_inputs_work(loomfft):
    grid = run(loomfft, 1, rng.uniform(-3, 3, (20, 2)), np.ones(20), "--modes", "20x30", "--skip-fft")
    assert (grid.shape, grid.dtype) == ((20, 30), np.float64)
    assert grid.sum() == pytest.approx(20, rel=1e-5)
    assert not run(loomfft, 1, np.zeros((0, 1)), np.zeros(0), "--modes", 5).any()
    assert run(loomfft, 1, np.zeros(3), np.zeros((0, 3)), "--modes", 5).shape == (0, 5)


@pytest.mark.parametrize(
    ("points", "values", "options", "message"),
    [
        (np.array([0, np.nan, 1]), np.ones(3), [1, "--modes", 4], "at index 1"),
        (np.zeros((3, 4)), np.ones(3), [1, "--modes", 4], "a row of 1, 2 or 3"),
        (np.zeros(3), np.ones(4), [1, "--modes", 4], "must end in (3)"),
        (np.zeros(3), np.ones(3), [1], "--modes is missing"),
        (np.zeros(3), np.ones(3), [1, "--modes", "4x4"], "have 1 coordinates"),
        (np.zeros(3), np.ones(3), [3], "--targets"),
        (np.zeros(3), np.ones(3), [2, "--precision", "fp32", "--tolerance", "1e-9"], "out of reach"),
    ],
)
def test_bad_input_is_explained_and_the_output_stays(loomfft, points, values, options, message):
    np.save("x.npy", points)
    np.save("in.npy", values)
    Path("out.npy").write_text("earlier")
    assert message in loomfft.fails("nufft", options[0], "x.npy", "in.npy", "out.npy", *options[1:])
    assert Path("out.npy").read_text() == "earlier"


def test_the_benchmark_checks_every_case_and_names_a_bad_peer(loomfft):
    text = loomfft("bench", "nufft", "--device", "cpu", "--points", 2000, "--json", "r.json")
    cases = json.loads(Path("r.json").read_text())["cases"]
    assert sum(case["group"] == "uniform" for case in cases) == 12
    for case in cases:
        assert case["case"] in text
        assert 0 < case["loomfft"]["error"] <= 2 * case["loomfft"]["tolerance"]
    assert "cannot load the peer" in loomfft.fails("bench", "nufft", "--device", "cpu", "--nufft-peer", "./none.so")
    assert "runs by itself" in loomfft.fails("bench", "nufft", "pow2")
