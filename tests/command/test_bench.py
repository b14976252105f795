"""`loomfft bench` on the CPU at a tiny size, and the script that plots its results."""

import json
import math
import runpy
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

PLOT = Path(__file__).parents[2] / "tools" / "plot_bench.py"


def bench(loomfft, *arguments, file="results.json"):
    table = loomfft("bench", "--device", "cpu", "--mib", 1, "--json", file, *arguments)
    return table, json.loads(Path(file).read_text())


def plot(*arguments):
    return subprocess.run([sys.executable, PLOT, *arguments], capture_output=True, text=True)


def test_every_case_fills_the_input_and_is_checked_and_timed(loomfft):
    table, results = bench(loomfft)
    assert {case["suite"] for case in results["cases"]} == {"pow2", "smooth", "any", "long", "2d", "3d"}
    for case in results["cases"]:
        item = math.prod(case["shape"]) * {"fp32": 8, "fp64": 16}[case["precision"]]
        assert (case["batch"], case["bytes"]) == (2**20 // item, 2 * item * (2**20 // item))
        own = case["results"]["loomfft"]
        assert 0 < own["error"] <= case["error_bound"]
        assert own["floors"] == pytest.approx(own["us"] / case["floor_us"])
        assert min(own["us"], own["plan_ms"], own["replan_ms"]) > 0
    assert "skipped 4096x4096 fp64: one item needs --mib 256" in results["notes"]

    assert len(results["suites"]) == 12
    for suite in results["suites"]:
        cases = [c for c in results["cases"] if (c["suite"], c["precision"]) == (suite["suite"], suite["precision"])]
        mean = statistics.geometric_mean(case["results"]["loomfft"]["floors"] for case in cases)
        assert (suite["cases"], suite["floors"]["loomfft"]) == (len(cases), pytest.approx(mean))
        assert f"{mean:.2f}" in table
    alone = [c["results"]["loomfft"]["plan_ms"] for c in results["cases"] if c["results"]["loomfft"]["planned_alone"]]
    assert len(alone) >= 20
    assert results["median_plan_ms"] == statistics.median(alone)


def test_the_parts_of_a_run_cover_it_once(loomfft):
    parts = [bench(loomfft, "pow2", "--precision", "fp64", "--part", f"{part}/3")[1] for part in (1, 2, 3)]
    lengths = sorted(case["shape"][0] for part in parts for case in part["cases"])
    assert lengths == [16, 64, 256, 1024, 4096, 8192, 16384]


def test_the_sweep_runs_from_2_to_4096(loomfft):
    _, results = bench(loomfft, "sweep", "--precision", "fp32", "--part", "1/2047")
    assert [case["shape"] for case in results["cases"]] == [[2], [2049], [4096]]


def test_the_plot_shows_each_case_of_several_files(loomfft):
    _, first = bench(loomfft, "--shape", "64x64", "--shape", "17", "--no-peers", file="a.json")
    bench(loomfft, "--shape", "100", "--precision", "fp32", file="b.json")
    result = plot("a.json", "b.json", "-o", "plot.png")
    assert result.returncode == 0, result.stderr
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")

    script = runpy.run_path(PLOT)
    figure = script["draw"](script["read_points"](Path("a.json")) + script["read_points"](Path("b.json")))
    fp32, fp64 = (panel.collections[0].get_offsets() for panel in figure.axes)
    assert (list(fp32[:, 0]), list(fp64[:, 0])) == ([4096, 17, 100], [4096, 17])
    assert fp32[0, 1] == pytest.approx(2 * 2**20 / first["cases"][0]["results"]["loomfft"]["us"] / 1e3)


@pytest.mark.parametrize("content", ["", "[]", '{"format": 2}'])
def test_the_plot_refuses_other_files(tmp_path, content):
    (tmp_path / "other.json").write_text(content)
    result = plot(tmp_path / "other.json", "-o", tmp_path / "plot.png")
    assert result.returncode == 1
    assert "is not the JSON of `loomfft bench`" in result.stderr
