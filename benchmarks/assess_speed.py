"""Times `assess` against `rate`, as whole commands on the starter data.

Usage: python -P benchmarks/assess_speed.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

PROFILES = sorted((Path(__file__).resolve().parents[1] / "examples" / "profiles").glob("*.yaml"))
COMMANDS = {
    "rate": ["rate", "--family", "evasion"],
    "assess": ["assess", PROFILES[0]],
    "assess --json": ["assess", PROFILES[0], "--json"],
    "assess --retrain": ["assess", PROFILES[0], "--retrain"],
    f"assess, {len(PROFILES)} profiles": ["assess", *PROFILES],
}
ROUNDS = 7
LIMIT = 5


def seconds(arguments: list[str | Path], home: str) -> float:
    start = time.perf_counter()
    command = [sys.executable, "-P", "-m", "attackbase.cli", "--home", home, *arguments]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        seconds(COMMANDS["assess"], home)  # makes the warehouse
        # In turns, so that other load on the machine falls on all alike.
        rounds = [{name: seconds(arguments, home) for name, arguments in COMMANDS.items()} for _ in range(ROUNDS)]
    medians = {name: median(times[name] for times in rounds) for name in COMMANDS}
    for name, taken in medians.items():
        print(f"{name:20} {taken:5.2f} s  {taken / medians['rate']:.1f}x")
    if medians["assess"] >= LIMIT * medians["rate"]:
        sys.exit(f"assess takes {LIMIT} times as long as rate, or longer")


if __name__ == "__main__":
    main()
