"""What the attacker knows of the target, from the paper's statements and from the methods that it runs."""

from collections import Counter
from collections.abc import Callable

from ...schemas.vocabulary import Domain, Family, Feedback, Knowledge
from .cues import Cues
from .evidence import Evidence, Source
from .family import POISONING_FAMILIES

_MIN_WEIGHT = 4  # more than one mention in an abstract or caption
_MIN_SHARE = 0.3  # of the most stated knowledge
_MIN_METHOD_WEIGHT = 8
_CLOSED_FEEDBACK = (Feedback.SCORE, Feedback.DECISION, Feedback.TRANSFER)
_FEEDBACK_WITHOUT_GRADIENTS = (*_CLOSED_FEEDBACK, Feedback.NONE)
_QUERYING_FAMILIES = {
    Family.MEMBERSHIP_INFERENCE,
    Family.ATTRIBUTE_INFERENCE,
    Family.PROPERTY_INFERENCE,
    Family.MODEL_EXTRACTION,
    Family.JAILBREAK,
    Family.PROMPT_INJECTION,
}


def knowledge_of(family: Family, domain: Domain, evidence: Evidence) -> list[Knowledge]:
    """Each knowledge that the paper's experiments cover. The first is that of a result which does not say."""
    run = _stated(evidence)
    if not set(run) - {Knowledge.WHITE_BOX} and _runs_closed_methods(family, evidence):
        run.append(Knowledge.BLACK_BOX)
    announced = _announced(evidence.front, family)
    usual = _usual(family, domain, evidence)
    # A setting that neither title nor abstract mentions is a side experiment, beside the family's usual one.
    if not any(is_open(knowledge) == is_open(usual) for knowledge in run) and not (
        run and announced - {is_open(usual)}
    ):
        run.append(usual)
    titled = _announced(evidence.of(Source.TITLE), family)
    is_mainly_open = next(iter(titled)) if len(titled) == 1 else is_open(usual)
    return sorted(run, key=lambda knowledge: is_open(knowledge) != is_mainly_open)


def feedback_of(family: Family, knowledge: Knowledge, evidence: Evidence) -> Feedback:
    methods = evidence.weights("feedback")
    if is_open(knowledge):
        uses_gradients = family in (Family.EVASION, Family.JAILBREAK) or methods[Feedback.GRADIENT] >= _MIN_WEIGHT
        return Feedback.GRADIENT if uses_gradients else Feedback.UNSTATED
    if family in _QUERYING_FAMILIES - {Family.JAILBREAK}:
        del methods[Feedback.TRANSFER]  # their surrogates are the product of queries
        methods += evidence.weights("reply")
    best = max(_FEEDBACK_WITHOUT_GRADIENTS, key=lambda feedback: methods[feedback])
    return best if methods[best] >= _MIN_WEIGHT else Feedback.UNSTATED


def stated_in(cues: Cues) -> set[Knowledge]:
    """The knowledge that one header, caption or sentence states."""
    stated = set() if "legend" in cues else set(map(Knowledge, cues.get("knowledge", ())))
    if Feedback.TRANSFER in cues.get("feedback", ()) and not stated - {Knowledge.WHITE_BOX}:
        stated.add(Knowledge.BLACK_BOX)
    return stated


def implied_by_methods(cues: Cues) -> set[Knowledge]:
    return {
        Knowledge.WHITE_BOX if feedback == Feedback.GRADIENT else Knowledge.BLACK_BOX
        for feedback in cues.get("feedback", ())
    }


def is_open(knowledge: str) -> bool:
    return knowledge == Knowledge.WHITE_BOX


def _stated(evidence: Evidence) -> list[Knowledge]:
    weights = evidence.weights("knowledge")
    least = max(_MIN_WEIGHT, _MIN_SHARE * max(weights.values(), default=0))
    stated = [Knowledge(value) for value, weight in weights.most_common() if weight >= least]
    # Authors use "gray-box" and "black-box" for one setting, unless their tables set the two apart.
    exhibits = evidence.of(Source.EXHIBIT).counts("knowledge")
    closed = [knowledge for knowledge in stated if not is_open(knowledge)]
    return [
        knowledge
        for knowledge in stated
        if knowledge not in closed[1:] or exhibits[knowledge] >= exhibits[closed[0]] > 0
    ]


def _runs_closed_methods(family: Family, evidence: Evidence) -> bool:
    if family not in (Family.EVASION, Family.TARGETED_POISONING, Family.RESOURCE_LATENCY):
        return False
    shown = evidence.of(Source.TITLE, Source.ABSTRACT, Source.EXHIBIT)
    return _closed_mentions(evidence.weights) >= _MIN_METHOD_WEIGHT and _closed_mentions(shown.counts) > 0


def _closed_mentions(tally: Callable[[str], Counter[str]]) -> float:
    methods = tally("feedback")
    return sum(methods[feedback] for feedback in _CLOSED_FEEDBACK) + tally("queries").total()


def _announced(front: Evidence, family: Family) -> set[bool]:
    """Whether these passages speak of open targets, closed ones, or both."""
    announced = set(map(is_open, front.counts("knowledge")))
    if family not in _QUERYING_FAMILIES and _closed_mentions(front.counts):
        announced.add(False)
    return announced


def _usual(family: Family, domain: Domain, evidence: Evidence) -> Knowledge:
    """What an attack of this family needs unless the paper says otherwise."""
    methods = evidence.weights("feedback")
    if family in (*POISONING_FAMILIES, Family.RESOURCE_LATENCY):
        # These papers state their threat model once and do not repeat it in captions.
        for value, _ in evidence.weights("knowledge").most_common(1):
            return Knowledge(value)
        return Knowledge.BLACK_BOX if domain is Domain.RECOMMENDER else Knowledge.WHITE_BOX
    if family in _QUERYING_FAMILIES:
        return Knowledge.BLACK_BOX
    # Text is discrete, so attacks on it search by querying.
    is_text = evidence.weights("domain")[Domain.NLP] > evidence.weights("domain")[Domain.VISION] and domain in (
        Domain.NLP,
        Domain.HEALTHCARE,
        Domain.FINANCE,
    )
    if is_text and methods[Feedback.GRADIENT] < max(_MIN_WEIGHT, _closed_mentions(evidence.weights)):
        return Knowledge.BLACK_BOX
    return Knowledge.WHITE_BOX
