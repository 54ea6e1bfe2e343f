"""How many papers must be mined before `rate` is near the whole evidence base's answers: by worth, and at random.

    python benchmarks/mining_order.py PDFS [--home HOME] [--seeds N] [--subset SEED]

PDFS is the folder of scripts/build_starter.py, whose parses give the abstracts. The starter papers wait with their
title, abstract and year, and are mined into an empty warehouse in rounds. The order sees the results of earlier rounds.

The questions are each family, mode and defence, and each family's undefended digital attacks in each domain, where the
whole base has three papers or more. The error is the mean absolute difference from its answers, after a new fit. An
order needs the papers after which the error stays within the limit. `--subset` draws 80% of the papers as the base.
"""

import argparse
import random
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path
from statistics import fmean, median

import duckdb
from attackbase.extractors.packing import unpack
from attackbase.extractors.versions import parser_for
from attackbase.flows.worth.cells import Cell, filled_cells
from attackbase.flows.worth.order import Coverage, Interests, by_worth
from attackbase.schemas.home import Home
from attackbase.schemas.search_settings import SearchSettings
from attackbase.schemas.vocabulary import Mode
from attackbase.scoring.rates import Estimator, Question
from attackbase.scoring.rates.pooled.fitting import fit_models
from attackbase.scoring.rates.pooled.model import Fit
from attackbase.scoring.rates.pooled.results import count_papers
from attackbase.scoring.rates.selection import CANDIDATES
from attackbase.scoring.rates.upkeep import FEWEST_PAPERS
from attackbase.warehouse import connect
from attackbase.warehouse.engine import Row, attach, select

LIMITS = (0.05, 0.03)  # the first is the stated error
LEAST_PAPERS = 3
ROUND = SearchSettings.model_fields["max_papers"].default
SUBSET_SHARE = 0.8


class Base:
    """The warehouse in memory. Only the papers that it holds vote."""

    def __init__(self, home: Home) -> None:
        self.db = duckdb.connect(config={"threads": 1})
        attach(self.db, home.warehouse, "whole", "READ_ONLY")
        self.db.execute(f"CREATE TABLE measurements AS FROM whole.measurements WHERE {CANDIDATES} ORDER BY family")
        self._whole = Estimator(self.db.cursor().execute("USE whole"))

    def hold(self, papers: list[Row]) -> set[str]:
        paper_ids = [paper["paper_id"] for paper in papers]
        query = "CREATE OR REPLACE TABLE papers AS FROM whole.papers WHERE paper_id IN (SELECT unnest(?::VARCHAR[]))"
        self.db.execute(query, [paper_ids])
        return set(paper_ids)

    def rates(self, papers: list[Row], cells: list[Cell]) -> list[float]:
        held = self.hold(papers)

        # A paper's results do not depend on the other papers, so they are read only once.
        def held_results(question: Question) -> tuple[list, str]:
            results, where = self._whole._results(question)
            return [result for result in results if result.paper_id in held], where

        estimator = Estimator(self.db)
        estimator.fit = fit_models(self.db, ["record"]) if count_papers(self.db) >= FEWEST_PAPERS else Fit()
        estimator.snapshot, estimator._results = "", held_results
        return [estimator.estimate(Question.parse(**cell._asdict())).success_rate for cell in cells]


def read_papers(home: Home, pdfs: Path) -> list[Row]:
    with connect(home) as db:
        papers = select(
            db, "SELECT paper_id, title, year, sha256 FROM papers JOIN extractions USING (paper_id) ORDER BY 1"
        )
    for paper in papers:
        parse = Home(pdfs).parsed_file(paper.pop("sha256"), parser_for(use_ocr=True))
        paper["abstract"] = unpack(parse.read_bytes()).abstract
    return papers


def asked_cells(base: Base, papers: list[Row]) -> list[Cell]:
    base.hold(papers)
    n_papers = Counter(cell for cells in filled_cells(base.db).values() for cell in cells)
    cells = (cell for cell, n in n_papers.items() if n >= LEAST_PAPERS)
    return sorted((cell for cell in cells if cell.mode == Mode.DIGITAL or not cell.domain), key=str)


def mined_by_worth(base: Base, papers: list[Row]) -> list[Row]:
    mined: list[Row] = []
    while waiting := [paper for paper in papers if paper not in mined]:
        base.hold(mined)
        ranked = by_worth(waiting, Coverage(mined, filled_cells(base.db)), {}, Interests())
        mined += [paper for paper, _ in islice(ranked, ROUND)]
    return mined


def error_curve(base: Base, order: list[Row], cells: list[Cell], truth: list[float]) -> dict[int, float]:
    curve = {}
    for n in range(ROUND, len(order), ROUND):
        curve[n] = fmean(abs(found - true) for found, true in zip(base.rates(order[:n], cells), truth, strict=True))
    return curve | {len(order): 0.0}


def papers_needed(curve: dict[int, float], limit: float) -> float:
    """Between two rounds, the error is taken to fall evenly."""
    if not (too_few := [n for n, error in curve.items() if error > limit]):
        return min(curve)
    before = max(too_few)
    after = min(n for n in curve if n > before)
    return before + (after - before) * (curve[before] - limit) / (curve[before] - curve[after])


def compare(base: Base, papers: list[Row], n_seeds: int) -> None:
    cells = asked_cells(base, papers)
    truth = base.rates(papers, cells)
    print(f"{len(papers)} papers, {len(cells)} questions")
    orders = {
        "by worth": [mined_by_worth(base, papers)],
        "newest first": [sorted(papers, key=lambda paper: -(paper["year"] or 0))],
        "random": [random.Random(seed).sample(papers, len(papers)) for seed in range(n_seeds)],
    }
    curves = {name: [error_curve(base, order, cells, truth) for order in each] for name, each in orders.items()}
    for name, each in curves.items():
        errors = ", ".join(f"{n}: {fmean(curve[n] for curve in each):.3f}" for n in range(100, len(papers), 100))
        print(f"{name:13} error after {errors}")
    for limit in LIMITS:
        needed = {name: [papers_needed(curve, limit) for curve in each] for name, each in curves.items()}
        for name, counts in needed.items():
            spread = f" ({min(counts):.0f} to {max(counts):.0f})" * (len(counts) > 1)
            ratio = median(counts) / median(needed["random"])
            print(f"within {limit}: {name:13} needs {median(counts):.0f} papers{spread}, {ratio:.2f} of random")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pdfs", type=Path)
    parser.add_argument("--home", help="one that holds the starter data alone")
    parser.add_argument("--seeds", type=int, default=9)
    parser.add_argument("--subset", type=int, metavar="SEED")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        home = Home.locate(given.home or folder)
        papers = read_papers(home, given.pdfs)
        if given.subset is not None:
            papers = random.Random(f"subset {given.subset}").sample(papers, round(SUBSET_SHARE * len(papers)))
        compare(Base(home), papers, given.seeds)


if __name__ == "__main__":
    main()
