"""Groups scored attacks into one ranked list, and finds how far single answers move it."""

from collections.abc import Iterator, Mapping, Sequence

from ...schemas.vocabulary import Family
from .model import UNKNOWN, Change, Profile, Risk, Section, Source, Variant
from .questionnaire import questions
from .scorer import Scorer

Scores = Mapping[tuple[str, Family], float]  # by a profile's label and a family

_RETRAINING = "Train the model on crafted inputs too (adversarial retraining)."
_SMALLEST_CUT = 0.005  # less would print as 0.00


def rank(scorers: Sequence[Scorer], variants: Sequence[Sequence[Variant]], is_retrained: bool) -> tuple[Risk, ...]:
    """`variants` has a list for each scorer."""
    profiles = {scorer.profile.label: scorer.profile for scorer in scorers}
    groups: dict[tuple[str, Family], list[Variant]] = {}
    for label, found in zip(profiles, variants, strict=True):
        for variant in sorted(found, key=worst_first):
            groups.setdefault((label, variant.attack.family), []).append(variant)
    scores = {key: group[0].score for key, group in groups.items()}
    orders = [_places(scores)]
    for scorer in scorers:
        for changed in _doubts(scorer.profile):
            moved = scorer.family_scores(changed, is_retrained)
            orders.append(_places({**scores, **{(scorer.profile.label, f): score for f, score in moved.items()}}))
    risks = []
    for key, place in orders[0].items():
        places = [min(order[key], len(scores)) for order in orders]
        risks.append(Risk(place, (min(places), max(places)), profiles[key[0]], tuple(groups[key])))
    return tuple(risks)


def worst_first(variant: Variant) -> tuple[float, int, str]:
    return -variant.score, list(Source).index(variant.attack.source), variant.attack.id


def _places(scores: Scores) -> dict[tuple[str, Family], int]:
    ordered = sorted(scores, key=lambda key: (-scores[key], key[1], key[0]))
    return {key: place for place, key in enumerate(ordered, 1)}


def _doubts(profile: Profile) -> Iterator[dict[str, str]]:
    """The single answers that might be the true ones. Whether something is possible at all is taken as a fact."""
    for name, question in questions().items():
        if question.section is Section.CHARACTERISTIC:
            continue
        answer, graded = profile.answers[name], [option.id for option in question.options if option.value]
        if answer == UNKNOWN:
            yield from ({name: option.id} for option in question.options)
        elif question.is_graded and answer in graded:
            place = graded.index(answer)
            yield from ({name: other} for step, other in enumerate(graded) if abs(step - place) == 1)


def best_changes(scorers: Sequence[Scorer], risks: Sequence[Risk], is_retrained: bool) -> tuple[Change, ...]:
    total = sum(risk.score for risk in risks)
    changes = []
    for scorer in scorers:
        profile = scorer.profile
        before = scorer.family_scores({}, is_retrained)
        for name, old, new, advice in _steps(profile, is_retrained):
            after = scorer.family_scores({name: new}, is_retrained) if name else scorer.family_scores({}, True)
            cut = sum(before.values()) - sum(after.values())
            if cut >= _SMALLEST_CUT:
                moved = sorted((f for f in Family if after[f] != before[f]), key=lambda f: after[f] - before[f])
                effects = {family: (before[family], after[family]) for family in moved}
                changes.append(Change(profile, name, old, new, advice, cut, cut / total, effects))
    return tuple(sorted(changes, key=lambda change: -change.cut))


def _steps(profile: Profile, is_retrained: bool) -> Iterator[tuple[str | None, str, str, str]]:
    for name, question in questions().items():
        options = [option.id for option in question.options]
        answer, safest = profile.answers[name], options.index(question.safest_advised or options[0])
        if question.section is Section.FACTOR and answer in options[safest + 1 :]:
            yield name, answer, options[options.index(answer) - 1], question.advice
    if not is_retrained:
        yield None, "no", "yes", _RETRAINING
