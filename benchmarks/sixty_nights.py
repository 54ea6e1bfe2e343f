"""Nights of `refresh` against loopback services that fail, held against the servers' own ledger.

    python benchmarks/sixty_nights.py [--seed N] [--quick | --schedule] [--dask] [--disk FOLDER] [--plant]

The simulation is in tests/support/nights, needs Linux, and moves the clock rather than wait. With --schedule or --dask
it has 24 nights. `--disk` names a small file system (`mount -t tmpfs -o size=300m tmpfs FOLDER`), which is filled for a
real ENOSPC; without it, a file size limit of 0 stands in. `--plant` empties the reply cache before each night, so that
the checks must fail. A night is the command `refresh` without Prefect; with `--quick` it also draws no report, and
forks its workers. The exit status is 1 if a check fails.
"""

import argparse
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import mean

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from nights import checks, plan
from nights.runners import Forked, Quick, Scheduled
from nights.simulation import Simulation
from nights.world import Night

MAX_DISK_BYTES = 2**30


def describe(night: Night) -> str:
    faults = ", ".join(sorted(": ".join(fault) for fault in night.struck))
    return (
        f"day {night.day:2} {'batch' if night.is_batch else 'live '} status {night.status:2} {len(night.pdfs):2} PDFs "
        f"{night.requests.total():3} requests {night.cpu_seconds:4.1f} CPU s  {faults}"
    )


def summarise(simulation: Simulation) -> None:
    nights, purchases = simulation.nights, [each for night in simulation.nights for each in night.purchases]
    faults = Counter(fault for night in nights for fault in night.struck)
    n_kills, n_full = (
        sum(n for (_, what), n in faults.items() if what == each) for each in (plan.KILL, plan.FULL_DISK)
    )
    print(f"{faults.total()} faults of {len(faults)} kinds struck, with {n_kills} kills and {n_full} full disks")
    print("never struck:", sorted({fault for night in nights for fault in night.faults} - faults.keys()))
    statuses = {row["title"]: row["status"] for row in simulation.program.rows("SELECT title, status FROM papers")}
    reachable = checks.reachable(simulation)
    left = Counter(paper.kind for paper in reachable if statuses.get(paper.title) != "mined")
    print(f"{len(reachable)} of {len(simulation.papers)} papers are reachable; of those, not mined: {dict(left)}")
    again = Counter(reason or "for no reason" for _, _, reason in checks.bought_again(simulation))
    n_in_batches, dollars = sum(each.is_batch for each in purchases), sum(each.dollars for each in purchases)
    print(f"{len(purchases)} replies billed for ${dollars:.2f}, {n_in_batches} in batches; bought again: {dict(again)}")
    print(f"the dearest night cost ${max(night.dollars for night in nights):.3f}, of ${simulation.size.max_cost}")
    busy = [night for night in nights if len(night.pdfs) >= simulation.size.max_papers and night.status in (0, 3)]
    for name, some in (("with a full round", busy), ("with nothing new", checks.quiet(simulation))):
        if some:
            print(
                f"the mean of {len(some)} nights {name}: ${mean(night.dollars for night in some):.3f}, "
                f"{mean(night.requests.total() for night in some):.0f} requests, "
                f"{mean(night.cpu_seconds for night in some):.1f} CPU s"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    for flag in ("--quick", "--schedule", "--dask", "--plant"):
        parser.add_argument(flag, action="store_true")
    parser.add_argument("--disk", type=Path)
    parser.add_argument("--logs", type=Path, help="keep each night's log here")
    given = parser.parse_args()
    if given.disk and shutil.disk_usage(given.disk).total > MAX_DISK_BYTES:
        parser.error("--disk is filled, so it must be a file system of its own with at most 1 GB")
    size = plan.SHORT if given.plant else plan.MEDIUM if given.schedule or given.dask else plan.LONG

    def on_night(night: Night) -> None:
        print(describe(night), flush=True)
        if given.logs:
            given.logs.mkdir(parents=True, exist_ok=True)
            (given.logs / f"{night.day:02}.log").write_text(night.log)
        if given.plant:
            shutil.rmtree(simulation.program.home / "replies", ignore_errors=True)

    with tempfile.TemporaryDirectory(dir=given.disk) as folder:
        simulation = Simulation(Path(folder), size, given.seed, has_own_disk=bool(given.disk), has_cluster=given.dask)
        simulation.run(Scheduled if given.schedule else Quick if given.quick else Forked, on_night)
        summarise(simulation)
        findings = checks.findings(simulation)
    print("\n".join(findings) or "all checks hold")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()
