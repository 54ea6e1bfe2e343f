"""Splits a question by the values of one column."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...schemas.errors import UsageError
from ...schemas.text import did_you_mean, word_key
from ...warehouse.engine import Connection
from .pooled.results import COLUMNS, POOL
from .question import AMOUNTS, Filters, Question
from .selection import CANDIDATES, equal, is_same, matches, passes

BY_COLUMNS = (*COLUMNS, "mode", "defence", "year")
MOST_VALUES = 20
_OTHER_NAMES = {"model": "target_model", "attack": "method", "targeted": "is_targeted"}


def parse_column(typed: str) -> str:
    spellings = {word_key(column): column for column in BY_COLUMNS} | _OTHER_NAMES
    if column := spellings.get(word_key(typed).replace("defense", "defence")):
        return column
    raise UsageError(f"cannot split by {typed[:60]!r}.{did_you_mean(typed, BY_COLUMNS)} Use: {', '.join(BY_COLUMNS)}")


def split(db: Connection, question: Question, filters: Filters, column: str) -> Iterator[tuple[Question, Filters]]:
    """A question for each of the values that the most papers have under all else that was asked."""
    for value in _values(db, question, filters, column):
        if column == "year":
            yield question, replace(filters, since=value, until=value)
        else:
            parsed = getattr(Question.parse(question.family, **{column: value}), column)
            yield replace(question, **{column: parsed}), filters


def _values(db: Connection, question: Question, filters: Filters, column: str) -> list[Any]:
    pool = {name: getattr(question, name) for name in POOL if name != column}
    if column.startswith("defence_") and question.defence == "none":
        del pool["defence"]
    others = matches(db, question.family, {name: value for name, value in question.asked.items() if name != column})
    found = db.execute(f"""
        SELECT {column} AS value FROM measurements JOIN (SELECT paper_id, year FROM papers) USING (paper_id)
        WHERE {CANDIDATES} AND {equal(**pool)} AND {others} AND {passes(filters)} AND {column} IS NOT NULL
        GROUP BY ALL ORDER BY count(DISTINCT paper_id) DESC, 1
    """).fetchall()
    values: list[Any] = []
    for (value,) in found:
        if len(values) < MOST_VALUES and _can_be_asked(question, column, value):
            values += [] if any(is_same(column, value, kept) for kept in values) else [value]
    return sorted(values) if column in ("year", *AMOUNTS) else values


def _can_be_asked(question: Question, column: str, value: Any) -> bool:
    try:
        Filters(since=value) if column == "year" else Question.parse(question.family, **{column: value})
    except UsageError:
        return False
    return True
