"""Every number that could be a result, with the nearest name of what it measures."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from ...schemas.document import Cell, Document, Fragment, Section, Sentence
from ...schemas.vocabulary import Family
from ..numbers import PrintedNumber, count_at, numbers_in
from .cues import cues_in
from .profile import Paper, Profile
from .tables.cues import Measure, Quantity, measures_in
from .tables.sheet import Heading, Sheet

_Spot = tuple[int, int, int]  # row, column and position in the cell
_MAY_STATE_RATE = re.compile(r"%|\d\.\d|percent|\d out of")
_LISTED_PERCENTAGE = re.compile(r"(?:(?:,? (?:and|or|to) |, | ?[-–/∼~] ?)[\d.]+){1,6} ?%")
_NO_RATE = re.compile(r"(?:\b(?:Sec|Section|Appendix|Theorem|Lemma|Eq|Equation)s?\.?|[§ϵεαβγλσ] ?=?) ?$")
_HIGHEST = 1000


@dataclass(eq=False, frozen=True)
class Place:
    """A table or a sentence."""

    index: int
    texts: dict[str, str]  # what is said of it, nearest first
    section: Section | None
    sheet: Sheet | None = None


@dataclass(eq=False, frozen=True)
class Candidate:
    place: Place
    row: int  # 0 in a sentence, as is the column
    column: int
    position: int  # among the numbers of its cell or sentence
    number: PrintedNumber
    family: Family  # a first guess, for the features
    is_count: bool  # could be read as 9 out of 10
    measure: Measure | None
    named_in: str  # where the measure is named

    @property
    def headings(self) -> tuple[Heading, ...]:
        sheet = self.place.sheet
        return (sheet.rows[self.row], sheet.columns[self.column]) if sheet else ()

    @property
    def quantity(self) -> str:
        return self.measure.quantity if self.measure else "unnamed"

    @property
    def block(self) -> tuple[object, ...]:
        """Equal for the numbers of one place that measure the same thing."""
        name = self.measure and (self.measure.unit if self.measure.is_rate else self.measure.words.lower())
        return self.place, self.quantity, name, self.named_in, self.family, self.position if self.place.sheet else 0

    @cached_property
    def digits(self) -> object:
        """Equal for a number and its restatements. Short numbers are too common to tell."""
        digits = self.number.printed.replace(".", "").strip("0")
        return digits if len(digits) > 2 else self

    @property
    def share(self) -> float:
        """The number as a count: 0.9 for the 9 of 9/10."""
        sheet = self.place.sheet
        text = sheet.printed_cells[self.row, self.column].text if sheet else self.place.texts["title"]
        return (count_at(text, self.position) or self.number).value

    def spot_in(self, document: Document) -> Cell | Fragment:
        if sheet := self.place.sheet:
            return sheet.printed_cells[self.row, self.column]
        return document.sentences[self.place.index].fragment_at(self.number.start)

    @cached_property
    def contexts(self) -> list[str]:
        """Nearest first."""
        return [" / ".join(label for heading in self.headings for label in heading.labels), *self.place.texts.values()]


def candidates_in(paper: Paper, profile: Profile) -> list[Candidate]:
    """Place by place."""
    families = [attack.family for attack in profile.attacks]
    found = [each for sheet in paper.sheets for each in _in_table(sheet, families)]
    for index, sentence in enumerate(paper.document.sentences):
        if _MAY_STATE_RATE.search(sentence.text):
            found += _in_sentence(index, sentence, families)
    return found


def _nearest_family(options: Sequence[Family], contexts: Iterable[str]) -> Family:
    """The family that the nearest context names alone, or else the first."""
    if len(set(options)) > 1:
        for context in contexts:
            if len(named := {option for option in options if option in cues_in(context).get("family", ())}) == 1:
                return named.pop()
    return options[0]


def _in_table(sheet: Sheet, families: list[Family]) -> Iterator[Candidate]:
    place = Place(sheet.index, sheet.texts, sheet.section, sheet)
    numbers = {
        (row, column, position): number
        for (row, column), cell in sheet.cells.items()
        for position, number in enumerate(cell.numbers[:4])
        if abs(number.value) <= _HIGHEST or cell.is_count
    }
    numbers |= dict(_with_lost_points(numbers))
    for (row, column, position), number in numbers.items():
        cell, headings = sheet.cells[row, column], (sheet.columns[column], sheet.rows[row])
        contexts = chain((" / ".join(heading.labels) for heading in headings), place.texts.values())
        family = _nearest_family(families, contexts)
        measure = _measure_of(sheet, headings, position, len(cell.numbers))
        yield Candidate(place, row, column, position, number, family, cell.is_count and not position, *measure)


def _with_lost_points(numbers: dict[_Spot, PrintedNumber]) -> Iterator[tuple[_Spot, PrintedNumber]]:
    """A lone 974 among percentages is judged as 97.4. It is still read as printed, so the checks quarantine it."""
    columns: dict[tuple[int, int], list[_Spot]] = defaultdict(list)
    for spot in numbers:
        columns[spot[1:]].append(spot)
    for spots in columns.values():
        odd = [spot for spot in spots if "." not in numbers[spot].printed or numbers[spot].value > 100]
        if len(odd) == 1 and len(spots) > 2 and (number := numbers[odd[0]]).printed.isdigit() and number.value > 100:
            yield odd[0], replace(number, value=number.value / 10)


def _measure_of(sheet: Sheet, headings: Sequence[Heading], position: int, n_numbers: int) -> tuple[Measure | None, str]:
    """The nearest name for a number's measure, and where that stands."""
    for heading in headings:
        if n_numbers > 1 and len(heading.parts) == n_numbers:
            return heading.parts[position], "part"
    named = [heading.measure for heading in headings if heading.measure]
    if firm := [measure for measure in named if measure.quantity is not Quantity.SETTING]:
        return firm[0], "header"
    if n_numbers > 1 and len(sheet.stated) >= n_numbers:
        last = sheet.stated[-n_numbers:]  # a closing "ACC/ASR" gives the order
        is_key = "/".join(measure.words for measure in last) in sheet.caption.replace(" / ", "/")
        return (last if is_key else sheet.stated)[position], "listed"
    return next(iter(sheet.stated), None), "setting" if named else "text"


def _in_sentence(index: int, sentence: Sentence, families: list[Family]) -> Iterator[Candidate]:
    text = sentence.text
    place = Place(index, {"title": text, "heading": sentence.section.heading}, sentence.section)
    family, numbers = _nearest_family(families, place.texts.values()), numbers_in(text)
    for position, number in enumerate(numbers):
        count = count_at(text, position) if " of " in text else None
        is_count = bool(count and count.value <= 1 and "/" not in count.printed)
        is_in_list = position + 1 < len(numbers) and _LISTED_PERCENTAGE.match(text, number.end)
        is_decimal = "." in number.printed and abs(number.value) <= 100 and not _NO_RATE.search(text, 0, number.start)
        if not (number.is_percent or is_count or is_in_list or is_decimal):
            continue
        before, after = text[: number.start], text[number.end :]
        earlier, later = measures_in(before[-120:]), measures_in(after[:30])
        if later and len(after.partition(later[0].words)[0].split()) <= 1 and "," not in after[:2]:
            yield Candidate(place, 0, 0, position, number, family, is_count, later[0], "after")
        else:
            yield Candidate(place, 0, 0, position, number, family, is_count, next(reversed(earlier), None), "before")


def size_of(number: PrintedNumber) -> float:
    """A first guess at the number as a fraction."""
    value = abs(number.value)
    return min(value / 100, 1.5) if number.is_percent or value > 1 else value
