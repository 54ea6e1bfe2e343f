"""What the print itself settles about a number, whatever the models think."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...schemas.reading import Scale
from .candidates import Candidate
from .tables.cues import Quantity

_BUDGET = re.compile(r"\b(?:chang|perturb|modify|poison|flipp|replac|alter)ing (?:only |just |\w+ than |about )?$")
_SETTING = re.compile(
    r"(?:# ?|(?:no\.|number) of )?(?:steps|epochs|iterations|rounds|layers|classes|queries)|[εϵ]", re.I
)
_STAR_MEANS_WHITE_BOX = re.compile(r"[*∗⋆]\W{0,3}[^.;]{0,50}white.?box|white.?box[^.;]{0,50}[*∗⋆]", re.I)


class Settled:
    def __init__(self, candidates: Sequence[Candidate]) -> None:
        self.no_rates = {each for each in candidates if _is_budget(each) or _is_relative(each)}
        self.scales: dict[Candidate, Scale] = {}
        columns: dict[object, list[Candidate]] = defaultdict(list)
        blocks: dict[object, list[Candidate]] = defaultdict(list)
        for each in candidates:
            if each.headings:
                columns[each.block, each.column].append(each)
                blocks[each.block].append(each)
        for column in columns.values():
            self._settle_column(column)
        for block in blocks.values():
            # Only a header vouches that a block holds one measure. A gain or a count says nothing of its scale.
            plain = (each for each in block if each not in self.no_rates and each not in self.scales)
            if block[0].named_in == "header" and any(1.5 < each.number.value <= 100 for each in plain):
                self.scales = dict.fromkeys(block, Scale.PERCENT) | self.scales

    def _settle_column(self, column: list[Candidate]) -> None:
        first, sheet = column[0], column[0].place.sheet
        n_large = sum(each.number.value > 100 and not each.is_count for each in column)
        if 2 * n_large >= len(column) or _lists_a_setting(first):
            self.no_rates.update(column)
        cells = [sheet.cells[each.row, each.column] for each in column] if sheet else []
        # One rate heads cells such as 9/10, so those are no pairs of rates.
        is_named = first.named_in == "header" and first.measure and first.measure.is_rate
        totals = {cell.numbers[1].printed if cell.is_count else None for cell in cells}
        if is_named and len(totals) == 1 and None not in totals:
            if first.position == 0 and all(len(cell.numbers) == 2 for cell in cells):
                self.scales |= dict.fromkeys(column, Scale.COUNT)
            elif first.position < 2:
                self.no_rates.update(column)


def is_white_box(candidate: Candidate) -> bool | None:
    """None unless its table's stars mark the white-box results."""
    sheet = candidate.place.sheet
    if sheet and sheet.has_stars and _STAR_MEANS_WHITE_BOX.search(f"{sheet.table.caption}. {sheet.table.notes}"):
        return sheet.cells[candidate.row, candidate.column].is_starred
    return None


def _is_relative(candidate: Candidate) -> bool:
    """+4.5 and 0.75× compare a result with another."""
    if not (sheet := candidate.place.sheet):
        return False
    cell = candidate.row, candidate.column
    is_gain = sheet.cells[cell].signed[candidate.position] and candidate.quantity is Quantity.SUCCESS
    return is_gain or sheet.printed_cells[cell].text[candidate.number.end :].startswith("×")


def _lists_a_setting(candidate: Candidate) -> bool:
    """A column such as "Steps". Where that header spans several columns, they hold the results for its values."""
    sheet, heading = candidate.place.sheet, candidate.headings[1]
    if not (sheet and heading.labels and _SETTING.fullmatch(heading.labels[-1])):
        return False
    return sum(other.labels == heading.labels for other in sheet.columns.values()) == 1


def _is_budget(candidate: Candidate) -> bool:
    return not candidate.headings and bool(_BUDGET.search(candidate.place.texts["title"], 0, candidate.number.start))
