"""What the performance page needs of one card's runs, and a compact file for it."""

import json
import math
import statistics
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

OWN = "loomfft"
ROUNDOFF = {"fp32": 2.0**-24, "fp64": 2.0**-53, "two-float": 2.0**-48, "double-double": 2.0**-106}
PLANS = ("plan_ms", "replan_ms", "cached_plan_ms")


@dataclass(frozen=True)
class Case:
    suite: str
    group: str
    kind: str
    numbers: str  # the precision, with the storage where that differs
    shape: tuple[int, ...]
    floor_us: float
    bound: float  # this and the errors are in units of the precision's roundoff
    floors: dict[str, float]  # of the libraries that were right
    errors: dict[str, float]

    @property
    def name(self) -> str:
        return f"{self.kind} {'x'.join(map(str, self.shape))}"

    def speed_up(self, peer: str | None = None) -> float | None:
        """Over one peer, or the faster."""
        times = [floors for name, floors in self.floors.items() if name != OWN and peer in (None, name)]
        return min(times) / self.floors[OWN] if times and OWN in self.floors else None


@dataclass(frozen=True)
class Latency:
    name: str
    plan_ms: list[float]  # cold, repeated, and from the cache folder
    launch_us: dict[str, float]


@dataclass(frozen=True)
class Failure:
    library: str
    suite: str
    case: str
    cause: str


@dataclass(frozen=True)
class Card:
    description: str
    mib: int
    copy_rate: float  # GB/s
    libraries: dict[str, str]  # their versions; loomfft is the first
    cases: list[Case]
    latencies: list[Latency]
    failures: list[Failure]

    @property
    def peers(self) -> list[str]:
        return list(self.libraries)[1:]

    def suite(self, name: str) -> list[Case]:
        return [case for case in self.cases if case.suite == name]


def rounded(value: float, digits: int = 4) -> float:
    return float(f"{value:.{digits}g}")


def case_of(raw: dict[str, Any]) -> Case:
    right = {name: result for name, result in raw["results"].items() if "us" in result}
    roundoff = ROUNDOFF[raw["precision"]]
    return Case(
        suite=raw["suite"],
        group=raw.get("group", ""),
        kind=raw["kind"],
        numbers="/".join(dict.fromkeys([raw["precision"], raw["storage"]])),
        shape=tuple(raw["shape"]),
        floor_us=rounded(raw["floor_us"]),
        bound=rounded(raw["error_bound"] / roundoff, 3),
        floors={name: rounded(result["floors"]) for name, result in right.items()},
        errors={name: rounded(result["error"] / roundoff, 3) for name, result in right.items()},
    )


def condense(runs: list[dict[str, Any]]) -> Card:
    """Joins the JSON of `loomfft bench`. Where a case is in several runs, the last counts."""
    if unknown := [run["format"] for run in runs if run["format"] != 1]:
        raise ValueError(f"format {unknown[0]} is not known")
    settings = {(run["device"]["description"], run["mib"]) for run in runs}
    versions = {library for run in runs for library in run["libraries"].items()}
    libraries = {name: version for run in runs for name, version in run["libraries"].items()}
    if len(settings) > 1 or len(versions) > len(libraries):
        raise ValueError(f"the runs differ in their device, size or versions: {sorted(settings)}, {sorted(versions)}")
    keys = ("suite", "kind", "shape", "precision", "storage", "batch", "taps")
    raws = {str([raw.get(key) for key in keys]): raw for run in runs for raw in run["cases"]}.values()

    cases, latencies, failures = [], [], []
    for raw in raws:
        case, results = case_of(raw), raw["results"]
        failures += [
            Failure(name, case.suite, f"{case.name} {case.numbers}", result["failure"])
            for name, result in results.items()
            if "failure" in result and not result.get("declined")
        ]
        if case.suite != "latency":
            cases.append(case)
        elif all(key in results[OWN] for key in PLANS):
            launches = {name: rounded(result["launch_us"]) for name, result in results.items() if "launch_us" in result}
            latencies.append(Latency(case.name, [rounded(results[OWN][key]) for key in PLANS], launches))
    if not any(OWN in case.floors for case in cases):
        raise ValueError("no case of a suite was timed")
    rate = rounded(statistics.median(raw["bytes"] / raw["floor_us"] / 1e3 for raw in raws if raw["floor_us"] > 0))
    return Card(*settings.pop(), rate, libraries, cases, latencies, failures)


def write_card(card: Card, path: Path) -> None:
    """A row is the shape, the floor and the bound, then each library's floors, then its error. It has a line."""
    series: dict[str, list[str]] = {}
    for case in card.cases:
        figures = [table.get(name) for table in (case.floors, case.errors) for name in card.libraries]
        row = json.dumps([case.shape, case.floor_us, case.bound, *figures], separators=(",", ":"))
        series.setdefault(",".join([case.suite, case.group, case.kind, case.numbers]), []).append(row)
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in asdict(card).items() if key != "cases"]
    lists = [f"{json.dumps(key)}: [\n" + ",\n".join(rows) + "]" for key, rows in series.items()]
    path.write_text("{" + ",\n".join(lines) + ',\n"cases": {\n' + ",\n".join(lists) + "}}\n", encoding="utf-8")


def read_card(path: Path) -> Card:
    stored = json.loads(path.read_text(encoding="utf-8"))
    names = list(stored["libraries"])

    def by_library(figures: list[float | None]) -> dict[str, float]:
        return {name: figure for name, figure in zip(names, figures, strict=False) if figure is not None}

    cases = []
    for key, rows in stored["cases"].items():
        suite, group, kind, numbers = key.split(",")
        for shape, floor_us, bound, *figures in rows:
            floors, errors = by_library(figures), by_library(figures[len(names) :])
            cases.append(Case(suite, group, kind, numbers, tuple(shape), floor_us, bound, floors, errors))
    stored["cases"] = cases
    stored["latencies"] = [Latency(**one) for one in stored["latencies"]]
    stored["failures"] = [Failure(**one) for one in stored["failures"]]
    return Card(**stored)


def largest_prime(case: Case) -> int:
    rest, factor = math.prod(case.shape), 2
    while factor * factor <= rest:
        if rest % factor:
            factor += 1
        else:
            rest //= factor
    return rest
