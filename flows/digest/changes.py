"""Compares the warehouse and the user's profiles with what the last digest saw."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...schemas.errors import UsageError
from ...schemas.home import Home
from ...scoring.rates import Question, open_estimator
from ...warehouse import connect
from ...warehouse.engine import Row, select
from ...warehouse.fits import snapshot_id
from ..state.inputs import printable

SECTIONS = ("new_papers", "new_results", "estimates", "retractions", "profiles")
_LEAST_RATE_MOVE, _LEAST_SCORE_MOVE = 0.01, 0.05
_PAPERS = """
    SELECT paper_id, title, year, doi, arxiv_id, is_retracted, coalesce(n, 0) AS n_measurements
    FROM papers LEFT JOIN (SELECT paper_id, count(*) AS n FROM measurements GROUP BY 1) USING (paper_id)
    WHERE role IN ('attack', 'defence') ORDER BY n_measurements DESC, paper_id
"""
_POOLS = """
    SELECT DISTINCT family, mode, defence FROM measurements
    WHERE success_rate IS NOT NULL AND COLUMNS('^(family|mode|defence)$') IS NOT NULL ORDER BY ALL
"""


class Pool(BaseModel):
    question: dict[str, str]
    heading: str
    success_rate: float | None = None
    votes: dict[str, float] = {}  # by paper id


class Seen(BaseModel):
    fingerprint: str
    papers: dict[str, Row]
    pools: dict[str, Pool]
    assessments: dict[str, Row] = {}  # as `assess --json` prints them, by file name


def fingerprint(home: Home) -> str:
    """Cheap, and equal while there is nothing to tell."""
    with connect(home) as db:
        state = snapshot_id(db), select(db, _PAPERS)
    profiles = [(path.name, path.stat().st_mtime_ns) for path in profile_files(home)]
    return hashlib.sha256(ascii((state, profiles)).encode()).hexdigest()


def look(home: Home) -> Seen:
    with open_estimator(home) as estimator:
        papers = {row["paper_id"]: row for row in select(estimator.db, _PAPERS)}
        pools = {}
        for asked in select(estimator.db, _POOLS):
            if not (found := estimator.estimate(Question.parse(**asked))).is_prior:
                votes = {vote.paper_id: vote.success_rate for vote in found.votes}
                pool = Pool(question=asked, heading=found.heading, success_rate=found.success_rate, votes=votes)
                pools[" ".join(asked.values())] = pool
    return Seen(fingerprint=fingerprint(home), papers=papers, pools=pools)


def compare(then: Seen, now: Seen, home: Home, resolve: Callable[[str], str]) -> dict[str, list[Row]]:
    """The digest's sections. What moved too little to tell keeps its old value in `now`, so that small moves add up."""
    before = {resolve(paper_id): paper for paper_id, paper in then.papers.items()}
    known = [(paper, before[paper_id]) for paper_id, paper in now.papers.items() if paper_id in before]
    estimates = []
    for key in sorted(then.pools.keys() | now.pools.keys()):
        old, new = then.pools.get(key), now.pools.get(key)
        if old and new and abs((new.success_rate or 0) - (old.success_rate or 0)) < _LEAST_RATE_MOVE:
            now.pools[key] = old
        else:
            estimates.append(_moved_estimate(old, new, before | now.papers, resolve))
    return {
        "new_papers": [paper for paper_id, paper in now.papers.items() if paper_id not in before],
        "new_results": [
            paper | {"n_before": old["n_measurements"]}
            for paper, old in known
            if paper["n_measurements"] > old["n_measurements"]
        ],
        "estimates": estimates,
        "retractions": [
            paper
            for paper_id, paper in now.papers.items()
            if paper["is_retracted"] and not before.get(paper_id, {}).get("is_retracted")
        ],
        "profiles": assess_profiles(then.assessments, now, home),
    }


def assess_profiles(earlier: dict[str, Row], now: Seen, home: Home) -> list[Row]:
    """Adds each saved profile's assessment to `now`, and returns the profiles that changed or cannot be read."""
    if not (paths := profile_files(home)):
        return []
    from ...scoring.risk import assess, check_gate
    from ...scoring.risk.serial import as_json

    changed = []
    for path in paths:
        if old := earlier.get(name := printable(path.name)):
            now.assessments[name] = old
        try:
            assessment = assess(path, home=home)
            moves = check_gate(assessment, baseline=old, home=home).moves if old else ()
        except UsageError as error:
            changed.append({"profile": name, "error": printable(str(error)), "risks": []})
            continue
        new = as_json(assessment)
        risks = _moved_risks(old, new, {move.family: dict(move.causes) for move in moves}) if old else []
        if risks or not old:
            now.assessments[name] = new
        if risks:
            changed.append({"profile": name, "error": None, "risks": risks})
    return changed


def profile_files(home: Home) -> list[Path]:
    return sorted(
        path for path in home.profiles.glob("*") if path.suffix.lower() in (".yaml", ".yml") and path.is_file()
    )


def _moved_estimate(old: Pool | None, new: Pool | None, papers: dict[str, Row], resolve: Callable[[str], str]) -> Row:
    pool = new or old
    assert pool
    were = {resolve(paper_id): rate for paper_id, rate in old.votes.items()} if old else {}
    are = new.votes if new else {}
    causes = []
    for paper_id in sorted(were.keys() | are.keys()):
        paper, before, after = papers.get(paper_id, {}), were.get(paper_id), are.get(paper_id)
        if before is None:
            cause = "added"
        elif after is None:
            cause = "retracted" if paper.get("is_retracted") else "removed"
        elif abs(after - before) > 1e-6:
            cause = "changed"
        else:
            continue
        causes.append(
            {"cause": cause, "paper_id": paper_id, "title": paper.get("title"), "before": before, "after": after}
        )
    if old and new:
        causes.sort(key=lambda cause: -_pull(cause, old.success_rate or 0, new.success_rate or 0))
    rates = {"before": old and old.success_rate, "after": new and new.success_rate}
    return {**pool.question, "heading": pool.heading, **rates, "n_papers": len(are), "papers": causes}


def _pull(cause: Row, was: float, now: float) -> float:
    """How far the paper's vote went in the direction in which the estimate moved."""
    before, after = (was if cause[key] is None else cause[key] for key in ("before", "after"))
    return (after - before) * (now - was)


def _moved_risks(old: Row, new: Row, causes: dict[Any, dict[str, float]]) -> list[Row]:
    were, are = ({risk["family"]: risk for risk in each["risks"]} for each in (old, new))
    moved, unlisted = [], {"rank": None, "score": 0.0}
    for family in are | were:
        before, after = were.get(family, unlisted), are.get(family, unlisted)
        if before["rank"] != after["rank"] or abs(after["score"] - before["score"]) >= _LEAST_SCORE_MOVE:
            facts = {"rank_before": before["rank"], "rank": after["rank"]}
            facts |= {"score_before": before["score"], "score": after["score"]}
            moved.append({"family": family, **facts, "causes": causes.get(family, {})})
    return moved
