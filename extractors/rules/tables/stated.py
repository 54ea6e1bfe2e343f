"""What a table measures where its headers do not say."""

import re
from collections import Counter

from .cues import SCORES, Measure, Quantity, says
from .sheet import Heading, Sheet

_SLASHED = re.compile(r"([^/.,;:]{1,25})(?<!\bw)/([^/.,;:]{1,25})")


def stated_measures(sheet: Sheet) -> list[Measure]:
    """By the nearest text that names a rate: the caption, the corner, or a sentence that refers to the table."""
    if sheet.is_about_something_else and not says("aside", sheet.caption):
        return []
    is_of_transfer = False
    corner = " / ".join(header for header in sheet.corner if not says("clean", header))
    for text in (sheet.title, corner, sheet.caption, *sheet.mentions):
        measures = sheet.measures_in(text)
        firm = [measure for measure in measures if measure.quantity is not Quantity.TRANSFER]
        is_of_transfer = is_of_transfer or (len(firm) < len(measures) and text not in sheet.mentions)
        if text in sheet.mentions and firm and not firm[0].is_rate and not is_of_transfer:
            return []
        if any(measure.is_rate for measure in firm):
            return [] if text == sheet.caption != sheet.title and _is_contradicted(sheet, firm) else firm
    return [Measure(Quantity.TRANSFER)] if is_of_transfer else []


def _is_contradicted(sheet: Sheet, measures: list[Measure]) -> bool:
    """Whether the caption's remarks speak of accuracy alone, and the text about the table of success alone."""
    in_text = {m.quantity for text in sheet.mentions for m in sheet.measures_in(text) if m.is_rate}
    return in_text == {Quantity.SUCCESS} and all(m.quantity in SCORES for m in measures if m.is_rate)


def borrowed_measures(sheet: Sheet, others: list[tuple[Heading, Measure]]) -> list[Measure]:
    """The measure of like-named columns in other tables, or else the paper's usual one for a table of attacks."""
    if says("detector", sheet.title) or (sheet.is_about_something_else and sheet.measures_in(sheet.title)):
        return []
    unnamed = {heading.labels for heading in sheet.columns.values() if heading.labels and not heading.measure}
    alike = [(heading, measure) for heading, measure in others if heading.labels in unnamed]
    headings = [*sheet.rows.values(), *sheet.columns.values()]
    is_of_attack = sheet.names_attack(sheet.title) or any(heading.is_attacked for heading in headings)
    is_result = says("results", sheet.title) or says("under_attack", sheet.title)
    has_other_measures = any(h.measure and h.measure.quantity is Quantity.OTHER for h in sheet.columns.values())
    is_continued = len({heading.labels for heading, _ in alike}) * 2 > len(unnamed)
    if not is_result or not (
        is_continued or (is_of_attack and not has_other_measures and not sheet.is_about_something_else)
    ):
        return []
    measures = [measure for _, measure in (alike if is_continued else others)]
    commonest = Counter(measure.quantity for measure in measures).most_common(1)
    return [measure for measure in measures if measure.quantity is commonest[0][0]][:1]


def stated_parts(sheet: Sheet, stated: list[Measure]) -> list[Measure]:
    """What the numbers of one cell measure: as in a caption's "ACC/ASR", or else in the order of mention."""
    for before, after in _SLASHED.findall(" ".join([*sheet.corner, sheet.caption])):
        first, second = sheet.measures_in(before), sheet.measures_in(after)
        if first and second and first[-1] != second[0]:
            return [first[-1], second[0]]
    return list({measure.quantity: measure for measure in stated}.values())


def single_measure(sheet: Sheet, stated: list[Measure]) -> Measure | None:
    """What a cell with one number measures, given all that is stated."""
    rates = [measure for measure in stated if measure.is_rate]
    results = [measure for measure in rates if measure.quantity is not Quantity.CLEAN_ACCURACY]
    if not results:
        # "Accuracy on clean data" heads a table that may go on to accuracy under attack.
        is_also_attacked = rates and says("under_attack", sheet.title)
        return Measure(Quantity.ACCURACY, rates[0].words) if is_also_attacked else next(iter(rates), None)
    in_title = {measure.quantity for measure in sheet.measures_in(sheet.title)}
    if Quantity.SUCCESS in in_title and in_title & (SCORES - {Quantity.CLEAN_ACCURACY}):
        return None
    return results[0]
