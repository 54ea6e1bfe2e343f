"""The plotting areas of a figure, each with its calibrated value axis."""

from dataclasses import dataclass, replace
from statistics import median
from typing import NamedTuple

from ..boxes import Boxed
from .labels import Label, number_in
from .scales import Scale, fit
from .shapes import Shape
from .ticks import TickColumn

_THIN = 0.9  # points: some programs fill a narrow rectangle for a line
_NARROWEST = 22
_REACH = 2.6  # type sizes from a tick's label to the axis
_MISFIT = 0.006  # of the axis's length


class Rule(NamedTuple):
    """A level or upright line: an edge, a grid line or a tick mark."""

    at: float
    start: float
    end: float
    shape: Shape


@dataclass(slots=True)
class Rules:
    level: list[Rule]
    upright: list[Rule]


@dataclass(slots=True)
class Axis:
    scale: Scale
    column: TickColumn
    places: list[float]
    order: int | None  # when its marks were painted

    @property
    def unit(self) -> str:
        return "%" if self.column.labels[-1].text.endswith("%") else ""


@dataclass(slots=True, eq=False)
class Panel(Boxed):
    x0: float
    y0: float
    x1: float
    y1: float
    axis: Axis
    twin: Axis | None = None  # a second scale, on the right
    has_unread_twin: bool = False

    @property
    def size(self) -> float:
        return self.axis.column.size

    def holds(self, x: float, y: float, slack: float = 0.5) -> bool:
        return self.x0 - slack <= x <= self.x1 + slack and self.y0 - slack <= y <= self.y1 + slack


def rules_of(shapes: list[Shape]) -> Rules:
    rules = Rules([], [])
    for shape in shapes:
        if shape.is_curved or len(shape.points) > 6:
            continue
        width, height = shape.width, shape.height
        if height < (_THIN if shape.is_rectangle else 0.1) and width > height:
            rules.level.append(Rule(shape.y, shape.x0, shape.x1, shape))
        elif width < (_THIN if shape.is_rectangle else 0.1) and height > width:
            rules.upright.append(Rule(shape.x, shape.y0, shape.y1, shape))
        elif min(width, height) > _NARROWEST / 2:
            for (xa, ya), (xb, yb) in zip(shape.points, shape.points[1:] + shape.points[:1], strict=True):
                if abs(ya - yb) < 0.1 and abs(xa - xb) > width - 0.1:
                    rules.level.append(Rule(ya, shape.x0, shape.x1, shape))
                elif abs(xa - xb) < 0.1 and abs(ya - yb) > height - 0.1:
                    rules.upright.append(Rule(xa, shape.y0, shape.y1, shape))
    return rules


def find_panels(columns: list[TickColumn], rules: Rules, labels: list[Label]) -> list[Panel]:
    panels = [panel for column in columns if (panel := _panel(column, rules))]
    # The labels of a twin axis may stand close to the next panel too.
    panels = [p for p in panels if not any(_is_inside(p, other) for other in panels if other is not p)]
    for panel in list(panels):
        while panel := _sharing_axis(panel, panels, rules, labels):
            panels.append(panel)
    own = {label for panel in panels for label in panel.axis.column.labels}
    for panel in panels:
        beside = [label for label in _numbers_beside(panel, labels) if label not in own]
        column = next((column for column in columns if column.labels[1] in beside), None)
        marks = [r for r in rules.level if abs(r.start - panel.x1) < 0.6 or abs(r.end - panel.x1) < 0.6]
        twin = _axis(column, marks) if column else None
        if not twin:
            panel.has_unread_twin = len(beside) > 1
        elif any(abs(twin.scale.value(y) - panel.axis.scale.value(y)) > abs(twin.scale.slope) for y in twin.places):
            panel.twin = twin
    return sorted(panels, key=lambda panel: (round(panel.y1 / 20), panel.x0))


def _panel(column: TickColumn, rules: Rules) -> Panel | None:
    near, far = column.x1 - 0.3 * column.size, column.x1 + _REACH * column.size + 2
    marks = [rule for rule in rules.level if near < rule.start < far]
    axis = _axis(column, marks)
    if not axis:
        return None
    bottom, top, step = axis.places[0], axis.places[-1], column.step
    spines = [
        rule
        for rule in rules.upright
        if near < rule.at < far and top - 2 * step < rule.start < top + 1 and bottom - 1 < rule.end < bottom + 2 * step
    ]
    spine = min(spines, key=lambda rule: (round(rule.at), rule.end - rule.start), default=None)
    low, high = (spine.end + 0.4 * column.size, spine.start - 1) if spine else (bottom + step, top - step)
    across = [rule for rule in marks if high < rule.at < low and rule.end - rule.start > _NARROWEST]
    if not across:
        return None
    floor = max(across, key=lambda rule: (round(rule.at), rule.end))
    if spine:
        return Panel(max(floor.start, spine.at), spine.start, floor.end, spine.end, axis)
    grid = [
        rule for rule in rules.upright if floor.start < rule.at < floor.end and rule.start < top < bottom < rule.end
    ]
    grid = [rule for rule in grid if top - step < rule.start and rule.end < bottom + step]
    ends = [top, bottom, floor.at, *(end for rule in grid for end in (rule.start, rule.end))]
    return Panel(floor.start, min(ends), floor.end, max(ends), axis)


def _axis(column: TickColumn, marks: list[Rule]) -> Axis | None:
    """Labels are only roughly level with their ticks, but all by the same amount."""
    labels, reach = column.labels, 0.45 * column.size
    near = [[rule for rule in marks if abs(rule.at - label.y) < reach] for label in labels]

    def matched(offset: float) -> list[Rule | None]:
        slack = 0.25 + 0.05 * column.size
        closest = [
            min(rules, key=lambda rule: (round(abs(rule.at - label.y - offset), 1), _length(rule)), default=None)
            for label, rules in zip(labels, near, strict=True)
        ]
        return [r if r and abs(r.at - lb.y - offset) < slack else None for r, lb in zip(closest, labels, strict=True)]

    offsets = {round(rule.at - label.y, 1) for label, rules in zip(labels, near, strict=True) for rule in rules}
    best = max((matched(o) for o in sorted(offsets, key=abs)), key=lambda found: sum(map(bool, found)), default=[])
    hits = [(rule, label) for rule, label in zip(best, labels, strict=False) if rule]
    offset = median(rule.at - label.y for rule, label in hits) if hits else 0.0
    if len(hits) < 2 and abs(offset) > 0.2 * column.size:
        offset, best = 0.0, []
    places = [best[i].at if best and best[i] else label.y + offset for i, label in enumerate(labels)]  # type: ignore
    if len(labels) == 2 and len(hits) < 2:
        return None
    scale = fit(places, column.values, max(0.35, _MISFIT * (places[0] - places[-1])))
    is_marked = len(hits) >= len(labels) - 1
    order = int(median(rule.shape.order for rule, _ in hits)) if is_marked else None
    return Axis(scale, column, places, order) if scale else None


def _length(rule: Rule) -> float:
    return rule.end - rule.start


def _is_inside(panel: Panel, other: Panel) -> bool:
    """A legend of numbers looks like an axis. An inset does not count as a panel either."""
    return other.holds(panel.x0, panel.y0, 1) and other.holds(panel.x1, panel.y1, 1) and panel.width < other.width - 2


def _sharing_axis(left: Panel, panels: list[Panel], rules: Rules, labels: list[Label]) -> Panel | None:
    """The next panel to the right, if it is as high and has no tick labels of its own."""
    floors = [
        rule
        for rule in rules.level
        if min(abs(rule.at - left.y1), abs(rule.at - left.axis.places[0])) < 0.3
        and -0.5 < rule.start - left.x1 < 0.4 * left.width
        and abs(_length(rule) / left.width - 1) < 0.1
    ]
    floor = min(floors, key=lambda rule: rule.start, default=None)
    if not floor or any(panel.holds((floor.start + floor.end) / 2, left.y1 - 2) for panel in panels):
        return None
    between = [lb for lb in labels if left.x1 < lb.x < floor.start + 1 and left.y0 - 2 < lb.y < left.y1 + 2]
    marks = [rule.at for rule in rules.level if rule.start - 0.6 < floor.start < rule.end + 0.6]
    is_marked = all(any(abs(at - place) < 0.3 for at in marks) for place in left.axis.places)
    inner = [at for at in marks if left.y0 + 1 < at < left.y1 - 1]
    is_bare = not inner and any(abs(at - left.y0) < 0.3 for at in marks)
    if any(number_in(label.text) is not None for label in between) or not (is_marked or is_bare):
        return None
    return replace(left, x0=floor.start, x1=floor.end)


def _numbers_beside(panel: Panel, labels: list[Label]) -> list[Label]:
    return [
        label
        for label in labels
        if -0.5 < label.x0 - panel.x1 < 1.8 * label.size
        and panel.y0 - 2 < label.y < panel.y1 + 2
        and number_in(label.text) is not None
    ]
