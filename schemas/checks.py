"""The pandera checks that a row passes before it is loaded."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

import pandera.polars as pa
import polars as pl
from pandera.errors import SchemaError, SchemaErrors

from .columns import Column
from .relations import Relation
from .vocabulary import Metric

_TYPES = {"VARCHAR": pl.String, "INTEGER": pl.Int64, "BIGINT": pl.Int64, "DOUBLE": pl.Float64, "BOOLEAN": pl.Boolean}

# Each rule: the column that is blamed, what must hold, and the message when it does not.
_RESULT_RULES = (
    (
        "value",
        (pl.col("metric") == Metric.ACCURACY_DROP.value) | (pl.col("value") >= 0),
        "is negative, which only a drop can be",
    ),
    ("clean_value", pl.col("clean_value") > 0, "is 0, so no rate follows from it"),
    (
        "is_plotted",
        pl.col("is_plotted").fill_null(False) == pl.col("printed").is_null(),
        "does not fit: a number is either printed or plotted",
    ),
)


def find_faults(relation: Relation, rows: Sequence[dict[str, Any]]) -> dict[int, list[tuple[str, str]]]:
    """For each row that fails, by its index, the columns at fault and what is wrong with them."""
    columns = _checked_columns(relation)
    frame = pl.DataFrame(
        {column.name: [row.get(column.name) for row in rows] for column in columns},
        schema={column.name: _TYPES[column.sql_type] for column in columns},
    )
    with suppress(SchemaError):
        _summary_schema(relation).validate(frame)
        return {}
    faults: dict[int, list[tuple[str, str]]] = defaultdict(list)
    try:
        _schema(relation).validate(frame, lazy=True)
    except SchemaErrors as errors:
        for index, name, check in errors.failure_cases.select("index", "column", "check").iter_rows():
            problem = "is missing" if check == "not_nullable" else f"{rows[index].get(name)!r} {check}"
            faults[index].append((name, problem))
    return dict(faults)


def _checked_columns(relation: Relation) -> list[Column]:
    """pandera's time grows with the columns, so free text that may be empty is left out."""
    needed = (*relation.required, "printed", "is_plotted")
    return [column for column in relation.columns if column.values or column.bounds or column.name in needed]


@cache
def _summary_schema(relation: Relation) -> pa.DataFrameSchema:
    """All rules as one check, which is far quicker. It cannot say which of them failed."""
    columns = _checked_columns(relation)
    required = [column for column in columns if column.name in relation.required]
    all_hold = pl.all_horizontal(
        *(holds for column in columns for holds, _ in _rules(column)),
        *(pl.col(column.name).is_not_null() for column in required),
        *(pl.col(column.name).is_not_nan() for column in required if column.sql_type == "DOUBLE"),
    )
    return pa.DataFrameSchema(checks=_check(all_hold, "breaks a rule"))


@cache
def _schema(relation: Relation) -> pa.DataFrameSchema:
    return pa.DataFrameSchema(
        {
            column.name: pa.Column(
                _TYPES[column.sql_type],
                [_check(holds, message) for holds, message in _rules(column)],
                nullable=column.name not in relation.required,
            )
            for column in _checked_columns(relation)
        }
    )


def _rules(column: Column) -> list[tuple[pl.Expr, str]]:
    own = pl.col(column.name)
    rules = [(holds, message) for name, holds, message in _RESULT_RULES if name == column.name]
    if column.values:
        rules.append((own.is_in(list(map(str, column.values))), f"is not one of {', '.join(column.values)}"))
    if column.bounds:
        rules.append((own.is_between(*column.bounds), "is not between {:g} and {:g}".format(*column.bounds)))
    return [(holds.fill_null(True), message) for holds, message in rules]


def _check(holds: pl.Expr, message: str) -> pa.Check:
    return pa.Check(lambda data: data.lazyframe.select(holds), error=message)
