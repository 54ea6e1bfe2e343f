"""The field of the attacked system, and whether the attack left the computer."""

from ...schemas.vocabulary import Domain, Family, Mode
from .evidence import Evidence, Source

# A paper on X-ray images or on malware as graphs belongs to its application, not to its kind of data.
_KINDS_OF_DATA = (Domain.VISION, Domain.NLP, Domain.OTHER)
_TABULAR = (Domain.HEALTHCARE, Domain.FINANCE)
_OF_RELATIONS = (Domain.GRAPH, Domain.RECOMMENDER)  # their Yelp, IMDB and Flickr hold links, not text or images
_MIN_SIDE_USES = 3
_MIN_SIDE_SHARE = 0.25
_MIN_APPLICATION_SHARE = 0.35
_MIN_MULTIMODAL_SHARE = 0.5
_DATASET_FACTOR = 2
_MIN_SIDE_EXHIBITS = 2
_MIN_PHYSICAL_WEIGHT = 6
_MIN_DEED_WEIGHT = 1.5
_PHYSICAL_FAMILIES = (
    Family.EVASION,
    Family.BACKDOOR,
    Family.RESOURCE_LATENCY,
    Family.JAILBREAK,
    Family.PROMPT_INJECTION,
)


def domains_of(evidence: Evidence) -> list[Domain]:
    """The main domain, then those whose data sets or words keep appearing in tables, captions and headings."""
    main = _main_domain(evidence)
    return [main] + [domain for domain in Domain if domain is not main and _is_side_domain(domain, main, evidence)]


def _is_side_domain(domain: Domain, main: Domain, evidence: Evidence) -> bool:
    if main in _OF_RELATIONS and domain in _KINDS_OF_DATA:
        return False
    if {main, domain} == {Domain.VISION, Domain.NLP} and evidence.front.counts("data_type")["multimodal"]:
        return False
    n_exhibits = evidence.exhibits.counts("dataset_domain")[domain]
    # One medical or credit table among general benchmarks is one more benchmark.
    n_tables = (
        0 if main is Domain.OTHER and domain in _TABULAR else evidence.of(Source.TABLE).counts("dataset_domain")[domain]
    )
    is_used = evidence.experiments.of(Source.OWN).counts("dataset_domain")[domain] >= _MIN_SIDE_USES
    if n_exhibits + n_tables >= _MIN_SIDE_EXHIBITS or (is_used and domain not in _TABULAR):
        return True
    words = evidence.weights("domain")
    is_distinct = main in _KINDS_OF_DATA and domain not in _KINDS_OF_DATA
    is_shown = evidence.exhibits.counts("domain")[domain] >= _MIN_SIDE_EXHIBITS
    return is_distinct and is_shown and words[domain] >= _MIN_SIDE_SHARE * words[main]


def modes_of(family: Family, evidence: Evidence) -> list[Mode]:
    """An attack is physical only where the authors both say so and tell of printing, playing or wearing it."""
    modes = evidence.weights("mode")
    is_physical = modes[Mode.PHYSICAL] >= _MIN_PHYSICAL_WEIGHT and evidence.weights("deed").total() >= _MIN_DEED_WEIGHT
    if not is_physical or family not in _PHYSICAL_FAMILIES:
        return [Mode.DIGITAL]
    # Authors who contrast their physical results with nothing have no others.
    if modes[Mode.DIGITAL] < 1 and evidence.of(Source.TITLE).counts("mode")[Mode.PHYSICAL]:
        return [Mode.PHYSICAL]
    return [Mode.DIGITAL, Mode.PHYSICAL]


def _main_domain(evidence: Evidence) -> Domain:
    datasets, words = evidence.weights("dataset_domain"), evidence.weights("domain")
    if datasets and not datasets[Domain.OTHER] and not evidence.of(Source.TITLE).counts("domain")[Domain.OTHER]:
        del words[Domain.OTHER]  # reinforcement learning is as often the attacker's tool
    weights = {domain: words[domain] + _DATASET_FACTOR * datasets[domain] for domain in reversed(Domain)}
    top = max(weights, key=weights.__getitem__)
    announced = evidence.front.counts("domain")
    if top in (*_KINDS_OF_DATA, Domain.GRAPH):
        application = max(
            (domain for domain in weights if domain not in (*_KINDS_OF_DATA, top)), key=weights.__getitem__
        )
        is_titled = evidence.of(Source.TITLE).counts("domain")[application]
        if is_titled or (announced[application] and weights[application] >= _MIN_APPLICATION_SHARE * weights[top]):
            return application
    if (
        top is Domain.NLP
        and announced[Domain.VISION]
        and weights[Domain.VISION] >= _MIN_MULTIMODAL_SHARE * weights[top]
    ):
        return Domain.VISION
    return top
