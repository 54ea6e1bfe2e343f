"""Start-up time of `rate` and `sql` beside `import duckdb`, and how `rate` and `report` grow with the warehouse.

    python benchmarks/query_speed.py [--cpu] [--keep FOLDER]

Commands take turns, and each figure is the median of its runs. The exit status is 1 if a limit is passed.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from synthetic import build

SMALL, LARGE = 100_000, 1_000_000
MAX_START_RATIO, MAX_GROWTH, MAX_REPORT_MB = 3, 10, 10
START_RUNS, GROWTH_RUNS = 15, 3
RATE = ["rate", "--family", "evasion", "--knowledge", "white-box", "--domain", "CV"]
# No paper fits, so every level is used.
RELAXED_RATE = [*RATE, "--data-type", "other", "--json"]

Command = list[str]
Clock = Callable[[], float]


def attackbase(home: Path, *arguments: str) -> Command:
    return [sys.executable, "-P", "-m", "attackbase.cli", "--home", str(home), *arguments]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(commands: list[Command], runs: int, clock: Clock, bytecode: Path) -> list[float]:
    """The first run is not counted: it compiles the bytecode, as an install does, and makes a new home's warehouse."""
    environment = os.environ | {"PYTHONPYCACHEPREFIX": str(bytecode), "PYTHONDONTWRITEBYTECODE": ""}
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(1 + runs):
        for command, taken in zip(commands, times, strict=True):
            began = clock()
            done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
            taken.append(clock() - began)
            if done.returncode:
                sys.exit(f"{' '.join(command)} failed:\n{done.stderr}")
    return [median(taken[1:]) for taken in times]


def verdict(label: str, value: float, limit: float) -> bool:
    print(f"{label}: {value:.2f} (at most {limit}){'' if value <= limit else '  MISSED'}", flush=True)
    return value <= limit


def start_up(folder: Path, clock: Clock) -> list[bool]:
    query = "SELECT family, count(*) FROM attack_records GROUP BY family"
    cases = {"rate": RATE, "rate --json": RELAXED_RATE, "sql": ["sql", query]}
    cases["sql --format csv"] = ["sql", query, "--format", "csv"]
    commands = [attackbase(folder / "starter", *arguments) for arguments in cases.values()]
    base, *times = seconds(
        [[sys.executable, "-P", "-c", "import duckdb"], *commands], START_RUNS, clock, folder / "pyc"
    )
    print(f"import duckdb: {base:.3f} s")
    return [
        verdict(f"{name}, {taken:.3f} s, ratio", taken / base, MAX_START_RATIO)
        for name, taken in zip(cases, times, strict=True)
    ]


def growth(folder: Path, clock: Clock) -> list[bool]:
    homes = {size: folder / str(size) for size in (SMALL, LARGE)}
    for size, home in homes.items():
        if not home.exists():
            build(home, size)
    page = folder / "report.html"
    results = []
    for name, arguments in {"rate": RATE, "rate, relaxed": RELAXED_RATE, "report": ["report", "-o", str(page)]}.items():
        commands = [attackbase(home, *arguments) for home in homes.values()]
        small, large = seconds(commands, GROWTH_RUNS, clock, folder / "pyc")
        label = f"{name}, {small:.2f} s at {SMALL:,} and {large:.2f} s at {LARGE:,}, ratio"
        results.append(verdict(label, large / small, MAX_GROWTH))
    return [*results, verdict(f"report at {LARGE:,}, MB", page.stat().st_size / 1e6, MAX_REPORT_MB)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", action="store_true", help="CPU time in place of wall time, for a busy machine")
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the warehouses between runs")
    arguments = parser.parse_args()
    clock = children_cpu if arguments.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).absolute()
        results = [*start_up(folder, clock), *growth(folder, clock)]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
