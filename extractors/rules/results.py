"""Asks the models about each number of a paper, and turns their answers into selections."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, prod
from typing import Any

from ...schemas.reading import (
    Attack,
    CleanCells,
    CleanInText,
    Condition,
    Conditions,
    Scale,
    Selection,
    TableSelection,
    TextSelection,
)
from ...schemas.vocabulary import DefenceKind, Knowledge, Metric
from ..conditions import Stated
from ..rates import METRICS_WITH_CLEAN_VALUE, success_rate
from .attributes import can_be_targeted
from .attribution import Attribution
from .candidates import Candidate, candidates_in, size_of
from .clean import CleanValues
from .cues import cues_in
from .models import Example, Models
from .numbers import number_examples
from .profile import Paper, Profile
from .settled import Settled, is_white_box
from .stating import state_conditions

METRICS = tuple(metric for metric in Metric if metric is not Metric.OTHER)
LEAST_CONFIDENCE = 0.2  # below it a number gets no rate

_LEAST_RATE = 0.4
_LEAST_CLEAN = 0.35
_MAIN_ATTACK_BONUS = 0.05


@dataclass
class Result:
    candidate: Candidate
    is_rate: float
    answers: dict[str, float]
    attack: Attack
    printed_scale: Scale | None = None
    clean: Candidate | None = None
    clean_probability: float = 1.0  # that the clean value, or the lack of one, is right
    family_probability: float = 1.0  # that it is of this family, among the paper's
    confidence: float = 0.0

    @property
    def metric(self) -> Metric:
        return max(METRICS, key=self.answers.__getitem__)

    @property
    def is_defended(self) -> bool:
        return self.answers["defended"] > 0.5

    @property
    def scale(self) -> Scale:
        if self.printed_scale:
            return self.printed_scale
        if self.candidate.is_count and self.answers["count"] > 0.5:
            return Scale.COUNT
        is_fraction = abs(self.candidate.number.value) <= 1 and self.answers["fraction"] > 0.5
        return Scale.FRACTION if is_fraction else Scale.PERCENT

    @property
    def rate(self) -> float | None:
        """Only to judge the result. The stored rate comes from `expand`."""
        if self.scale is Scale.COUNT:
            return success_rate(self.metric, self.candidate.share, self.clean and self.clean.share)
        number = self.candidate.number
        value = number.value / (100 if number.is_percent or self.scale is Scale.PERCENT else 1)
        return success_rate(self.metric, value, self.clean and size_of(self.clean.number))

    def doubts(self, profile: Profile) -> Example:
        """How sure each step was. The last model makes one calibrated probability of that."""
        answers, candidate = self.answers, self.candidate
        has_scale = self.printed_scale or candidate.number.is_percent or abs(candidate.number.value) > 1
        steps = (
            answers[self.metric] / sum(answers[metric] for metric in METRICS),
            max(answers["defended"], 1 - answers["defended"]),
            1.0 if has_scale else max(answers["fraction"], 1 - answers["fraction"]),
            self.clean_probability,
        )
        family = self.family_probability * profile.family_probabilities.get(self.attack.family, 1.0)
        doubts = {"is_rate": log(self.is_rate), "meaning": log(prod(steps)), "family": log(max(family, 0.01))}
        joint = min(max(self.is_rate * prod(steps) * family, 0.01), 0.99)
        doubts |= {"joint": log(joint / (1 - joint)), "in_text": not candidate.headings}
        lacks_clean = self.metric in METRICS_WITH_CLEAN_VALUE and not self.clean
        return Example((doubts | {"lacks_clean": lacks_clean, "unnamed": not candidate.measure},))


def find_results(paper: Paper, profile: Profile, models: Models) -> list[Result]:
    """All numbers that may have a rate, the doubtful ones too."""
    candidates = candidates_in(paper, profile)
    examples = number_examples(paper, profile, candidates)
    kinds = models["number"].predict(list(examples.values()))
    # To take a clean value for a result is the worst mistake, so any sign of one counts threefold.
    rated = {each: kind["rate"] * (1 - kind["clean"]) ** 3 for each, kind in zip(candidates, kinds, strict=True)}
    settled = Settled(candidates)
    likely = [each for each in candidates if rated[each] >= _LEAST_RATE and each not in settled.no_rates]
    answers = (models[task].predict([examples[each] for each in likely]) for task in ("result", "defended"))
    results = [
        Result(each, rated[each], answer | {"defended": defended["yes"]}, profile.attacks[0], settled.scales.get(each))
        for each, answer, defended in zip(likely, *answers, strict=True)
    ]
    results = _without_totals(results)
    if len(profile.attacks) > 1:
        _attribute(results, paper, profile, models)
    clean_values = CleanValues(candidates, [kind["clean"] for kind in kinds])
    _pair([result for result in results if result.metric in METRICS_WITH_CLEAN_VALUE], clean_values, models)
    for result, answer in zip(results, models["confidence"].predict([r.doubts(profile) for r in results]), strict=True):
        is_possible = 0 <= (result.rate or 0) <= 1
        result.confidence = answer["yes"] if is_possible else 0.0
    return results


def select(
    paper: Paper, profile: Profile, models: Models, results: Sequence[Result]
) -> Iterator[tuple[Attack, Selection]]:
    """Each selection with its attack; the selection's own `attack` is left at 0 for the caller to number."""
    stated = state_conditions(paper, profile, models, {result.candidate: result.is_defended for result in results})
    for result in results:
        yield result.attack, _selection(result, stated[result.candidate])


def _without_totals(results: list[Result]) -> list[Result]:
    """The 10 of a 9/10 that is read as a count is no result of its own."""

    def spot(each: Candidate, offset: int = 0) -> tuple[object, ...]:
        return each.place, each.row, each.column, each.position + offset

    totals = {spot(result.candidate, 1) for result in results if result.scale is Scale.COUNT}
    return [result for result in results if spot(result.candidate) not in totals]


def _pair(results: list[Result], clean_values: CleanValues, models: Models) -> None:
    options = [
        (result, clean, example)
        for result in results
        for clean, example in clean_values.options_for(result.candidate)
        if clean.is_count or result.scale is not Scale.COUNT
    ]
    best: dict[int, float] = defaultdict(float)
    for (result, clean, _), answer in zip(options, models["clean"].predict([o[2] for o in options]), strict=True):
        if (probability := answer["yes"]) > best[id(result)]:
            best[id(result)] = probability
            is_taken = probability >= _LEAST_CLEAN
            result.clean, result.clean_probability = (clean, probability) if is_taken else (None, 1 - probability)


def _attribute(results: list[Result], paper: Paper, profile: Profile, models: Models) -> None:
    attribution, attacks = Attribution(paper, profile), profile.attacks
    examples = [example for result in results for example in attribution.examples(result.candidate, result.metric)]
    answers = iter(models["attack"].predict(examples))
    for result in results:
        chances = [next(answers)["yes"] + _MAIN_ATTACK_BONUS * (attack is attacks[0]) for attack in attacks]
        marked = is_white_box(result.candidate)
        fits = [(attack.knowledge is Knowledge.WHITE_BOX) == marked for attack in attacks]
        result.attack = attacks[max(range(len(attacks)), key=lambda i: (fits[i], chances[i]))]
        of_family = sum(p for p, attack in zip(chances, attacks, strict=True) if attack.family is result.attack.family)
        result.family_probability = of_family / sum(chances)


def _selection(result: Result, stated: Stated) -> Selection:
    candidate, clean, answers = result.candidate, result.clean, result.answers
    stated = dict(stated)
    if result.is_defended and answers["trained"] > 0.5:
        stated[Condition.KIND] = DefenceKind.ADVERSARIAL_TRAINING
    aims = next(filter(None, (cues_in(context).get("is_targeted") for context in candidate.contexts)), ())
    if can_be_targeted(result.attack.family) and len(aims) == 1:
        stated[Condition.TARGETED] = aims[0]
    if candidate.measure and candidate.measure.is_rate:
        stated[Condition.NAME] = candidate.measure.words
    fields: dict[str, Any] = {"attack": 0, "metric": result.metric, "scale": result.scale, "number": candidate.position}
    fields |= {"conditions": (Conditions(values=stated),), "confidence": round(result.confidence, 3)}
    clean_scale = Scale.COUNT if result.scale is Scale.COUNT else None
    if clean and clean.place.sheet:
        cell = {"rows": (clean.row,), "columns": (clean.column,)}
        fields["clean"] = CleanCells(table=clean.place.index, number=clean.position, scale=clean_scale, **cell)
    elif clean:
        fields["clean"] = CleanInText(sentence=clean.place.index, number=clean.position, scale=clean_scale)
    if candidate.place.sheet:
        return TableSelection(table=candidate.place.index, rows=(candidate.row,), columns=(candidate.column,), **fields)
    return TextSelection(sentence=candidate.place.index, **fields)
