"""Leave-one-paper-out error and coverage of `rate`, beside two baselines and other levels and weights.

    python benchmarks/estimates.py [--home HOME]

Without a home it uses a new one, which holds the starter data alone. Each paper is left out in turn, and asked about
with the traits of its own results. The truth is its median there. A paper's questions share one vote in each figure.
"""

import argparse
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import inf
from statistics import fmean, median, quantiles

from attackbase.scoring.rates import Estimate, Evidence, Question, estimate, load_evidence
from attackbase.scoring.rates.evidence import Group
from attackbase.scoring.rates.levels import Ladder, default_ladder
from attackbase.scoring.rates.question import TRAITS
from attackbase.warehouse import connect

N_RESAMPLES = 2000
DETAILS = ["architecture", "task", "feedback", "data_type"]
STEPS = {
    "knowledge last": [DETAILS, ["domain"], ["knowledge"]],
    "domain last": [DETAILS, ["knowledge"], ["domain"]],
    "both last": [DETAILS, ["knowledge", "domain"]],
    "data type late": [["architecture", "task", "feedback"], ["data_type", "domain"], ["knowledge"]],
    "one step": [list(TRAITS)],
}
DECAYS = (0.25, 0.5, 0.75)


@dataclass(frozen=True)
class Case:
    paper_id: str
    question: Question
    truth: float
    others: Evidence


def cases(groups: list[Group], traits: tuple[str, ...], *, defended: bool = False) -> Iterator[Case]:
    for paper_id in sorted({group.paper_id for group in groups}):
        others = Evidence.of(group for group in groups if group.paper_id != paper_id)
        rates = defaultdict(list)
        for group in groups:
            if group.paper_id == paper_id and (group.defence != "none") == defended:
                rates[group.family, group.mode, group.defence, *(getattr(group, t) for t in traits)] += group.rates
        for (family, mode, defence, *values), found in rates.items():
            asked = {trait: value for trait, value in zip(traits, values, strict=True) if value != "unstated"}
            yield Case(paper_id, Question(family, mode=mode, defence=defence, **asked), median(found), others)


def global_mean(case: Case) -> float:
    """Over all families and modes, with the same defence."""
    rates = defaultdict(list)
    for (_, _, defence), groups in case.others.pools.items():
        for group in groups if defence == case.question.defence else ():
            rates[group.paper_id] += group.rates
    return fmean(map(median, rates.values())) if rates else 0.5


def family_mean(case: Case) -> float:
    """With the same mode and defence. Where the family has no other paper, it too gives the prior."""
    return estimate(case.others, replace(case.question, **dict.fromkeys(TRAITS))).success_rate


def by_paper(asked: list[Case], values: list[float]) -> list[float]:
    papers = defaultdict(list)
    for case, value in zip(asked, values, strict=True):
        papers[case.paper_id].append(value)
    return [fmean(found) for found in papers.values()]


def errors(asked: list[Case], predict: Callable[[Case], float]) -> list[float]:
    return by_paper(asked, [abs(predict(case) - case.truth) for case in asked])


def ladder_errors(asked: list[Case], ladder: Ladder) -> list[float]:
    return errors(asked, lambda case: estimate(case.others, case.question, ladder).success_rate)


def difference(ours: list[float], theirs: list[float]) -> str:
    """With its 95% bootstrap interval over papers."""
    gaps, chance = [a - b for a, b in zip(ours, theirs, strict=True)], random.Random(0)
    cuts = quantiles((fmean(chance.choices(gaps, k=len(gaps))) for _ in range(N_RESAMPLES)), n=40)
    return f"{fmean(gaps):+.3f} ({cuts[0]:+.3f} to {cuts[-1]:+.3f})"


def coverage(answered: list[tuple[Case, Estimate]]) -> str:
    if not answered:
        return "no questions"
    asked = [case for case, _ in answered]
    held = by_paper(asked, [answer.low <= case.truth <= answer.high for case, answer in answered])
    width = by_paper(asked, [answer.high - answer.low for _, answer in answered])
    return f"holds {fmean(held):.0%}, width {fmean(width):.2f} ({len(asked)} questions of {len(held)} papers)"


def report(name: str, asked: list[Case]) -> None:
    print(f"\n{name}: {len(asked)} questions of {len({case.paper_id for case in asked})} papers")
    if not asked:
        return
    ours = ladder_errors(asked, default_ladder())
    print(f"  mean error of rate {fmean(ours):.3f}")
    for label, baseline in (("family mean", family_mean), ("global mean", global_mean)):
        theirs = errors(asked, baseline)
        print(f"  mean error of the {label} {fmean(theirs):.3f}; rate minus it {difference(ours, theirs)}")
    answered = [(case, estimate(case.others, case.question)) for case in asked]
    print(f"  {sum(answer.is_prior for _, answer in answered)} got the prior, whose range of 0-1 is not counted below")
    for label, fewest, most in (("any", 1, inf), ("1 or 2", 1, 2), ("3 to 9", 3, 9), ("10+", 10, inf)):
        chosen = [(case, answer) for case, answer in answered if fewest <= answer.n_papers <= most]
        print(f"  80% range from {label} papers: {coverage(chosen)}")


def compare(settings: list[list[Case]]) -> None:
    print("\nCandidates, by each step's weight beside the one before: error with all traits / knowledge and domain")
    for name, steps in STEPS.items():
        shown = []
        for decay in DECAYS:
            ladder = replace(default_ladder(), steps=steps, weights=[decay**level for level in range(len(steps) + 1)])
            figures = " / ".join(f"{fmean(ladder_errors(asked, ladder)):.3f}" for asked in settings)
            shown.append(f"{decay}: {figures}{' (shipped)' if ladder == default_ladder() else ''}")
        print(f"  {name:15} {'   '.join(shown)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home")
    with tempfile.TemporaryDirectory() as new_home, connect(parser.parse_args().home or new_home) as db:
        groups = sorted((group for pool in load_evidence(db).pools.values() for group in pool), key=str)
    if not groups:
        raise SystemExit("the warehouse holds no rates")
    print(f"{len({group.paper_id for group in groups})} papers, {sum(len(group.rates) for group in groups)} rates")
    full, short = list(cases(groups, TRAITS)), list(cases(groups, ("knowledge", "domain")))
    report("Undefended, all traits", full)
    report("Undefended, knowledge and domain", short)
    report("Defended, all traits", list(cases(groups, TRAITS, defended=True)))
    compare([full, short])


if __name__ == "__main__":
    main()
