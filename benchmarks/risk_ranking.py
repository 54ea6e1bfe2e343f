"""Compares the rankings of real incidents and ordinary systems with what was expected, beside the best constant lists.

Usage: python -P benchmarks/risk_ranking.py CASES [--quick]

--quick leaves out the random rates.
CASES has the folders incidents/ (expected.csv: case, families, is_llm) and systems/ (system, top5, impossible).
"""

import csv
import sys
import tempfile
import tomllib
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from attackbase.schemas.vocabulary import Family, Mode
from attackbase.scoring.rates import Estimator, Evidence
from attackbase.scoring.risk.assessing import open_evidence
from attackbase.scoring.risk.catalogue import attacks
from attackbase.scoring.risk.model import Attack, Formulas, Profile
from attackbase.scoring.risk.profiles import read_profiles
from attackbase.scoring.risk.questionnaire import parse_answers
from attackbase.scoring.risk.results import Span
from attackbase.scoring.risk.scorer import Scorer
from attackbase.scoring.risk.success import Rate, SuccessRates

ANSWERS = tomllib.loads(Path(__file__).with_name("risk_answers.toml").read_text(encoding="utf-8"))
USUAL = {"evasion", "prompt_injection"}
N_DRAWS, DRAWN_BETWEEN = 100, (0.2, 0.95)


class Case(NamedTuple):
    profile: Profile
    expected: set[str]
    impossible: set[str]

    @property
    def is_llm(self) -> bool:
        return self.profile.answers["architecture"] == "llm"


Ranker = Callable[[Case], Sequence[str]]


class FixedRates(SuccessRates):
    def __init__(self, profile: Profile, by_family: dict[Family, float]) -> None:
        super().__init__(Evidence.of([]), profile.answers, Formulas.CORRECTED)
        self._by_family = by_family

    def of(self, attack: Attack, mode: Mode, defences: Collection[str] = ()) -> Rate:
        rate = self._by_family[attack.rate_family or attack.family]
        return Rate(Span(rate, rate, rate), super().of(attack, mode).estimate)


def read_cases(folder: Path, name: str, expected: str) -> list[Case]:
    with (folder / "expected.csv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    profiles = read_profiles([folder / f"{row[name]}.yaml" for row in rows])
    return [
        Case(profile, set(row[expected].split()), set(row.get("impossible", "").split()))
        for profile, row in zip(profiles, rows, strict=True)
    ]


def answered(case: Case) -> Case:
    added = parse_answers(dict(pair.split("=") for pair in ANSWERS.get(case.profile.system, "").split()))
    return case._replace(profile=replace(case.profile, answers={**case.profile.answers, **added}))


def ranker(rates_for: Callable[[Profile], SuccessRates], formulas: Formulas = Formulas.CORRECTED) -> Ranker:
    def ranking(case: Case) -> list[str]:
        scores = Scorer(case.profile, rates_for(case.profile), attacks(formulas), formulas).family_scores({})
        return sorted((family for family in scores if scores[family]), key=lambda family: (-scores[family], family))

    return ranking


def best_constant(incidents: Sequence[Case], systems: Sequence[Case]) -> Ranker:
    """With hindsight: a list for LLM incidents, one for the others, and one for the systems."""

    def best(cases: Sequence[Case], size: int, count: Callable[[set[str]], float]) -> list[str]:
        def value(chosen: Sequence[str]) -> float:
            return sum(count(case.expected & set(chosen)) for case in cases)

        first = max(Family, key=lambda family: value([family]))
        return [first, *max(combinations(sorted(set(Family) - {first}), size - 1), key=lambda r: value([first, *r]))]

    lists = {kind: best([case for case in incidents if case.is_llm == kind], 3, bool) for kind in (False, True)}
    for_systems = best(systems, 5, len)
    return lambda case: for_systems if case in systems else lists[case.is_llm]


def figures(rank: Ranker, incidents: Sequence[Case], systems: Sequence[Case]) -> list[int]:
    found = [(case, rank(case)) for case in incidents]
    lists = [(case, rank(case)) for case in systems]
    unusual = [(case, ranking) for case, ranking in found if not case.expected & USUAL]
    return [
        *(sum(bool(case.expected & set(r[:top])) for case, r in part) for part in (found, unusual) for top in (1, 3)),
        sum(len(case.expected & set(ranking[:5])) for case, ranking in lists),
        *(sum(len(case.impossible & set(ranking[:top])) for case, ranking in lists) for top in (5, None)),
    ]


def show(name: str, cells: Sequence[object]) -> None:
    print(f"{name:38}", *(f"{cell!s:>15}" for cell in cells))


def main() -> None:
    folder = Path(sys.argv[1])
    incidents, systems = (
        read_cases(folder / "incidents", "case", "families"),
        read_cases(folder / "systems", "system", "top5"),
    )
    with tempfile.TemporaryDirectory() as home, open_evidence({""}, home) as (evidence, estimators):
        report(incidents, systems, evidence[""], estimators[""])


def report(incidents: list[Case], systems: list[Case], mined: Evidence, estimator: Estimator) -> None:
    n_unusual = sum(not case.expected & USUAL for case in incidents)
    show("", ["first", "top three", "unusual: first", "top three", "top-5 overlap", "impossible: 5", "anywhere"])
    show("of", [len(incidents)] * 2 + [n_unusual] * 2 + [5 * len(systems), "", ""])
    show("best constant lists", figures(best_constant(incidents, systems), incidents, systems))
    by_paper = ranker(lambda profile: SuccessRates(mined, profile.answers, Formulas.PAPER), Formulas.PAPER)
    show("--formulas paper", figures(by_paper, incidents, systems))
    versions = {"format 1": (incidents, systems), "answered": ([*map(answered, incidents)], [*map(answered, systems)])}
    for name, cases in versions.items():
        show(
            f"{name}, mined rates",
            figures(ranker(lambda p: SuccessRates(mined, p.answers, Formulas.CORRECTED, estimator)), *cases),
        )
        show(f"{name}, every rate 0.5", figures(with_rates(dict.fromkeys(Family, 0.5)), *cases))
        if "--quick" in sys.argv:
            continue
        random = Random(0)
        drawn = [{family: random.uniform(*DRAWN_BETWEEN) for family in Family} for _ in range(N_DRAWS)]
        columns = zip(*(figures(with_rates(rates), *cases) for rates in drawn), strict=True)
        show(f"{name}, {N_DRAWS} random sets of rates", [f"{fmean(c):.1f} ({min(c)}-{max(c)})" for c in columns])


def with_rates(by_family: dict[Family, float]) -> Ranker:
    return ranker(lambda profile: FixedRates(profile, by_family))


if __name__ == "__main__":
    main()
