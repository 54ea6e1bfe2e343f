"""Draws the ranking and the best changes. No text from a profile goes into a chart."""

from collections.abc import Sequence

import altair as alt

from ...scoring.risk.arithmetic import TOP_SCORE
from ...scoring.risk.results import Assessment, Change, Risk
from ..drawing import BLUE, GREEN, INK, MUTED, ORANGE, Drawing, to_svg
from ..wording import label, percent

_MAX_RISKS = 15
_ROW_HEIGHT = 24
_LABEL_ROOM = 14  # a browser may draw the longest label wider than Vega estimates
_MEASURED, _PARTLY, _PRIOR = "From measured rates", "Partly a prior (†)", "A prior: no evidence (††)"
_COLOURS = {_MEASURED: BLUE, _PARTLY: ORANGE, _PRIOR: MUTED}
# Daggers carry the distinction on a black-and-white printer.
_DAGGERS = {_MEASURED: "", _PARTLY: "†", _PRIOR: "††"}
_NAMES = alt.Y("name:N", sort=None, axis=alt.Axis(labelLimit=0))


def ranking_chart(assessment: Assessment) -> Drawing:
    risks = assessment.risks[:_MAX_RISKS]
    rows = [
        {
            "name": f"{risk.rank}. {risk.attack.title}",
            "score": risk.score,
            "low": risk.low,
            "high": risk.high,
            "before": assessment.score_before(risk),
            "colour": _COLOURS[_basis(risk)],
            "text": f"{risk.score:.2f}{_DAGGERS[_basis(risk)]}",
        }
        for risk in risks
    ]
    base, colour = alt.Chart().encode(y=_NAMES), alt.Color("colour:N", scale=None)
    scores = alt.X("low:Q", scale=alt.Scale(domain=[0, TOP_SCORE]), axis=alt.Axis(tickCount=5))
    earlier = [base.mark_tick(color=INK, thickness=2, size=16).encode(x="before:Q")] if assessment.baseline else []
    chart = alt.layer(
        base.mark_rule(strokeWidth=8, opacity=0.3).encode(x=scores, x2="high:Q", color=colour),
        *earlier,
        base.mark_circle(size=90, opacity=1).encode(x="score:Q", color=colour),
        base.mark_text(align="left", dx=10).encode(x=alt.XValue("width"), text="text:N"),
        height=_ROW_HEIGHT * len(rows),
    )
    present = {_basis(risk) for risk in risks}
    caption = "Score (dot) and range (bar)" + ", and the score as things are (line)" * bool(earlier)
    caption += f", of the first {len(risks)} risks" * (len(risks) < len(assessment.risks))
    return Drawing(
        to_svg(chart, rows),
        {name: _COLOURS[name] for name in _COLOURS if name in present},
        caption,
        rows=assessment.ranking(),
    )


def _basis(risk: Risk) -> str:
    priors = [mode.evidence.is_prior for mode in risk.worst.explanation.modes]
    return _PRIOR if all(priors) else _PARTLY if any(priors) else _MEASURED


def changes_chart(changes: Sequence[Change]) -> Drawing:
    rows = [
        {
            "name": f"{number}. {label(change.question or change.defence or '')}",
            "share": change.share,
            "text": f"−{percent(change.share)}",
        }
        for number, change in enumerate(changes, 1)
    ]
    base = alt.Chart().encode(y=_NAMES, x=alt.X("share:Q", axis=None))
    chart = alt.layer(
        base.mark_bar(color=GREEN, size=14),
        base.mark_text(align="left", dx=5).encode(text="text:N"),
        height=_ROW_HEIGHT * len(rows),
    )
    data = [{"profile": c.profile.label, "advice": c.advice, "cut": c.cut, "share": c.share} for c in changes]
    return Drawing(to_svg(chart, rows, room=_LABEL_ROOM), caption="Cut in the sum of all scores", rows=data)
