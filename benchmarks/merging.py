"""How well and how fast citations are merged into papers.

python -P benchmarks/merging.py ../shared/lists/dedup_dblp_acm.csv
"""

import argparse
import csv
import gc
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import replace
from itertools import accumulate, product
from pathlib import Path

from attackbase.schemas.document import Citation
from attackbase.sources.identity import PaperIndex

MIN_F1 = 0.97
MAX_SLOWDOWN = 12
ROUNDS = 3
SMALL, LARGE = 10_000, 100_000
COMMON_WORDS = "adversarial attacks learning deep neural networks backdoor robust models privacy federated against"


def cluster(citations: list[Citation]) -> list[int]:
    """Each citation's paper, fed one at a time as a harvest does."""
    index, kept = PaperIndex(), list(range(len(citations)))
    for number, citation in enumerate(citations):
        oldest, *aliases = sorted(map(int, index.matches(citation))) or [number]
        for alias in aliases:
            index.merge(str(oldest), str(alias))
            kept[alias] = oldest
        index.add(str(oldest), citation)
        kept[number] = oldest
    for number, older in enumerate(kept):
        kept[number] = kept[older]
    return kept


def report_pairs(name: str, found: list[int], truth: list[str]) -> float:
    def n_pairs(labels: Iterable[Hashable]) -> int:
        return sum(n * (n - 1) // 2 for n in Counter(labels).values())

    right, n_found, n_true = n_pairs(zip(found, truth, strict=True)), n_pairs(found), n_pairs(truth)
    f1 = 2 * right / (n_found + n_true)
    print(f"{name}: precision {right / n_found:.4f}, recall {right / n_true:.4f}, F1 {f1:.4f} ({n_true} true pairs)")
    return f1


def read_labelled(path: Path) -> list[tuple[Citation, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return [
            (
                Citation(r["title"], tuple(filter(None, r["authors"].split(", "))), int(r["year"]), r["venue"]),
                r["cluster_id"],
            )
            for r in csv.DictReader(file)
        ]


def varied_candidates(n: int) -> list[Citation]:
    """Made-up papers whose words and names are as skewed as real ones. A third repeat an earlier one, reworded."""
    rng = random.Random(n)
    made_up = ["".join(parts) for parts in product(map("".join, product("bdklmnrst", "aeiou")), repeat=3)]
    words, names = COMMON_WORDS.split() + rng.sample(made_up, 20_000), rng.sample(made_up, 20_000)
    word_weights = list(accumulate(1 / (rank + 2) for rank in range(len(words))))
    name_weights = list(accumulate(1 / (rank + 3) for rank in range(len(names))))
    citations: list[Citation] = []
    for number in range(n):
        if citations and rng.random() < 1 / 3:
            first = rng.choice(citations)
            variants = [
                Citation(first.title),
                replace(first, title=f"{first.title}.".upper(), doi=None),
                replace(first, title=f"{rng.choice(made_up)}: {first.title}", arxiv_id=None),
                replace(first, year=first.year and first.year + 1, arxiv_id=None, doi=f"10.5555/{number}"),
            ]
            citations.append(rng.choice(variants))
            continue
        title = " ".join(rng.choices(words, cum_weights=word_weights, k=rng.randint(4, 11)))
        authors = rng.choices(names, cum_weights=name_weights, k=rng.randint(1, 7))
        citations.append(
            Citation(
                "Editorial" if rng.random() < 0.005 else title,
                tuple(f"{rng.choice(names)} {name}".title() for name in authors),
                rng.randint(2010, 2026),
                arxiv_id=f"2401.{number:05}" if rng.random() < 0.5 else None,
            )
        )
    return citations


def seconds(citations: list[Citation]) -> float:
    started = time.process_time()
    cluster(citations)
    return time.process_time() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="CSV with title, authors, venue, year and cluster_id")
    rows = read_labelled(parser.parse_args().labelled)
    scores = [
        report_pairs(name, cluster([citation for citation, _ in order]), [label for _, label in order])
        for name, order in (("file order", rows), ("shuffled", random.Random(0).sample(rows, len(rows))))
    ]
    few, many = varied_candidates(SMALL), varied_candidates(LARGE)
    gc.freeze()  # a harvest streams its candidates, so walking these lists is no cost of merging
    # Both sizes get the same time in each round, so that the machine's load weighs on both alike.
    rounds = [(statistics.mean(seconds(few) for _ in range(LARGE // SMALL)), seconds(many)) for _ in range(ROUNDS)]
    for small, large in rounds:
        print(f"{SMALL:,} candidates: {small:.2f} s; {LARGE:,}: {large:.2f} s; ratio {large / small:.1f}")
    ratio = statistics.median(large / small for small, large in rounds)
    print(f"median ratio: {ratio:.1f}")
    return int(min(scores) < MIN_F1 or ratio > MAX_SLOWDOWN)


if __name__ == "__main__":
    sys.exit(main())
