"""What the attacker knows of the target, from the paper's statements and from the methods that it runs."""

from collections import Counter
from collections.abc import Callable

from ...schemas.document import SectionKind
from ...schemas.vocabulary import Domain, Family, Feedback, Knowledge
from .cues import Cues
from .evidence import Evidence, Passage, Source
from .family import POISONING_FAMILIES

_MIN_WEIGHT = 4  # more than one mention in an abstract or caption
_MIN_SHOWN_SHARE = 0.1  # of the most stated knowledge, for one that a caption or heading names
_MIN_LEAD = 2  # of one kind of evidence over the other, to overrule what is usual
_MIN_EXPERIMENT_MENTIONS = 2
_MIN_METHOD_WEIGHT = 6
_MIN_STAND_IN_WEIGHT = 7
_MIN_FEDERATED_WEIGHT = 15
_CLOSED_FEEDBACK = (Feedback.SCORE, Feedback.DECISION, Feedback.TRANSFER)
_FEEDBACK_WITHOUT_GRADIENTS = (*_CLOSED_FEEDBACK, Feedback.NONE)
_INFERENCE_FAMILIES = {Family.MEMBERSHIP_INFERENCE, Family.ATTRIBUTE_INFERENCE, Family.PROPERTY_INFERENCE}
# Those whose methods show the setting. Elsewhere a surrogate or a query may serve any attacker.
_PROBING_FAMILIES = {
    Family.EVASION,
    Family.TARGETED_POISONING,
    Family.DATA_RECONSTRUCTION,
    Family.RESOURCE_LATENCY,
    Family.JAILBREAK,
}
_QUERYING_FAMILIES = {*_INFERENCE_FAMILIES, Family.MODEL_EXTRACTION, Family.JAILBREAK, Family.PROMPT_INJECTION}


def knowledge_of(family: Family, domain: Domain, evidence: Evidence) -> list[Knowledge]:
    """Each knowledge that the paper's experiments cover. The first is that of a result which does not say."""
    if family in POISONING_FAMILIES:  # there a black box is as often what the defender faces
        evidence = evidence.where(lambda passage: not passage.says("stance", "defence"))
    # A white box is what papers set themselves against: "unlike earlier attacks, which need white-box access".
    evidence = evidence.where(lambda passage: not _is_contrast_with_open(passage))
    run = _stated(evidence)
    if all(map(is_open, run)) and _runs_closed_methods(family, evidence):
        run.append(Knowledge.BLACK_BOX)
    if not any(map(is_open, run)) and _runs_open_methods(family, evidence):
        run.append(Knowledge.WHITE_BOX)
    usual = _usual(family, domain, evidence)
    main_is_open = _is_mainly_open(family, evidence, is_open(usual))
    # Papers name a setting that they add to the usual one, and often never name the usual one.
    if main_is_open not in map(is_open, run):
        unusual = Knowledge.WHITE_BOX if main_is_open else Knowledge.BLACK_BOX
        run.append(usual if main_is_open == is_open(usual) else unusual)
    return sorted(run, key=lambda knowledge: is_open(knowledge) != main_is_open)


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
    if "closed_target" in cues:
        return {Knowledge.BLACK_BOX}
    return {
        Knowledge.WHITE_BOX if feedback == Feedback.GRADIENT else Knowledge.BLACK_BOX
        for feedback in cues.get("feedback", ())
    }


def is_open(knowledge: str) -> bool:
    return knowledge == Knowledge.WHITE_BOX


def _is_contrast_with_open(passage: Passage) -> bool:
    is_prose = passage.source in (Source.ABSTRACT, Source.OWN, Source.NEUTRAL)
    return is_prose and passage.says("contrast") and passage.cues.get("knowledge") == (Knowledge.WHITE_BOX,)


def _stated(evidence: Evidence) -> list[Knowledge]:
    weights = evidence.weights("knowledge")
    most = max(weights.values(), default=0)
    exhibits = evidence.exhibits.counts("knowledge")
    shown = evidence.experiments.counts("knowledge") + evidence.of(Source.TABLE).counts("knowledge")

    def is_run(value: str, weight: float) -> bool:
        """Introductions explain every box, so a second one must come up in the experiments."""
        if evidence.experiments.exhibits.counts("knowledge")[value] and weight >= _MIN_SHOWN_SHARE * most:
            return True
        n_needed = 0 if weight == most else 1 if weight >= most / 2 else _MIN_EXPERIMENT_MENTIONS
        return weight >= _MIN_WEIGHT and shown[value] >= n_needed

    stated = [Knowledge(value) for value, weight in weights.most_common() if is_run(value, weight)]
    # Authors use "gray-box" and "black-box" for one setting, unless their tables set the two apart.
    closed = [knowledge for knowledge in stated if not is_open(knowledge)]
    return [
        knowledge
        for knowledge in stated
        if knowledge not in closed[1:] or exhibits[knowledge] >= exhibits[closed[0]] > 0
    ]


def _runs_closed_methods(family: Family, evidence: Evidence) -> bool:
    claims = evidence.front.where(lambda passage: passage.source is Source.TITLE or passage.says("voice", "own"))
    if any(_speaks_of_closed_target(passage, family) for passage in claims.passages):
        return True
    if family not in _PROBING_FAMILIES:
        return False
    if family is Family.EVASION and _closed_mentions(evidence.experiments.weights) >= _MIN_EXPERIMENT_MENTIONS:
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
    return family is Family.JAILBREAK or evidence.weights("feedback")[Feedback.TRANSFER] < _MIN_METHOD_WEIGHT


def _closed_mentions(tally: Callable[[str], Counter[str]]) -> float:
    methods = tally("feedback")
    return sum(methods[feedback] for feedback in _CLOSED_FEEDBACK) + tally("queries").total()


def _is_mainly_open(family: Family, evidence: Evidence, is_usually_open: bool) -> bool:
    """The usual setting is the main one, unless the title or the abstract insists on the other."""
    front = evidence.front.passages
    open_weight = sum(p.weight for p in front if p.says("knowledge", Knowledge.WHITE_BOX))
    closed_weight = sum(p.weight for p in front if _speaks_of_closed_target(p, family))
    # One plain statement is enough, unless it adds a setting: "the attack also works against a black box".
    if not (open_weight and closed_weight) and any(map(_is_plain_statement, front)):
        open_weight, closed_weight = 2 * open_weight, 2 * closed_weight
    if evidence.of(Source.OWN, Source.NEUTRAL).weights("stand_in").total() >= _MIN_STAND_IN_WEIGHT:
        closed_weight += _MIN_WEIGHT
    usual, other = (open_weight, closed_weight) if is_usually_open else (closed_weight, open_weight)
    return is_usually_open != (other >= _MIN_WEIGHT and other > usual)


def _is_plain_statement(passage: Passage) -> bool:
    return passage.says("knowledge") and not passage.says("addition") and not passage.says("stance", "defence")


def _speaks_of_closed_target(passage: Passage, family: Family) -> bool:
    if family in _PROBING_FAMILIES and (passage.says("feedback", *_CLOSED_FEEDBACK) or passage.says("queries")):
        return True
    return not all(map(is_open, passage.cues.get("knowledge", ())))


def _usual(family: Family, domain: Domain, evidence: Evidence) -> Knowledge:
    """What an attack of this family needs unless the paper says otherwise."""
    # The parties of federated learning see the model.
    is_shared = evidence.weights("setting").total() >= _MIN_FEDERATED_WEIGHT
    if is_shared and family in (*POISONING_FAMILIES, *_INFERENCE_FAMILIES, Family.DATA_RECONSTRUCTION):
        return Knowledge.WHITE_BOX
    if family in (*POISONING_FAMILIES, Family.RESOURCE_LATENCY):
        # These papers state their threat model once and do not repeat it in captions.
        threat_model = evidence.where(lambda passage: passage.section is SectionKind.THREAT_MODEL)
        stated = evidence.weights("knowledge") + evidence.weights("reach") + threat_model.counts("reach")
        for value, _ in stated.most_common(1):
            return Knowledge(value)
        # Poisoned data that is not optimised against the model needs no knowledge of it.
        is_optimised = evidence.weights("mathematics").total() + evidence.weights("feedback")[Feedback.GRADIENT] >= 1
        is_blind = family in (Family.TARGETED_POISONING, Family.UNTARGETED_POISONING) and not is_optimised
        return Knowledge.BLACK_BOX if is_blind else Knowledge.WHITE_BOX
    stated, methods = evidence.weights("knowledge"), evidence.weights("feedback")
    open_weight = stated[Knowledge.WHITE_BOX] + methods[Feedback.GRADIENT]
    # Transfer says nothing here: white-box papers often end by trying it.
    closed_weight = (
        stated.total() - stated[Knowledge.WHITE_BOX] + _closed_mentions(evidence.weights) - methods[Feedback.TRANSFER]
    )
    if family is Family.JAILBREAK:
        open_weight += evidence.of(Source.ABSTRACT, Source.OWN).weights("mathematics").total()
    if closed_weight < 1 and evidence.experiments.of(Source.OWN).counts("knowledge")[Knowledge.WHITE_BOX]:
        return Knowledge.WHITE_BOX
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
        domain in (Domain.HEALTHCARE, Domain.FINANCE) and words[Domain.NLP] >= max(_MIN_WEIGHT, words[Domain.VISION])
    )
