"""BibTeX and BibLaTeX lists."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, cast

from bibtexparser.bparser import BibTexParser

from ...schemas.tabular import Problem
from ..identifiers import normal_arxiv_id
from .entries import FIELDS, Entry, Note

_ENTRY_START = re.compile(r"(?:^|(?<=\}))[^\S\n]*@(\w+)\s*[{(]", re.MULTILINE)
_COMMENT_LINE = re.compile(r"^[^\S\n]*%.*", re.MULTILINE)
_KEY = re.compile(r"(\s*@\w+\s*[{(])(?:([^,=]*),)?")
_FIELD_OR_DELIMITER = re.compile(r'\\"|[{}"]|,\s*([^\s,={}"][^\n,={}"]*)=(\s*(?=[,}]))?')
_PROSE_LINE = re.compile(r"^([^\S\n]*\w*(?:abstract|keywords|note) *= *\{)(.*)(\},)[^\S\n]*$", re.I | re.MULTILINE)
_NO_ENTRY = {"comment", "preamble", "string"}
_AND_OR_BRACE = re.compile(r"[{}]|\sand\s", re.IGNORECASE)


class _Abbreviations(dict[str, str]):
    """An undefined @string expands to its own name."""

    def __missing__(self, name: str) -> str:
        return name


def bibtex_entries(text: str) -> Iterator[Entry | Problem]:
    """Entries are parsed one at a time, since the parser silently treats a broken one as a comment."""
    parser = cast(Any, BibTexParser(ignore_nonstandard_types=False))
    parser.expect_multiple_parse = True
    database = parser.bib_database
    database.strings = _Abbreviations(database.strings)
    parsed: list[tuple[int, dict[str, str]]] = []
    for line, kind, block in _blocks(_COMMENT_LINE.sub("", text)):
        entries = _parsed(parser, kind, block) or _parsed(parser, kind, _PROSE_LINE.sub(_without_stray_braces, block))
        parsed += [(line, fields) for fields in entries]
        if not entries and kind not in _NO_ENTRY:
            yield Problem(line, "the entry is not valid BibTeX: check its key, braces and commas")
    by_key = {fields["ID"].lower(): fields for _, fields in parsed if fields["ID"]}
    referenced = {fields.get("crossref", "").lower() for _, fields in parsed} & by_key.keys()
    for line, fields in parsed:
        if fields["ENTRYTYPE"] != "proceedings":
            volume = by_key.get(fields.get("crossref", "").lower(), {})
            inherited = {
                "booktitle": volume.get("booktitle") or volume.get("title", ""),
                "year": volume.get("year", ""),
            }
            yield _entry(line, inherited | fields)
        elif fields["ID"].lower() not in referenced:
            yield Note(line, "@proceedings is a whole volume, and is left out")


def _parsed(parser: Any, kind: str, block: str) -> list[dict[str, str]]:
    parser.bib_database.entries.clear()
    key, standard = ("", block) if kind in _NO_ENTRY else _standardised(block)
    try:
        parser.parse(standard)
    except Exception:  # the parser has no error type of its own, and deep braces exhaust its stack
        return []
    return [fields | {"ID": key} for fields in parser.bib_database.entries]


def _without_stray_braces(found: re.Match[str]) -> str:
    """Databases paste abstracts and keywords in as they are, with braces that have no partner."""
    return found[1] + re.sub("[{}]", "", found[2]) + found[3]


def _standardised(block: str) -> tuple[str, str]:
    """The entry's key, and the entry as the parser accepts it.

    Scopus and Web of Science put spaces in keys and field names, and Mendeley leaves keys out.
    """
    head = _KEY.match(block)
    assert head
    depth, is_quoted = 0, False

    def mend(found: re.Match[str]) -> str:
        nonlocal depth, is_quoted
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        is_quoted ^= found[0] == '"' and depth == 0
        if found[1] is None or depth or is_quoted:
            return found[0]
        name = re.sub(r"\W", "_", found[1].strip(), flags=re.ASCII)
        return f",{name}=" + ("" if found[2] is None else "{}")

    return (head[2] or "").strip(), f"{head[1]}key{_FIELD_OR_DELIMITER.sub(mend, ',' + block[head.end() :])}"


def _blocks(text: str) -> Iterator[tuple[int, str, str]]:
    starts = [(found.start(), found[1].lower()) for found in _ENTRY_START.finditer(text)]
    line = 1
    for (start, kind), (end, _) in pairwise([(0, ""), *starts, (len(text), "")]):
        if kind:
            yield line, kind, text[start:end]
        line += text.count("\n", start, end)


def _entry(line: int, fields: dict[str, str]) -> Entry:
    def first(*names: str) -> str:
        return next(filter(None, map(fields.get, names)), "")

    places = (fields.get(name, "") for name in ("eprint", "arxivid", "note", "howpublished"))
    volume = f"{first('journal')} {first('volume')}"  # DBLP: CoRR abs/2101.00001
    return Entry(
        line,
        key=fields["ID"],
        authors=_split_names(first("author")),
        arxiv_id=next(filter(None, map(normal_arxiv_id, (*places, volume))), ""),
        urls=" ".join(first(name) for name in ("pdf", "url", "howpublished")),
        **{name: first(*names) for name, names in FIELDS["bibtex"].items()},
    )


def _split_names(text: str) -> tuple[str, ...]:
    """An `and` inside braces is part of an organisation's name."""
    names, depth, start = [], 0, 0
    for found in _AND_OR_BRACE.finditer(text):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        if depth == 0 and found[0] != "}":
            names.append(text[start : found.start()])
            start = found.end()
    return (*names, text[start:])
