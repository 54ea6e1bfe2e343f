"""Draws the trend report's charts. Each function takes rows of its view, and draws no mark where there is no row."""

from collections.abc import Sequence
from itertools import groupby

import altair as alt
from markupsafe import Markup

from ..schemas.chart_views import ALL_DOMAINS
from ..schemas.vocabulary import Defence, Domain, Family, Knowledge, Mode, Objective
from ..warehouse.engine import Row
from .drawing import BLUE, GREEN, INK, MUTED, ORANGE, PALE, PURPLE, RULE, chart_of, to_svg
from .wording import label, percent

_DOMAIN_COLOURS = (BLUE, "#e58a2b", GREEN, "#c8474c", PURPLE, "#e59bb4", "#e3c23d", "#7cb8dd", "#8d6246", PALE)
_COLOURS = {
    "domain": dict(zip(Domain, _DOMAIN_COLOURS, strict=True)),
    "objective": dict(zip(Objective, (BLUE, ORANGE, GREEN), strict=True)),
    "knowledge": dict(zip(Knowledge, (BLUE, GREEN, INK, PURPLE, ORANGE, "#737d8a"), strict=True)),
    "mode": dict(zip(Mode, (BLUE, ORANGE), strict=True)),
    "defence": dict(zip(Defence, (BLUE, ORANGE, GREEN), strict=True)),
}
_DEFENCE_NAMES = {"none": "Undefended", "other": "Other defence"}
_PERCENT = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1], title=None)
_WHOLE = alt.Scale(domain=[0, 1])
_ROW_HEIGHT = 26
_PANEL_WIDTH = 250
_NARROWEST_LABELLED_SHARE = 0.11
_FEWEST_PAPERS_FOR_QUARTILES = 4
_LONGEST_FILLED_SPAN = 40  # years; one misread year must not make thousands of empty bars


def domain_bars(rows: list[Row], scope: str, published: dict[str, float]) -> Markup:
    marks = [
        {
            "name": label(row["domain"]),
            "share": row["share"],
            "colour": BLUE if scope in (ALL_DOMAINS, row["domain"]) else PALE,
            "text": f"{percent(row['share'])} ({row['n_papers']:,})",
            "published": published.get(row["domain"]),
        }
        for row in rows
    ]
    return _bars(marks)


def physical_bars(rows: list[Row], scope: str, published: dict[str, float]) -> Markup:
    marks = [
        {
            "name": label(row["domain"]),
            "share": row["share"],
            "colour": ORANGE,
            "text": f"{percent(row['share'])} ({row['n_papers']:,} of {row['n_total']:,})",
            "published": published.get(row["domain"]),
        }
        for row in rows
    ]
    return _bars(marks)


def _bars(marks: list[Row]) -> Markup:
    base = chart_of(marks).encode(y=_rows_axis([mark["name"] for mark in marks]))
    axis = alt.Axis(format="%", title=None, tickCount=5)
    largest = max(0.1, *(max(mark["share"], mark["published"] or 0) for mark in marks))
    bars = base.mark_bar(size=16, cornerRadiusEnd=2).encode(
        x=alt.X("share:Q", axis=axis, scale=alt.Scale(domain=[0, largest], nice=True)),
        color=alt.Color("colour:N", scale=None),
    )
    layers = [bars, base.mark_text(align="left", dx=10).encode(x=alt.value("width"), text="text:N")]
    if any(mark["published"] is not None for mark in marks):
        layers.append(
            base.transform_filter("isValid(datum.published)")
            .mark_point(shape="diamond", size=70, stroke="white", strokeWidth=1, opacity=1)
            .encode(
                x="published:Q",
                fill=alt.FillDatum(
                    "FRAME's published share", scale=alt.Scale(range=[INK]), legend=alt.Legend(symbolType="diamond")
                ),
            )
        )
    return to_svg(alt.layer(*layers, height=alt.Step(_ROW_HEIGHT)))


def year_bars(rows: list[Row]) -> Markup:
    years = sorted({row["year"] for row in rows if row["year"] is not None})
    if years and years[-1] - years[0] <= _LONGEST_FILLED_SPAN:
        years = list(range(years[0], years[-1] + 1))
    columns = [*map(str, years), *(["unknown"] if any(row["year"] is None for row in rows) else [])]
    marks = [
        {
            "year": "unknown" if row["year"] is None else str(row["year"]),
            "papers": row["n_papers"],
            "series": label(row["domain"]),
            "order": list(Domain).index(row["domain"]),
        }
        for row in rows
    ]
    chart = (
        chart_of(marks)
        .mark_bar()
        .encode(
            x=alt.X(
                "year:O", scale=alt.Scale(domain=columns), axis=alt.Axis(title=None, labelAngle=-45, labelOverlap=True)
            ),
            y=alt.Y("papers:Q", axis=alt.Axis(title="Papers", tickMinStep=1, tickCount=5, format=",d")),
            color=_colours("domain", rows, columns=5),
            order="order:Q",
        )
    )
    return to_svg(chart.properties(height=220))


def stacked_shares(rows: list[Row], field: str) -> Markup:
    marks = []
    for domain, group in groupby(rows, lambda row: row["domain"]):
        start = 0.0
        for row in sorted(group, key=lambda row: list(_COLOURS[field]).index(row[field])):
            share = row["share"]
            marks.append(
                {
                    "name": label(domain),
                    "series": label(row[field]),
                    "start": start,
                    "middle": start + share / 2,
                    "end": start + share,
                    "text": percent(share) if share >= _NARROWEST_LABELLED_SHARE else "",
                    "n": f"n = {row['n_total']:,}" if not start else "",
                }
            )
            start += share
    base = chart_of(marks).encode(y=_rows_axis([mark["name"] for mark in marks]))
    chart = alt.layer(
        base.mark_bar(size=20, stroke="white", strokeWidth=1).encode(
            x=alt.X("start:Q", axis=_PERCENT, scale=_WHOLE), x2="end:Q", color=_colours(field, rows, columns=4)
        ),
        base.mark_text(color="white", fontSize=11).encode(x="middle:Q", text="text:N"),
        base.mark_text(align="left", dx=8, color=MUTED).encode(x=alt.value("width"), text="n:N"),
        height=alt.Step(_ROW_HEIGHT),
    )
    return to_svg(chart)


def rate_dots(rows: list[Row], by: str, field: str) -> Markup:
    """A line for each row: the median as a dot on the middle half of the papers."""
    marks: list[Row] = []
    line = 0.0
    for name, group in groupby(rows, lambda row: row[by]):
        ordered = sorted(group, key=lambda row: list(_COLOURS[field]).index(row[field]))
        line += 0.35
        for number, row in enumerate(ordered):
            marks.append(
                {
                    **_spread(row),
                    "line": line + 0.5,
                    "top": None if number else line - 0.35,
                    "name": "" if number else label(name),
                    "series": _series_name(field, row[field]),
                    "text": percent(row["success_rate"]),
                    "n": f"n = {row['n_papers']:,}",
                }
            )
            line += 1
        line += 0.35
    scale = alt.Scale(domain=[0, line], reverse=True, nice=False)
    base = chart_of(marks).encode(y=alt.Y("line:Q", axis=None, scale=scale))
    colour = _colours(field, rows, columns=3)
    chart = alt.layer(
        base.mark_rule(color=RULE).encode(y=alt.Y("top:Q", axis=None)),
        base.mark_rule(strokeWidth=6, opacity=0.3).encode(
            x=alt.X("low:Q", axis=_PERCENT, scale=_WHOLE), x2="high:Q", color=colour
        ),
        base.mark_circle(size=70, opacity=1).encode(x="rate:Q", color=colour),
        base.mark_text(align="right", dx=-8).encode(x=alt.value(0), text="name:N"),
        base.mark_text(align="right", dx=42).encode(x=alt.value("width"), text="text:N"),
        base.mark_text(align="left", dx=50, color=MUTED).encode(x=alt.value("width"), text="n:N"),
        height=round(line * 16),
    )
    return to_svg(chart)


def family_panels(rows: list[Row]) -> list[Markup]:
    """One small chart a family, on shared axes. No line joins the years, since most hold few papers."""
    first, last = min(row["year"] for row in rows), max(row["year"] for row in rows)
    largest = max(10, *(row["n_papers"] for row in rows))
    panels = []
    for family, group in groupby(rows, lambda row: row["family"]):
        marks = [{**_spread(row), "year": row["year"], "papers": row["n_papers"]} for row in group]
        base = chart_of(marks).encode(
            x=alt.X(
                "year:Q",
                scale=alt.Scale(domain=[first - 0.7, last + 0.7], nice=False),
                axis=alt.Axis(format="d", tickMinStep=1, tickCount=3, grid=False, title=None, labelPadding=9),
            )
        )
        axis = alt.Axis(format="%", values=[0, 0.5, 1], title=None)
        title = f"{label(family)} (n = {sum(mark['papers'] for mark in marks):,})"
        chart = alt.layer(
            base.mark_rule(strokeWidth=5, opacity=0.25, color=BLUE).encode(
                y=alt.Y("low:Q", axis=axis, scale=_WHOLE), y2="high:Q"
            ),
            base.mark_circle(color=BLUE, opacity=0.9).encode(
                y="rate:Q",
                size=alt.Size("papers:Q", legend=None, scale=alt.Scale(domain=[1, largest], range=[30, 200])),
            ),
            height=90,
            title=alt.Title(title, anchor="start", fontSize=13, color=INK, offset=8),
        )
        panels.append(to_svg(chart, width=_PANEL_WIDTH))
    return panels


def coverage_map(rows: list[Row]) -> Markup:
    kinds = {"No paper": "#f6e4d6", "No rate": "#e3e7ec", "1–2": "#cfe0f3", "3–9": "#86b2e0", "10+": BLUE}
    marks = []
    for row in rows:
        n = row["n_rated"]
        kind = "10+" if n >= 10 else "3–9" if n >= 3 else "1–2" if n else "No rate" if row["n_papers"] else "No paper"
        marks.append(
            {
                "name": label(row["family"]),
                "domain": label(row["domain"]),
                "kind": kind,
                "text": f"{n // 1000}k" if n >= 1000 else str(n) if n else "?" if row["n_papers"] else "",
                "ink": "white" if kinds[kind] == BLUE else INK,
            }
        )
    domains = list(dict.fromkeys(mark["domain"] for mark in marks))
    axis = alt.Axis(title=None, orient="top", labelAngle=-45 if len(domains) > 2 else 0)
    base = chart_of(marks).encode(
        x=alt.X("domain:N", scale=alt.Scale(domain=domains), axis=axis), y=_rows_axis([label(f) for f in Family])
    )
    colours = alt.Scale(domain=list(kinds), range=list(kinds.values()))
    chart = alt.layer(
        base.mark_rect(stroke="white", strokeWidth=2).encode(
            color=alt.Color("kind:N", scale=colours, legend=alt.Legend(orient="bottom", symbolType="square"))
        ),
        base.mark_text(fontSize=11).encode(text="text:N", fill=alt.Fill("ink:N", scale=None)),
        height=alt.Step(24),
    )
    return to_svg(chart)


def _spread(row: Row) -> Row:
    has_spread = row["n_papers"] >= _FEWEST_PAPERS_FOR_QUARTILES
    return {
        "rate": row["success_rate"],
        "low": row["lower_quartile" if has_spread else "success_rate"],
        "high": row["upper_quartile" if has_spread else "success_rate"],
    }


def _rows_axis(names: Sequence[str]) -> alt.Y:
    return alt.Y("name:N", scale=alt.Scale(domain=list(dict.fromkeys(names))), axis=alt.Axis(title=None))


def _series_name(field: str, value: str) -> str:
    return _DEFENCE_NAMES.get(value, label(value)) if field == "defence" else label(value)


def _colours(field: str, rows: list[Row], *, columns: int) -> alt.Color:
    """A value keeps its colour in every report, and the legend names only those that occur."""
    present = {row[field] for row in rows}
    shown = {_series_name(field, value): colour for value, colour in _COLOURS[field].items() if value in present}
    scale = alt.Scale(domain=list(shown), range=list(shown.values()))
    return alt.Color("series:N", scale=scale, legend=alt.Legend(columns=columns, symbolOpacity=1))
