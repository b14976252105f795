"""Moves NumPy's arrays to each framework and device, and back; and compares results."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass

import jax
import numpy as np
import torch

LONG = bool(os.environ.get("LOOMFFT_LONG_TESTS"))
HAS_NVIDIA_GPU = shutil.which("nvidia-smi") is not None


def examples(count):
    return 20 * count if LONG else (count + 1) // 2


@dataclass(frozen=True)
class Home:
    name: str
    put: Callable
    get: Callable
    holds: Callable
    is_eager: bool = True
    is_gpu: bool = False

    def __str__(self):
        return self.name

    def examples(self, count):
        """Each new plan is compiled on a GPU, and each new shape in JAX."""
        return examples(count // 8 if self.is_gpu or not self.is_eager else count)

    def result(self, array):
        assert self.holds(array), f"{type(array)} is not of {self.name}"
        return self.get(array)


def torch_home(kind):
    return Home(
        f"torch_{kind}",
        lambda array: torch.from_numpy(array.copy()).to(kind),
        lambda tensor: tensor.cpu().resolve_conj().numpy(),
        lambda tensor: isinstance(tensor, torch.Tensor) and tensor.device.type == kind,
        is_gpu=kind != "cpu",
    )


def jax_home(platform):
    return Home(
        f"jax_{platform}",
        lambda array: jax.device_put(array, jax.devices(platform)[0]),
        np.asarray,
        lambda array: isinstance(array, jax.Array) and array.devices() == {jax.devices(platform)[0]},
        is_eager=False,
        is_gpu=platform != "cpu",
    )


NUMPY = Home("numpy", np.array, np.asarray, lambda array: type(array) is np.ndarray)
HOMES = [NUMPY, torch_home("cpu"), jax_home("cpu")]
if HAS_NVIDIA_GPU:
    import cupy

    HOMES.append(Home("cupy", cupy.array, cupy.asnumpy, lambda array: isinstance(array, cupy.ndarray), is_gpu=True))
    HOMES += [torch_home("cuda")] if torch.cuda.is_available() else []
    HOMES += [jax_home("gpu")] if jax.default_backend() == "gpu" else []


def random(shape, dtype="complex128", seed=0):
    generator = np.random.default_rng(seed)
    dtype = np.dtype(dtype)
    if dtype.kind in "biu":
        return generator.integers(-100 if dtype.kind == "i" else 0, 2 if dtype.kind == "b" else 100, shape).astype(
            dtype
        )
    values = generator.standard_normal(shape)
    return np.array(values + 1j * generator.standard_normal(shape) if dtype.kind == "c" else values, dtype)


def widened(array):
    """In long double, so that SciPy's result is the more accurate."""
    return array.astype(np.clongdouble if array.dtype.kind == "c" else np.longdouble)


def assert_close(result, expected, scale=None):
    """Within the library's bound for awkward lengths of a few thousand, relative to the norm or to `scale`."""
    assert result.shape == expected.shape
    bound = 3 * (2 * np.sqrt(14) + 1) * np.finfo(result.dtype).eps / 2
    norm = np.linalg.norm(np.ravel(expected))
    assert np.linalg.norm(np.ravel(result - expected)) <= bound * max(norm, scale or 0)
