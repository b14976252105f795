"""Installs loomfft, moves the installation, and uses it as another project would."""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"


def run(*command, **variables):
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run(os.environ["CMAKE"], "--install", os.environ["LOOMFFT_BUILD"], "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved")


@pytest.fixture(scope="module")
def library(prefix):
    return next(prefix.rglob("libloomfft.so"))


def test_find_package_builds_examples_that_pass(prefix, tmp_path):
    run(os.environ["CMAKE"], "-S", EXAMPLES, "-B", tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"loomfft_DIR:PATH={prefix}" in (tmp_path / "CMakeCache.txt").read_text()
    has_mpi = any(prefix.rglob("libloomfft_mpi.so"))
    assert (": example_mpi\n" in run(os.environ["CTEST"], "--test-dir", tmp_path, "--show-only")) == has_mpi
    names = ["example_c", "example_cpp"] + ["example_mpi"] * has_mpi
    # The build under test has run the others.
    is_long = os.getenv("LOOMFFT_LONG_TESTS")
    run(os.environ["CMAKE"], "--build", tmp_path, "--target", *(["all"] if is_long else names))
    chosen = "." if is_long else f"^({'|'.join(names)})$"
    report = run(os.environ["CTEST"], "--test-dir", tmp_path, "--output-on-failure", "--tests-regex", chosen)
    for name in names:
        assert re.search(rf"{name} \.+ +Passed", report)


@pytest.mark.parametrize(
    ("compiler", "standard", "source", "expected"),
    [("CC", "c99", "tone.c", "bin 50 holds 1000.000"), ("CXX", "c++20", "plane_wave.cpp", "holds 3072.00")],
)
def test_pkg_config_builds_examples_that_pass(library, tmp_path, compiler, standard, source, expected):
    flags = run("pkg-config", "--cflags", "--libs", "loomfft", PKG_CONFIG_PATH=str(library.parent / "pkgconfig"))
    strict = [f"-std={standard}", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
    link = [*shlex.split(flags), "-lm", f"-Wl,-rpath,{library.parent}"]
    run(os.environ[compiler], *strict, EXAMPLES / source, "-o", tmp_path / "example", *link)
    assert expected in run(tmp_path / "example")


def test_the_headers_compile_under_the_macros_of_xlib(prefix, tmp_path):
    """A Vulkan application on Linux gets them with its surface."""
    macros = ["-DStatus=int", "-DBool=int", "-DNone=0L", "-DSuccess=0", "-DComplex=0", "-DAlways=2"]
    headers = [path for path in (prefix / "include").glob("loomfft*.hpp") if "mpi" not in path.name]
    assert headers
    (tmp_path / "all.cpp").write_text("".join(f'#include "{path}"\n' for path in headers))
    run(os.environ["CXX"], "-std=c++20", "-fsyntax-only", *macros, tmp_path / "all.cpp")


def test_the_package_names_no_folder_of_this_build(prefix):
    files = [*prefix.rglob("*.cmake"), *prefix.rglob("*.pc")]
    assert files
    for path in files:
        for folder in (ROOT, os.environ["LOOMFFT_BUILD"], prefix.parent):
            assert f"{folder}/" not in path.read_text(), path


def exports_of(library):
    symbols = [line.split() for line in run("nm", "--dynamic", "--defined-only", library).splitlines()]
    names = [name for _, kind, name in symbols if kind != "A"]  # A: a version's name
    assert all(re.fullmatch(r"loom_\w+@@LOOMFFT_[\d.]+", name) for name in names), names
    return {name.split("@")[0] for name in names}


def test_the_libraries_export_the_c_interface_and_nothing_else(prefix, library):
    headers = "\n".join(path.read_text() for path in prefix.rglob("loomfft*.h"))
    declared = set(re.findall(r"^LOOM_API [^(]*?(loom_\w+)\(", headers, re.M))
    over_mpi = {name for name in declared if name.startswith("loom_mpi_")}
    assert {"loom_plan_create", "loom_selftest"} <= declared
    assert exports_of(library) == declared - over_mpi
    assert {name for path in prefix.rglob("libloomfft_mpi.so") for name in exports_of(path)} == over_mpi


def test_the_library_has_no_way_to_set_the_locale(library):
    imported = run("nm", "--dynamic", "--undefined-only", "--demangle", library)
    assert "dlopen" in imported
    assert not re.findall(r"\bsetlocale\b|std::locale::global", imported)


def test_nothing_but_the_peers_needs_cuda_mpi_or_another_fft(prefix, library):
    for binary in (library, *prefix.glob("bin/loomfft")):
        needed = re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "--dynamic", binary))
        assert needed
        assert not [name for name in needed if re.match(r"lib(cu|nv|fftw|mpi)", name)]


def test_the_installed_command_has_the_version_of_the_package(prefix, library):
    if not (prefix / "bin" / "loomfft").exists():
        pytest.skip("built without the command")
    version = run("pkg-config", "--modversion", "loomfft", PKG_CONFIG_PATH=str(library.parent / "pkgconfig"))
    assert run(prefix / "bin" / "loomfft", "--version") == f"loomfft {version}"
