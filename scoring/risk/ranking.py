"""Groups scored attacks into one ranked list, and finds how far single answers move it."""

from collections.abc import Iterator, Mapping, Sequence

from ...schemas.vocabulary import Family
from .controls import controls, lacking, single_steps
from .model import UNKNOWN, Formulas, Section, Source
from .questionnaire import VOCABULARIES, applies, questions
from .results import Change, ComparedEffect, MeasuredEffect, OpenQuestion, Risk, Variant
from .scorer import RETRAINING, Scorer

Scores = Mapping[tuple[str, Family], float]  # by a profile's label and a family

_SMALLEST_CUT = 0.005  # less would print as 0.00
_SMALLEST_SWING = 0.05


def rank(
    scorers: Sequence[Scorer], variants: Sequence[Sequence[Variant]]
) -> tuple[tuple[Risk, ...], tuple[OpenQuestion, ...]]:
    """`variants` has a list for each scorer."""
    profiles = {scorer.profile.label: scorer.profile for scorer in scorers}
    groups: dict[tuple[str, Family], list[Variant]] = {}
    for label, found in zip(profiles, variants, strict=True):
        for variant in sorted(found, key=worst_first):
            groups.setdefault((label, variant.attack.family), []).append(variant)
    scores = {key: group[0].score for key, group in groups.items()}
    orders, open_questions = [_places(scores)], []
    for scorer in scorers:
        outcomes = {doubt: scorer.family_scores(dict([doubt])) for doubt in _doubts(scorer)}
        for moved in outcomes.values():
            orders.append(_places({**scores, **{(scorer.profile.label, f): score for f, score in moved.items()}}))
        open_questions += _open_questions(scorer, outcomes)
    risks = []
    for key, place in orders[0].items():
        places = [min(order[key], len(scores)) for order in orders]
        risks.append(Risk(place, (min(places), max(places)), profiles[key[0]], tuple(groups[key])))
    return tuple(risks), tuple(sorted(open_questions, key=_weight, reverse=True))


def worst_first(variant: Variant) -> tuple[float, int, str]:
    return -variant.score, list(Source).index(variant.attack.source), variant.attack.id


def _places(scores: Scores) -> dict[tuple[str, Family], int]:
    ordered = sorted(scores, key=lambda key: (-scores[key], key[1], key[0]))
    return {key: place for place, key in enumerate(ordered, 1)}


def _doubts(scorer: Scorer) -> Iterator[tuple[str, str]]:
    """The single answers that might be the true ones. Whether something is possible at all is taken as a fact."""
    answers = scorer.profile.answers
    for name, question in questions().items():
        is_unused = scorer.formulas is Formulas.PAPER and question.since_format > 1
        if name in VOCABULARIES or is_unused or not applies(question, scorer.terms.answers):
            continue
        answer, graded = answers.get(name, UNKNOWN), [option.id for option in question.options if option.value]
        if answer == UNKNOWN:
            yield from ((name, option.id) for option in question.options)
        elif question.section is not Section.CHARACTERISTIC and question.is_graded and answer in graded:
            place = graded.index(answer)
            yield from ((name, other) for step, other in enumerate(graded) if abs(step - place) == 1)


def _open_questions(scorer: Scorer, outcomes: Mapping[tuple[str, str], Mapping[Family, float]]) -> list[OpenQuestion]:
    now, found = scorer.family_scores({}), {}
    for (name, answer), then in outcomes.items():
        family = max(Family, key=lambda family: abs(then[family] - now[family]))
        is_open = scorer.profile.answers.get(name, UNKNOWN) == UNKNOWN
        if is_open and abs(then[family] - now[family]) >= _SMALLEST_SWING:
            new_first = _first(then) if _first(then) != _first(now) else None
            assumed, scores = scorer.terms.assumed.get(name), (now[family], then[family])
            entry = OpenQuestion(scorer.profile, name, assumed, answer, family, scores, new_first)
            found[name] = max(found.get(name, entry), entry, key=_weight)
    return list(found.values())


def _first(scores: Mapping[Family, float]) -> Family | None:
    return min((family for family in scores if scores[family]), key=lambda f: (-scores[f], f), default=None)


def _weight(entry: OpenQuestion) -> tuple[bool, float]:
    return entry.new_first is not None, abs(entry.scores[1] - entry.scores[0])


def best_changes(scorers: Sequence[Scorer], risks: Sequence[Risk]) -> tuple[Change, ...]:
    total = sum(risk.score for risk in risks)
    changes = [change for scorer in scorers for change in _changes(scorer, risks, total)]
    return tuple(sorted(changes, key=lambda change: -change.cut))


def _changes(scorer: Scorer, risks: Sequence[Risk], total: float) -> Iterator[Change]:
    answers, before = scorer.terms.answers, scorer.family_scores({})
    if scorer.formulas is Formulas.PAPER:
        retraining = [control for control in controls() if control.defence == RETRAINING and not scorer.defences]
        possible = [*single_steps(answers), *retraining]
    else:
        possible = lacking(answers, scorer.defences)
    for control in possible:
        name, defence = control.question, control.defence
        after = scorer.family_scores({name: control.answer} if name else {}, [defence] if defence else [])
        cut = sum(before.values()) - sum(after.values())
        if cut >= _SMALLEST_CUT:
            moved = sorted((f for f in Family if after[f] != before[f]), key=lambda f: after[f] - before[f])
            yield Change(
                scorer.profile,
                name,
                *((answers[name], control.answer) if name else ("no", "yes")),
                advice=control.text,
                cut=cut,
                share=cut / total,
                effects={family: (before[family], after[family]) for family in moved},
                defence=defence,
                atlas_id=control.atlas_id,
                measured=_measured(scorer, risks, moved[0], defence) if defence else None,
            )


def _measured(
    scorer: Scorer, risks: Sequence[Risk], family: Family, defence: str
) -> ComparedEffect | MeasuredEffect | None:
    worst = next(risk.worst for risk in risks if risk.profile is scorer.profile and risk.family is family)
    return scorer.success.effect(worst.attack, worst.explanation.modes[0].mode, defence)
