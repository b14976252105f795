"""tools/check_layers.py, on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "tools" / "check_layers.py"


def check(root, includer, line):
    for name in (
        "src/core/a.hpp",
        "src/algebra/a.hpp",
        "src/plan/a.hpp",
        "src/ir/a.hpp",
        "include/loomfft.h",
        includer,
    ):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"#include <vector>\n{line}\n" if name == includer else "")
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("includer", "line"),
    [
        ("src/kernel/b.cpp", '#include "plan/a.hpp"'),
        ("src/kernel/b.cpp", '#include "core/a.hpp"'),
        ("src/runtime/cuda/b.cpp", '#include "ir/a.hpp"'),
        ("cli/b.cpp", '#include "loomfft.h"'),
    ],
)
def test_a_layer_may_use_all_below_it(tmp_path, includer, line):
    result = check(tmp_path, includer, line)
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(
    ("includer", "line", "message"),
    [
        ("src/core/b.cpp", '#include "plan/a.hpp"', "src/core/b.cpp:2: core may not use plan"),
        ("src/runtime/cuda/b.cpp", '#include "algebra/a.hpp"', "runtime may not use algebra"),
        ("src/print/b.hpp", '#  include "../plan/a.hpp"', "print may not use plan"),
        ("src/cpu/b.cpp", "#include <ir/a.hpp>", "cpu may not use ir"),
        ("src/check/b.cpp", '#include "algebra/a.hpp"', "check may not use algebra"),
        ("src/plan/b.cpp", '#include "loomfft.h"', "plan may not use include"),
        ("src/other/b.cpp", "", "'other' is not a layer"),
    ],
)
def test_a_violation_is_named(tmp_path, includer, line, message):
    result = check(tmp_path, includer, line)
    assert result.returncode == 1
    assert message in result.stdout
