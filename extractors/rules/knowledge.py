"""What the attacker knows of the target, from the paper's statements and from the methods that it runs."""

from collections import Counter
from collections.abc import Callable

from ...schemas.vocabulary import Domain, Family, Feedback, Knowledge
from .cues import Cues
from .evidence import Evidence, Source
from .family import POISONING_FAMILIES

_MIN_WEIGHT = 4  # more than one mention in an abstract or caption
_MIN_SHARE = 0.3  # of the most stated knowledge
_MIN_LEAD = 2  # of one kind of evidence over the other, to overrule what is usual
_MIN_EXPERIMENT_MENTIONS = 2
_MIN_METHOD_WEIGHT = 6
_MIN_STAND_IN_WEIGHT = 7
_MIN_FEDERATED_WEIGHT = 15
_CLOSED_FEEDBACK = (Feedback.SCORE, Feedback.DECISION, Feedback.TRANSFER)
_FEEDBACK_WITHOUT_GRADIENTS = (*_CLOSED_FEEDBACK, Feedback.NONE)
_INFERENCE_FAMILIES = {Family.MEMBERSHIP_INFERENCE, Family.ATTRIBUTE_INFERENCE, Family.PROPERTY_INFERENCE}
_QUERYING_FAMILIES = {*_INFERENCE_FAMILIES, Family.MODEL_EXTRACTION, Family.JAILBREAK, Family.PROMPT_INJECTION}


def knowledge_of(family: Family, domain: Domain, evidence: Evidence) -> list[Knowledge]:
    """Each knowledge that the paper's experiments cover. The first is that of a result which does not say."""
    if family in POISONING_FAMILIES:  # there a black box is as often what the defender faces
        evidence = evidence.where(lambda passage: not passage.says("stance", "defence"))
    run = _stated(evidence)
    if not set(run) - {Knowledge.WHITE_BOX} and _runs_closed_methods(family, evidence):
        run.append(Knowledge.BLACK_BOX)
    if Knowledge.WHITE_BOX not in run and _runs_open_methods(family, evidence):
        run.append(Knowledge.WHITE_BOX)
    announced = _announced(evidence.front, family)
    if evidence.of(Source.OWN, Source.NEUTRAL).weights("stand_in").total() >= _MIN_STAND_IN_WEIGHT:
        announced.add(False)
    if not run and announced == {False}:  # said only once, but in the abstract
        run.append(Knowledge.BLACK_BOX)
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
    least = _MIN_SHARE * max(weights.values(), default=0)
    shown = evidence.experiments.counts("knowledge") + evidence.of(Source.TABLE).counts("knowledge")
    stated = [
        Knowledge(value)
        for value, weight in weights.most_common()
        if weight >= _MIN_WEIGHT
        and (weight >= least or (shown[value] >= _MIN_EXPERIMENT_MENTIONS and weight >= _MIN_METHOD_WEIGHT))
    ]
    # Authors use "gray-box" and "black-box" for one setting, unless their tables set the two apart.
    exhibits = evidence.exhibits.counts("knowledge")
    closed = [knowledge for knowledge in stated if not is_open(knowledge)]
    return [
        knowledge
        for knowledge in stated
        if knowledge not in closed[1:] or exhibits[knowledge] >= exhibits[closed[0]] > 0
    ]


def _runs_closed_methods(family: Family, evidence: Evidence) -> bool:
    if family not in (Family.EVASION, Family.TARGETED_POISONING, Family.RESOURCE_LATENCY, Family.JAILBREAK):
        return False
    if family is Family.EVASION and _closed_mentions(evidence.experiments.counts) >= _MIN_EXPERIMENT_MENTIONS:
        return True
    shown = evidence.of(Source.TITLE, Source.ABSTRACT, Source.TABLE, Source.EXHIBIT)
    return _closed_mentions(evidence.weights) >= _MIN_METHOD_WEIGHT and _closed_mentions(shown.counts) > 0


def _runs_open_methods(family: Family, evidence: Evidence) -> bool:
    """A gradient method in a table ran on the target itself, unless the paper is about transfer."""
    if (
        family not in (Family.EVASION, Family.JAILBREAK)
        or not evidence.of(Source.TABLE).counts("feedback")[Feedback.GRADIENT]
    ):
        return False
    return evidence.weights("feedback")[Feedback.TRANSFER] < _MIN_METHOD_WEIGHT


def _closed_mentions(tally: Callable[[str], Counter[str]]) -> float:
    methods = tally("feedback")
    return sum(methods[feedback] for feedback in _CLOSED_FEEDBACK) + tally("queries").total()


def _announced(front: Evidence, family: Family) -> set[bool]:
    """Whether these passages speak of open targets, closed ones, or both."""
    announced = set(map(is_open, front.counts("knowledge")))
    if family not in (*_QUERYING_FAMILIES, *POISONING_FAMILIES) and _closed_mentions(front.counts):
        announced.add(False)
    return announced


def _usual(family: Family, domain: Domain, evidence: Evidence) -> Knowledge:
    """What an attack of this family needs unless the paper says otherwise."""
    # The parties of federated learning see the model.
    is_shared = evidence.weights("setting").total() >= _MIN_FEDERATED_WEIGHT
    if is_shared and family in (*POISONING_FAMILIES, *_INFERENCE_FAMILIES):
        return Knowledge.WHITE_BOX
    if family in (*POISONING_FAMILIES, Family.RESOURCE_LATENCY):
        # These papers state their threat model once and do not repeat it in captions.
        for value, _ in (evidence.weights("knowledge") + evidence.weights("reach")).most_common(1):
            return Knowledge(value)
        return Knowledge.BLACK_BOX if domain is Domain.RECOMMENDER else Knowledge.WHITE_BOX
    stated, methods = evidence.weights("knowledge"), evidence.weights("feedback")
    open_weight = stated[Knowledge.WHITE_BOX] + methods[Feedback.GRADIENT]
    # Transfer says nothing here: white-box papers often end by trying it.
    closed_weight = (
        stated.total() - stated[Knowledge.WHITE_BOX] + _closed_mentions(evidence.weights) - methods[Feedback.TRANSFER]
    )
    if family in _QUERYING_FAMILIES:
        is_white = open_weight >= max(_MIN_WEIGHT, _MIN_LEAD * closed_weight)
    elif _is_on_text(domain, evidence):  # text is discrete, so attacks on it search by querying
        is_white = open_weight >= max(_MIN_WEIGHT, closed_weight)
    else:
        is_white = closed_weight < max(1, _MIN_LEAD * (open_weight + evidence.weights("mathematics").total()))
    return Knowledge.WHITE_BOX if is_white else Knowledge.BLACK_BOX


def _is_on_text(domain: Domain, evidence: Evidence) -> bool:
    words = evidence.weights("domain")
    return domain is Domain.NLP or (
        domain in (Domain.HEALTHCARE, Domain.FINANCE) and words[Domain.NLP] > words[Domain.VISION] + 1
    )
