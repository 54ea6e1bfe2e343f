"""Lists with one tagged field a line: RIS, MEDLINE, and the formats of Web of Science, EndNote and RefWorks.

Their parsers on PyPI drop or join unfinished records without a word, and know no line numbers.
"""

import re
from collections.abc import Iterator
from typing import Any

from ...schemas.tabular import Problem
from ..identifiers import normal_doi
from .entries import FIELDS, Entry

_Fields = dict[str, list[str]]


def tagged_entries(name: str, text: str) -> Iterator[Entry | Problem]:
    """`name` is one of the formats in fields.toml."""
    layout = FIELDS["tagged"][name]
    tags, end = layout["tags"], layout.get("end")
    for line, fields in _records(text, layout):
        if layout["start"] not in fields and fields.keys().isdisjoint([*tags["title"], *tags["doi"]]):
            continue  # a file's header, or a note that Ovid puts between records
        if end and end not in fields:
            yield Problem(line, f"the record does not end with an {end} line")
        else:
            yield _entry(line, fields, tags)


def _records(text: str, layout: dict[str, Any]) -> Iterator[tuple[int, _Fields]]:
    """Each record's first line, and its values by tag."""
    tagged_line = re.compile(layout["line"])
    first = next((found[1] for line in text.split("\n") if (found := tagged_line.fullmatch(line.rstrip()))), "")
    opening = first if first == layout.get("other_start") else layout["start"]
    start, tag, fields = 0, "", _Fields()
    for number, line in enumerate(text.split("\n"), start=1):
        if tagged := tagged_line.fullmatch(line.rstrip()):
            tag = tagged[1]
            if tag == opening and fields:
                yield start, fields
                fields = {}
            start = start if fields else number
            fields.setdefault(tag, []).append(tagged[2] or "")
            if tag == layout.get("end"):
                yield start, fields
                fields = {}
        elif fields and line.strip():
            if tag in layout.get("one_a_line", ()):
                fields[tag].append(line.strip())
            else:
                fields[tag][-1] = f"{fields[tag][-1]} {line.strip()}".lstrip()
    if fields:
        yield start, fields


def _entry(line: int, fields: _Fields, tags: dict[str, list[str]]) -> Entry:
    def values(name: str) -> list[str]:
        return [value for tag in tags.get(name, ()) for value in fields.get(tag, ()) if value]

    def first(name: str) -> str:
        return next(iter(values(name)), "")

    return Entry(
        line,
        authors=tuple(next(filter(None, map(fields.get, tags["authors"])), ())),
        doi=next(filter(normal_doi, values("doi") + values("maybe_doi")), first("doi")),
        urls=" ".join(values("urls")),
        **{name: first(name) for name in ("key", "title", "date", "venue", "arxiv_id", "abstract")},
    )
