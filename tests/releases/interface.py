"""Lists what programs may rely on. Run with a new folder's name, it records that there for a release.

It needs the package on PYTHONPATH, and the command in LOOMFFT_COMMAND.
"""

import importlib
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

INCLUDE = Path(__file__).parents[2] / "include"


def without_comments(text):
    return re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.S)


def c_declarations(of_mpi):
    """Of the C headers, as one."""
    order = ["loomfft.h", "loomfft_convolution.h", "loomfft_collectives.h"]
    order += sorted(path.name for path in INCLUDE.glob("*.h") if path.name not in order)
    text = "".join((INCLUDE / name).read_text() for name in order if ("mpi" in name) == of_mpi)
    text = re.sub(
        r"#if(def __cplusplus| defined\(__GNUC__\)).*?#endif|LOOM_API ", "", without_comments(text), flags=re.S
    )
    dropped = re.compile(r'\s*$|#(ifndef|define) LOOMFFT_|#endif|#include "|#define LOOM_VERSION')
    return "".join(line.rstrip() + "\n" for line in text.splitlines() if not dropped.match(line))


def cpp_names():
    """Fields keep their order and their defaults, since structs may be initialised by position."""
    for path in INCLUDE.rglob("*.hpp"):
        text = re.sub(r"namespace detail \{.*?\}  // namespace detail", "", path.read_text(), flags=re.S)
        text = without_comments(text)
        space = "loom::mpi" if "mpi" in path.name else "loom"
        for name in re.findall(r"^inline [^(]* (\w+)\(", text, re.M):
            yield f"{space} has {name}()"
        for name, body in re.findall(r"enum class (\w+)[^{]*\{(.*?)\}", text, re.S):
            yield f"{space}::{name} has " + " ".join(re.findall(r"(\w+) =", body))
        for name, body in re.findall(r"^(?:struct|class) (\w+)[^;{]*\{\n(.*?)^(?:\};| private:)", text, re.S | re.M):
            fields = re.findall(r"^  \w[^(=\n]* (\w+)(?:\{\}| = ([^;]+))?;", body, re.M)
            if fields:
                yield f"{space}::{name} starts " + " ".join(f"{field}={value}".rstrip("=") for field, value in fields)
            if methods := re.findall(r"^  [\w\[][^(=\n]* (\w+)\(", body, re.M):
                yield f"{space}::{name} has " + " ".join(sorted({f"{method}()" for method in methods}))


def python_function(name, function):
    words = {True: [], False: []}
    for its in inspect.signature(function).parameters.values():
        default = "" if its.default is its.empty else f"={its.default!r}".replace(" ", "")
        words[its.kind in (its.KEYWORD_ONLY, its.VAR_KEYWORD)].append(its.name + default)
    yield f"{name} starts " + " ".join(words[False])
    if words[True]:
        yield f"{name} has " + " ".join(words[True])


def python_names():
    for module_name in ("loomfft", "loomfft.nufft", "loomfft.mpi"):
        module = importlib.import_module(module_name)
        yield f"{module_name} has " + " ".join(module.__all__)
        for name in module.__all__:
            its = getattr(module, name)
            if inspect.isfunction(its):
                yield from python_function(f"{module_name}.{name}", its)
            for member, value in vars(its).items() if inspect.isclass(its) else ():
                if inspect.isfunction(value) and (member in ("__init__", "__call__") or member[0] != "_"):
                    yield from python_function(f"{module_name}.{name}.{member}", value)


def command_names():
    def help_for(*words):
        return subprocess.check_output([os.environ["LOOMFFT_COMMAND"], *words, "--help"], text=True)

    for name in re.findall(r"^  (\w+) ", help_for().split("Subcommands:")[1], re.M):
        starts = re.findall(r"^  (-\S+)", help_for(name), re.M)
        yield f"command.{name} has " + " ".join(re.findall(r"-[-\w]+", " ".join(starts)))


def names():
    """Each line is a name, and words that it `has` in any order or `starts` with."""
    return sorted({line.rstrip() for line in (*cpp_names(), *python_names(), *command_names())})


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for file, of_mpi in (("declarations.h", False), ("mpi_declarations.h", True)):
        (folder / file).write_text(f"/* NOLINTBEGIN */\n{c_declarations(of_mpi)}/* NOLINTEND */\n")
        subprocess.run(["clang-format-14", "-i", folder / file], check=True)
    (folder / "names.txt").write_text("\n".join(names()) + "\n")
