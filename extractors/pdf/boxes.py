"""The measures of anything that has a place on a page."""

from ...schemas.document import Box


class Boxed:
    """For a dataclass with these four fields. It adds no slot, so an instance is no larger or slower."""

    __slots__ = ()

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def box(self) -> Box:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.y0 + self.y1) / 2
