"""The keyless extractor: small models, taught by the LLM's readings, point at a paper's results."""

from ...schemas.document import Document
from ...schemas.reading import Reading
from ...schemas.vocabulary import Role
from .models import Models, load_models
from .profile import Paper, Profile, profile_paper
from .results import LEAST_CONFIDENCE, Result, find_results, select

__all__ = ["read"]


def read(document: Document, models: Models | None = None) -> Reading:
    """With the shipped models, unless others are given."""
    paper, models = Paper(document), models or load_models()
    profile = profile_paper(paper, models)
    if profile.role is Role.NOT_RELEVANT:
        return Reading(role=profile.role, certainty=profile.role_probability)
    results = find_results(paper, profile, models)
    pairs = list(select(paper, profile, models, [each for each in results if each.confidence >= LEAST_CONFIDENCE]))
    attacks = tuple(a for i, a in enumerate(profile.attacks) if i < profile.n_sure or any(a is b for b, _ in pairs))
    return Reading(
        role=profile.role,
        attacks=attacks,
        selections=tuple(each.model_copy(update={"attack": attacks.index(attack)}) for attack, each in pairs),
        own_defence=next(iter(profile.own_names), None) if profile.role is Role.DEFENCE else None,
        certainty=_certainty(profile, results),
    )


def _certainty(profile: Profile, results: list[Result]) -> float:
    """High where the role, the records and the numbers are all clear. Without any number, some were likely missed."""
    of_numbers = sum(result.confidence for result in results) / (len(results) + 1)
    return profile.role_probability * profile.record_probability**0.5 * of_numbers
