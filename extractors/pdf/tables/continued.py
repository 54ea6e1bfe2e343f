"""Tables that run on over several pages."""

from dataclasses import replace

from ....schemas.document import Table
from .captions import CONTINUED


def join_continued(tables: list[Table]) -> list[Table]:
    """A continued part stays a grid of its own, with its first part's caption and, where it has none, headers."""
    result: list[Table] = []
    latest: dict[str, Table] = {}
    for table in tables:
        key = table.label.casefold()
        earlier = latest.get(key)
        if earlier and _says_only_continued(table.caption):
            table = replace(table, label=earlier.label, caption=earlier.caption)
        if earlier and not any(table.column_paths) and len(table.column_paths) == len(earlier.column_paths):
            table = replace(table, column_paths=earlier.column_paths)
        latest[key] = table
        result.append(table)
    return result


def _says_only_continued(caption: str) -> bool:
    return not CONTINUED.sub("", caption).strip(" .:,–—-()")
