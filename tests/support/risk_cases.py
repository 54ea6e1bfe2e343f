"""Profiles and evidence for tests of the risk assessment."""

from attackbase.scoring.rates import Evidence
from attackbase.scoring.rates.evidence import Group
from attackbase.scoring.risk.assessing import assess_with
from attackbase.scoring.risk.model import Profile, Section
from attackbase.scoring.risk.questionnaire import questions

TRAITS = {"domain": "vision", "task": "classification", "data_type": "image", "architecture": "cnn"}
GRADED = {name: q for name, q in questions().items() if q.section is not Section.CHARACTERISTIC}


def exposed(system="Gate", threat_actor="a visitor", **answers):
    """Every factor is 1 and every impact 0.8, but there is no physical access."""
    worst = {name: "high" if q.section is Section.IMPACT else q.options[-1].id for name, q in GRADED.items()}
    return Profile(system, threat_actor, TRAITS | worst | {"physical_access": "impossible"} | answers)


def paper(paper_id, rate, family="evasion", mode="digital", defence="none", knowledge="white_box", feedback="gradient"):
    traits = (knowledge, feedback, *TRAITS.values())
    return Group(family, mode, defence, paper_id, *traits, [rate], 0, "llm", f"Title of {paper_id}", 2024)


def assessed(profile, papers=(), **options):
    return assess_with([profile], {profile.system: Evidence.of(papers)}, **options)


def variants(assessment):
    return {variant.attack.id: variant for risk in assessment.risks for variant in risk.variants}


def reasons(assessment):
    return {entry.attack.id: " ".join(entry.reasons) for entry in assessment.ruled_out}
