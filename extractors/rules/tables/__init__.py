"""Selects the cells of a paper's tables that report an attack's result."""

import re

from ....schemas.document import Document
from ....schemas.reading import Attack, TableSelection
from ....schemas.vocabulary import Metric
from ..profile import Profile

__all__ = ["select_cells"]


def select_cells(document: Document, profile: Profile) -> list[tuple[Attack, TableSelection]]:
    pairs = []
    for index, table in enumerate(document.tables):
        rows = tuple(range(len(table.row_paths)))
        for column, path in enumerate(table.column_paths):
            header = " ".join(path)
            if re.search(r"\bASR\b|success rate", header, re.I) and (
                attack := profile.attack_for(header, table.caption)
            ):
                metric = Metric.SUCCESS_RATE
                pairs.append(
                    (attack, TableSelection(attack=0, metric=metric, table=index, rows=rows, columns=(column,)))
                )
    return pairs
