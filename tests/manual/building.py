"""The build folder that LOOMFFT_BUILD names, by default build/, and the tools that CMake found for it."""

import functools
import os
import re
import subprocess
from pathlib import Path

import pytest
from blocks import ROOT

BUILD = Path(os.environ.get("LOOMFFT_BUILD", ROOT / "build")).resolve()


@functools.cache
def settings():
    return dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.M))


def go_without(what):
    if settings()["LOOMFFT_WERROR"] == "ON":
        pytest.fail(f"there is no {what}: tools/test installs it")
    pytest.skip(f"there is no {what}")


def has(variable):
    return not settings().get(variable, "NOTFOUND").endswith("NOTFOUND")


def found(variable):
    if not has(variable):
        go_without(variable)
    return settings()[variable]


def built(path):
    if not (BUILD / path).exists():
        go_without(BUILD / path)
    return BUILD / path


def attempt(*command, folder, **variables):
    """Runs a command that has no cache folder of the user's. Its stdout holds its stderr too."""
    environment = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "LOOMFFT_CACHE_DIR": ""} | variables
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=folder, env=environment, text=True, **streams)


def run(*command, folder, **variables):
    """The output of a command that must succeed."""
    result = attempt(*command, folder=folder, **variables)
    assert result.returncode == 0, f"{' '.join(map(str, command))}\n{result.stdout}"
    return result.stdout
