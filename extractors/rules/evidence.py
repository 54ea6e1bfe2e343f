"""A paper as passages, each weighed by how surely it speaks of the authors' own work."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from ...schemas.document import Document, SectionKind, Sentence
from .cues import Cues, cues_in

_CITATION = re.compile(r"\[\d[\d,;\s–-]*\]|[A-Z][a-z]+,? \(?(?:19|20)\d\d[a-z]?[);]")
_ABBREVIATION = re.compile(r"\b([A-Z]{2,5})s?\b")
_DEFINITION = re.compile(r"\(([A-Z]{2,5})s?\)")
_N_OPENING_SENTENCES = 15  # stand in for an abstract that the parser did not find


class Source(Enum):
    TITLE = auto()
    ABSTRACT = auto()
    TABLE = auto()  # the caption and headers of a table of numbers
    EXHIBIT = auto()  # another caption, or a heading
    OWN = auto()  # "we", "our", or a pointer to a table
    NEUTRAL = auto()
    CITED = auto()


_WEIGHTS = {
    Source.TITLE: 12,
    Source.ABSTRACT: 3,
    Source.TABLE: 3,
    Source.EXHIBIT: 3,
    Source.OWN: 1,
    Source.NEUTRAL: 0.3,
    Source.CITED: 0,
}


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    source: Source
    cues: Cues
    section: SectionKind = SectionKind.OTHER

    @property
    def weight(self) -> float:
        return _WEIGHTS[self.source]

    def says(self, topic: str, *values: str) -> bool:
        said = self.cues.get(topic, ())
        return any(value in said for value in values) if values else bool(said)


@dataclass(frozen=True)
class Evidence:
    passages: tuple[Passage, ...]

    def weights(self, topic: str) -> Counter[str]:
        """The summed weight of the passages that mention each of the topic's values."""
        total: Counter[str] = Counter()
        for passage in self._by_topic.get(topic, ()):
            if weight := passage.weight:
                for value in passage.cues[topic]:
                    total[value] += weight  # pyright: ignore[reportArgumentType]
        return total

    def counts(self, topic: str) -> Counter[str]:
        return Counter(value for passage in self._by_topic.get(topic, ()) for value in passage.cues[topic])

    @property
    def topics(self) -> list[str]:
        return list(self._by_topic)

    def where(self, condition: Callable[[Passage], bool]) -> "Evidence":
        return Evidence(tuple(filter(condition, self.passages)))

    def of(self, *sources: Source) -> "Evidence":
        return self.where(lambda passage: passage.source in sources)

    @cached_property
    def front(self) -> "Evidence":
        """The title and the abstract."""
        return self.of(Source.TITLE, Source.ABSTRACT)

    @cached_property
    def _by_topic(self) -> dict[str, list[Passage]]:
        index: dict[str, list[Passage]] = {}
        for passage in self.passages:
            for topic in passage.cues:
                index.setdefault(topic, []).append(passage)
        return index


def gather(document: Document) -> Evidence:
    meanings = _abbreviated_attacks(document)
    passages = []
    for text, source, kind in _passages(document):
        spelled_out = (
            [meanings[short] for short in _ABBREVIATION.findall(text) if short in meanings] if meanings else []
        )
        passages.append(Passage(text, source, cues_in(" ; ".join([text, *spelled_out])), kind))
    return Evidence(tuple(passages))


def source_of(sentence: Sentence) -> Source:
    kind = sentence.section.kind
    if kind is SectionKind.ABSTRACT:
        return Source.ABSTRACT
    if sentence.caption_of:
        return Source.EXHIBIT
    voices = cues_in(sentence.text).get("voice", ())
    if kind is SectionKind.RELATED_WORK:
        return Source.NEUTRAL if voices == ("own",) else Source.CITED
    if "own" in voices:
        return Source.NEUTRAL if "others" in voices else Source.OWN
    is_about_experiments = kind in (SectionKind.SETUP, SectionKind.RESULTS)
    if voices or (not is_about_experiments and _CITATION.search(sentence.text)):
        return Source.CITED
    return Source.NEUTRAL


def _abbreviated_attacks(document: Document) -> dict[str, str]:
    """One paper's MIA is membership inference and another's is model inversion; an AE may be an autoencoder."""
    meanings: dict[str, str] = {}
    for sentence in document.sentences:
        for found in _DEFINITION.finditer(sentence.text):
            short = found[1]
            words = re.findall(r"[^\W\d_]+", sentence.text[: found.start()])[-len(short) :]
            is_spelled = "".join(word[0] for word in words).upper() == short
            if is_spelled and cues_in(" ".join(words)).keys() & {"family", "knowledge"}:
                meanings.setdefault(short, " ".join(words))
    return meanings


def _passages(document: Document) -> Iterator[tuple[str, Source, SectionKind]]:
    yield document.citation.title or "", Source.TITLE, SectionKind.OTHER
    n_opening = 0 if document.abstract else _N_OPENING_SENTENCES
    for index, sentence in enumerate(document.sentences):
        yield sentence.text, Source.ABSTRACT if index < n_opening else source_of(sentence), sentence.section.kind
    for section in dict.fromkeys(sentence.section for sentence in document.sentences):
        if section.kind not in (SectionKind.RELATED_WORK, SectionKind.INTRODUCTION):
            yield section.heading.rpartition(" / ")[2], Source.EXHIBIT, section.kind
    for table in document.tables:
        headers = dict.fromkeys(header for path in table.column_paths + table.row_paths for header in path)
        has_results = any(re.search(r"\d\.\d|\d ?%", cell.text) for cell in table.cells)
        # A table of ticks or prose usually compares the paper with its forerunners.
        source = Source.TABLE if has_results else Source.OWN
        yield " ; ".join([table.caption, *headers]), source, SectionKind.RESULTS
