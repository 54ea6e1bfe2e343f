"""Finds the attack that a number of a table belongs to, and the names that only the caption gives."""

import re

from ....schemas.reading import Attack
from ....schemas.vocabulary import Family
from ...names import NameKind, name_in, names_in
from .cues import Quantity, says
from .entries import COLUMN, ROW, Entry
from .metrics import DEGRADING
from .sheet import Heading, Sheet

# Some measures belong to certain families, whatever else the table is about.
_FAMILIES_OF = {
    Quantity.ROBUST_ACCURACY: DEGRADING,
    Quantity.FIDELITY: {Family.MODEL_EXTRACTION},
    Quantity.STOLEN_ACCURACY: {Family.MODEL_EXTRACTION},
}


class Attribution:
    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        section = sheet.table.section.heading if sheet.table.section else ""
        self._contexts = (sheet.title, sheet.caption, *sheet.mentions[:1], section)
        self._attacks: dict[tuple[str, ...], Attack | None] = {}
        in_rows = {key for heading in sheet.rows.values() for key in _keys(heading)}
        in_columns = {key for heading in sheet.columns.values() for key in _keys(heading)}
        is_of_transfer = says("transfer", " ".join([sheet.caption, *sheet.corner]))
        shared = in_rows & in_columns
        is_starred = any(cell.is_starred for cell in sheet.cells.values())
        self._stars_mark_source = is_of_transfer and is_starred and bool(_STAR_NOTE.search(sheet.table.caption))
        is_square = len(shared) > 1 or (bool(shared) and is_of_transfer)
        self._is_transfer_matrix = is_square or self._stars_mark_source
        # The axis that lists the models which the attack was made on, and not the attacked ones.
        self.source_axis: int | None = None
        if any(says("source", heading.labels[0]) for heading in sheet.columns.values() if len(heading.labels) > 1):
            self.source_axis = COLUMN
        elif self._is_transfer_matrix:
            self.source_axis = ROW

    @property
    def main_attack(self) -> Attack | None:
        return self._sheet.profile.attack_for(*self._contexts)

    def attack_of(self, entry: Entry) -> Attack | None:
        row, column = entry.headings
        nearest = (f"{row.text} / {column.text}",)
        if self._is_transfer_matrix:
            is_source = entry.cell.is_starred if self._stars_mark_source else bool(_keys(row) & _keys(column))
            nearest = ("white-box" if is_source else "black-box transfer", *nearest)
        if nearest not in self._attacks:
            self._attacks[nearest] = self._sheet.profile.attack_for(*nearest, *self._contexts)
        attack = self._attacks[nearest]
        families = _FAMILIES_OF.get(entry.measure.quantity)
        if attack and families and attack.family not in families:
            return next((other for other in self._sheet.profile.attacks if other.family in families), attack)
        return attack

    def name(self, kind: NameKind, entry: Entry) -> str | None:
        """The attacked model of a transfer matrix, or else the caption's name where it gives just one."""
        if kind == "target_model" and self.source_axis is not None:
            return name_in(kind, entry.headings[1 - self.source_axis].text)
        names = names_in(kind, self._sheet.title) or names_in(kind, self._sheet.caption)
        return names[0] if len(names) == 1 else None


_STAR_NOTE = re.compile(r"[*∗⋆].{0,80}(white.?box|(generated|crafted|based) on|source|surrogate)", re.I)


def _keys(heading: Heading) -> set[str]:
    """The labels that could name a model."""
    keys = (re.sub(r"[\W_]+", "", label.lower()) for label in heading.labels if not _is_common(label))
    return {key for key in keys if re.match(r"[a-z].", key)}


def _is_common(label: str) -> bool:
    is_other_name = name_in("dataset", label) or name_in("method", label)
    return bool(is_other_name) or says("reference", label) or says("summary", label)
