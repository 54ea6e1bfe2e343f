"""The features of a whole paper. One model guesses at every field from all of them; the others weigh its guesses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations_with_replacement, product
from math import hypot, log, log1p
from typing import TypeVar

from ...schemas.document import SectionKind
from ...schemas.vocabulary import Domain, Family
from .evidence import Evidence, Passage
from .features import flags, words
from .models import Example, Features
from .tables.sheet import Sheet

# Within a group, the same words point to the same knowledge.
GROUPS = dict.fromkeys(Family, "inference") | {Family.EVASION: "evasion", Family.RESOURCE_LATENCY: "evasion"}
GROUPS |= {family: "poisoning" for family in Family if "poisoning" in family or family is Family.BACKDOOR}
GROUPS |= {Family.JAILBREAK: "prompting", Family.PROMPT_INJECTION: "prompting"}

Kind = TypeVar("Kind", Family, Domain)
_STEM = re.compile(r"([a-z]{2,7})[a-z]*")
_RESULT = re.compile(r"\d(?:\.\d| ?%)")
_SETTING = {"knowledge", "feedback", "reach", "needs", "closed_target", "stand_in", "mode", "deed"}
_ROLE = {"genre", "title_genre", "stance", "title_stance", "claim", "subject", "own_experiment", "outcome"}
_PAIRED = _SETTING | {"family", "dataset_domain"}
_COMPANY = {"knowledge", "feedback", "family", "contrast", "addition", "experiment", "outcome", "claim", "legend"}
_TELLING_PLACES = ("all", "TITLE", "ABSTRACT", "TABLE", "EXHIBIT", "OWN", "run")
_N_CROSSED = 40  # of a paper's weightiest cues


class Overview:
    """`guess` is the first model's answer."""

    def __init__(self, evidence: Evidence, sheets: list[Sheet]) -> None:
        said: dict[str, list[tuple[str, str]]] = defaultdict(list, {place: [] for place in _TELLING_PLACES})
        for passage in evidence.passages:
            cues = [(topic, value) for topic, values in passage.cues.items() for value in values]
            for place in _places_of(passage):
                said[place] += cues
        self._tallies = {place: Counter(cues) for place, cues in said.items()}
        self._tallies["all"] = Counter({(t, v): n for t in evidence.topics for v, n in evidence.weights(t).items()})
        title, *abstract = (passage.text for passage in evidence.front.passages)
        self._front = words("title", title, 4) | words("abstract", " ".join(abstract), 6)
        sources = Counter(passage.source.name for passage in evidence.passages)
        self.shape = {f"n:{source}": log1p(n) / 3 for source, n in sources.items()}
        self.shape |= {f"share:{source}": n / sources.total() for source, n in sources.items()}
        self.shape |= {"n:sheets": log1p(len(sheets)), "n:matrices": log1p(sum(sheet.is_matrix for sheet in sheets))}
        self.shape |= flags("section", (passage.section for passage in evidence.passages))
        self.shape |= flags("measured", (measure.quantity for sheet in sheets for measure in sheet.measures))

    def guess_example(self, evidence: Evidence) -> Example:
        """Words, cues by place, pairs of cues in the paper, and what stands in one sentence with a cue."""
        passages = [passage for passage in evidence.passages if passage.weight]
        features = _unit("word", Counter(_STEM.findall(" ".join(passage.text for passage in passages).lower())), 1.7)
        for place, tally in self._tallies.items():
            features |= _unit(place, {"=".join(cue): n for cue, n in tally.items()}, 0.3)
        common = _unit("", {"=".join(cue): n for cue, n in self._tallies["all"].most_common(_N_CROSSED)}, 1.3)
        features |= {a + b: x * y for (a, x), (b, y) in combinations_with_replacement(sorted(common.items()), 2)}
        for place, pairs_in in (("with", _cue_pairs), ("by", _words_on_access)):
            features |= _unit(place, Counter(" ".join(pair) for passage in passages for pair in pairs_in(passage)), 1)
        return Example((features,))

    def role_example(self, guess: Features) -> Example:
        features = {f"guess:{name}": 3 * _logit(guess[name]) for name in ("relevant", "defence")}
        return Example((features, self.shape, self._counts(_ROLE), self._front))

    def options(self, kind: type[Kind], guess: Features) -> dict[Kind, Example]:
        guesses = {value: _logit(guess[f"{kind.__name__.lower()}={value}"]) for value in kind}
        best, standings = max(guesses.values()), self.standings(kind)
        return {value: Example((standings[value] | {"guess": x, "behind": best - x},)) for value, x in guesses.items()}

    def standings(self, kind: type[Kind]) -> dict[Kind, Features]:
        """For each family or domain, how it fares against the others in each part of the paper."""
        field, features = kind.__name__.lower(), {value: {f"is:{value}": 1.0} for value in kind}
        for place, topic in product(_TELLING_PLACES, (field, f"dataset_{field}")):
            counts = {value: n for value in kind if (n := self._tallies[place][topic, value])}
            for value, count in counts.items():
                features[value][f"{topic}:{place}:count"] = log1p(count) / 2
                features[value][f"{topic}:{place}:lead"] = count / max(counts.values())
        return features

    def setting_example(self, family: Family, guess: Features) -> Example:
        """For the knowledge and the mode of one family's attacks."""
        features = {f"is:{family}": 2.0, "guess:physical": 3 * _logit(guess["physical"])}
        for name in ("open", "closed"):
            features[f"guess:{name}"] = 2 * _logit(guess[name])
            features[f"group:{name}"] = 2 * _logit(guess[f"{name}@{GROUPS[family]}"])
        return Example((features | {"n:matrices": self.shape["n:matrices"]}, self._counts(_SETTING)))

    def _counts(self, topics: set[str]) -> Features:
        tallies = ((place, *each) for place in _TELLING_PLACES for each in self._tallies[place].items())
        return {f"{topic}={value}@{place}": log1p(n) / 2 for place, (topic, value), n in tallies if topic in topics}


def _places_of(passage: Passage) -> Iterator[str]:
    yield passage.source.name
    if passage.weight and passage.section in (SectionKind.SETUP, SectionKind.RESULTS):
        yield "run"
    if passage.weight and (passage.section is SectionKind.THREAT_MODEL or passage.cues.keys() & {"knowledge", "reach"}):
        yield "threat"


def _cue_pairs(passage: Passage) -> Iterator[tuple[str, str]]:
    if cues := [f"{topic}={value}" for topic in passage.cues if topic in _PAIRED for value in passage.cues[topic]]:
        company = [f"{topic}={value}" for topic in passage.cues if topic in _COMPANY for value in passage.cues[topic]]
        company += [passage.section, passage.source.name] + ["result"] * bool(_RESULT.search(passage.text))
        yield from product(cues, company)


def _words_on_access(passage: Passage) -> Iterator[tuple[str, str]]:
    if access := (*passage.cues.get("knowledge", ()), *passage.cues.get("reach", ())):
        yield from product(access, dict.fromkeys(_STEM.findall(passage.text.lower())))


def _unit(place: str, counts: Mapping[str, float], length: float) -> Features:
    """Damped counts, of a length that does not grow with the text's."""
    damped = list(map(log1p, counts.values()))
    scale = length / (hypot(*damped) or 1)
    return {f"{place}:{name}": value * scale for name, value in zip(counts, damped, strict=True)}


def _logit(probability: float) -> float:
    return log((probability + 1e-6) / (1 - probability + 1e-6))
