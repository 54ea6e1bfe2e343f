"""Which format a list has. Its content decides, since tools call any export .txt, and PubMed's passes for RIS."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ...schemas.tabular import Problem, UnreadableFileError, read_text
from ..identifiers import normal_arxiv_id, normal_doi
from .bibtex import bibtex_entries
from .entries import FIELDS, Entry
from .spreadsheet import is_header, spreadsheet_entries
from .tagged import tagged_entries

Reader = Callable[[str], Iterator[Entry | Problem]]

MAX_LIST_MB = 50
_HEAD_CHARACTERS = 20_000
_PREAMBLE = re.compile(FIELDS["preamble"])
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_BIBTEX_START = re.compile(r"\s*@\w+\s*[{(]")
_TAGGED = {name: partial(tagged_entries, name) for name in FIELDS["tagged"]}
_BY_SUFFIX: dict[str, Reader] = {
    ".bib": bibtex_entries,
    ".bibtex": bibtex_entries,
    ".ris": _TAGGED["ris"],
    ".nbib": _TAGGED["medline"],
    ".ciw": _TAGGED["web_of_science"],
    ".enw": _TAGGED["endnote"],
    ".csv": spreadsheet_entries,
    ".tsv": spreadsheet_entries,
}
_EXPORT_AGAIN = "export it as RIS, BibTeX or CSV"
_ADVICE = dict.fromkeys((".xlsx", ".xls", ".ods", ".numbers"), "save the sheet as CSV") | dict.fromkeys(
    (".xml", ".json", ".rdf", ".enl", ".enlx"), _EXPORT_AGAIN
)


def is_list(path: Path) -> bool:
    """Whether the file is a reference list, readable or not. A .txt file may also be a paper."""
    suffix = path.suffix.lower()
    if suffix != ".txt":
        return suffix in _BY_SUFFIX or suffix in _ADVICE
    try:
        return _reader_by_content(_text_of(path)) is not None
    except UnreadableFileError:
        return _reader_by_content(_legible_start(path)) is not None


def read_entries(path: Path) -> Iterator[Entry | Problem]:
    """Raises `UnreadableFileError` when the file as a whole is of no use."""
    suffix = path.suffix.lower()
    # A text export is sometimes named like EndNote's own library.
    if suffix in _ADVICE and not (suffix == ".enl" and _reader_by_content(_legible_start(path))):
        raise UnreadableFileError(f"a {suffix} file cannot be read as a reference list: {_ADVICE[suffix]}")
    text = _text_of(path)
    if not (reader := _reader_by_content(text) or _BY_SUFFIX.get(suffix)):
        raise UnreadableFileError(f"it is in no known format of reference lists: {_EXPORT_AGAIN}")
    return reader(text)


def _text_of(path: Path) -> str:
    """Without what pasting from a page or a terminal leaves in it."""
    return _COLOUR_CODE.sub("", read_text(path, MAX_LIST_MB)).replace("\N{NO-BREAK SPACE}", " ")


def _legible_start(path: Path) -> str:
    """Enough of a damaged or oversized file to tell what it was meant to be."""
    with suppress(OSError):
        if path.is_file():
            with path.open(encoding="ascii", errors="ignore") as file:
                return file.read(_HEAD_CHARACTERS).replace("\0", "")
    return ""


def _reader_by_content(text: str) -> Reader | None:
    """Only the first line after an exporter's preamble counts, as a paper may quote a reference further down."""
    head = text[:_HEAD_CHARACTERS].split("\n")
    lines = [line.rstrip() for line in head if not _PREAMBLE.fullmatch(line.strip())]
    if not lines:
        return None
    for name, layout in FIELDS["tagged"].items():
        tagged = [re.fullmatch(layout["line"], line) for line in lines[:2]]
        tags = [found and found[1] for found in tagged]
        begins = tags[0] == layout["start"] or tags == [layout.get("other_start", ""), layout["start"]]
        if begins and all(tags) and not is_header(lines[0]):
            return _TAGGED[name]
    if _BIBTEX_START.match(lines[0]):
        return bibtex_entries
    if is_header(lines[0]) or any(is_header(line, min_columns=3) for line in lines[1:5]):  # under a title
        return spreadsheet_entries
    if all(len(line.split()) <= 2 and (normal_doi(line) or normal_arxiv_id(line)) for line in lines[:3]):
        return _identifier_entries
    return _refuse_scopus_text if text.split()[:3] == ["Scopus", "EXPORT", "DATE:"] else None


def _identifier_entries(text: str) -> Iterator[Entry | Problem]:
    """One DOI or arXiv id a line."""
    for number, line in enumerate(text.split("\n"), start=1):
        if not _PREAMBLE.fullmatch(line.strip()):
            yield Entry(number, doi=line if normal_doi(line) else "", arxiv_id=line)


def _refuse_scopus_text(_: str) -> Iterator[Entry | Problem]:
    raise UnreadableFileError(f"it is a reference list in Scopus's plain text, which has no fields: {_EXPORT_AGAIN}")
