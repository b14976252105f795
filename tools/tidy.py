#!/usr/bin/env python3
"""Runs clang-tidy on translation units.

The program is $CLANG_TIDY, or Debian's.

Most of its time goes into the standard headers. So the files of one folder that have the same flags are checked as one
unit. A file with a finding there, which may only be a name that another also has, is then checked by itself.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CONFIG = Path(__file__).resolve().parent.parent / ".clang-tidy"
PROGRAM = os.environ.get("CLANG_TIDY", "clang-tidy-14")
GCC_ONLY = ("-mstringop-strategy=", "--param=")  # flags that clang refuses
MOST_JOINED = 60
FINDING = re.compile(r"^(/[^:\n]+):\d+:\d+: (?:error|warning):", re.MULTILINE)
MEMBER = re.compile(r'^#include "(.+)"$', re.MULTILINE)  # of a unit that the build has joined


@dataclass(frozen=True)
class Kind:
    """What the files of one unit have in common."""

    folder: Path
    suffix: str
    flags: tuple[str, ...]
    unit: Path | None  # in which the build has joined them
    program: Path | None  # a lone file with a main, which no other can join


Groups = dict[Kind, list[Path]]


def kinds_of(build: Path) -> dict[Path, Kind]:
    kinds = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = tuple(word for word in words[1 : words.index("-o")] if not word.startswith(GCC_ONLY))
        file = Path(entry["file"])
        unit = file if file.parent.name == "Unity" else None
        program = file if "int main(" in file.read_text() else None
        for member in map(Path, MEMBER.findall(unit.read_text())) if unit else [file]:
            kinds[member] = Kind(member.parent, member.suffix, flags, unit, program)
    return kinds


def findings(file: Path, kind: Kind) -> str:
    command = [PROGRAM, "--quiet", f"--config-file={CONFIG}", str(file), "--", *kind.flags]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    return "" if result.returncode == 0 else result.stdout or f"clang-tidy failed on {file}\n"


def joined_findings(files: list[Path], kind: Kind) -> str:
    with tempfile.TemporaryDirectory() as folder:
        joined = Path(folder) / f"joined{kind.suffix}"
        joined.write_text("".join(f'#include "{file}"  // NOLINT\n' for file in files))
        return findings(joined, kind)


def check(files: list[Path], kind: Kind) -> str:
    if len(files) <= 1:
        return "".join(findings(file, kind) for file in files)
    output = joined_findings(files, kind)
    if not output:
        return ""
    named = set(FINDING.findall(output))
    suspects = [file for file in files if str(file) in named] or files
    rest = [file for file in files if file not in suspects]
    return "".join(findings(file, kind) for file in suspects) + check(rest, kind)


def bundled(groups: Groups) -> list[Groups]:
    """The library's folders each have their own namespace, so several can be one unit. src/api opens its own."""
    bundles: list[Groups] = []
    filling: dict[tuple[str, ...], Groups] = {}
    for kind, files in groups.items():
        if kind.unit is None or "src" not in kind.folder.parts[-3:-1] or kind.folder.name == "api":
            bundles.append({kind: files})
            continue
        if kind.flags not in filling or sum(map(len, [files, *filling[kind.flags].values()])) > MOST_JOINED:
            filling[kind.flags] = {}
            bundles.append(filling[kind.flags])
        filling[kind.flags][kind] = files
    return bundles


def check_bundle(bundle: Groups) -> str:
    all_files = [file for files in bundle.values() for file in files]
    if len(bundle) > 1 and not joined_findings(all_files, next(iter(bundle))):
        return ""
    return "".join(check(files, kind) for kind, files in bundle.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("build", type=Path, help="the folder with compile_commands.json")
    parser.add_argument("files", type=Path, nargs="+")
    arguments = parser.parse_args()

    kinds = kinds_of(arguments.build)
    groups: Groups = defaultdict(list)
    for file in arguments.files:
        # Code that needs a toolkit which this machine lacks is not in the build.
        if file.absolute() in kinds:
            groups[kinds[file.absolute()]].append(file.absolute())
    bundles = bundled(groups)
    bundles.sort(key=lambda bundle: -sum(file.stat().st_size for files in bundle.values() for file in files))
    with ThreadPoolExecutor(arguments.jobs) as pool:
        output = "".join(pool.map(check_bundle, bundles))
    print(output, end="")
    return 1 if output else 0


if __name__ == "__main__":
    sys.exit(main())
