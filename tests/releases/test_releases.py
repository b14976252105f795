"""Every name, value and layout of each release is still there."""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest
from interface import INCLUDE, names, without_comments

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/names.txt"))
for_each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def c_facts(folder, declarations, start):
    """The constants and the layouts that `declarations` names, in a program that has `start` instead."""
    terms = re.findall(r"(?:#define |\b)(LOOM_\w+)(?: =| [\d(])", declarations)
    for body, name in re.findall(r"typedef struct \w+ \{(.*?)\} (\w+);", declarations, re.S):
        fields = re.findall(r"(\w+)(?:\[\w+\]|\)\([^)]*\))?;", body)
        terms += [f"offsetof({name}, {field})" for field in fields]
        terms += [f"sizeof((({name}*)0)->{field})" for field in fields]
        if fields[0] != "size":  # then it cannot grow
            terms.append(f"sizeof({name})")
    lines = "".join(f'printf("{term} %ld\\n", (long)({term}));\n' for term in terms)
    (folder / "facts.c").write_text(f"#include <stdio.h>\n{start}\nint main(void) {{\n{lines}}}\n")
    subprocess.run([os.environ["CC"], "-Werror", f"-I{INCLUDE}", "facts.c", "-o", "facts"], cwd=folder, check=True)
    return subprocess.check_output(folder / "facts", text=True).splitlines()


@for_each_release
def test_c_keeps_its_constants_layouts_and_functions(release, tmp_path):
    then = without_comments((release / "declarations.h").read_text() + (release / "mpi_declarations.h").read_text())
    functions = re.findall(r"^(?!typedef)\w[^;{}#]*\bloom_\w+\([^;]*;", then, re.M)
    # Declaring a function again with another type is an error.
    now = "".join(f'#include "{path.name}"\n' for path in INCLUDE.glob("*.h")) + "\n".join(functions)
    facts = c_facts(tmp_path, then, then)
    assert len(facts) > 500
    assert len(functions) > 80
    assert c_facts(tmp_path, then, now) == facts
    headers = "".join(path.read_text() for path in INCLUDE.glob("*.h"))
    assert set(re.findall(r"loom_\w+\(", "".join(functions))) <= set(re.findall(r"loom_\w+\(", headers))


def lost(recorded, current):
    words = defaultdict(list)
    for name, verb, *rest in map(str.split, current):
        words[name, verb] += rest
    for line in recorded:
        name, verb, *rest = line.split()
        if not (set(rest) <= set(words[name, verb]) if verb == "has" else words[name, verb][: len(rest)] == rest):
            yield line


@for_each_release
def test_cpp_python_and_the_command_keep_their_names(release):
    assert not list(lost((release / "names.txt").read_text().splitlines(), names()))


def test_additions_lose_nothing_but_other_changes_do():
    recorded = ["f starts a b=1", "f has c d"]
    assert not list(lost(recorded, ["f starts a b=1 e=2", "f has d x c"]))
    assert list(lost(recorded, ["f starts a b=2", "f has c"])) == recorded
