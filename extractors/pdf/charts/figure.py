"""One figure's panels as tables."""

from dataclasses import replace

from ....schemas.document import Cell, Table
from .captions import XAxis, titles, x_axis, y_title
from .labels import Label
from .legends import find_legends
from .marks import traces_in
from .panels import Axis, Panel, Rules
from .sampling import Column, columns_of
from .series import name_traces
from .shapes import Shape
from .twins import split_by_axis

_PRECISION = 0.15  # points
_BOX = 2.5  # points around a plotted point


def read_figure(
    blank: Table, panels: list[Panel], labels: list[Label], shapes: list[Shape], rules: Rules
) -> list[Table]:
    """`blank` has the figure's label, caption and page."""
    axes = {panel: x_axis(panel, labels, rules) for panel in panels}
    claimed = {word for axis in axes.values() for word in axis.words}
    claimed.update(lb for p in panels for axis in (p.axis, p.twin) if axis for lb in axis.column.labels)
    legends = find_legends([label for label in labels if label not in claimed], shapes, panels)
    claimed.update(word for legend in legends for entry in legend for word in entry.words)
    samples = {shape for legend in legends for entry in legend for shape in entry.sample}
    plotted = [shape for shape in shapes if shape not in samples]
    free = [label for label in labels if label not in claimed]
    parts = {}
    for panel in panels:
        series = name_traces(traces_in(panel, plotted), panel, legends, panels)
        sides = [y_title(panel, axis, free, panels) for axis in (panel.axis, panel.twin) if axis]
        parts[panel] = split_by_axis(series, panel, rules, sides)
    headings = {panel: titles(panel, axes[panel], free, panels) for panel in panels}
    tables = []
    for panel in panels:
        # Panels that share their axes print a twin axis only once, at the end of the row.
        row = [other for other in panels if other.axis is panel.axis and other is not panel]
        if any((other.twin or other.has_unread_twin) and not parts[other] for other in row):
            continue
        foreign = {name for other in row for axis, series in parts[other] if axis is other.twin for name in series}
        lowest = _with_x_labels(panel, axes)
        for axis, series in parts[panel]:
            own = {name: trace for name, trace in series.items() if axis is panel.twin or name not in foreign}
            if columns := columns_of(own, axes[lowest], panel):
                table = replace(
                    blank,
                    box=panel.box,
                    notes=headings[panel][1],
                    x_title=headings[panel][0] or headings[lowest][0],
                    y_title=y_title(panel, axis, free, panels) or _row_title(panel, axis, free, panels),
                )
                tables.append(_filled(table, list(own), columns, axis))
    return tables


def _with_x_labels(panel: Panel, axes: dict[Panel, XAxis]) -> Panel:
    """Panels above one another may label only the lowest x axis."""
    stack = [p for p in axes if p.y1 >= panel.y1 and abs(p.x0 - panel.x0) + abs(p.x1 - panel.x1) < 1 and axes[p].names]
    return min(stack, key=lambda other: other.y1, default=panel)


def _row_title(panel: Panel, axis: Axis, labels: list[Label], panels: list[Panel]) -> str:
    """The title of the value axis, where a row of panels prints only one."""
    row = [other for other in panels if abs(other.y1 - panel.y1) < 0.2 * panel.height]
    found = {title for other in row if (title := y_title(other, other.axis, labels, panels))}
    return found.pop() if len(found) == 1 and axis is panel.axis else ""


def _filled(table: Table, names: list[str], columns: list[Column], axis: Axis) -> Table:
    names = [name for name in names if any(name in column.points for column in columns)]
    cells = []
    for row, name in enumerate(names):
        for index, column in enumerate(columns):
            if point := column.points.get(name):
                x, y = point
                text = axis.scale.text(y, _PRECISION) + axis.unit
                cells.append(Cell(row, index, text, table.page, (x - _BOX, y - _BOX, x + _BOX, y + _BOX)))
    paths = tuple((column.name,) for column in columns)
    return replace(table, row_paths=tuple((name,) for name in names), column_paths=paths, cells=tuple(cells))
