"""Runs the command that LOOMFFT_COMMAND names, in a fresh folder."""

import os
import subprocess
from pathlib import Path

import pytest


class Command:
    def __init__(self, path):
        self.path = path

    def run(self, *arguments, **options):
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
    return command
