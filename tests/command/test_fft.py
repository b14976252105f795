"""`loomfft fft` against NumPy, on files as people save them."""

import gzip
import io
import pickle
import resource
from pathlib import Path

import numpy as np
import pytest


def random_array(shape, dtype="c16"):
    real, imaginary = np.random.default_rng(1).uniform(-100, 100, (2, *shape))
    kind = np.dtype(dtype).kind
    return {"c": real + 1j * imaginary, "b": real > 0, "u": abs(real)}.get(kind, real).astype(dtype)


def saved(array, **options):
    stream = io.BytesIO()
    np.lib.format.write_array(stream, array, **options)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


def with_shape(shape):
    return with_header(f"{{'descr': '<c8', 'fortran_order': False, 'shape': {shape}}}")


def transform(loomfft, content, *options):
    Path("in.npy").write_bytes(content)
    loomfft("fft", "in.npy", "out.npy", *options)
    return np.load("out.npy")


def assert_matches(result, expected):
    assert result.shape == expected.shape
    assert np.linalg.norm(result - expected) <= 10 * np.finfo(result.dtype).eps * np.linalg.norm(expected)


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("code", ["c8", "c16", "f2", "f4", "f8", "b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"])
def test_every_type_is_promoted_as_in_numpy(loomfft, order, code):
    array = random_array((6, 35), order + code)
    result = transform(loomfft, saved(array))
    assert result.dtype == ("c8" if code in ("c8", "f2", "f4") else "c16")
    assert_matches(result, np.fft.fftn(array.astype("c16")))


def test_every_half_is_read_exactly(loomfft):
    halves = np.arange(1 << 16, dtype="u2").view("f2").reshape(-1, 1)
    np.testing.assert_array_equal(transform(loomfft, saved(halves), "--axes", 1).real, halves)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_header_version_is_read(loomfft, version):
    array = random_array((131,))
    assert_matches(transform(loomfft, saved(array, version=version)), np.fft.fft(array))


def test_a_header_from_another_writer_is_read(loomfft):
    array = random_array((2, 3), "<c8")
    content = with_header('{"shape":(2L,3L),"fortran_order":False,"descr":"<c8"}\n', array.tobytes())
    assert_matches(transform(loomfft, content), np.fft.fftn(array))


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("axes", [(0,), (1,), (-1,), (0, 2), (-1, -2), (2, 0, 1)])
def test_the_chosen_axes_are_transformed(loomfft, order, axes):
    array = np.asarray(random_array((5, 67, 12)), order=order)
    assert_matches(transform(loomfft, saved(array), "--axes", *axes), np.fft.fftn(array, axes=axes))


@pytest.mark.parametrize("norm", ["backward", "ortho", "forward"])
@pytest.mark.parametrize(("flags", "function"), [([], np.fft.fftn), (["--inverse"], np.fft.ifftn)])
def test_direction_and_norm_are_numpys(loomfft, norm, flags, function):
    array = random_array((3, 10, 9))
    result = transform(loomfft, saved(array), "--axes=1,2", "--norm", norm, "--device", "cpu", *flags)
    assert_matches(result, function(array, axes=(1, 2), norm=norm))


def test_a_long_prime_length_matches(loomfft):
    array = random_array((100003,))
    assert_matches(transform(loomfft, saved(array)), np.fft.fft(array))


@pytest.mark.parametrize("shape", [(0, 16), (3, 0, 16)])
def test_an_empty_batch_keeps_its_shape(loomfft, shape):
    result = transform(loomfft, saved(np.zeros(shape, "f4")), "--axes", -1)
    assert (result.shape, result.dtype) == (shape, "c8")


def archive():
    stream = io.BytesIO()
    np.savez(stream, np.ones(4))
    return stream.getvalue()


BAD_FILES = {
    "it is empty": b"",
    "cut short, inside its header": saved(np.ones(8))[:40],
    "needs 64 bytes of data, and it has 59": saved(np.ones(8))[:-5],
    "needs 8000000000000 bytes of data, and it has 0": with_shape((10**6, 10**6)),
    "not a .npy file": b"1,2,3\n4,5,6\n",
    "zip archive": archive(),
    "gzip": gzip.compress(saved(np.ones(8))),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(100),
    "describe a raw input with --dtype": np.float32(-0.0).tobytes()[::-1] * 8,
    "it is a pickle": pickle.dumps(np.ones(4)),
    "pickled Python objects": saved(np.array([1, "a"], dtype=object)),
    "structured": saved(np.zeros(3, dtype=[("x", "f4"), ("y", "f4")])),
    "type 'U2', which is not a number": saved(np.array(["ab"])),
    "long doubles": with_header("{'descr': '<f16', 'fortran_order': False, 'shape': (1,)}", bytes(16)),
    "version 9": b"\x93NUMPY\x09\x00" + bytes(100),
    "header is damaged": with_header("{'descr': '<c8', 'shape': (1,)}", bytes(8)),
    "negative extent": with_shape((-4,)),
    "beyond any memory": with_shape((2**32, 2**32)),
    "shape is beyond": with_shape((10**30,)),
    "no axis to transform": saved(np.array(1.0)),
    "extent": saved(np.ones((4, 0))),
    "at most 64 extents": with_shape((1,) * 65),
    "16": saved(np.ones((1,) * 17)),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_refused_with_its_cause(loomfft, cause):
    Path("in.npy").write_bytes(BAD_FILES[cause])
    assert cause in loomfft.fails("fft", "in.npy", "out.npy")
    assert [path.name for path in Path().iterdir()] == ["in.npy"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("none.npy out.npy", "cannot read none.npy: No such file"),
        (". out.npy", "it is a folder"),
        ("in.npy none/out.npy", "cannot write none/out.npy: No such file"),
        ("in.npy .", "Is a directory"),
        ("in.npy", "OUT is required"),
        ("in.npy out.npy --axes 2", "axis 2 is out of range"),
        ("in.npy out.npy --axes 1 -1", "listed twice"),
        ("in.npy out.npy --axes x", "--axes"),
        ("in.npy out.npy --norm unit", "ortho"),
        ("in.npy out.npy --device abacus", "abacus"),
    ],
)
def test_a_bad_argument_is_refused_with_its_cause(loomfft, arguments, cause):
    np.save("in.npy", np.ones((2, 3)))
    assert cause in loomfft.fails("fft", *arguments.split())


def test_a_failed_write_leaves_the_old_output(loomfft):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    np.save("in.npy", np.ones(10000))
    Path("out.npy").write_text("old")
    message = loomfft.fails("fft", "in.npy", "out.npy", "--device", "cpu", preexec_fn=limit_file_size)
    assert "cannot write out.npy: File too large" in message
    assert Path("out.npy").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == ["in.npy", "out.npy"]


def test_the_output_may_replace_the_input_through_a_link(loomfft):
    array = random_array((20,))
    np.save("data.npy", array)
    Path("data.npy").chmod(0o600)
    Path("link.npy").symlink_to("data.npy")
    loomfft("fft", "data.npy", "link.npy")
    assert Path("link.npy").is_symlink()
    assert Path("data.npy").stat().st_mode & 0o777 == 0o600
    assert_matches(np.load("data.npy"), np.fft.fft(array))


def test_pipes_serve_as_files(loomfft):
    array = random_array((300, 300))
    result = loomfft.run("fft", "/dev/stdin", "/dev/stdout", input=saved(array))
    assert result.returncode == 0, result.stderr
    assert_matches(np.load(io.BytesIO(result.stdout)), np.fft.fftn(array))


@pytest.mark.parametrize("dtype", ["complex64", "float16", "int16", "uint8", "bool", ">c16", ">f4", "<u4", "i8"])
@pytest.mark.parametrize("shape", ["4x6", "4,6", None])
def test_raw_binary_is_read_as_described(loomfft, dtype, shape):
    array = random_array((4, 6) if shape else (24,), dtype)
    result = transform(loomfft, array.tobytes(), "--dtype", dtype, *(["--shape", shape] if shape else []))
    assert_matches(result, np.fft.fftn(array.astype("c16")))


def test_raw_binary_may_come_through_a_pipe_and_into_the_other_commands(loomfft):
    pairs = random_array((200_000, 2), "i2")
    options = ["--dtype", "int16", "--shape", "200000x2", "--input-layout", "interleaved"]
    result = loomfft.run("fft", "/dev/stdin", "out.npy", *options, input=pairs.tobytes())
    assert result.returncode == 0, result.stderr
    assert_matches(np.load("out.npy"), np.fft.fft(pairs @ [1, 1j]))

    signal, other = random_array((9,), "f8"), random_array((9,), "c16").imag
    signal.tofile("in.raw")
    np.save("other.npy", other)
    loomfft("convolve", "in.raw", "other.npy", "out.npy", "--dtype", "float64")
    assert_matches(np.load("out.npy"), np.convolve(signal, other))
    loomfft("nufft", 1, "other.npy", "in.raw", "out.npy", "--dtype", "float64", "--modes", 2, "--tolerance", 1e-10)
    np.testing.assert_allclose(np.load("out.npy"), [signal @ np.exp(-1j * other), signal.sum()], atol=1e-6)


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (bytes(31), "--dtype c8 --shape 2x2", "cut short: --shape and --dtype describe 32 bytes, and it has 31"),
        (bytes(64), "--dtype c8 --shape 2x2", "too long: --shape and --dtype describe 32 bytes, and it has 64"),
        (bytes(8), "--dtype c8 --shape 1000000x1000000", "cut short"),
        (bytes(30), "--dtype float32", "30 bytes are not whole elements of 4"),
        (b"", "--dtype float32", "it is empty"),
        (saved(np.ones(8)), "--dtype float64", "it is a .npy file"),
        (saved(np.ones(8)), "--dtype uint8 --shape 2", "it is a .npy file"),
        (bytes(8), "--dtype float", "--dtype is 'float'"),
        (bytes(8), "--shape 2", "--dtype"),
        (bytes(8), "--dtype f4 --shape 2x0", "not a shape"),
    ],
)
def test_raw_binary_that_does_not_fit_its_description_is_refused(loomfft, content, options, cause):
    Path("in.raw").write_bytes(content)
    assert cause in loomfft.fails("fft", "in.raw", "out.npy", *options.split())
    assert [path.name for path in Path().iterdir()] == ["in.raw"]
