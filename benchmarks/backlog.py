"""Time and memory of two nights at ten times the backlog, against a loopback arXiv, with the rules.

    python benchmarks/backlog.py [--backlog 21000] [--mined 50]

The first night finds the backlog and the second starts with it. At ten times the backlog, each also mines ten times as
many one-page papers. Prefect's constant cost is left out, since it would flatter the ratios. The exit status is 1 if
one is over 10.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))

from loopback import ArxivEntry, Loopback, Reply, Request, arxiv_api, arxiv_feed
from nights.field import made_up_word
from papers import ABSTRACT, paper_pdf
from program import Program
from query_speed import verdict

FACTOR, YEARS = 10, range(2015, 2025)
NIGHT = """
import sys
from attackbase.flows import pipelines
from attackbase.flows.state.run import open_run
from attackbase.schemas.home import Home
from attackbase.schemas.settings import load_settings

home, n_papers = Home.locate(None), int(sys.argv[1])
with open_run(home, load_settings(home, starter=False, ocr=False, workers=1, max_papers=n_papers), "refresh") as run:
    pipelines.refresh(run)
assert (run.summary["n_mined"], run.summary["n_failed"]) == (n_papers, 0), run.summary
"""


class Arxiv(Loopback):
    """The first query that it is asked finds every paper, and the others none."""

    def __init__(self, n_papers: int) -> None:
        super().__init__(self._answer)
        random, self._query = Random(0), None
        self._entries = [self._entry(number, random) for number in range(n_papers)]
        self._years = {year: arxiv_api(self._entries[at :: len(YEARS)]) for at, year in enumerate(YEARS)}

    def _entry(self, number: int, random: Random) -> ArxivEntry:
        day = date(YEARS[number % len(YEARS)], 1, 1) + timedelta(random.randrange(365))
        words = [made_up_word(random) for _ in range(5)]
        title, authors = "Adversarial Examples against {} {} with {}".format(*words), [f"Ada {w}" for w in words[3:]]
        arxiv_id = f"{1501 + 100 * (number // 10**5)}.{number % 10**5:05d}"
        return ArxivEntry(arxiv_id, title, tuple(authors), day.isoformat(), 5 * ABSTRACT, f"{self.url}/pdf/{number}")

    def _answer(self, request: Request) -> Reply:
        if request.path.startswith("/pdf/"):
            return Reply(paper_pdf(self._entries[int(request.path.removeprefix("/pdf/"))].title))
        terms, year = re.split(r"submittedDate:\[(\d{4})", request.params["search_query"])[:2]
        self._query = self._query or terms
        is_known = terms == self._query and int(year) in YEARS
        return self._years[int(year)](request) if is_known else Reply(arxiv_feed())


def two_nights(n_backlog: int, n_mined: int) -> list[tuple[float, float]]:
    """Each night's CPU seconds with its worker's, and the peak megabytes of its largest process."""
    costs = []
    with tempfile.TemporaryDirectory() as folder, Arxiv(n_backlog) as arxiv:
        program = Program(Path(folder), ATTACKBASE_ARXIV_URL=f"{arxiv.url}/api", ATTACKBASE_PACE="0")
        for night in (1, 2):
            process = subprocess.Popen([sys.executable, "-P", "-c", NIGHT, str(n_mined)], env=program.environment)
            _, status, usage = os.wait4(process.pid, 0)
            assert not status and program.column("SELECT count(*) FROM papers") == [n_backlog]
            costs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
            print(f"{n_backlog:,} papers, night {night}: {costs[-1][0]:.1f} CPU s, {costs[-1][1]:.0f} MB", flush=True)
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", type=int, default=21_000)
    parser.add_argument("--mined", type=int, default=50)
    given = parser.parse_args()
    usual, large = (two_nights(factor * given.backlog, factor * given.mined) for factor in (1, FACTOR))
    met = [
        verdict(f"night {night + 1}, {name}", large[night][at] / usual[night][at], FACTOR)
        for night in range(2)
        for at, name in enumerate(("time", "memory"))
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
