"""Turns Altair charts into inline SVG, in one style."""

from collections.abc import Iterable, Mapping
from typing import Any

import altair as alt
import vl_convert
from markupsafe import Markup

# Charts scale with their card. At this width their text is still legible on a phone.
WIDTH = 440
INK, MUTED, RULE, PALE = "#1c2430", "#5b6675", "#e3e7ec", "#c3cad4"
BLUE, ORANGE, GREEN, PURPLE = "#2b66a8", "#c4570a", "#23806b", "#7d56a8"

_TEXT = {"labelFontSize": 12, "labelColor": INK, "titleFontSize": 12, "titleColor": MUTED, "titleFontWeight": "normal"}
_STYLE = {
    "font": "Arial, 'Liberation Sans', sans-serif",
    "padding": 3,
    "view": {"stroke": None},
    "axis": {**_TEXT, "domain": False, "ticks": False, "gridColor": RULE, "labelPadding": 6},
    "axisQuantitative": {"labelColor": MUTED},
    "legend": {**_TEXT, "orient": "top", "title": None, "symbolType": "circle", "offset": 8, "columnPadding": 10},
    "text": {"fontSize": 12, "color": INK},
}


def chart_of(rows: Iterable[Mapping[str, Any]]) -> alt.Chart:
    """Plain rows need no data-frame library, but each field must be given its type, as in 'share:Q'."""
    return alt.Chart({"values": list(rows)})


def to_svg(chart: alt.TopLevelMixin, *, width: int = WIDTH) -> Markup:
    """The width includes the axes and labels. Vega escapes all text, and may load nothing."""
    sizing = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
    # Vega-Lite reports a faulty chart too, and Altair's own check takes longer than the drawing.
    spec = chart.to_dict(validate=False) | sizing | {"config": _STYLE, "background": "transparent"}
    return Markup(vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]))
