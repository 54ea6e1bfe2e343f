"""Decides for each cell of a table whether its model was defended."""

from collections.abc import Iterable
from statistics import mean

from ....schemas.vocabulary import Defence, Role
from ...names import name_in
from ..defence import defence_in
from .cues import SCORES, measures_in, says
from .entries import COLUMN, ROW, Entry
from .sheet import Heading, Sheet

# A table shows an attack at work, rather than a defence, where it reaches this success.
_CLEAR_SUCCESS = 0.8
_CLEAR_GAP = 0.12  # between an undefended model and defended ones


class Defences:
    def __init__(self, sheet: Sheet, entries: list[Entry], results: list[Entry], source_axis: int | None) -> None:
        """`results` are the `entries` that get a rate. A surrogate's defence, on `source_axis`, does not count."""
        self._sheet = sheet
        self._of_table = self._said_of_table(results)
        self._is_about_defences = self._of_table is not Defence.NONE or says("defence_axis", sheet.caption)
        headings = {
            axis: {entry.line(axis): entry.headings[axis] for entry in results}
            for axis in (ROW, COLUMN)
            if axis != source_axis
        }
        self._named: dict[int, dict[int, Defence | None]] = {}
        for axis, lines in headings.items():
            # Beside a clean accuracy, "Robust" is the accuracy under attack and not a kind of model.
            is_of_inputs = any(
                e.is_clean and e.measure.quantity in SCORES and e.line(axis) not in lines for e in entries
            )
            self._named[axis] = {line: self._named_by(heading, is_of_inputs) for line, heading in lines.items()}
        # Where one axis names defences, the other one's "Baseline" is not about them.
        telling = [axis for axis, named in self._named.items() if _has_defence(named.values())] or list(headings)
        self._concluded = {axis: self._conclude(axis, headings[axis], results) for axis in telling}

    def at(self, entry: Entry) -> Defence:
        """What a header names outranks what was concluded of it, and that outranks the caption."""
        for axes in (self._named, self._concluded):
            if said := [found for axis, lines in axes.items() if (found := lines.get(entry.line(axis)))]:
                return next((found for found in said if found is not Defence.NONE), Defence.NONE)
        return self._of_table

    def _is_listed(self, axis: int, results: list[Entry]) -> bool:
        """Whether the corner says that this axis lists defences. "Attack / Defence" means the one without attacks."""
        corner = [header for header in self._sheet.corner if says("defence_axis", header)]
        if not corner:
            return False
        n_attacks = [sum(entry.headings[each].is_attacked for entry in results) for each in (axis, 1 - axis)]
        if any(says("attacked", header) for header in corner):
            return n_attacks[0] < n_attacks[1]
        return axis == ROW and not all(
            len(e.headings[ROW].labels) == 1 and e.headings[ROW].is_attacked for e in results
        )

    def _conclude(self, axis: int, headings: dict[int, Heading], results: list[Entry]) -> dict[int, Defence]:
        """The defence of each row or column, or nothing where they do not differ in that."""
        named, is_listed = self._named[axis], self._is_listed(axis, results)
        has_defence = _has_defence(named.values())
        first = _name(headings[min(headings)])
        plain = {line: level for line, h in headings.items() if (level := self._plain_level(h)) is not None}
        if has_defence and says("plain_first", first):
            plain |= {line: h.labels.index(first) for line, h in headings.items() if _name(h) == first}
        is_compared = is_listed or has_defence or Defence.NONE in named.values() or self._is_about_defences
        if not (is_listed or has_defence or (plain and is_compared)):
            return {}
        unnamed = {line: h for line, h in headings.items() if not named[line] and line not in plain}
        # Where every other line names a defence, the first is what they are compared with, if it fares worse.
        is_first_plain = has_defence and not plain and set(map(_name, unnamed.values())) == {first}
        is_first_plain = is_first_plain and _fares_worse(set(unnamed), axis, results)
        found = {line: named[line] or Defence.NONE for line in headings}
        for line, heading in unnamed.items():
            if plain:
                is_defended = any(self._is_unknown_name(heading, level) for level in set(plain.values()))
            elif says("citation", heading.text) and not name_in("method", heading.text):
                is_defended = True
            else:
                is_expected = is_listed or self._of_table is not Defence.NONE
                is_defended = is_expected and not is_first_plain and self._is_unknown_name(heading, -1)
            found[line] = Defence.OTHER if is_defended else Defence.NONE
        return found

    def _is_unknown_name(self, heading: Heading, level: int) -> bool:
        return len(heading.labels) > max(level, 0) and not self._sheet.is_plain_model(heading.labels[level])

    def _plain_level(self, heading: Heading) -> int | None:
        """Which of the heading's labels says that there is no defence."""
        is_plain = (says("undefended", label) or self._in(label) is Defence.NONE for label in heading.labels)
        return next((level for level, plain in enumerate(is_plain) if plain), None)

    def _named_by(self, heading: Heading, is_of_inputs: bool) -> Defence | None:
        inner_plain = None
        for label in reversed(heading.labels):
            if says("undefended", label):
                inner_plain = inner_plain or label
            elif found := self._named_by_label(label, heading, is_of_inputs):
                # "Defences / None" and "Pruning / Before" are undefended; "Krum / Baseline" is not.
                is_exempt = inner_plain and (says("defence_axis", label) or not says("plain_input", inner_plain))
                return Defence.NONE if is_exempt else found
        return None

    def _named_by_label(self, label: str, heading: Heading, is_of_inputs: bool) -> Defence | None:
        sheet = self._sheet
        label = label.replace(heading.measure.words, "") if heading.measure else label
        if found := self._in(label) or self._in(sheet.paper.with_long_forms(label)):
            return found
        if label in sheet.paper.defence_names and not sheet.is_known_name(label):
            return Defence.OTHER
        return Defence.ADVERSARIAL_TRAINING if not is_of_inputs and says("robust_model", label) else None

    def _said_of_table(self, results: list[Entry]) -> Defence:
        sheet = self._sheet
        if found := self._in(sheet.title):
            return found
        labels = {label for entry in results for heading in entry.headings for label in heading.labels}
        is_robust = says("robust_score", sheet.title) and not any(map(sheet.is_plain_model, labels))
        if is_robust or says("robust_models", sheet.title):
            return Defence.ADVERSARIAL_TRAINING
        if sheet.profile.role is not Role.DEFENCE:
            return self._in(sheet.section_heading.split(" / ")[-1]) or Defence.NONE
        # A defence's paper may first show that the attack works. Then nothing near the table names a defence.
        is_silent = not _has_defence(map(self._in, [sheet.caption, *sheet.mentions, *labels]))
        is_motivation = sheet.mentions and is_silent and max(map(_harm, results)) > _CLEAR_SUCCESS
        return Defence.NONE if is_motivation and not says("ablation", sheet.title) else Defence.OTHER

    def _in(self, text: str) -> Defence | None:
        return defence_in(text, self._sheet.profile)


def _has_defence(found: Iterable[Defence | None]) -> bool:
    return any(defence not in (None, Defence.NONE) for defence in found)


def _name(heading: Heading) -> str:
    """The innermost label that is not a measure."""
    return next((label for label in reversed(heading.labels) if not measures_in(label)), "")


def _harm(entry: Entry) -> float:
    return 1 - entry.value if entry.measure.quantity in SCORES else entry.value


def _fares_worse(lines: set[int], axis: int, results: list[Entry]) -> bool:
    own = [_harm(entry) for entry in results if entry.line(axis) in lines]
    others = [_harm(entry) for entry in results if entry.line(axis) not in lines]
    # In a privacy paper the scores are the attacker's, so the gap may have either sign.
    return abs(mean(own) - mean(others)) > _CLEAR_GAP
