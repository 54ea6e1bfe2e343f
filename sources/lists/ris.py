"""RIS lists."""

import re
from collections.abc import Iterator

import rispy

from ...schemas.tabular import Problem
from .entries import FIELDS, Entry

_TAGGED = re.compile(r"\s*([A-Z][A-Z0-9])\s{1,2}[-–—](?:\s+|$)(.*)")
_AUTHOR_TAGS = ("AU", "A1")
_LINK_TAGS = ("L1", "UR", "L2")
_TAGS = {tag: tag for tags in (*FIELDS["ris"].values(), _AUTHOR_TAGS, _LINK_TAGS, ("TY", "AN")) for tag in tags}


def ris_entries(text: str) -> Iterator[Entry | Problem]:
    for line, lines in _records(text):
        if not lines[-1].startswith("ER  -"):
            yield Problem(line, "the record does not end with an ER line")
            continue
        [record] = rispy.loads(
            "\n".join(["TY  - GEN", *lines]),
            mapping=_TAGS,
            list_tags=[*_AUTHOR_TAGS, *_LINK_TAGS],
            delimiter_tags_mapping={},
            skip_unknown_tags=True,
        )
        yield Entry(
            line,
            authors=tuple(next(filter(None, map(record.get, _AUTHOR_TAGS)), ())),
            arxiv_id=record.get("AN", ""),
            urls=" ".join(url for tag in _LINK_TAGS for url in record.get(tag, ())),
            **{name: next(filter(None, map(record.get, tags)), "") for name, tags in FIELDS["ris"].items()},
        )


def _records(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each record's first line, and one line for each tag. The parser alone would join or drop unfinished records."""
    start, lines = 0, []
    for number, line in enumerate(text.split("\n"), start=1):
        if not (tagged := _TAGGED.match(line)):
            if lines:
                lines[-1] += f" {line.strip()}"
            continue
        if tagged[1] == "TY" and lines:
            yield start, lines
            lines = []
        start = start if lines else number
        lines.append(f"{tagged[1]}  - {tagged[2]}")
        if tagged[1] == "ER":
            yield start, lines
            lines = []
    if lines:
        yield start, lines
