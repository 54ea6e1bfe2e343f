"""Features for a second set of record models, which do not see the guess. They err on other papers than the first."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from math import log1p

from ...schemas.document import SectionKind
from ...schemas.vocabulary import Family
from .evidence import Evidence, Source
from .features import WORD_MARK, bag, placed, stems, words
from .models import Example, Features
from .overview import Kind, Overview

_ACCESS = ("knowledge", "feedback", "reach", "mode", "deed", "scene", "closed_target", "stand_in", "queries")
# Unqualified poisoning is settled by what is poisoned and to what end.
_SETTLING = {"Family": ("family", "poisoned", "poisoning_aim", "setting"), "Domain": ("domain", "dataset_domain")}


class SecondOpinion:
    def __init__(self, evidence: Evidence, overview: Overview) -> None:
        self._evidence, self._overview = evidence, overview
        self._weights = {topic: evidence.weights(topic) for topic in evidence.topics}
        title, *abstract = (passage.text for passage in evidence.front.passages)
        self._front = words("title", title) | bag("abstract", stems(" ".join(abstract)), 2)
        self._front |= _bag("shown", evidence.of(Source.TABLE, Source.EXHIBIT), 2)

    def options(self, kind: type[Kind]) -> dict[Kind, Example]:
        cues = self._cues_on(_SETTLING[kind.__name__])
        shared = cues if kind is Family else {}
        return {
            value: Example((standing, shared, _crossed(value, cues, 0.5), placed(value, self._front)), (0,))
            for value, standing in self._overview.standings(kind).items()
        }

    def setting_example(self, family: Family) -> Example:
        about = self._evidence.where(lambda passage: passage.says("family", family))
        features = self._overview.standings(Family)[family] | {f"is:{family}": 2.0} | _counts("about", about, _ACCESS)
        features |= _crossed(family, self._cues_on((*_ACCESS, "setting", "domain")), 0.7)
        return Example((features, self._whole))

    @cached_property
    def _whole(self) -> Features:
        evidence, topics = self._evidence, self._evidence.topics
        features = self._cues_on(topics) | self._overview.shape | self._front
        features |= _counts("front", evidence.front, topics) | _counts("title", evidence.of(Source.TITLE), topics)
        features |= _counts("exhibits", evidence.of(Source.TABLE, Source.EXHIBIT), topics)
        own = evidence.where(lambda passage: passage.source is not Source.CITED)
        features |= _counts("threat", own.where(lambda p: p.section is SectionKind.THREAT_MODEL), _ACCESS)
        features |= _counts("run", own.where(lambda p: p.section in (SectionKind.SETUP, SectionKind.RESULTS)), _ACCESS)
        features |= _bag("setting", own.where(lambda passage: passage.says("knowledge")), 1.5)
        return features | _bag("own", evidence.of(Source.OWN), 3)

    def _cues_on(self, topics: Iterable[str]) -> Features:
        features = {}
        for topic in topics:
            for value, weight in (weights := self._weights.get(topic, Counter())).items():
                features |= {f"{topic}={value}": log1p(weight) / 3, f"{topic}={value}:share": weight / weights.total()}
        return features


def _bag(place: str, evidence: Evidence, weight: float) -> Features:
    return bag(place, stems(" ".join(passage.text for passage in evidence.passages)), weight)


def _counts(place: str, evidence: Evidence, topics: Iterable[str]) -> Features:
    return {f"{t}={value}@{place}": log1p(n) / 2 for t in topics for value, n in evidence.counts(t).items()}


def _crossed(value: str, features: Features, weight: float) -> Features:
    return {f"{WORD_MARK}{name}@{value}": amount * weight for name, amount in features.items()}
