"""loomfft.mpi against SciPy. Every rank runs every test."""

import re
import signal
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from loomfft import mpi
from mpi4py import MPI

COMM = MPI.COMM_WORLD
ME = COMM.size, COMM.rank
IS_LAST = COMM.rank == COMM.size - 1
FUNCTIONS = {
    ("dft", False): scipy.fft.fftn,
    ("dft", True): scipy.fft.ifftn,
    ("real", False): scipy.fft.rfftn,
    ("real", True): scipy.fft.irfftn,
    ("dct2", False): scipy.fft.dctn,
    ("dst2", True): scipy.fft.idstn,
}


def drawn(shape, is_complex=True):
    parts = np.random.default_rng(5).standard_normal((2, *shape))
    return parts[0] + 1j * parts[1] if is_complex else parts[0]


def assert_close(result, whole, box, tolerance=1e-14):
    assert result.shape == whole[box].shape
    assert np.linalg.norm(result - whole[box]) <= tolerance * np.linalg.norm(whole)


def slab_plan(shape=(12, 10), **options):
    return mpi.Plan(COMM, shape, mpi.slab(shape, 0, *ME), mpi.slab(shape, -1, *ME), **options)


@pytest.mark.parametrize("shape", [(600,), (2, 30), (9, 8, 10), (96, 64, 128)], ids=str)
@pytest.mark.parametrize(("kinds", "inverse"), FUNCTIONS)
def test_results_are_scipys(shape, kinds, inverse):
    is_c2r = (kinds, inverse) == ("real", True)
    x = drawn((*shape[:-1], shape[-1] // 2 + 1) if is_c2r else shape, kinds == "dft" or is_c2r)
    expected = FUNCTIONS[kinds, inverse](x, norm="ortho")
    boxes = mpi.slab(x.shape, 0, *ME), (mpi.pencil if len(shape) > 1 else mpi.slab)(expected.shape, 0, *ME)
    with mpi.Plan(COMM, shape, *boxes, kinds=kinds, inverse=inverse, norm="ortho") as plan:
        result = plan(x[boxes[0]])
    assert result.dtype == expected.dtype
    assert_close(result, expected, boxes[1])


@pytest.mark.parametrize("device", ["cpu", "vulkan"])
@pytest.mark.parametrize("in_place", [False, True])
def test_it_writes_into_the_array_that_it_is_given(device, in_place):
    x = drawn((12, 10)).astype(np.complex64)
    box = mpi.slab(x.shape, 1, *ME)
    plan = mpi.Plan(COMM, x.shape, box, box, precision="fp32", in_place=in_place, device=device)
    mine = x[box].copy()
    out = mine if in_place else np.empty_like(mine)
    assert (plan(mine) if in_place else plan(mine, out=out)) is out
    assert_close(out, scipy.fft.fftn(x), box, 1e-6)


@pytest.mark.parametrize("transport", ["automatic", "host"])
def test_cupy_arrays_stay_on_their_gpu_and_stream(transport):
    cupy = pytest.importorskip("cupy")
    x = drawn((96, 80))
    with slab_plan(x.shape, device="cuda", transport=transport) as plan, cupy.cuda.Stream(non_blocking=True):
        result = plan(cupy.asarray(x[mpi.slab(x.shape, 0, *ME)]) * 2).get()
    assert_close(result, scipy.fft.fftn(2 * x), mpi.slab(x.shape, 1, *ME))


def test_it_writes_into_a_mapped_file(tmp_path):
    x = drawn((12, 10))
    plan = slab_plan()
    out = np.memmap(tmp_path / f"out{COMM.rank}", plan.output_dtype, "w+", shape=plan.output_shape)
    assert plan(x[mpi.slab(x.shape, 0, *ME)], out=out) is out
    assert_close(out, scipy.fft.fftn(x), mpi.slab(x.shape, 1, *ME))


def test_an_interrupt_amid_one_ranks_messages_is_raised_after_them(monkeypatch):
    x = drawn((96, 80))
    plan = slab_plan(x.shape)
    out = np.empty(plan.output_shape, complex)
    arguments = x[mpi.slab(x.shape, 0, *ME)]
    if IS_LAST:
        monkeypatch.setattr(plan._network, "progress", lambda: signal.raise_signal(signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            plan(arguments, out=out)
    else:
        plan(arguments, out=out)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    assert_close(out, scipy.fft.fftn(x), mpi.slab(x.shape, 1, *ME))


def assert_all_raise(kind, message, call):
    with pytest.raises(kind, match=message) as raised:
        call()
    assert len(set(COMM.allgather(str(raised.value)))) == 1


@pytest.mark.parametrize(
    ("mistake", "kind", "message"),
    [
        ({"norm": "fast"}, ValueError, "on rank 2: norm is 'fast'"),
        ({"inverse": True}, ValueError, "direction is forward on rank 0, but inverse on rank 2"),
        ({"device": "abacus"}, ValueError, "abacus"),
        ({"shape": (12, 10.5)}, TypeError, "integer"),
        ({"input_box": np.s_[8:11, :]}, ValueError, "leave out 10 of the 120"),
        ({"input_box": np.s_[7:, :]}, ValueError, "ranks 1 and 2 overlap"),
        ({"output_box": np.s_[:, 7:11]}, ValueError, "7:11 on an axis of 10"),
        ({"output_box": np.s_[:, ::2]}, ValueError, "without a step"),
    ],
)
def test_one_ranks_mistake_in_planning_is_raised_on_all(mistake, kind, message):
    shape = 12, 10
    arguments = {"shape": shape, "input_box": mpi.slab(shape, 0, *ME), "output_box": mpi.slab(shape, 1, *ME)}
    assert_all_raise(kind, message, lambda: mpi.Plan(COMM, **arguments | (mistake if IS_LAST else {})))


def test_one_ranks_mistake_in_a_call_is_raised_on_all():
    plan = slab_plan(kinds="dct2")
    x = np.ones(plan.input_shape)
    for mistake, kind, message in [
        ({"x": x[1:]}, ValueError, "x has the shape"),
        ({"x": x + 1j}, TypeError, "input is real"),
        ({"out": np.empty(plan.output_shape, "f4")}, TypeError, "out has the type"),
        ({"out": np.empty(plan.output_shape, order="F")}, ValueError, "contiguous"),
        ({"workers": 0}, ValueError, "workers must not be zero"),
    ]:
        arguments = {"x": x} | (mistake if IS_LAST else {})
        assert_all_raise(kind, message, lambda arguments=arguments: plan(**arguments))
    assert_close(plan(x), scipy.fft.dctn(np.ones((12, 10))), mpi.slab((12, 10), 1, *ME))
    plan.close()
    assert_all_raise(ValueError, "closed", lambda: plan(x))


def test_explain_needs_no_plan():
    boxes = [[mpi.slab((12, 12), axis, COMM.size, rank) for rank in range(COMM.size)] for axis in (0, 1)]
    text = mpi.explain((12, 12), *boxes)
    assert f"exchange 1: {12 * 12 * 16 * 2 // 3} bytes in 6 messages" in text
    assert slab_plan((12, 12)).explain().startswith(text)


def test_the_manuals_example_holds_its_assertion():
    page = (Path(__file__).parents[2] / "docs/mpi.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.S)
    assert "assert " in example
    exec(example, {})
