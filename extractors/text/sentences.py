"""From paragraphs of printed lines to sentences that remember those lines."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ...schemas.document import Box, Fragment, Section, Sentence
from .sections import Heading, Outline

_PLAIN_LETTERS = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st", "‐": "-", "‑": "-", "\xa0": " "}
    | dict.fromkeys("\u200b\ufeff")
    | dict.fromkeys(map(chr, range(32)), " ")
)
_BOUNDARY = re.compile(r"""[.?!]["”’)]* +(?=["“‘(]?[A-Z\d•]|[a-z]+[A-Z])| +(?=•)""")
_ABBREVIATION = re.compile(
    r"""(?:^|[\s(\[])(?:al|e\.\s?g|i\.\s?e|cf|vs|v\.s|viz|w\.r\.t|i\.i\.d|a\.k\.a|s\.t|resp|approx|incl|avg|std|acc
    |figs?|tabs?|tbl|eqs?|eqn|secs?|sect|algo?|app|appx|thm|def|prop|refs?|no|vol|pp|dr|prof|mr|ms|st|inc|supp|adv)\.$""",
    re.IGNORECASE | re.VERBOSE,
)
_INITIAL = re.compile(r"(?:^|(?:[A-Z]\.|,|and|by) ?)[A-Z]\.$")
_ITEM_NUMBER = re.compile(r"\(?\d{1,2}\)?\.")
_LONGEST_ABBREVIATION = 10
_WORD = re.compile(r"[a-z]+(?:-[a-z]+)*")
_BROKEN_WORD = re.compile(r"([^\W\d_]+)-$")
_LONGEST_WORD = 40


@dataclass(frozen=True, slots=True)
class PrintedLine:
    text: str
    page: int
    box: Box | None = None
    is_ocr: bool = False


@dataclass(slots=True)
class Paragraph:
    lines: list[PrintedLine] = field(default_factory=list)
    location: str = "text"
    caption_of: str | None = None


@dataclass(frozen=True, slots=True)
class TableMark:
    """Where a table stands in the reading order."""

    index: int


Part = Heading | Paragraph | TableMark


def plain_letters(text: str) -> str:
    """Without ligatures, special spaces and control characters."""
    return text if text.isascii() and text.isprintable() else " ".join(text.translate(_PLAIN_LETTERS).split())


def compose(parts: Sequence[Part]) -> tuple[tuple[Sentence, ...], dict[int, Section]]:
    """The sentences of a paper, and the section of each marked table."""
    printed = " ".join(line.text for part in parts if isinstance(part, Paragraph) for line in part.lines)
    spellings = frozenset(_WORD.findall(printed.lower()))
    outline = Outline()
    sentences: list[Sentence] = []
    table_sections = {}
    for index, part in enumerate(parts):
        if isinstance(part, Heading):
            outline.enter(part)
        elif isinstance(part, TableMark):
            table_sections[part.index] = outline.section
        elif part.lines and (not outline.is_skipped or part.caption_of or part.location != "text"):
            sentences.extend(_sentences(part, outline.section, index, spellings))
    return tuple(sentences), table_sections


def join_lines(lines: Sequence[str], spellings: frozenset[str] = frozenset()) -> tuple[str, list[int]]:
    """The lines as one text with its broken words mended, and the offset at which each line starts."""
    pieces, starts, length = [], [], 0
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        piece = line.replace("\xad", "") if following is None else _line_with_joint(line, following, spellings)
        starts.append(length)
        pieces.append(piece)
        length += len(piece)
    return "".join(pieces), starts


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        end = boundary.start() + len(boundary[0].rstrip())
        tail = text[max(start, end - _LONGEST_ABBREVIATION) : end]
        if end > start and not (
            _ABBREVIATION.search(tail) or _INITIAL.search(tail) or _ITEM_NUMBER.fullmatch(text, start, end)
        ):
            yield start, end
            start = boundary.end()
    if start < len(text):
        yield start, len(text)


def _line_with_joint(line: str, following: str, spellings: frozenset[str]) -> str:
    line = line[:-1].replace("\xad", "") + line[-1:].replace("\xad", "-")
    if not line.endswith(("-", "–", "—")) or line[-2:-1].isspace():
        return line + " "
    head, tail = _BROKEN_WORD.search(line[-_LONGEST_WORD:]), _WORD.match(following)
    if not head or not tail:
        return line
    first, second = head[1].lower(), tail[0].partition("-")[0]
    # The paper's own spelling elsewhere tells "black-box" from "pertur-bation".
    if f"{first}-{second}" in spellings and first + second not in spellings:
        return line
    return line if head[1].isupper() and len(first) > 1 else line[:-1]


def _sentences(paragraph: Paragraph, section: Section, index: int, spellings: frozenset[str]) -> Iterator[Sentence]:
    lines = paragraph.lines
    text, starts = join_lines([line.text for line in lines], spellings)
    for start, end in sentence_spans(text):
        fragments = tuple(
            Fragment(max(starts[i] - start, 0), lines[i].page, lines[i].box, lines[i].is_ocr)
            for i in range(bisect_right(starts, start) - 1, bisect_right(starts, end - 1))
        )
        yield Sentence(text[start:end], section, index, fragments, paragraph.location, paragraph.caption_of)
