"""Decides what each number of a table measures, and on which scale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from ....schemas.reading import Scale
from .cells import Numbers, Shape
from .cues import SCORES, Measure, Quantity, says
from .layout import Layout
from .sheet import Heading, Sheet
from .stated import borrowed_measures, single_measure, stated_measures, stated_parts

ROW, COLUMN = 0, 1
# Under a header that says "%", numbers that all lie between this and 1 are fractions all the same.
_LOWEST_MISLABELLED_FRACTION = 0.3


@dataclass(slots=True)
class Entry:
    """One number that is some kind of rate."""

    sheet: Sheet
    row: int
    column: int
    number: int
    measure: Measure
    is_headed: bool  # its own headers name the measure
    scale: Scale = Scale.PERCENT
    is_clean: bool = False

    @property
    def headings(self) -> tuple[Heading, Heading]:
        return self.sheet.rows[self.row], self.sheet.columns[self.column]

    def line(self, axis: int) -> int:
        return self.row if axis == ROW else self.column

    @property
    def cell(self) -> Numbers:
        return self.sheet.cells[self.row, self.column]

    @property
    def printed(self) -> float:
        return abs(self.cell.numbers[self.number].value)

    @property
    def has_percent_sign(self) -> bool:
        return self.cell.numbers[self.number].is_percent

    @property
    def value(self) -> float:
        if self.scale is Scale.COUNT:
            return self.printed / self.cell.numbers[1].value
        return self.printed / 100 if self.has_percent_sign or self.scale is Scale.PERCENT else self.printed


def entries_of(sheet: Sheet, results: Sequence[Entry] = ()) -> list[Entry]:
    """`results` are those of the paper's other tables, for a table that does not say what it measures."""
    if not sheet.cells:
        return []
    stated = stated_measures(sheet) or borrowed_measures(sheet, [(e.headings[COLUMN], e.measure) for e in results])
    parts = stated_parts(sheet, stated)
    layout = Layout(sheet, single_measure(sheet, stated))
    lines: dict[tuple[int, int], list[Entry]] = defaultdict(list)
    for (row, column), cell in sheet.cells.items():
        measure, heading = layout.measure_at(row, column)
        for number, part in _numbers_of(sheet, cell, measure, heading, parts):
            if part and part.is_rate and ((part.quantity is Quantity.DROP and not number) or not cell.signed[number]):
                entry = Entry(sheet, row, column, number, part, is_headed=heading is not None)
                lines[row if layout.is_by_row else column, number].append(entry)
    return _scaled(list(lines.values()), sheet)


def _numbers_of(
    sheet: Sheet, cell: Numbers, measure: Measure | None, heading: Heading | None, stated: list[Measure]
) -> Iterator[tuple[int, Measure | None]]:
    """Each number of a cell that can be told, with its measure."""
    n = len(cell.numbers)
    is_score = measure is not None and measure.quantity in SCORES
    if cell.shape is Shape.SINGLE:
        yield 0, measure
    elif heading and len(heading.parts) == n:
        yield from enumerate(heading.parts)
    elif cell.is_count and measure and measure.quantity is Quantity.SUCCESS and _holds_counts(sheet):
        yield (2 if n == 3 and cell.numbers[2].is_percent else 0), measure
    elif not heading and len(stated) == n and not cell.signed[1]:
        yield from enumerate(stated)
    elif cell.shape is Shape.ASIDE:
        is_share_of_amount = cell.numbers[1].is_percent and not cell.numbers[0].is_percent and not cell.signed[1]
        yield (1 if is_share_of_amount and not is_score else 0), measure
    elif is_score and n == 2 and (cell.shape is Shape.CHANGE or _says_clean_comes_first(sheet, heading)):
        yield from enumerate([Measure(Quantity.CLEAN_ACCURACY, measure.words if measure else ""), measure])
    elif cell.shape is Shape.LIST and not is_score and (heading or all(m.is_rate for m in stated)):
        yield from ((number, measure) for number in range(n))


def _says_clean_comes_first(sheet: Sheet, heading: Heading | None) -> bool:
    text = f"{heading.text if heading else ''} {sheet.caption}"
    return says("clean", text) or says("reference", text)


def _holds_counts(sheet: Sheet) -> bool:
    """9/10 and 7/10 are counts; 91/88 and 75/80 are pairs of percentages."""
    pairs = [cell for cell in sheet.cells.values() if cell.shape is Shape.LIST]
    wholes = {cell.numbers[1].value for cell in pairs}
    return all(cell.is_count for cell in pairs) and (len(wholes) <= max(1, len(pairs) // 2) or len(pairs) < 3)


def _scaled(lines: list[list[Entry]], sheet: Sheet) -> list[Entry]:
    """Give each column (or row) its scale, and drop those that cannot be rates."""
    lines = [line for line in lines if _could_be_rates(line)]
    if sum(all(entry.has_percent_sign for entry in line) for line in lines) * 2 >= len(lines):
        lines = [line for line in lines if any(entry.has_percent_sign or entry.is_headed for entry in line)]
    highest: dict[str, float] = defaultdict(float)
    for line in lines:
        for entry in line:
            highest[entry.measure.unit] = max(highest[entry.measure.unit], entry.printed)
    for line in lines:
        scale = _scale_of(line, highest[line[0].measure.unit], sheet)
        for entry in line:
            entry.scale = Scale.COUNT if _is_count(entry) else scale
    return [entry for line in lines for entry in line if entry.value <= 1 or _is_stray(entry, line)]


def _is_count(entry: Entry) -> bool:
    is_success = entry.measure.quantity is Quantity.SUCCESS
    is_whole_cell = not any(heading.parts for heading in entry.headings)
    return entry.number == 0 and entry.cell.is_count and is_success and is_whole_cell and _holds_counts(entry.sheet)


def _could_be_rates(line: list[Entry]) -> bool:
    n_too_high = sum(entry.printed > 100 and not (_is_count(entry) or _is_stray(entry, line)) for entry in line)
    return n_too_high * 4 < len(line)


def _is_stray(entry: Entry, line: list[Entry]) -> bool:
    """A lone 974 among percentages has lost its point. It stays, so that the checks quarantine it for the user."""
    others = [other for other in line if other is not entry]
    own, *rest = (each.cell.numbers[each.number].printed for each in (entry, *others))
    is_among_percentages = (
        len(rest) > 1 and all("." in text for text in rest) and 1 < max(o.printed for o in others) <= 100
    )
    return own.isdigit() and is_among_percentages


def _scale_of(line: list[Entry], highest_of_its_kind: float, sheet: Sheet) -> Scale:
    values = [entry.printed for entry in line]
    if max(values) > 1 or any(entry.has_percent_sign for entry in line):
        return Scale.PERCENT
    says_percent = "%" in " ".join([sheet.title, *(heading.text for heading in line[0].headings)])
    is_high = median(values) >= _LOWEST_MISLABELLED_FRACTION
    if highest_of_its_kind > 1:
        has_fine_digits = any(len(entry.cell.numbers[entry.number].printed) > len("0.00") for entry in line)
        return Scale.FRACTION if is_high and has_fine_digits and not says_percent else Scale.PERCENT
    return Scale.PERCENT if says_percent and highest_of_its_kind < _LOWEST_MISLABELLED_FRACTION else Scale.FRACTION
