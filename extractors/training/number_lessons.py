"""What a paper's stored rows teach of its numbers: which have a rate, what each measures, and its clean value."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import isclose
from typing import Any

from ...schemas.rows import Row
from ...schemas.vocabulary import Defence, Metric
from ..rates import METRICS_WITH_CLEAN_VALUE
from ..rules.attribution import Attribution
from ..rules.candidates import Candidate, size_of
from ..rules.clean import CleanValues
from ..rules.models import Example
from ..rules.numbers import number_examples
from ..rules.profile import Paper, Profile
from ..rules.results import METRICS
from .fitting import Recipe

_Taught = tuple[Example, dict[str, Any], float]

_OF_RESULT = (*METRICS, "trained", "fraction", "count")
NUMBER_RECIPES = {
    "number": Recipe(("rate", "clean"), penalty=4, n_trees=240, n_leaves=32, least_in_leaf=30, is_averaged=True),
    "result": Recipe(_OF_RESULT, penalty=5, n_trees=60, n_leaves=20, least_in_leaf=30, is_averaged=True),
    "defended": Recipe(("yes",), penalty=6, n_trees=240, n_leaves=40, least_in_leaf=20, is_averaged=True),
    "attack": Recipe(("yes",), penalty=3, n_trees=120, n_leaves=24, least_in_leaf=20, is_averaged=True),
    "clean": Recipe(("yes",), penalty=1, n_trees=100),
}
RECORD = ("family", "knowledge", "domain", "mode")
_MOST_OF_BLOCK = 10  # its cells are much alike, so a sample teaches as much
_CORRECTION_WEIGHT = 5.0


class NumberTeacher:
    def __init__(
        self,
        paper: Paper,
        profile: Profile,
        candidates: list[Candidate],
        results: dict[Candidate, Row],
        seed: str,
        weight: float = 1.0,
    ) -> None:
        self._paper, self._profile, self._random = paper, profile, random.Random(seed)
        self._weight = weight
        self.examples = number_examples(paper, profile, candidates)
        self.results, self._unknown = dict(results), set[Candidate]()
        self._add_restatements(results)
        self._pages = {each: each.spot_in(paper.document).page for each in candidates}

    @property
    def needs_clean_values(self) -> bool:
        return any(row["metric"] in METRICS_WITH_CLEAN_VALUE for row in self.results.values())

    def taught(self, rejected: set[Candidate], *, is_whole: bool) -> dict[str, list[_Taught]]:
        """Unless the LLM has read the whole paper, only the numbers that the user checked are known."""
        verified = [each for each, row in self.results.items() if row["is_verified"]]
        checked = [(each, _CORRECTION_WEIGHT) for each in self.examples if each in rejected or each in verified]
        unchecked = [each for each in self.examples if is_whole and each not in rejected and each not in verified]
        rows = self.results.values()
        cleans = {(row["clean_page"], row["clean_printed"]) for row in rows}
        cleans |= {(row["page"], row["clean_accuracy"]) for row in rows}  # of which only the value is stored
        taught: dict[str, list[_Taught]] = defaultdict(list)
        for each, weight in (*checked, *self._sample(each for each in unchecked if each not in self._unknown)):
            forms = each.number.printed, round(size_of(each.number), 8)
            is_clean = each not in self.results and any((self._pages[each], form) in cleans for form in forms)
            targets = {"rate": each in self.results, "clean": is_clean if is_whole else None}
            taught["number"].append((self.examples[each], targets, weight))
        attacks, attribution = self._profile.attacks, Attribution(self._paper, self._profile)
        for each, weight in (*checked, *self._sample(each for each in unchecked if each in self.results)):
            if row := self.results.get(each):
                taught["result"].append((self.examples[each], self._targets(each, row), weight))
                taught["defended"].append((self.examples[each], {"yes": row["defence"] != Defence.NONE}, weight))
                if len(attacks) > 1:
                    for attack, example in zip(attacks, attribution.examples(each, Metric(row["metric"])), strict=True):
                        is_its = all(getattr(attack, field) == row[field] for field in RECORD)
                        taught["attack"].append((example, {"yes": is_its}, weight))
        return taught

    def clean_examples(self, probabilities: Sequence[float]) -> Iterator[_Taught]:
        clean_values = CleanValues(list(self.examples), probabilities)
        needing = (each for each, row in self.results.items() if row["metric"] in METRICS_WITH_CLEAN_VALUE)
        for result, weight in self._sample(needing):
            for clean, example in clean_values.options_for(result):
                yield example, {"yes": clean.number.printed == self.results[result]["clean_printed"]}, weight

    def _add_restatements(self, results: dict[Candidate, Row]) -> None:
        """The LLM often passes over a sentence that repeats a result. That must not teach that it holds none."""
        by_value: dict[float, list[Candidate]] = defaultdict(list)
        for each in results:
            by_value[abs(each.number.value)].append(each)
        for each in self.examples:
            if not each.headings and each not in results and (same := by_value.get(each.number.value)):
                meanings = {(results[other]["metric"], results[other]["defence"]) for other in same}
                if each.digits == same[0].digits and len(meanings) == 1:
                    self.results[each] = results[same[0]] | {"is_verified": False}
                else:
                    self._unknown.add(each)

    def _targets(self, candidate: Candidate, row: Row) -> dict[str, Any]:
        number = candidate.number
        targets: dict[str, Any] = {metric: row["metric"] == metric for metric in METRICS}
        if row["defence"] != Defence.NONE:
            targets["trained"] = row["defence"] == Defence.ADVERSARIAL_TRAINING
        if 0 < abs(number.value) <= 1 and not number.is_percent:
            targets["fraction"] = isclose(row["value"], number.value, abs_tol=1e-7)
        if candidate.is_count:
            targets["count"] = row["printed"] != number.printed
        return targets

    def _sample(self, candidates: Iterable[Candidate]) -> Iterator[tuple[Candidate, float]]:
        """With weights by which a large table or paper counts only a little more than a small one."""
        blocks: dict[object, list[Candidate]] = defaultdict(list)
        for each in candidates:
            blocks[each.block].append(each)
        sizes = Counter(each.place for block in blocks.values() for each in block)
        damping = self._weight * max(1, sum(size**0.35 for size in sizes.values()) / 30) ** -0.5
        for block in blocks.values():
            sample = self._random.sample(block, min(_MOST_OF_BLOCK, len(block)))
            yield from ((each, damping * sizes[each.place] ** -0.65 * len(block) / len(sample)) for each in sample)
