"""Whether a paper runs attacks on machine learning, whether it attacks or defends, and what it calls its method."""

import re

from ...schemas.document import Document
from ...schemas.vocabulary import Role
from ..names import name_in
from .cues import cues_in
from .evidence import Evidence, Source

_MIN_CHARACTERS_PER_PAGE = 600  # slides have fewer
_MIN_SUBJECT_WEIGHT = 3
_MIN_FAMILY_WEIGHT = 5
_MIN_UNANNOUNCED_FAMILY_WEIGHT = 25  # where neither title nor abstract names a family
_MIN_EXPERIMENT_SENTENCES = 4
_MIN_NAME_USES = 3

_NAME = r"((?:[\wδ]+-)?[A-Z][A-Za-z0-9]*(?:[-+][A-Za-z0-9]+)*)"
_TITLE_NAME = re.compile(r"^(\S+(?: \S+)?):")
_INTRODUCED_NAME = re.compile(
    rf"\b(?:called|named|dubbed|termed|coined|namely|call(?: it)?|propose|present|introduce|develop),? (?:as )?[“\"]?{_NAME}"
)
_BRACKETED_NAME = re.compile(rf"\({_NAME}\)")


def role_of(document: Document, evidence: Evidence) -> Role:
    is_prose = sum(len(sentence.text) for sentence in document.sentences) >= _MIN_CHARACTERS_PER_PAGE * document.n_pages
    if not (is_prose and _is_about_attacks_on_learning(evidence) and _has_experiments(evidence)):
        return Role.NOT_RELEVANT
    return Role.DEFENCE if _defends(evidence) else Role.ATTACK


def own_names(evidence: Evidence) -> tuple[str, ...]:
    """The names that the title, the abstract and the first proposal give to the paper's own method."""
    candidates = [name for title in evidence.of(Source.TITLE).passages for name in _TITLE_NAME.findall(title.text)]
    proposals = evidence.where(lambda passage: passage.says("proposal"))
    for passage in (*evidence.of(Source.ABSTRACT).passages, *proposals.of(Source.OWN).passages[:1]):
        if passage.says("voice", "own"):
            candidates += _INTRODUCED_NAME.findall(passage.text)
        if passage.says("proposal"):
            candidates += _BRACKETED_NAME.findall(passage.text)
    return tuple(name for name in dict.fromkeys(candidates) if _is_coined(name, evidence))


def _is_about_attacks_on_learning(evidence: Evidence) -> bool:
    subjects = evidence.weights("subject")
    if min(subjects["learning"], subjects["attack"]) < _MIN_SUBJECT_WEIGHT:
        return False
    is_announced = evidence.front.counts("family") or evidence.of(Source.TITLE).counts("stance")["attack"]
    return evidence.weights("family").total() >= (
        _MIN_FAMILY_WEIGHT if is_announced else _MIN_UNANNOUNCED_FAMILY_WEIGHT
    )


def _has_experiments(evidence: Evidence) -> bool:
    uncited = evidence.where(lambda passage: passage.source is not Source.CITED)
    is_survey = evidence.of(Source.TITLE).counts("title_genre") or evidence.front.counts("genre")
    if uncited.counts("own_experiment" if is_survey else "experiment").total() < _MIN_EXPERIMENT_SENTENCES:
        return False
    # Pure theory also "uses", "sets" and "observes".
    return any(uncited.counts(topic) for topic in ("own_experiment", "dataset_domain")) or any(
        "%" in passage.text for passage in uncited.passages
    )


def _defends(evidence: Evidence) -> bool:
    title = evidence.of(Source.TITLE).counts("stance")
    if len(title) == 1:
        return "defence" in title
    # An attack paper often ends its abstract with a countermeasure, so the first proposal decides.
    abstract = evidence.of(Source.ABSTRACT)
    for passage in abstract.passages:
        if passage.says("proposal") and passage.says("stance"):
            return passage.cues["stance"][0] == "defence"
    stances = abstract.counts("stance") + title
    return stances["defence"] > 2 * stances["attack"] + 1


def _is_coined(name: str, evidence: Evidence) -> bool:
    cues = cues_in(name)
    is_common = "architecture" in cues or "learning" in cues.get("subject", ()) or "title_genre" in cues
    if len(name) < 2 or is_common or name_in("target_model", name) or name_in("dataset", name):
        return False
    uses = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    return sum(name in p.text and bool(uses.search(p.text)) for p in evidence.passages) >= _MIN_NAME_USES
