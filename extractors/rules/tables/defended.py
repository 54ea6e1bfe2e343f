"""Decides for each cell of a table whether its model was defended."""

from ....schemas.vocabulary import Defence, Role
from ..defence import defence_in
from .cues import Quantity, says
from .entries import Entry
from .sheet import Heading, Sheet


class Defences:
    def __init__(self, sheet: Sheet, results: list[Entry]) -> None:
        self._sheet = sheet
        rows = {entry.row: entry.headings[0] for entry in results}
        columns = {entry.column: entry.headings[1] for entry in results}
        corner = any(says("defence_axis", header) for header in sheet.corner)
        self._rows = self._along(rows, is_said_to_list_defences=corner)
        self._columns = self._along(columns, is_said_to_list_defences=corner and not self._rows)
        self._default = self._of_table(results)

    def at(self, entry: Entry) -> Defence:
        said = [found for found in (self._rows.get(entry.row), self._columns.get(entry.column)) if found]
        return next((found for found in said if found is not Defence.NONE), said[0] if said else self._default)

    def _along(self, headings: dict[int, Heading], *, is_said_to_list_defences: bool) -> dict[int, Defence]:
        """The defence of each row or column, or nothing where they do not differ in that."""
        named = {index: self._named_by(heading) for index, heading in headings.items()}
        is_plain = {index: any(says("undefended", label) for label in h.labels) for index, h in headings.items()}
        defences = [found for found in named.values() if found and found is not Defence.NONE]
        lists_defences = is_said_to_list_defences or Defence.NONE in named.values()
        if not defences and not lists_defences and not (any(is_plain.values()) and self._is_about_defences):
            return {}
        unnamed = [index for index, found in named.items() if not found and not is_plain[index]]
        has_undefended = Defence.NONE in named.values() or any(is_plain.values())
        found = {index: named[index] or Defence.NONE for index in headings}
        for index in unnamed:
            if has_undefended and self._differs_only_in_defence(headings[index], headings):
                is_defended = True
            else:
                is_defended = is_said_to_list_defences or self._is_unnamed_defence(index, headings, unnamed)
            found[index] = Defence.OTHER if is_defended else Defence.NONE
        return found

    def _differs_only_in_defence(self, heading: Heading, headings: dict[int, Heading]) -> bool:
        """Whether an unknown name stands where another row or column says "no defence"."""
        for other in headings.values():
            for level, label in enumerate(other.labels):
                is_undefended = says("undefended", label) or self._defence_in(label) is Defence.NONE
                if is_undefended and len(heading.labels) > level and heading.labels[level] != label:
                    return self._is_about_defences or self._defence_in(label) is Defence.NONE
        return False

    def _is_unnamed_defence(self, index: int, headings: dict[int, Heading], unnamed: list[int]) -> bool:
        if says("citation", headings[index].text):
            return True
        # Where every other line names a defence, the first is what they are compared with.
        is_lone_first = unnamed == [min(headings)]
        return not is_lone_first and self._is_about_defences

    @property
    def _is_about_defences(self) -> bool:
        return self._sheet.profile.role is Role.DEFENCE or self._defence_in(self._sheet.title) is not None

    def _named_by(self, heading: Heading) -> Defence | None:
        is_defence_paper = self._sheet.profile.role is Role.DEFENCE
        for label in reversed(heading.labels):
            if says("undefended", label):
                continue
            if found := self._defence_in(label) or self._defence_in(self._sheet.paper.with_long_forms(label)):
                return found
            if is_defence_paper and self._sheet.names_own_method(label):
                return Defence.OTHER
        return None

    def _of_table(self, results: list[Entry]) -> Defence:
        sheet = self._sheet
        if found := self._defence_in(sheet.title):
            return found
        if sheet.profile.role is Role.DEFENCE:
            return Defence.OTHER
        is_robust = any(entry.measure.words.lower().startswith("robust") for entry in results)
        if is_robust and all(entry.measure.quantity is Quantity.ROBUST_ACCURACY for entry in results):
            return Defence.ADVERSARIAL_TRAINING
        heading = sheet.table.section.heading.split(" / ")[-1] if sheet.table.section else ""
        return self._defence_in(heading) or Defence.NONE

    def _defence_in(self, text: str) -> Defence | None:
        return defence_in(text, self._sheet.profile)
