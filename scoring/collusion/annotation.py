"""Applies the guideline to the attacks that an assessment found feasible."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import prod

from ...schemas.vocabulary import Family, Knowledge
from ..risk.model import Attack, Formulas, Need, Profile
from ..risk.questionnaire import normalise, questions
from ..risk.results import Assessment, Risk
from ..risk.terms import Terms
from .guideline import Factor, Kind, Verdict, judge, kind_of, load_tables

TOP_RISKS = 5
# Nearly every pair is linked, so a list of all paths would say nothing.
_CHAINS_PER_RISK = 3


@dataclass(frozen=True, slots=True)
class Step:
    """A family of attacks by one threat actor. `rank` is None if it is feasible but does no harm by itself."""

    profile: Profile
    attack: Attack
    kind: Kind
    rank: int | None
    feasibility: float


@dataclass(frozen=True, slots=True)
class Link:
    first: Step
    second: Step
    verdict: Verdict
    factors: tuple[Factor, ...]
    is_uncertain: bool  # an unknown answer may hide that the second attacker needs less help

    @property
    def helps(self) -> bool:
        return self.verdict in (Verdict.STRENGTHENS, Verdict.REDUCED)

    @property
    def is_demonstrated(self) -> bool:
        """By a published experiment. The other links are conjectures."""
        return self.second.kind.id in self.first.kind.tried_before

    @property
    def gives(self) -> str:
        *others, last = (factor.gives for factor in self.factors)
        return f"{', '.join(others)} and {last}" if others else last


Chain = tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class Collusion:
    """Both are by the rank of the risk that they end in, the most feasible first. Only top risks have chains."""

    links: Mapping[int, tuple[Link, ...]]
    chains: Mapping[int, tuple[Chain, ...]]

    def strengthened_by(self, rank: int) -> list[Link]:
        """The links in which that risk helps another."""
        return [link for links in self.links.values() for link in links if link.helps and link.first.rank == rank]


def annotate(assessment: Assessment, top: int = TOP_RISKS) -> Collusion:
    """Threat actors can collude if their profiles name the same system. docs/risk-method.md gives the method."""
    partners = _partners(assessment)
    links, chains = {}, {}
    for risk in assessment.risks:
        available = partners.get(normalise(risk.profile.system), [])
        target = _step(risk.profile, risk.attack, risk.rank)
        links[risk.rank] = tuple(_links_to(target, available)) if target else ()
        if risk.rank <= top:
            chains[risk.rank] = _chains(links[risk.rank], available)
    return Collusion(links, chains)


def _partners(assessment: Assessment) -> dict[str, list[Step]]:
    """For each system, each family's most feasible attack. What it harms by itself is of no account to a partner."""
    found = [_step(risk.profile, attack, risk.rank) for risk in assessment.risks for attack in _attacks(risk)]
    ranks = {(risk.profile.label, risk.family): risk.rank for risk in assessment.risks}
    found += [
        _step(entry.profile, entry.attack, ranks.get((entry.profile.label, entry.attack.family)))
        for entry in assessment.ruled_out
        if _is_feasible(entry.profile, entry.attack, assessment.provenance.formulas)
    ]
    best: dict[str, dict[Family, Step]] = {}
    for step in sorted(filter(None, found), key=lambda step: -step.feasibility):
        # One who sees nothing of a model in use learns nothing that could be passed on.
        if step.attack.is_training_time or step.attack.knowledge is not Knowledge.MYOPIC:
            best.setdefault(normalise(step.profile.system), {}).setdefault(step.attack.family, step)
    return {system: list(steps.values()) for system, steps in best.items()}


def _attacks(risk: Risk) -> list[Attack]:
    return [variant.attack for variant in risk.variants]


def _is_feasible(profile: Profile, attack: Attack, formulas: Formulas) -> bool:
    harmful = {name: questions()[name].options[-1].id for name in attack.impacts}
    return not any(Terms({**Terms(profile.answers, formulas).answers, **harmful}, formulas).obstacles(attack))


def _step(profile: Profile, attack: Attack, rank: int | None) -> Step | None:
    kind = kind_of(attack.family)
    # The guideline is about what a model learned, not about what an application puts in its prompt.
    if kind is None or ("architecture" in attack.only_for and attack.family is not Family.JAILBREAK):
        return None
    terms = Terms(profile.answers, Formulas.CORRECTED)
    delivery = max(terms.unweighted(need) if need else 1 for need in attack.triggers.values())
    return Step(profile, attack, kind, rank, delivery * prod(map(terms.unweighted, attack.needs)))


def _links_to(second: Step, partners: Sequence[Step]) -> Iterator[Link]:
    terms = Terms(second.profile.answers, Formulas.CORRECTED)
    spans = {level: terms.term(Need(*need)).span for level, need in load_tables().knowledge.items()}
    certain, possible = [k for k, span in spans.items() if span.low], [k for k, span in spans.items() if span.high]
    for first in partners:
        finding = judge(first.kind, second.kind, certain)
        if first.kind is not second.kind and finding.verdict is not Verdict.INCONCLUSIVE:
            yield Link(first, second, *finding, is_uncertain=finding != judge(first.kind, second.kind, possible))


def _chains(links: Sequence[Link], partners: Sequence[Step]) -> tuple[Chain, ...]:
    """Each kind of attack that helps, after the most feasible third kind that helps it in turn."""
    chains: dict[str, Chain] = {}
    for last in links:
        if last.helps and last.first.kind.id not in chains:
            before = [x for x in _links_to(last.first, partners) if x.helps and x.first.kind is not last.second.kind]
            chains[last.first.kind.id] = (*before[:1], last)
    ordered = sorted(chains.values(), key=lambda chain: -min(link.first.feasibility for link in chain))
    return tuple(ordered[:_CHAINS_PER_RISK])
