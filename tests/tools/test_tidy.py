"""tools/tidy.py, on a small folder."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "tidy.py"
pytestmark = pytest.mark.skipif(shutil.which("clang-tidy-14") is None, reason="tools/test installs clang-tidy")


def tidy(root, *texts, built_as_one=False):
    (root / "src").mkdir()
    files = [root / "src" / f"{number}.cpp" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text)
    built = [root / "Unity" / "unity_src_cxx.cxx"] if built_as_one else files
    if built_as_one:
        built[0].parent.mkdir()
        built[0].write_text("".join(f'#include "{file}"\n' for file in files))
    commands = [{"file": str(file), "command": f"c++ -std=c++20 -o {file}.o -c {file}"} for file in built]
    (root / "compile_commands.json").write_text(json.dumps(commands))
    return subprocess.run([sys.executable, SCRIPT, root, *files], capture_output=True, text=True)


@pytest.mark.parametrize("built_as_one", [False, True])
def test_a_finding_in_any_joined_file_fails(tmp_path, built_as_one):
    result = tidy(tmp_path, "int a();", "int* b() { return 0; }", "int c();", built_as_one=built_as_one)
    assert result.returncode == 1
    assert "1.cpp:1:19: error: use nullptr" in result.stdout


def test_names_that_clash_only_when_joined_do_not(tmp_path):
    same = "namespace { constexpr int size = 1; }\nstatic_assert(size == 1);"
    assert tidy(tmp_path, same, same, "int c();").returncode == 0


def test_a_finding_in_one_of_several_programs_fails(tmp_path):
    result = tidy(tmp_path, "int main() {}", "int* b() { return 0; }\nint main() {}", "int c();")
    assert result.returncode == 1
    assert "1.cpp:1:19: error: use nullptr" in result.stdout
    assert "0.cpp" not in result.stdout
