"""Transforms of an array that the ranks of an mpi4py communicator share.

A box is a tuple of slices, one for each axis: `whole[box]` is the part that a rank holds.
"""

import operator
import weakref
from collections.abc import Sequence
from typing import Any, TypeAlias

from . import _core
from ._arguments import max_threads
from ._devices import open_device
from ._eager import Eager, is_packed
from ._frameworks import Array
from ._jobs import type_name
from ._numpy import framework_of

__all__ = ["Box", "Plan", "brick", "explain", "pencil", "slab"]

Box: TypeAlias = tuple[slice, ...]
_Pairs: TypeAlias = list[tuple[int, int]]

# In the order of their numbers in the C interface.
_KINDS = ("dft", "batch", "real", "dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
_PRECISIONS = ("fp32", "fp64", "two-float")
_NORMS = ("backward", "ortho", "forward", "none")
_TRANSPORTS = ("automatic", "device", "host")


def _number(choice: str, choices: Sequence[str], name: str) -> int:
    if choice not in choices:
        raise ValueError(f"{name} is {choice!r}: give one of {', '.join(choices)}")
    return choices.index(choice)


def _integers(numbers: Sequence[int]) -> list[int]:
    return [operator.index(number) for number in numbers]


def _box(pairs: _Pairs) -> Box:
    return tuple(slice(start, start + count) for start, count in pairs)


def _pairs(box: Box, shape: Sequence[int], name: str) -> _Pairs:
    if len(box) != len(shape) or any(not isinstance(part, slice) or part.step not in (None, 1) for part in box):
        raise ValueError(f"{name} is {box!r}: give a slice without a step for each of the {len(shape)} axes")
    pairs = []
    for part, extent in zip(box, shape, strict=True):
        start, stop = _integers([part.start or 0, extent if part.stop is None else part.stop])
        if not 0 <= start <= stop <= extent:
            raise ValueError(f"{name} has {start}:{stop} on an axis of {extent}: stay within the shape {tuple(shape)}")
        pairs.append((start, stop - start))
    return pairs


def _problem(
    shape: Sequence[int], kinds: str | Sequence[str], precision: str, inverse: bool, in_place: bool, norm: str
) -> _core.DistributedProblem:
    if isinstance(kinds, str):
        kinds = ["dft" if kinds == "real" else kinds] * (len(shape) - 1) + [kinds]
    numbers = [_number(kind, _KINDS, "a kind") for kind in kinds]
    choices = _number(precision, _PRECISIONS, "precision"), int(bool(inverse)), int(bool(in_place))
    return _core.distributed_problem(_integers(shape), numbers, *choices, _number(norm, _NORMS, "norm"))


def _boxes(problem: _core.DistributedProblem, input_box: Box, output_box: Box) -> tuple[_Pairs, _Pairs]:
    return _pairs(input_box, problem.input_shape, "input_box"), _pairs(output_box, problem.output_shape, "output_box")


def slab(shape: Sequence[int], axis: int, size: int, rank: int) -> Box:
    """A rank's box when `size` ranks cut only this axis."""
    return _box(_core.slab(_integers(shape), axis + len(shape) * (-len(shape) <= axis < 0), size, rank))


def pencil(shape: Sequence[int], axis: int, size: int, rank: int) -> Box:
    """A rank's box when this axis is whole, and `size` ranks cut the first two of the others."""
    return _box(_core.pencil(_integers(shape), axis + len(shape) * (-len(shape) <= axis < 0), size, rank))


def brick(shape: Sequence[int], grid: Sequence[int], rank: int) -> Box:
    """A rank's box when axis i is cut into grid[i] blocks, which the ranks take in row-major order."""
    return _box(_core.brick(_integers(shape), _integers(grid), rank))


def explain(
    shape: Sequence[int],
    input_boxes: Sequence[Box],
    output_boxes: Sequence[Box],
    *,
    kinds: str | Sequence[str] = "dft",
    precision: str = "fp64",
    inverse: bool = False,
    on_gpus: bool = False,
) -> str:
    """The bytes and messages of each exchange, for a rank with each pair of boxes. It needs no MPI."""
    if len(input_boxes) != len(output_boxes) or not input_boxes:
        counts = f"{len(input_boxes)} input boxes and {len(output_boxes)} output boxes"
        raise ValueError(f"there are {counts}: give one of each for each rank")
    problem = _problem(shape, kinds, precision, inverse, False, "backward")
    return problem.explain([_boxes(problem, *pair) for pair in zip(input_boxes, output_boxes, strict=True)], on_gpus)


class Plan:
    """A transform of an array of `shape`, of which this rank has `input_box` and wants `output_box`.

    `kinds` is one for each axis, or one for all; "real" then halves the last. With a real axis, `shape` is that of the
    real array. Making a plan, calling it and closing it are collective: what one rank raises, all do. A signal's
    Python handler runs when the call is complete, on its own rank.
    """

    def __init__(
        self,
        comm: Any,
        shape: Sequence[int],
        input_box: Box,
        output_box: Box,
        *,
        kinds: str | Sequence[str] = "dft",
        precision: str = "fp64",
        inverse: bool = False,
        norm: str = "backward",
        in_place: bool = False,
        device: object = "cpu",
        transport: str = "automatic",
    ) -> None:
        from ._network import Network, signals_deferred  # only now, since importing mpi4py starts MPI

        self._network = Network(comm)
        self._signals_deferred = signals_deferred
        self._free = weakref.finalize(self, self._network.close)

        def read() -> tuple[str, _core.DistributedProblem, _Pairs, _Pairs, int]:
            problem = _problem(shape, kinds, precision, inverse, in_place, norm)
            boxes = _boxes(problem, input_box, output_box)
            return open_device(str(device)).name, problem, *boxes, _number(transport, _TRANSPORTS, "transport")

        try:
            with signals_deferred():
                arguments = self._network.together(read)
                self._transform: _core.Distributed | None = _core.Distributed(self._network, *arguments)
        except Exception:
            self._free()
            raise
        self._device, problem, input_pairs, output_pairs, _ = arguments
        self._is_in_place = in_place
        self.input_shape = tuple(count for _, count in input_pairs)
        self.output_shape = tuple(count for _, count in output_pairs)
        self.input_dtype = type_name(precision, not problem.has_real_input)
        self.output_dtype = type_name(precision, not problem.has_real_output)
        self.scratch_bytes = self._transform.scratch_bytes

    def __call__(self, x: Array, *, out: Array = None, workers: int | None = None) -> Array:
        """Returns when this rank's output is complete. In place, `out` starts where `x` does; by default it is `x`.

        `workers` is as in SciPy. By default a rank has one thread, unless it is the only rank.
        """
        transform = self._open()
        if out is None and self._is_in_place:
            out = x
        with self._signals_deferred():
            kept, out, arguments = self._network.together(lambda: self._ready(x, out, workers))
            transform.run(*arguments)
        del kept
        return out

    def explain(self) -> str:
        """What `loomfft.mpi.explain` says, and this rank's transport and memory."""
        return self._open().explain()

    def close(self) -> None:
        """Frees the scratch, and the plan's duplicate of the communicator."""
        self._transform = None
        self._free()

    def __enter__(self) -> "Plan":
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def _open(self) -> _core.Distributed:
        if self._transform is None:
            raise ValueError("the plan is closed")
        return self._transform

    def _ready(self, x: Array, out: Array, workers: int | None) -> tuple[Array, Array, tuple[int, int, bool, int, int]]:
        """The two arrays, and the arguments of the launch."""
        framework, x, _ = framework_of(x)
        if not isinstance(framework, Eager) or getattr(x, "requires_grad", False):
            raise TypeError("x is traced or needs gradients: give an array of NumPy or CuPy, or a plain tensor")
        x = framework.adopt(x)
        shape, _, dtype = framework.layout(x)
        if shape != self.input_shape:
            raise ValueError(f"x has the shape {shape}, but this rank's input box has {self.input_shape}")
        if "complex" in dtype and "complex" not in self.input_dtype:
            raise TypeError(f"x has the type {dtype}, but the plan's input is real")
        place = framework.place(x)
        if place not in ("cpu", self._device):
            raise ValueError(f"x lies on {place}, but the plan is for {self._device}: move it, or plan for that device")
        x = framework.packed(x, self.input_dtype)

        if out is None:
            out = framework.empty(self.output_shape, self.output_dtype, x)
        framework.check_fits(out, self.output_shape, self.output_dtype, x)
        source, target, given = (_core.address(framework.export(array)) for array in (x, framework.adopt(out), out))
        if target != given or not is_packed(framework.layout(out)):
            raise ValueError("out has gaps, is not aligned or is not row-major: give a contiguous array")
        queue, is_captured = framework.stream(x)
        if is_captured:
            raise NotImplementedError("a graph cannot capture a distributed transform: call it outside the capture")
        threads = max_threads(workers)
        framework.mark_written(out)
        return x, out, (source, target, place != self._device, queue, threads)
