"""Runs the command that LOOMFFT_COMMAND names, in a fresh folder."""

import functools
import os
import subprocess
from pathlib import Path

import pytest


@functools.cache
def best_device(path):
    """Finding it starts every driver, which takes longer than a small transform."""
    return subprocess.run([path, "devices"], capture_output=True, text=True, check=True).stdout.split()[0]


class Command:
    def __init__(self, path):
        self.path = path

    def run(self, *arguments, **options):
        if arguments[:1] in (("fft",), ("convolve",), ("nufft",)) and not any(
            str(word).startswith("--device") for word in arguments
        ):
            arguments = (arguments[0], "--device", best_device(self.path), *arguments[1:])
        return subprocess.run([self.path, *map(str, arguments)], capture_output=True, **options)

    def __call__(self, *arguments):
        """The output of a run that must succeed."""
        result = self.run(*arguments, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout

    def fails(self, *arguments, **options):
        """The message of a run that must fail in an orderly way."""
        result = self.run(*arguments, text=True, **options)
        assert result.returncode in (1, 2), result.stdout + result.stderr
        assert not result.stdout
        return result.stderr


@pytest.fixture
def loomfft(tmp_path, monkeypatch):
    command = Command(Path(os.environ["LOOMFFT_COMMAND"]).resolve())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOOMFFT_CACHE_DIR", "")
    return command
