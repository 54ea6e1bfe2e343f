"""A page as positioned words, whether they come from the text layer or from OCR."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

import pymupdf

from ...schemas.document import Box


@dataclass(slots=True, eq=False)
class Word:
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    size: float
    is_bold: bool = False
    is_italic: bool = False


@dataclass(slots=True, eq=False)
class Line:
    """Words on one baseline that the PDF, or Tesseract, keeps together."""

    words: list[Word]
    block: int  # equal for the lines that the source groups into a paragraph
    angle: int = 0  # 0, 90, 180 or 270: the writing direction, anticlockwise

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def box(self) -> Box:
        words = self.words
        return min(w.x0 for w in words), min(w.y0 for w in words), max(w.x1 for w in words), max(w.y1 for w in words)


@dataclass(slots=True)
class Page:
    number: int  # from 1
    width: float
    height: float
    lines: list[Line]
    # Called only for pages with a table: reading a page's drawings costs more than reading its text.
    read_rules: Callable[[], list[Box]] = field(default=list)
    is_ocr: bool = False


def read_page(source: pymupdf.Page) -> Page:
    lines = []
    content = cast(dict[str, Any], source.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP))
    for index, block in enumerate(content["blocks"]):
        for line in block.get("lines", ()):
            if words := _words(line["spans"]):
                cos, sin = line["dir"]
                lines.append(
                    Line(words, index, {(1, 0): 0, (0, -1): 90, (-1, 0): 180}.get((round(cos), round(sin)), 270))
                )
    return Page((source.number or 0) + 1, content["width"], content["height"], lines, partial(_rules, source))


def _words(spans: list[dict[str, Any]]) -> list[Word]:
    words: list[Word] = []
    word = None
    for span in spans:
        for char in span["chars"]:
            x0, y0, x1, y1 = char["bbox"]
            if char["c"].isspace():
                word = None
            elif word is None:
                word = Word(char["c"], x0, y0, x1, y1, span["size"], bool(span["flags"] & 16), bool(span["flags"] & 2))
                words.append(word)
            else:
                word.text += char["c"]
                word.x0, word.y0, word.x1, word.y1 = (
                    min(word.x0, x0),
                    min(word.y0, y0),
                    max(word.x1, x1),
                    max(word.y1, y1),
                )
    return words


def _rules(source: pymupdf.Page) -> list[Box]:
    boxes = (tuple(drawing["rect"]) for drawing in source.get_cdrawings())
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes if min(x1 - x0, y1 - y0) < 2 < max(x1 - x0, y1 - y0)]
