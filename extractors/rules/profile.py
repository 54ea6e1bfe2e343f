"""What a paper is about: its role, and the attacks that its authors ran."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from math import prod
from typing import TypeVar

from ...schemas.document import Document
from ...schemas.reading import Attack
from ...schemas.vocabulary import Application, Domain, Family, Knowledge, Mode, Role
from .attributes import attributes_of, feedback_of
from .evidence import gather
from .glossary import Glossary
from .models import Example, Features, Models, load_models
from .overview import Overview
from .second_opinion import SecondOpinion
from .tables.paper import PaperText
from .tables.sheet import Sheet

_Key = TypeVar("_Key")
_LEAST_RELEVANCE = 0.4  # a lost paper costs more than an empty record
_LEAST_RECORD = 0.5  # the probability that a record needs, if it is not the likeliest
_LEAST_WITHOUT_NUMBERS = 0.6
_LEAST_APPLICATION = 0.45
_MIN_CHARACTERS_PER_PAGE = 500  # slides have fewer


@dataclass(frozen=True)
class Profile:
    role: Role
    attacks: tuple[Attack, ...] = ()  # the main one first
    own_names: tuple[str, ...] = ()  # of the paper's own attack, or of its defence where the role is defence
    role_probability: float = 1.0
    family_probabilities: dict[Family, float] = field(default_factory=dict)
    record_probability: float = 1.0  # that the doubtful records were all rightly kept or left out
    n_sure: int = 1  # the attacks after so many stand only if a number joins them


class Paper:
    """A document with all that the models read of it. Each part is worked out once, when it is needed."""

    def __init__(self, document: Document) -> None:
        self.document, self.evidence = document, gather(document)

    @cached_property
    def glossary(self) -> Glossary:
        return Glossary(self.evidence)

    @cached_property
    def sheets(self) -> list[Sheet]:
        text = PaperText(self.document)
        tables = ((index, table) for index, table in enumerate(self.document.tables) if not table.is_plotted)
        return [sheet for index, table in tables if (sheet := Sheet(index, table, text, self.glossary)).cells]


def profile_paper(paper: Paper | Document, models: Models | None = None) -> Profile:
    paper, models = paper if isinstance(paper, Paper) else Paper(paper), models or load_models()
    document = paper.document
    if sum(len(sentence.text) for sentence in document.sentences) <= _MIN_CHARACTERS_PER_PAGE * document.n_pages:
        return Profile(Role.NOT_RELEVANT)
    overview = Overview(paper.evidence, paper.sheets)
    [guess] = models["guess"].predict([overview.guess_example(paper.evidence)])
    [whole] = models["role"].predict([overview.role_example(guess)])
    if whole["relevant"] < _LEAST_RELEVANCE:
        return Profile(Role.NOT_RELEVANT, role_probability=1 - whole["relevant"])
    role = Role.DEFENCE if whole["defence"] > 0.5 else Role.ATTACK
    second = SecondOpinion(paper.evidence, overview)
    families = _likely(models, "family", overview.options(Family, guess), second.options(Family))
    domains = _likely(models, "domain", overview.options(Domain, guess), second.options(Domain))
    examples = [overview.setting_example(family, guess) for family in families]
    settings = _both(models, "setting", examples, list(map(second.setting_example, families)))
    records = sorted(_records(families, domains, settings), key=lambda record: -record[0])
    kept = [records[0], *(record for record in records[1:] if record[0] >= _LEAST_RECORD)]
    certainty = records[0][0]
    for probability, _ in records[1:]:
        certainty *= max(probability, 1 - probability)
    own_names = paper.glossary.own_names(role, models["term"])
    attacks = list(_attacks(paper, guess, [record for _, record in kept]))
    if role is Role.ATTACK and own_names:
        own = {"method": own_names[0], "is_own": True}
        attacks = [each.model_copy(update=own) if each.family is attacks[0].family else each for each in attacks]
    any_family = 1 - prod(1 - probability for probability in families.values())  # a relevant paper has one
    families = {family: probability / max(any_family, 1e-9) for family, probability in families.items()}
    n_sure = 1 + sum(probability >= _LEAST_WITHOUT_NUMBERS for probability, _ in kept[1:])
    return Profile(role, tuple(attacks), own_names, whole["relevant"], families, certainty, n_sure)


def _records(
    families: dict[Family, float], domains: dict[Domain, float], settings: list[Features]
) -> Iterator[tuple[float, Attack]]:
    """The records that the paper may have, each with its probability."""
    for family, setting in zip(families, settings, strict=True):
        closed = Knowledge.GRAY_BOX if setting["gray"] > 0.5 else Knowledge.BLACK_BOX
        knowledge = {Knowledge.WHITE_BOX: setting["open"], closed: setting["closed"]}
        modes = {mode: setting[mode] for mode in Mode}
        for (each, p_each), (domain, p_domain), (mode, p_mode) in product(
            knowledge.items(), domains.items(), modes.items()
        ):
            probability = families[family] * p_each * p_domain * p_mode
            yield probability, Attack(family=family, knowledge=each, domain=domain, mode=mode)


def _attacks(paper: Paper, guess: Features, records: list[Attack]) -> Iterator[Attack]:
    probability, application = max((guess[f"application={each}"], each) for each in Application)
    system = {"application": application} if probability >= _LEAST_APPLICATION else {}
    attributes_by_family = {family: attributes_of(family, paper.evidence) for family in {r.family for r in records}}
    for record in records:
        attributes = attributes_by_family[record.family] | system
        if record.domain is not records[0].domain:  # what the paper says of its system describes the main domain
            attributes |= dict.fromkeys(("application", "task", "data_type", "architecture"))
        attributes["feedback"] = feedback_of(record.family, record.knowledge, paper.evidence)
        yield Attack.model_validate(record.model_dump() | attributes)


def _likely(models: Models, task: str, first: dict[_Key, Example], second: dict[_Key, Example]) -> dict[_Key, float]:
    """The three likeliest, in order."""
    probabilities = (answer["yes"] for answer in _both(models, task, list(first.values()), list(second.values())))
    return dict(sorted(zip(first, probabilities, strict=True), key=lambda pair: -pair[1])[:3])


def _both(models: Models, task: str, first: list[Example], second: list[Example]) -> list[Features]:
    """The mean of the two opinions."""
    answers = zip(models[task].predict(first), models[f"second_{task}"].predict(second), strict=True)
    return [{name: (one[name] + other[name]) / 2 for name in one} for one, other in answers]
