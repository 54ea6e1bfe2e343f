"""Which families of attack a paper runs."""

from collections import Counter

from ...schemas.vocabulary import Family
from .evidence import Evidence, Source

POISONING = "poisoning"  # the cue that leaves open which of these families is meant
POISONING_FAMILIES = (Family.UNTARGETED_POISONING, Family.TARGETED_POISONING, Family.MODEL_POISONING, Family.BACKDOOR)

_ADVERSARIAL = "adversarial"  # usually evasion, but said of any attack and of plain malware
_ADVERSARIAL_DISCOUNT = 0.5
_EVASION_DISCOUNT = 0.6  # papers of every family speak of adversarial examples
_TITLE_FACTOR = 2  # a long body must not outvote the title
_MIN_SIDE_SHARE = 0.15  # of the main family's weight
_MIN_SIDE_EVASION_SHARE = 0.3
_MIN_SIDE_EXHIBITS = 2  # a table counts twice
_MIN_TABLED_WEIGHT = 5  # a family in a table of results needs no share, but must come up elsewhere too
_MIN_BACKDOOR_SHARE = 0.7  # of the weight of poisoning, for the poison to be a backdoor's

# The words of the families on the right also describe how the family on the left works.
_MEANS = {
    Family.JAILBREAK: {Family.EVASION, Family.PROMPT_INJECTION},
    Family.PROMPT_INJECTION: {Family.EVASION, Family.JAILBREAK, Family.DATA_RECONSTRUCTION},
    Family.RESOURCE_LATENCY: {Family.EVASION, Family.UNTARGETED_POISONING},
    Family.UNTARGETED_POISONING: {Family.EVASION},
    Family.MODEL_POISONING: {Family.EVASION},
    Family.PROPERTY_INFERENCE: {Family.UNTARGETED_POISONING, Family.TARGETED_POISONING},
    Family.BACKDOOR: {Family.EVASION, Family.MODEL_POISONING},
    Family.TARGETED_POISONING: {Family.EVASION},
    Family.ATTRIBUTE_INFERENCE: {Family.DATA_RECONSTRUCTION},
}


def families_of(evidence: Evidence) -> list[Family]:
    """The main family, then those that tables, captions and headings keep naming."""
    poisoning = _kind_of_poisoning(evidence)
    ranks = _settled(evidence.weights("family"), poisoning)
    shown = _settled(evidence.exhibits.counts("family") + evidence.of(Source.TABLE).counts("family"), poisoning)
    if Family.EVASION in ranks:
        ranks[Family.EVASION] *= _EVASION_DISCOUNT
    titled = _settled(evidence.of(Source.TITLE).counts("family"), poisoning).keys() - {Family.EVASION}
    main, *others = sorted(ranks, key=lambda family: -ranks[family] * (_TITLE_FACTOR if family in titled else 1))
    tabled = evidence.of(Source.TABLE).counts("family")

    def is_run(family: Family) -> bool:
        if family is Family.EVASION:
            return ranks[family] >= _MIN_SIDE_EVASION_SHARE * ranks[main]
        return ranks[family] >= _MIN_SIDE_SHARE * ranks[main] or (
            tabled[family] > 0 and ranks[family] >= _MIN_TABLED_WEIGHT
        )

    shown_sides = (family for family in others if shown.get(family, 0) >= _MIN_SIDE_EXHIBITS)
    return [main, *(family for family in shown_sides if is_run(family) and family not in _MEANS.get(main, ()))]


def family_weight(evidence: Evidence) -> float:
    """How much the passages speak of attacks of any family."""
    return sum(_settled(evidence.weights("family"), Family.UNTARGETED_POISONING).values())


def _settled(mentions: Counter[str], poisoning: Family) -> dict[Family, float]:
    settled: dict[Family, float] = {}
    for value, weight in mentions.items():
        family = {POISONING: poisoning, _ADVERSARIAL: Family.EVASION}.get(value) or Family(value)
        settled[family] = settled.get(family, 0) + weight * (_ADVERSARIAL_DISCOUNT if value == _ADVERSARIAL else 1)
    return settled


def _kind_of_poisoning(evidence: Evidence) -> Family:
    named, altered = evidence.weights("family"), evidence.weights("poisoned")
    poisoning = sum(named[value] for value in (POISONING, *POISONING_FAMILIES) if value != Family.BACKDOOR)
    titled = [family for family in POISONING_FAMILIES if evidence.of(Source.TITLE).counts("family")[family]]
    if len(titled) == 1 and not evidence.of(Source.TITLE).counts("family")[POISONING]:
        return titled[0]
    if named[Family.BACKDOOR] + altered["trigger"] > _MIN_BACKDOOR_SHARE * poisoning:
        return Family.BACKDOOR
    if altered["model"] > altered["data"]:
        return Family.MODEL_POISONING
    aims = evidence.weights("poisoning_aim") + named
    return max(Family.UNTARGETED_POISONING, Family.TARGETED_POISONING, key=aims.__getitem__)
