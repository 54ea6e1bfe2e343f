"""What an assessment starts from: questions, profiles and the catalogue's attacks. Values run from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from ...schemas.vocabulary import Family, Feedback, Knowledge, Mode, Objective

UNKNOWN = "unknown"

Condition = Mapping[str, tuple[str, ...]]  # holds if each of these questions has one of the answers listed


class Formulas(StrEnum):
    CORRECTED = auto()
    PAPER = auto()


class Section(StrEnum):
    CHARACTERISTIC = auto()
    FACTOR = auto()
    IMPACT = auto()


class Source(StrEnum):
    NAMED = auto()  # FRAME's text names it
    INFERRED = auto()  # it fills the grid that the named ones imply
    ADDED = auto()  # it is outside FRAME


@dataclass(frozen=True, slots=True)
class Option:
    id: str
    meaning: str
    value: float = 0.0  # unused for a characteristic
    aliases: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Question:
    """The options of a factor or impact run from safest to riskiest. UNKNOWN is always an answer too."""

    id: str
    section: Section
    text: str
    help: str
    options: tuple[Option, ...]
    frame: str = ""  # its number in FRAME's tables, such as F12 or T1
    advice: str = ""  # how to reach a safer answer
    is_graded: bool = False  # a judgement of degree, which may well be one step off
    safest_advised: str = ""  # advice goes no further than this option
    asked_if: Condition = field(default_factory=dict)
    since_format: int = 1  # a profile of an earlier format may leave it out


@dataclass(frozen=True, slots=True)
class Profile:
    """One model against one threat actor. `answers` has an option's id or UNKNOWN for every question that applies."""

    system: str
    threat_actor: str
    answers: Mapping[str, str]
    description: str = ""
    file_name: str | None = None
    sha256: str | None = None  # of the file's text
    label: str = ""  # set by the assessment, and unique in it
    defences: tuple[str, ...] = ()  # those in place, by name or kind


@dataclass(frozen=True, slots=True)
class Mitigation:
    text: str
    atlas_id: str | None = None


class Need(NamedTuple):
    """A feasibility factor, and the least answer with which the attack works at all."""

    question: str
    at_least: str | None = None


class Exclusion(NamedTuple):
    condition: Condition
    reason: str


@dataclass(frozen=True, slots=True)
class Attack:
    id: str
    name: str
    family: Family
    title: str  # the family, in plain words
    summary: str  # what the attacker does, in a sentence or two
    source: Source
    objective: Objective
    route: str  # white_box, score, decision, transfer, metrics, myopic, direct, indirect, manual, blind or plain
    data: str  # what data the attacker needs: none, surrogate or training
    knowledge: Knowledge
    feedback: Feedback | None
    is_training_time: bool
    needs: tuple[Need, ...]
    triggers: Mapping[Mode, Need | None]  # its modes, each with the factor of Eq. 2 or 3 if it needs an input
    impacts: tuple[str, ...]  # question ids
    only_for: Condition  # the characteristics that it is limited to
    is_mitigated_by_retraining: bool
    atlas_ids: tuple[str, ...]
    nist_ids: tuple[str, ...]
    owasp_ids: tuple[str, ...]
    mitigations: tuple[Mitigation, ...]  # in an assessment by the default formulas, those that fit the system
    # The paper's formulas use none of the rest. data/practice.toml describes them.
    rate_family: Family | None = None
    effort: str | None = None
    tries: str | None = None
    unless: tuple[Exclusion, ...] = ()
    shares: Mapping[str, float] = field(default_factory=dict)
    through: Mapping[str, tuple[Need, ...]] = field(default_factory=dict)
