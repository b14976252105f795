"""Makes programs of the manual's examples.

A file of contexts/ has what surrounds some examples: their variables, and a check of their results. There, a line

    EXAMPLE docs/api.md: some words

stands for the one block of that page that has those words.

`python tests/manual/programs.py FOLDER` builds there the programs that use an NVIDIA GPU, to be run where there is one.
"""

import re
import sys
from pathlib import Path

from blocks import ROOT, read
from building import BUILD, built, found, run, settings

CONTEXTS = Path(__file__).parent / "contexts"
EXAMPLE = re.compile(r" *EXAMPLE (\S+): (.+)")
IMPORT = re.compile(r"^(?:#include|@import) .*$", re.M)
STRICT = ("-O0", "-Wall", "-Wextra", "-Wno-missing-field-initializers", "-Werror")
INCLUDES = (f"-I{ROOT}/include", f"-I{CONTEXTS}")


def block_for(line):
    """The block that a line of a context stands for, if any."""
    if not (marker := EXAMPLE.fullmatch(line)):
        return None
    page, words = marker.groups()
    matches = [block for block in read(page)[1] if words in block.text and block.language != "python"]
    assert len(matches) == 1, f"{len(matches)} blocks of {page} have the words {words!r}"
    return matches[0]


def blocks_in_contexts():
    lines = (line for path in CONTEXTS.glob("*.in") for line in path.read_text().splitlines())
    return set(filter(None, map(block_for, lines)))


def source(name, folder):
    """Writes a context with its examples. Their imports go to its line IMPORTS, and errors name the page's lines."""
    context = CONTEXTS / f"{name}.in"
    lines, imports = [], []
    for number, line in enumerate(context.read_text().splitlines(), 1):
        if block := block_for(line):
            imports += IMPORT.findall(block.text)
            line = f'#line {block.line} "{block.page}"\n{IMPORT.sub("", block.text)}#line {number + 1} "{context}"'
        lines.append(line)
    text = re.sub(r"^IMPORTS$", lambda _: "\n".join(dict.fromkeys(imports)), "\n".join(lines), flags=re.M)
    (folder / name).write_text(text + "\n", encoding="utf-8")
    return name


def compile_c(name, folder, *options):
    compiler = found("CMAKE_C_COMPILER")
    run(compiler, "-std=c99", *STRICT, *INCLUDES, *options, "-c", source(name, folder), "-o", "c.o", folder=folder)
    return "c.o"


def link(name, folder, *inputs):
    library = (f"-L{BUILD}/src", "-lloomfft", f"-Wl,-rpath,{BUILD}/src")
    run(found("CMAKE_CXX_COMPILER"), "-std=c++20", *STRICT, *INCLUDES, *inputs, *library, "-o", name, folder=folder)
    return folder / name


def with_library(path):
    return path, f"-Wl,-rpath,{Path(path).parent}"


def any_device(folder):
    return link("any_device", folder, source("any_device.cpp", folder), compile_c("any_device.c", folder))


def cuda(folder):
    headers = Path(settings()["CUDAToolkit_BIN_DIR"]).parent / "include"
    runtime = with_library(found("CUDA_cudart_LIBRARY"))
    return link("cuda", folder, f"-isystem{headers}", source("cuda.cpp", folder), *runtime)


def cuda_kernel(folder):
    options = ("--collectives", "--dialect", "cuda", "--threads", "256", "--subgroup", "32", "--types", "i32")
    (folder / "collectives.cuh").write_text(run(built("loomfft"), "emit", *options, folder=folder))
    runtime = f"-L{Path(found('CUDA_cudart_LIBRARY')).parent}"
    run(found("CUDAToolkit_NVCC_EXECUTABLE"), source("kernel.cu", folder), runtime, "-o", "cuda_kernel", folder=folder)
    return folder / "cuda_kernel"


def vulkan(folder):
    headers = f"-I{found('LOOMFFT_VULKAN_INCLUDE_DIR')}"
    return link("vulkan", folder, headers, source("vulkan.cpp", folder), *with_library(found("LOOMFFT_VULKAN_LOADER")))


def opencl(folder):
    unit = compile_c("opencl.c", folder, f"-I{found('LOOMFFT_OPENCL_INCLUDE_DIR')}")
    return link("opencl", folder, unit, *with_library(found("OpenCL_LIBRARY")))


def hip(folder):
    headers = (f"-I{ROOT}/tests", f"-idirafter{found('LOOMFFT_HIP_INCLUDE_DIR')}", "-D__HIP_PLATFORM_AMD__")
    return link("hip", folder, *headers, source("hip.cpp", folder), *with_library(built("tests/hip/libamdhip64.so")))


def mpi(folder):
    options = run(found("MPI_CXX_COMPILER"), "--showme:compile", folder=folder).replace("-I", "-isystem").split()
    libraries = (*with_library(built("src/mpi/libloomfft_mpi.so")), *with_library(found("MPI_mpi_LIBRARY")))
    return link("mpi", folder, *options, "-DOMPI_SKIP_MPICXX", source("mpi.cpp", folder), *libraries)


def metal(folder):
    """A module for manual_metal to load. It imports the C interface from a framework, as on a Mac."""
    framework = folder / "CLoomFFT.framework"
    (framework / "Headers").mkdir(parents=True)
    (framework / "Modules").mkdir()
    (framework / "Modules" / "module.modulemap").symlink_to(ROOT / "swift" / "module.modulemap")
    for header in (ROOT / "include").glob("*.h"):
        if header.name == "loomfft_mpi.h":  # which tools/build_xcframework leaves out too
            continue
        (framework / "Headers" / header.name).write_bytes(header.read_bytes())
    language = ("-fobjc-arc", "-fobjc-runtime=macosx-13", "-fmodules", "-fmodules-cache-path=modules", "-F.")
    unit = source("metal.m", folder)
    run(found("LOOMFFT_CLANG"), *language, *STRICT, "-fPIC", "-shared", unit, "-o", "metal.so", folder=folder)
    return folder / "metal.so"


if __name__ == "__main__":
    destination = Path(sys.argv[1]).resolve()
    destination.mkdir(parents=True, exist_ok=True)
    for program in (any_device, cuda, cuda_kernel, vulkan, opencl):
        print(program(destination))
