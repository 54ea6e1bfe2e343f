"""Asks the models what each result was measured under."""

from collections import defaultdict
from collections.abc import Mapping

from ...schemas.names import name_key
from ...schemas.reading import Condition
from ...schemas.vocabulary import Domain, Standing
from ..amounts import parse_epsilon
from ..conditions import AVERAGE, Stated, means_undefended
from .candidates import Candidate
from .conditions import Setup
from .glossary import CONDITIONS
from .headers import Scope, headers_of, scopes_of
from .models import Models
from .profile import Paper, Profile
from .standing import standing_examples

_LEAST_OPTION = 0.62
_LEAST_RIVAL = 0.15
_LEAST_STANDING = 0.6
_LEAST_OWN = 0.8


def state_conditions(
    paper: Paper, profile: Profile, models: Models, is_defended: Mapping[Candidate, bool]
) -> dict[Candidate, Stated]:
    """For each result of a paper. A "?" is a method or a defence without a name."""
    scopes = scopes_of(is_defended)
    setup = Setup(paper, profile, scopes, models)
    stated: dict[Candidate, Stated] = {result: {Condition.METHOD: "?"} for scope in scopes for result in scope.results}
    options = [option for scope in scopes for option in setup.options(scope, asked_of(scope, is_defended))]
    answers = [answer["yes"] for answer in models["condition"].predict([option.example for option in options])]
    rivals: dict[tuple[Candidate, Condition], list[tuple[float, str]]] = defaultdict(list)
    for probability, option in sorted(zip(answers, options, strict=True), key=lambda pair: -pair[0]):
        for result in option.results if probability >= _LEAST_RIVAL else ():
            rivals[result, option.condition].append((probability, option.value))
    for (result, condition), ((probability, value), *others) in rivals.items():
        key = name_key(value)
        doubt = next((p for p, other in others if key not in name_key(other) and name_key(other) not in key), 0)
        if probability - doubt / 4 >= _LEAST_OPTION:
            stated[result][condition] = value
    is_image = profile.attacks[0].domain is Domain.VISION
    examples = [example for scope in scopes for example in standing_examples(setup, scope)]
    for (result, values), answer in zip(stated.items(), models["standing"].predict(examples), strict=True):
        name = values.pop(Condition.DEFENCE, "?")
        if is_defended[result]:
            values[Condition.DEFENCE] = "?" if means_undefended(name) else name
        # Without its norm, an image's "8" may be grey levels or a distance.
        amount = values.get(Condition.EPSILON, "")
        if is_image and Condition.NORM not in values and (parse_epsilon(amount, None, is_image=True) or 0) > 1:
            del values[Condition.EPSILON]
        standing = max(Standing, key=answer.__getitem__)
        is_average = any(AVERAGE.fullmatch(label) for *_, label in headers_of(result))  # `conditions_of` sees to that
        if not is_average and answer[standing] >= _LEAST_STANDING * sum(answer[each] for each in Standing):
            values[Condition.STANDING] = standing
        if max(own := answer[Condition.OWN], 1 - own) >= _LEAST_OWN:
            values[Condition.OWN] = "yes" if own > 0.5 else "no"
    return stated


def asked_of(scope: Scope, is_defended: Mapping[Candidate, bool]) -> list[Condition]:
    has_defence = any(is_defended[result] for result in scope.results)
    return [condition for condition in CONDITIONS if has_defence or condition is not Condition.DEFENCE]
