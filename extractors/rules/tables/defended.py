"""Decides for each cell of a table whether its model was defended."""

from ....schemas.vocabulary import Defence, Role
from ...names import name_in
from ..defence import defence_in
from .cues import SCORES, says
from .entries import COLUMN, ROW, Entry
from .sheet import Heading, Sheet


class Defences:
    def __init__(self, sheet: Sheet, entries: list[Entry], results: list[Entry], source_axis: int | None) -> None:
        """`results` are the `entries` that get a rate. A surrogate's defence, on `source_axis`, does not count."""
        self._sheet = sheet
        self._of_table = self._said_of_table(results)
        self._is_about_defences = self._of_table is not Defence.NONE or says("defence_axis", sheet.caption)
        is_listed = any(says("defence_axis", header) for header in sheet.corner)
        self._named: dict[int, dict[int, Defence | None]] = {}
        self._lines: dict[int, dict[int, Defence]] = {}
        for axis in {ROW, COLUMN} - {source_axis}:
            headings = {entry.line(axis): entry.headings[axis] for entry in results}
            # Beside a clean accuracy, "Robust" is the accuracy under attack and not a kind of model.
            clean_lines = {e.line(axis) for e in entries if e.is_clean and e.measure.quantity in SCORES}
            is_of_inputs = bool(clean_lines - set(headings))
            named = {line: self._named_by(heading, is_of_inputs) for line, heading in headings.items()}
            self._named[axis] = named
            self._lines[axis] = self._completed(named, headings, is_listed and self._lists_defences(axis, results))

    def at(self, entry: Entry) -> Defence:
        """What a header names outranks what was concluded of it, and that outranks the caption."""
        for axes in (self._named, self._lines):
            if said := [found for axis, lines in axes.items() if (found := lines.get(entry.line(axis)))]:
                return next((found for found in said if found is not Defence.NONE), Defence.NONE)
        return self._of_table

    def _lists_defences(self, axis: int, results: list[Entry]) -> bool:
        """A corner such as "Attack \\ Defence" is true of the axis that does not list attacks."""
        if not any(says("attacked", header) and says("defence_axis", header) for header in self._sheet.corner):
            return axis == ROW and not self._has_only_attacks(ROW, results)
        share = [sum(entry.headings[each].is_attacked for entry in results) for each in (axis, 1 - axis)]
        return share[0] < share[1]

    def _has_only_attacks(self, axis: int, results: list[Entry]) -> bool:
        return all(len(e.headings[axis].labels) == 1 and e.headings[axis].is_attacked for e in results)

    def _completed(
        self, named: dict[int, Defence | None], headings: dict[int, Heading], is_listed: bool
    ) -> dict[int, Defence]:
        """The defence of each row or column, or nothing where they do not differ in that."""
        plain = [line for line, heading in headings.items() if not named[line] and self._plain_label(heading)]
        undefended = [line for line in headings if named[line] is Defence.NONE or line in plain]
        has_defence = any(found not in (None, Defence.NONE) for found in named.values())
        is_compared = (
            is_listed or len(undefended) > len(plain) or (bool(plain) and (has_defence or self._is_about_defences))
        )
        if not has_defence and not is_compared:
            return {}
        unnamed = [line for line in headings if not named[line] and line not in plain]
        found = {line: named[line] or Defence.NONE for line in headings}
        for line in unnamed:
            if undefended:
                is_defended = is_compared and any(self._replaces(headings[line], headings[u]) for u in undefended)
            else:
                # Where every other line names a defence, the first is what they are compared with.
                is_first = has_defence and unnamed == [min(headings)] and not says("citation", headings[line].text)
                is_defended = not is_first and (is_listed or self._is_unknown_defence(headings[line]))
            found[line] = Defence.OTHER if is_defended else Defence.NONE
        return found

    def _replaces(self, heading: Heading, undefended: Heading) -> bool:
        """Whether an unknown name stands where another row or column says "no defence"."""
        label = self._plain_label(undefended)
        level = undefended.labels.index(label) if label else 0
        return len(heading.labels) > level and not self._sheet.is_plain_model(heading.labels[level])

    def _is_unknown_defence(self, heading: Heading) -> bool:
        if heading.labels and self._sheet.is_plain_model(heading.labels[-1]):
            return False
        is_cited = says("citation", heading.text) and not name_in("method", heading.text)
        return self._of_table is not Defence.NONE or is_cited

    def _plain_label(self, heading: Heading) -> str | None:
        labels = (label for label in heading.labels if says("undefended", label) or self._in(label) is Defence.NONE)
        return next(labels, None)

    def _named_by(self, heading: Heading, is_of_inputs: bool) -> Defence | None:
        for label in reversed(heading.labels):
            if says("undefended", label):
                continue
            label = label.replace(heading.measure.words, "") if heading.measure else label
            if found := self._in(label) or self._in(self._sheet.paper.with_long_forms(label)):
                return found
            if label in self._sheet.paper.defence_names and not self._sheet.is_known_name(label):
                return Defence.OTHER
            if not is_of_inputs and says("robust_model", label):
                return Defence.ADVERSARIAL_TRAINING
        return None

    def _said_of_table(self, results: list[Entry]) -> Defence:
        sheet = self._sheet
        if found := self._in(sheet.title):
            return found
        if says("robust_models", sheet.title):
            return Defence.ADVERSARIAL_TRAINING
        heading = sheet.table.section.heading.split(" / ")[-1] if sheet.table.section else ""
        if sheet.profile.role is not Role.DEFENCE:
            return self._in(heading) or Defence.NONE
        # A defence's paper may first show that the attack works. Then nothing near the table names a defence.
        nearby = [sheet.caption, *sheet.mentions, *(h.text for entry in results for h in entry.headings)]
        names_defence = any(self._in(text) not in (None, Defence.NONE) for text in set(nearby))
        is_motivation = sheet.mentions and not says("ablation", sheet.title) and not names_defence
        return Defence.NONE if is_motivation else Defence.OTHER

    def _in(self, text: str) -> Defence | None:
        return defence_in(text, self._sheet.profile)
