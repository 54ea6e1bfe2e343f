"""What an assessment gives. Scores run from 0 to 10; factors, impacts and rates from 0 to 1."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...schemas.rows import Rows, as_html
from ...schemas.text import counted
from ...schemas.vocabulary import Family, Mode
from ..rates.answer import Estimate, Vote
from .model import Attack, Formulas, Profile


class Span(NamedTuple):
    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Term:
    """One answer as a number. An unknown answer has its assumed or mean value, and the least and greatest."""

    question: str
    answer: str
    span: Span
    note: str = ""
    weights: "tuple[Term, ...]" = ()  # what an impact's value was multiplied by


@dataclass(frozen=True, slots=True)
class ModeScore:
    """`evidence.is_prior` means that the rate comes from no paper: never show it as evidence."""

    mode: Mode
    trigger: Term | None
    feasibility: float  # Eq. 1 to 3
    scaled_feasibility: float  # Eq. 4
    success_rate: Span  # Eq. 6, as used
    likelihood: float  # Eq. 7
    evidence: Estimate
    chance: float | None = None  # of one success in all the tries; the paper's formulas have none


def is_borrowed(estimate: Estimate) -> bool:
    """Whether it comes only from papers whose attacker knows more, less or an unstated amount."""
    return bool(estimate.batches) and "knowledge" in estimate.batches[0].relaxed


@dataclass(frozen=True, slots=True)
class Explanation:
    factors: tuple[Term, ...]
    modes: tuple[ModeScore, ...]  # only those that are possible
    impacts: tuple[Term, ...]
    likelihood: float  # Eq. 8
    impact: float  # Eq. 5
    retraining_rate: float | None = None  # what the paper's formulas multiply the score by
    notes: tuple[str, ...] = ()
    applicability: float = 1.0  # multiplies the score; below 1 if the attack depends on an unknown characteristic
    tries: Term | None = None  # how many independent tries the attacker has, if the attack can be repeated


@dataclass(frozen=True, slots=True)
class Variant:
    """One attack on one profile. `low` to `high` spans the rates' ranges and all that an unknown answer could be."""

    attack: Attack
    score: float
    low: float
    high: float
    explanation: Explanation

    @property
    def n_papers(self) -> int:
        return len({vote.paper_id for mode in self.explanation.modes for vote in mode.evidence.votes})

    @property
    def n_own_measurements(self) -> int:
        return sum(len(mode.evidence.own_rows) for mode in self.explanation.modes)

    @property
    def uses_prior(self) -> bool:
        return any(mode.evidence.is_prior for mode in self.explanation.modes)

    @property
    def is_rate_borrowed(self) -> bool:
        return any(is_borrowed(mode.evidence) for mode in self.explanation.modes)

    @property
    def evidence_summary(self) -> str:
        """Such as '12 papers', '3 own', 'prior' or '12 papers + prior'. A star marks a borrowed rate."""
        parts = [f"{self.n_own_measurements} own"] if self.n_own_measurements else []
        parts += (
            [f"{self.n_papers} paper{'s' * (self.n_papers > 1)}{'*' * self.is_rate_borrowed}"] if self.n_papers else []
        )
        return " + ".join([*parts, *["prior"] * self.uses_prior])


@dataclass(frozen=True, slots=True)
class Risk:
    """A family of attacks on one profile. It scores as its worst variant, which comes first."""

    rank: int
    rank_range: tuple[int, int]  # if any one graded answer is a step off, or an unknown one is anything
    profile: Profile
    variants: tuple[Variant, ...]

    @property
    def worst(self) -> Variant:
        return self.variants[0]

    @property
    def attack(self) -> Attack:
        return self.worst.attack

    @property
    def family(self) -> Family:
        return self.attack.family

    @property
    def score(self) -> float:
        return self.worst.score

    @property
    def low(self) -> float:
        return max(variant.low for variant in self.variants)

    @property
    def high(self) -> float:
        return max(variant.high for variant in self.variants)


@dataclass(frozen=True, slots=True)
class RuledOut:
    profile: Profile
    attack: Attack
    reasons: tuple[str, ...]


class MeasuredEffect(NamedTuple):
    """What papers found that a defence does to one family's success rate."""

    family: Family
    undefended: float
    defended: float
    papers: tuple[Vote, ...]


class Citation(NamedTuple):
    paper_id: str
    title: str | None
    year: int | None


class ComparedEffect(NamedTuple):
    """A defence's fall in success rate beside no defence, with its 95% interval, as `compare defences` gives it."""

    family: Family
    name: str
    effect: float
    low: float
    high: float
    papers: tuple[Citation, ...]

    @property
    def summary(self) -> str:
        effect, low, high = (f"{100 * value:.0f}" for value in (self.effect, self.low, self.high))
        papers = counted(len(self.papers), "paper")
        return f"Of this kind, {self.name} cut success by {effect} points (95%: {low} to {high}) in {papers}"


@dataclass(frozen=True, slots=True)
class Change:
    """One answer made safer or, where `question` is None, one defence added."""

    profile: Profile
    question: str | None
    before: str
    after: str
    advice: str
    cut: float  # points off the sum of all risks' scores
    share: float  # the same as a share of that sum
    effects: Mapping[Family, tuple[float, float]]  # each changed risk's score before and after, greatest cut first
    defence: str | None = None
    atlas_id: str | None = None
    measured: ComparedEffect | MeasuredEffect | None = None

    @property
    def main_family(self) -> Family:
        """The highest of the risks that it cuts by at least half of its greatest cut."""
        cuts = {family: before - after for family, (before, after) in self.effects.items()}
        return max((f for f in cuts if 2 * cuts[f] >= max(cuts.values())), key=lambda f: self.effects[f][0])


@dataclass(frozen=True, slots=True)
class OpenQuestion:
    """An unknown answer, and the most that settling it could do."""

    profile: Profile
    question: str
    assumed: str | None  # None where the mean of its options is used
    answer: str  # the one that would change the ranking most
    family: Family  # the risk whose score that answer moves most
    scores: tuple[float, float]  # of that risk, now and then
    new_first: Family | None  # the profile's highest risk with that answer, if it is another one


@dataclass(frozen=True, slots=True)
class Provenance:
    attackbase_version: str
    formulas: Formulas
    catalogue_version: str
    catalogue_sha256: str  # of the questionnaire and catalogue files
    editions: Mapping[str, str]  # by atlas, nist and owasp
    evidence_sha256: str  # of all rates that were available
    n_papers: int  # with a rate in the warehouse
    is_retrained: bool
    overrides: Mapping[str, str]  # answers that replace those of the files

    @property
    def what_if(self) -> list[str]:
        changed = [f"{name} = {answer}" for name, answer in self.overrides.items()]
        return changed + ["adversarial retraining"] * self.is_retrained


@dataclass(frozen=True, slots=True)
class Assessment:
    profiles: tuple[Profile, ...]  # as scored, so with the overrides
    risks: tuple[Risk, ...]  # highest score first
    ruled_out: tuple[RuledOut, ...]
    changes: tuple[Change, ...]  # greatest cut first
    provenance: Provenance
    notes: tuple[str, ...] = ()  # caveats, as sentences
    baseline: "Assessment | None" = None  # for a what-if, the assessment without it
    open_questions: tuple[OpenQuestion, ...] = ()  # those that matter most come first
    identifiers: Mapping[str, tuple[str | None, str | None]] = field(default_factory=dict)  # a paper's DOI and arXiv id

    def score_before(self, risk: Risk) -> float:
        """Without the what-if. It is 0 for a risk that was ruled out."""
        key = (risk.profile.label, risk.family)
        earlier = (self.baseline or self).risks
        return next((other.score for other in earlier if (other.profile.label, other.family) == key), 0.0)

    def ranking(self) -> Rows:
        """A row for each risk, the highest first, with scores rounded as the command prints them."""
        return Rows(
            {"rank": risk.rank, "profile": risk.profile.label, "risk": risk.attack.title, "attack": risk.attack.name}
            | {name: round(getattr(risk, name), 2) for name in ("score", "low", "high")}
            | ({"score_before": round(self.score_before(risk), 2)} if self.baseline else {})
            | {"rate_from": risk.worst.evidence_summary}
            for risk in self.risks
        )

    def _repr_html_(self) -> str:
        headings = [f"Risks to {profile.system}, from {profile.threat_actor}" for profile in self.profiles]
        what_if = [f"What if: {change}" for change in self.provenance.what_if]
        return as_html(*headings, *what_if, self.ranking(), "Scores run from 0 to 10.", *self.notes)

    def _repr_pretty_(self, printer: Any, _is_cycle: bool) -> None:
        # A notebook stores this text beside the HTML, and the full repr has megabytes.
        printer.pretty(list(self.ranking()))
