"""Whether a table's measures are named by its columns, by its rows, or only for the table as a whole."""

from ....schemas.vocabulary import Family
from .cues import SCORES, Measure, Quantity, says
from .sheet import Heading, Sheet


class Layout:
    def __init__(self, sheet: Sheet, stated: Measure | None) -> None:
        self._sheet = sheet
        columns, rows = list(sheet.columns.values()), list(sheet.rows.values())
        is_by_column = any(map(_names_result, columns))
        # A data set or method may be spelt like a measure, but not most of them.
        is_mostly_by_row = (
            all(h.measure for h in rows)
            and all(_is_abbreviation(h) for h in columns if h.measure)
            and not all(h.measure for h in columns)
        )
        self.is_by_row = any(map(_names_result, rows)) and (is_mostly_by_row or not is_by_column)
        self._is_headed = is_by_column or self.is_by_row
        axis = rows if self.is_by_row else columns
        named = [heading.measure for heading in axis if heading.measure and heading.names_rate]
        self._score = next((measure for measure in named if measure.quantity in SCORES), None)
        unnamed = [heading for heading in axis if not heading.measure]
        # In "Accuracy | FGSM | PGD" and "GPT-4 | Claude | Mean ASR", one line names the measure of the rest.
        is_one_kind = len(named) == 1 or all(m.quantity in SCORES and m.unit == named[0].unit for m in named)
        self._shares_measure = bool(named) and is_one_kind and any(_names_experiment(sheet, h) for h in unnamed)
        self._unnamed = _measure_of_unnamed(sheet, stated, named[0] if self._shares_measure else None)
        if self._unnamed and self._unnamed.quantity is Quantity.DROP:
            self._score = self._unnamed
        n_settings = sum(bool(h.measure and h.measure.quantity is Quantity.SETTING) for h in axis)
        self._settings_are_variants = not self._is_headed and n_settings * 2 > len(axis) > 1

    def measure_at(self, row: int, column: int) -> tuple[Measure | None, Heading | None]:
        """The measure, and the heading that names it."""
        main, cross = self._sheet.columns[column], self._sheet.rows[row]
        if self.is_by_row:
            main, cross = cross, main
        if main.measure and not (main.measure.quantity is Quantity.SETTING and self._settings_are_variants):
            is_vague = main.measure.quantity is Quantity.ACCURACY
            return (cross.measure, cross) if is_vague and cross.names_rate else (main.measure, main)
        if cross.measure and (cross.measure.quantity is not Quantity.SETTING or self._is_own_measure(cross)):
            return cross.measure, cross
        if main.parts:
            return None, main
        if main.is_clean and self._score:
            return Measure(Quantity.CLEAN_ACCURACY, self._score.words), None
        if not self._is_headed:
            return self._unnamed, None
        is_like_named = _names_experiment(self._sheet, main) or main.is_clean or not _could_name_measure(main)
        return self._unnamed if self._shares_measure and is_like_named else None, None

    def _is_own_measure(self, heading: Heading) -> bool:
        is_of_membership = any(a.family is Family.MEMBERSHIP_INFERENCE for a in self._sheet.profile.attacks)
        return not is_of_membership and says("signal", heading.labels[-1])


def _measure_of_unnamed(sheet: Sheet, stated: Measure | None, shared: Measure | None) -> Measure | None:
    if stated and not (shared and stated.quantity is Quantity.CLEAN_ACCURACY):
        return stated
    if shared:
        return Measure(Quantity.ACCURACY, shared.words) if shared.quantity in SCORES else shared
    # "Clean | FGSM | PGD" needs no caption to be a table of accuracies.
    columns = sheet.columns.values()
    is_silent = not sheet.is_about_something_else and not sheet.measures_in(sheet.title)
    has_clean = any(column.is_clean or says("natural", column.text) for column in columns)
    return Measure(Quantity.ACCURACY) if is_silent and has_clean and any(c.is_attacked for c in columns) else None


def _is_abbreviation(heading: Heading) -> bool:
    return heading.labels[-1].isupper()


def _names_result(heading: Heading) -> bool:
    measure = heading.measure
    return bool(measure and measure.is_rate and measure.quantity is not Quantity.CLEAN_ACCURACY)


def _names_experiment(sheet: Sheet, heading: Heading) -> bool:
    text = heading.labels[-1] if heading.labels else ""
    return sheet.is_known_name(text)


def _could_name_measure(heading: Heading) -> bool:
    """An unknown word may be a measure of the paper's own; a number or "Average" is not."""
    text = heading.labels[-1] if heading.labels else ""
    return not (text[:1].isdigit() or "=" in text or says("summary", text))
