"""The colour of each vocabulary value, which it keeps in every chart."""

from collections.abc import Iterable

from ..schemas.vocabulary import Defence, Domain, Knowledge, Mode, Objective
from .drawing import BLUE, GREEN, INK, ORANGE, PALE, PURPLE
from .wording import label

_DOMAIN_COLOURS = (BLUE, "#e58a2b", GREEN, "#c8474c", PURPLE, "#e59bb4", "#e3c23d", "#7cb8dd", "#8d6246", PALE)
COLOURS: dict[str, dict[str, str]] = {
    "domain": dict(zip(Domain, _DOMAIN_COLOURS, strict=True)),
    "objective": dict(zip(Objective, (BLUE, ORANGE, GREEN), strict=True)),
    "knowledge": dict(zip(Knowledge, (BLUE, GREEN, INK, PURPLE, ORANGE, "#6b7582"), strict=True)),
    "mode": dict(zip(Mode, (BLUE, ORANGE), strict=True)),
    "defence": dict(zip(Defence, (BLUE, ORANGE, GREEN), strict=True)),
}
_NAMES = {("defence", "none"): "Undefended", ("defence", "other"): "Other defence"}


def place(field: str, value: str) -> int:
    return list(COLOURS[field]).index(value)


def legend(field: str, values: Iterable[str]) -> dict[str, str]:
    present = set(values)
    return {_NAMES.get((field, v), label(v)): colour for v, colour in COLOURS[field].items() if v in present}
