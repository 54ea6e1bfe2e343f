"""The features of a number in a table. Its value is compared only within its block: the cells of the same measure."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import log1p

from ....schemas.names import name_key
from ..candidates import Candidate, size_of
from ..features import WORD_MARK, bag, flags, pairs_in, phrases, placed, stems
from ..models import Example, Features
from ..tables.cues import Quantity, cues_of
from ..tables.sheet import Heading, Sheet
from .context import FAINT, Context, aim_of, value_features

_AXES = ("row", "column")
# Cues that set some rows or columns apart. Whether those are higher or lower tells which way the measure points.
_MARKS = {
    "clean": ("clean", "clean_accuracy"),
    "reference": ("reference", "zero", "control"),
    "attacked": ("attacked", "method", "robust_accuracy", "triggered"),
    "ours": ("ours", "own name"),
    "plain": ("undefended", "defence=none"),
    "defence": ("defence=other", "defence=adversarial_training", "defence_name", "listed defence", "robust_model"),
}
_SIGNS = {"↑": "up", "↓": "down", "%": "percent"}
_OF_LABEL = ("says:", "use:stance", "use:claim", "use:defence", "use:ours", "use:cited")
_CROSSED = ("marked:", "says:task", "says:copy", "says:training", "says:up", "says:down")
_ASIDES = tuple(mark + place for place in ("mention", "remarks", "heading", "corner") for mark in ("", WORD_MARK))
_SCORES = (Quantity.ACCURACY, Quantity.ROBUST_ACCURACY, Quantity.CLEAN_ACCURACY, Quantity.DETECTION, Quantity.AUC)

_Lines = dict[int, Features]  # by row, or by column


def table_examples(context: Context, sheet: Sheet, found: list[Candidate]) -> dict[Candidate, Example]:
    headings = [
        {i: _heading_features(context, sheet, heading, paths[i]) for i, heading in lines.items()}
        for lines, paths in ((sheet.rows, sheet.row_labels), (sheet.columns, sheet.table.column_paths))
    ]
    of_table = _table_features(context, sheet, headings)
    blocks: dict[object, list[Candidate]] = defaultdict(list)
    for each in found:
        blocks[each.block].append(each)
    examples = {}
    for cells in blocks.values():
        block = _Block(context, sheet, cells, headings, of_table)
        for each in cells:
            lines = block.rows[each.row], block.columns[each.column]
            of_headings = headings[0][each.row], headings[1][each.column]
            own = block.cell_features(each)
            examples[each] = Example((context.features, of_table, block.features, *of_headings, *lines, own))
    return examples


def _heading_features(context: Context, sheet: Sheet, heading: Heading, printed: Sequence[str]) -> Features:
    """The same for a row and a column, since a table may be printed either way."""
    features = {name: value for name, value in heading.features.items() if name.startswith(_OF_LABEL)}
    tokens: list[str] = []
    for label in heading.labels:
        tokens += pairs_in(label[:90])
        features[f"{WORD_MARK}label:{name_key(label)[:12]}"] = 1.0
        if long_form := sheet.paper.long_forms_in(label):
            tokens += stems(long_form)
            features |= flags("says", [*cues_of("header", long_form), *phrases(long_form)])
    text = " ".join(printed)
    features |= flags("says", [name for sign, name in _SIGNS.items() if sign in text])
    features |= flags("says", ["own name" for name in context.profile.own_names if name_key(name) in name_key(text)])
    features |= flags("marked", [mark for mark, cues in _MARKS.items() if any(f"says:{c}" in features for c in cues)])
    return features | bag("header", tokens, 1.5)


def _table_features(context: Context, sheet: Sheet, headings: list[_Lines]) -> Features:
    features = {
        name: value * FAINT if name.startswith(_ASIDES) else value
        for name, value in sheet.features.items()
        if not name.endswith(("@rows", "@columns"))
    }
    for place, text in sheet.texts.items():
        features |= flags(place, context.authorship(text), 1 if place == "title" else FAINT)
    for axis, lines in zip(_AXES, headings, strict=True):
        said = Counter(name for line in lines.values() for name in line if name.startswith(("says:", "marked:")))
        for name, count in said.items():
            if name.startswith("marked:"):
                features[f"{name}@{axis}s"] = count / len(lines)
            if "@" not in name:
                share = FAINT * (1 + count / len(lines)) / 2
                features[f"{name}@table"] = max(features.get(f"{name}@table", 0), share)
    # A table often continues an earlier one without saying what it measures.
    sheets = context.paper.sheets
    if earlier := sheets[: sheets.index(sheet)]:
        overlaps = [len(sheet.labels & other.labels) / (len(sheet.labels | other.labels) + 1) for other in earlier]
        likest = earlier[overlaps.index(max(overlaps))]
        features |= flags("like", (measure.quantity for measure in likest.measures), max(overlaps))
        features |= flags("before", (measure.quantity for measure in earlier[-1].measures), 0.5)
    features |= flags("discussed", sorted(context.discussed[sheet.section]), 0.5)
    features["after_defence"] = sheet.table.page >= context.first_defence_page
    return features | {"order": len(earlier) / len(sheets)}


class _Block:
    def __init__(
        self, context: Context, sheet: Sheet, cells: list[Candidate], headings: list[_Lines], of_table: Features
    ) -> None:
        self._context, self._sheet, first = context, sheet, cells[0]
        self._sizes = {each: size_of(each.number) for each in cells}
        self._kind = f"{first.quantity} {aim_of(first)}"
        # Harm is a guess at how well the attack did, which makes blocks of accuracy and of success comparable.
        self._is_falling = first.quantity in _SCORES and aim_of(first) in ("degrade", "steer")
        self.features = features = context.measure_features(first) | self._statistics("block", cells)
        features |= {"n@block": log1p(len(cells)) / 3, "is_falling": self._is_falling}
        features["harm@block"] = self._harm(features["mean@block"])
        features["most_harm@block"] = max(self._harm(features[end]) for end in ("top@block", "bottom@block"))
        features["unmeasured"] = first.named_in == "text" and any(h.measure for h in sheet.columns.values())
        crossed = (name for name in of_table if name.startswith(("title:", "marked:")) or name.endswith("cy@table"))
        features |= flags(f"{WORD_MARK}{self._kind}", crossed, 0.5)
        quotes = (other for each in cells for other in context.restatements[each.digits] if not other.headings)
        features |= flags("quoted", (other.quantity for other in quotes), 0.5)
        rows, columns = defaultdict(list), defaultdict(list)
        for each in cells:
            rows[each.row].append(each)
            columns[each.column].append(each)
        self.rows = self._lines("row", rows, sheet.rows, headings[0])
        self.columns = self._lines("column", columns, sheet.columns, headings[1])

    def cell_features(self, each: Candidate) -> Features:
        sheet, size, row = self._sheet, self._sizes[each], self.rows[each.row]
        cell, features = sheet.cells[each.row, each.column], value_features(each)
        features |= flags("cell", [f"{cell.shape.name} {each.position}", *["signed"] * cell.signed[each.position]])
        features["over_row"], features["under_row"] = size - row["mean@row"], row["top@row"] - size
        features["under_column"], features["harm"] = self.columns[each.column]["top@column"] - size, self._harm(size)
        features["is_starred"] = cell.is_starred
        features["is_diagonal"] = bool(sheet.rows[each.row].models & sheet.columns[each.column].models)
        features["is_restated"] = any(o.place is not each.place for o in self._context.restatements[each.digits])
        if len(cell.numbers) > 1:
            features["over_partner"] = size - size_of(cell.numbers[0 if each.position else 1])
        return features

    def _lines(
        self, axis: str, cells: dict[int, list[Candidate]], headings: dict[int, Heading], said: _Lines
    ) -> _Lines:
        """The features of each row or column. What sets some of them apart joins the block's features."""
        lines = {i: self._statistics(axis, cells[i]) for i in sorted(cells)}
        harms = {i: self._harm(line[f"mean@{axis}"]) for i, line in lines.items()}
        for mark in _MARKS:
            marked = [i for i in lines if f"marked:{mark}" in said[i]]
            if 0 < len(marked) < len(lines):
                inside = sum(harms[i] for i in marked) / len(marked)
                gap = (inside - sum(harms.values()) / len(lines)) * len(lines) / (len(lines) - len(marked))
                rise = -gap if self._is_falling else gap
                self.features |= {f"splits:{mark}": 1.0, f"harm_gap:{mark}": gap, f"gap:{mark}": rise}
                self.features[f"gap:{mark} {self._context.profile.role}"] = rise
                for i in lines.keys() - marked:
                    lines[i] |= {f"beside:{mark}": 1.0, f"after:{mark}": i > marked[0]}
                    lines[i][f"harm_over:{mark}"] = harms[i] - inside
        self.features[f"n_{axis}s@block"] = log1p(len(lines)) / 2
        measured, order = sum(bool(h.measure) for h in headings.values()) / len(headings), list(lines)
        for rank, (i, line) in enumerate(lines.items()):
            crossed = [name for name in said[i] if name.startswith(_CROSSED)]
            line |= placed(axis, dict.fromkeys(crossed, 1.0)) | flags(f"{WORD_MARK}{self._kind} line", crossed)
            line |= flags(f"{WORD_MARK}{self._context.profile.role}", crossed)
            line[f"unmeasured@{axis}"] = 0 if headings[i].measure else measured
            if len(lines) > 1:
                line[f"harm_over_block@{axis}"] = harms[i] - self.features["harm@block"]
                line[f"order@{axis}"], line[f"is_first@{axis}"] = rank / (len(lines) - 1), rank == 0
                line[f"opens@{axis}"] = not rank or headings[order[rank - 1]].labels[:-1] != headings[i].labels[:-1]
                line[f"odd_scale@{axis}"] = line[f"all_fractions@{axis}"] and not self.features["all_fractions@block"]
        return lines

    def _harm(self, size: float) -> float:
        return 1 - size if self._is_falling else size

    def _statistics(self, place: str, cells: list[Candidate]) -> Features:
        sizes, numbers, n = [self._sizes[each] for each in cells], [each.number for each in cells], len(cells)
        return {
            f"mean@{place}": sum(sizes) / n,
            f"top@{place}": max(sizes),
            f"bottom@{place}": min(sizes),
            f"range@{place}": max(sizes) - min(sizes),
            f"all_fractions@{place}": all(number.value <= 1 for number in numbers),
            f"impossible@{place}": sum(not 0 <= number.value <= 100 for number in numbers) / n,
            f"whole@{place}": sum("." not in number.printed for number in numbers) / n,
            f"percent@{place}": sum(number.is_percent for number in numbers) / n,
        }
