"""A table, with the features of its headers and of the text about it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import log1p

from ....schemas.document import SectionKind, Table
from ....schemas.names import NAME_KINDS, canonical_name, name_in, name_key, says_ours
from ..features import WORD_MARK, flags, phrases, placed, words
from ..glossary import Glossary
from ..models import Features
from .cells import Numbers, read_cell
from .cues import Measure, Quantity, cues_of, measures_in, plain, says
from .paper import PaperText

_LONGEST_HEADER = 90  # in characters; a longer label is a prompt or an example
_QUALIFIER = re.compile(r"\(.*?\)|\s(?:of|for|on|at|with|per|under|vs\.?)\s.*", re.I)
_ASSIGNED = re.compile(r"[=:≤<\s]\s*\d")
_VALUE = re.compile(r"(?:\w\s*=\s*)?-?[\d.,/]+\s*(?:%|[a-zA-Z]{1,2})?")
_PARTS = re.compile(r"(?<!\bw)/|[(|→]")
_SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\bal)(?<!\b[Aa]vg)(?<!\b[Aa]cc)(?<!\b[Aa]dv)\.\s+(?=[A-Z“\"(])")


@dataclass(frozen=True, slots=True)
class Heading:
    """What the headers of one row or column say."""

    labels: tuple[str, ...]
    measure: Measure | None
    parts: tuple[Measure | None, ...]  # for a header such as "ACC/ASR"
    models: frozenset[str]  # its labels that could name a model, each in one spelling
    features: Features


class Sheet:
    def __init__(self, index: int, table: Table, paper: PaperText, glossary: Glossary) -> None:
        self.index, self.table, self.paper, self._glossary = index, table, paper, glossary
        self._labels: dict[str, Features] = {}
        self.cells: dict[tuple[int, int], Numbers] = {
            (cell.row, cell.column): numbers
            for cell in table.cells
            if cell.column >= table.n_label_columns and (numbers := read_cell(cell.text))
        }
        self.printed_cells = {(cell.row, cell.column): cell for cell in table.cells}
        self.columns = {c: self._heading(table.column_paths[c]) for c in sorted({c for _, c in self.cells})}
        self.row_labels = self._row_labels()
        self.rows = {r: self._heading(self.row_labels[r]) for r in sorted({r for r, _ in self.cells})}
        self.corner = [plain(" ".join(path)) for c, path in enumerate(table.column_paths) if c not in self.columns]
        self.caption = plain(f"{table.caption} {table.notes}")
        self.title, *remarks = _SENTENCE_END.split(self.caption)
        mentions = paper.mentions_of(table)
        # A table floats, so the section that discusses it says more than the one that it landed in.
        self.section = next(
            (s.section for s in mentions if s.section.kind is not SectionKind.INTRODUCTION), table.section
        )
        # Nearest first.
        self.texts = {
            "title": self.title,
            "corner": " / ".join(self.corner),
            "remarks": " ".join(remarks),
            "mention": " ".join(plain(sentence.text) for sentence in mentions[:2]),
            "heading": self.section.heading if self.section else "",
        }

    @cached_property
    def is_matrix(self) -> bool:
        """Whether rows and columns name the same models, as in a table of transfer attacks."""
        in_rows, in_columns = ({m for h in axis.values() for m in h.models} for axis in (self.rows, self.columns))
        return bool(in_rows & in_columns)

    @cached_property
    def has_stars(self) -> bool:
        return any(cell.is_starred for cell in self.cells.values())

    @cached_property
    def labels(self) -> set[str]:
        return {label for h in (*self.rows.values(), *self.columns.values()) for label in h.labels if len(label) > 2}

    @cached_property
    def stated(self) -> list[Measure]:
        """The measures of the nearest text that names one. "Effect of the number of queries" does not."""
        found = [self._measures_in(text) for text in self.texts.values()]
        firm = [[m for m in measures if m.is_rate or not says("incidental", m.words)] for measures in found]
        return next(filter(None, (*firm, *found[:2])), [])

    @property
    def measures(self) -> list[Measure]:
        return [*self.stated, *(h.measure for h in (*self.columns.values(), *self.rows.values()) if h.measure)]

    @cached_property
    def features(self) -> Features:
        features = {
            "is_matrix": self.is_matrix,
            "n:rows": log1p(len(self.rows)) / 3,
            "n:columns": log1p(len(self.columns)) / 3,
        }
        for place, text in self.texts.items():
            measures = [measure.quantity for measure in self._measures_in(text)]
            cues = cues_of("header" if place == "corner" else "caption", text)
            said = [*cues, *phrases(text), *measures, *(f"first {m}" for m in measures[:1])]
            features |= flags(place, said, 1 if place in ("title", "corner") else 0.35)
            features |= flags(place, (kind for kind in NAME_KINDS if place != "mention" and name_in(kind, text)))
            features |= words(place, text, 2 if place == "title" else 1)
        if self.section:
            features |= flags("section", [self.section.kind, f"appendix {self.section.is_appendix}"])
        for place, axis in (("rows", self.rows), ("columns", self.columns)):
            counts = Counter(name for heading in axis.values() for name in heading.features if name.startswith("says:"))
            features |= {f"{name}@{place}": 0.2 + count / len(axis) / 5 for name, count in counts.items()}
        return features

    def label_features(self, label: str) -> Features:
        if label not in self._labels:
            text = plain(label)[:_LONGEST_HEADER]
            said = [*cues_of("header", text), *phrases(text), *(kind for kind in NAME_KINDS if name_in(kind, text))]
            said += ["ours"] * says_ours(text) + ["value"] * bool(_VALUE.fullmatch(text))
            said += ["listed defence"] * (text in self.paper.defence_names) + ["plus"] * ("+" in text)
            spelt = self.paper.with_measures_spelt_out(text)
            self._labels[label] = self._glossary.about(text) | flags("says", said) | words("header", spelt, 1.5)
            self._labels[label][f"{WORD_MARK}label:{name_key(text)[:12]}"] = 1.0
        return self._labels[label]

    def _measures_in(self, text: str) -> list[Measure]:
        found = measures_in(self.paper.with_measures_spelt_out(text))
        return [measure for measure in found if measure.quantity is not Quantity.SETTING]

    def _row_labels(self) -> list[list[str]]:
        """A column of words among the numbers labels its rows too."""
        labels, last = [list(path) for path in self.table.row_paths], max(self.columns, default=0)
        for cell in self.table.cells:
            is_among_numbers = self.table.n_label_columns <= cell.column < last and cell.column not in self.columns
            if is_among_numbers and re.search(r"[A-Za-z]{2}", cell.text):
                labels[cell.row].append(cell.text)
        return labels

    def _heading(self, path: Iterable[str]) -> Heading:
        labels = tuple(filter(None, map(plain, path)))
        spelt = [self.paper.with_measures_spelt_out(label) for label in labels if len(label) <= _LONGEST_HEADER]
        measure = _innermost_measure(spelt)
        features: Features = {}
        for label in labels:
            features |= self.label_features(label)
        if labels:
            innermost = self.label_features(labels[-1])
            features |= placed("innermost", {name: 1.0 for name in innermost if name.startswith("says:")})
        features |= flags("says", [measure.quantity, f"unit {measure.unit}"] if measure else [])
        names = (label for label in labels if re.match(r"[A-Za-z].", label) and not _is_common(label))
        models = frozenset(canonical_name("target_model", name) for name in names)
        parts = next((parts for label in reversed(spelt) if (parts := _parts_of(label))), ())
        return Heading(labels, measure, parts, models, features)


def _is_common(label: str) -> bool:
    is_other_name = name_in("dataset", label) or name_in("method", label)
    return bool(is_other_name) or says("reference", label) or says("summary", label)


def _innermost_measure(labels: list[str]) -> Measure | None:
    measures = []
    for level, label in enumerate(labels):
        measure = _measure_of(label)
        inner = labels[level + 1 :]
        if measure is None or (measure.quantity is Quantity.SETTING and inner):
            continue
        has_value = _ASSIGNED.search(label) or (inner and _VALUE.fullmatch(inner[0]))
        is_amount = not measure.is_rate and ("=" in label or re.match(r"-?[\d.]+ ?[a-zA-Z]+$", label))
        if not (is_amount or (has_value and says("parameter", measure.words if measure.is_rate else label))):
            measures.append(measure)
    firm = [measure for measure in measures if measure.quantity is not Quantity.SETTING]
    return next(reversed(firm or measures), None)


def _measure_of(label: str) -> Measure | None:
    """The last noun decides, as in "query success rate" and "ASR gain"; a qualifier counts only where it is alone."""
    measures = measures_in(label)
    if measures and measures[0].quantity is Quantity.OTHER and _QUALIFIER.search(measures[0].words):
        return measures[0]
    head = measures_in(_QUALIFIER.sub("", label).strip())
    for found in (head, measures):
        if firm := [measure for measure in found if measure.quantity is not Quantity.SETTING]:
            # "Accuracy under attack" is more than its head says.
            return measures[0] if measures and measures[0].words.startswith(firm[-1].words) else firm[-1]
    return next(iter(measures or head), None)


def _parts_of(label: str) -> tuple[Measure | None, ...]:
    texts = [part.strip(" )") for part in _PARTS.split(label) if re.search(r"[^\W\d]", part)]
    parts = tuple(
        _measure_of(text) or (Measure(Quantity.CLEAN_ACCURACY) if says("clean", text) else None) for text in texts
    )
    if len(parts) == 2 and parts[0] and parts[0].quantity is Quantity.CLEAN_ACCURACY and not parts[1]:
        return (parts[0], Measure(Quantity.ROBUST_ACCURACY)) if re.search(r"[/→]", label) else ()
    return parts if len(parts) > 1 and any(parts) else ()
