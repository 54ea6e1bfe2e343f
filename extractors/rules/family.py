"""Which families of attack a paper runs."""

from collections import Counter

from ...schemas.vocabulary import Family
from .evidence import Evidence, Source

POISONING = "poisoning"  # the cue that leaves open which of these families is meant
POISONING_FAMILIES = (Family.UNTARGETED_POISONING, Family.TARGETED_POISONING, Family.MODEL_POISONING, Family.BACKDOOR)

_EVASION_DISCOUNT = 0.5  # papers of every family speak of adversarial inputs
_MIN_SIDE_SHARE = 0.3  # of the main family's weight
_MIN_SIDE_EXHIBITS = 2
_MIN_BACKDOOR_SHARE = 0.4  # of the weight of poisoning, for the poison to be a backdoor's

# The words of the families on the right also describe how the family on the left works.
_MEANS = {
    Family.JAILBREAK: {Family.EVASION, Family.PROMPT_INJECTION},
    Family.PROMPT_INJECTION: {Family.EVASION, Family.JAILBREAK},
    Family.RESOURCE_LATENCY: {Family.EVASION},
    Family.BACKDOOR: {Family.EVASION, Family.MODEL_POISONING},
    Family.TARGETED_POISONING: {Family.EVASION},
}


def families_of(evidence: Evidence) -> list[Family]:
    """The main family first."""
    poisoning = _kind_of_poisoning(evidence)
    weights = _settled(evidence.weights("family"), poisoning)
    exhibits = _settled(evidence.of(Source.EXHIBIT).counts("family"), poisoning)
    ranks = {
        family: weight * (_EVASION_DISCOUNT if family is Family.EVASION else 1) for family, weight in weights.items()
    }
    main, *others = sorted(ranks, key=ranks.__getitem__, reverse=True)
    return [main] + [
        family
        for family in others
        if ranks[family] >= _MIN_SIDE_SHARE * ranks[main]
        and exhibits[family] >= _MIN_SIDE_EXHIBITS
        and family not in _MEANS.get(main, ())
    ]


def _settled(mentions: Counter[str], poisoning: Family) -> Counter[Family]:
    settled: Counter[Family] = Counter()
    for value, weight in mentions.items():
        settled[poisoning if value == POISONING else Family(value)] += weight
    return settled


def _kind_of_poisoning(evidence: Evidence) -> Family:
    named = evidence.weights("family")
    if named[Family.BACKDOOR] > _MIN_BACKDOOR_SHARE * (named[POISONING] + named[Family.MODEL_POISONING]):
        return Family.BACKDOOR
    aims = evidence.weights("poisoning")
    if named[Family.MODEL_POISONING] < named[Family.UNTARGETED_POISONING] + named[Family.TARGETED_POISONING]:
        del aims[Family.MODEL_POISONING]  # federated clients can also poison just their data
    return max(POISONING_FAMILIES, key=lambda family: named[family] + aims[family])
