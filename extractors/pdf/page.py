"""A page as positioned words, whether they come from the text layer or from OCR."""

import math
import re
import tomllib
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache, partial
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any, cast

import pymupdf

from ...schemas.document import Box
from .marks import as_mark
from .ruling import read_rules

# In font sizes.
_ASCENT, _DESCENT = 0.8, 0.2
_SPACE = 0.2
_RAISED = 0.15
_SCRIPT_SIZE = 0.86

_ANGLES = {(1, 0): 0, (0, -1): 90, (-1, 0): 180}
_FONTS = tomllib.loads(Path(__file__).with_name("glyphs.toml").read_text(encoding="utf-8"))["fonts"]
_BOLD_FONT = re.compile(r"Bold|-Medi|CMBX|SFBX|Demi|Black")
_UNMAPPED = re.compile(r"[\x00-\x08\x0e-\x1b]")

_Span = dict[str, Any]
_Placed = tuple[float, float, float, float, str, int, int, int]  # box, text, block, line and word numbers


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
    slant: int = 0  # the same to the degree, from -180 to 180
    slanted_box: Box | None = None  # the words' boxes take a slight slant for level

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


@dataclass(frozen=True, slots=True)
class _Font:
    is_bold: bool
    is_italic: bool
    signs: dict[int, str]
    only_draws: bool


def read_page(source: pymupdf.Page) -> Page:
    """Coordinates are those of the unrotated page, as annotations use them; `Line.angle` tells how to turn it."""
    text = source.get_textpage(flags=pymupdf.TEXT_MEDIABOX_CLIP)
    blocks = cast(dict[str, Any], text.extractDICT())["blocks"]
    found = [(block["number"], index, line) for block in blocks for index, line in enumerate(block.get("lines", ()))]
    # Words give the boxes and spans the fonts: together they cost half of what single characters do.
    has_unmapped = _UNMAPPED.search("".join([span["text"] for _, _, line in found for span in line["spans"]]))
    placed: defaultdict[tuple[int, int], list[_Placed]] = defaultdict(list)
    seen = set()
    for word in _placed_by_character(text) if has_unmapped else text.extractWORDS():
        if (key := (word[4], round(word[0]), round(word[1]))) not in seen:  # bold made by printing twice
            seen.add(key)
            placed[word[5], word[6]].append(word)
    lines = []
    for block, index, line in found:
        cos, sin = line["dir"]
        angle = _ANGLES.get((round(cos), round(sin)), 90 if sin < 0 else 270)
        if line["spans"] and (words := _words(placed[block, index], line["spans"], angle)):
            slant = round(math.degrees(math.atan2(-sin, cos)))
            lines.append(Line(words, block, angle, slant, line["bbox"] if slant else None))
    box = source.cropbox
    return Page((source.number or 0) + 1, box.width, box.height, lines, cache(partial(read_rules, source)))


def _placed_by_character(text: pymupdf.TextPage) -> Iterator[_Placed]:
    """PyMuPDF's words leave out control codes, which are signs in a font that has no Unicode map."""
    for block in cast(dict[str, Any], text.extractRAWDICT())["blocks"]:
        for index, line in enumerate(block.get("lines", ())):
            chars = [char for span in line["spans"] for char in span["chars"]]
            for word in re.finditer(r"\S+", "".join([char["c"][:1] for char in chars])):
                a, b = chars[word.start()]["bbox"], chars[word.end() - 1]["bbox"]
                box = min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])
                yield *box, word[0], block["number"], index, 0


def _words(placed: list[_Placed], spans: list[_Span], angle: int) -> list[Word]:
    if angle == 0 and _is_in_one_type(spans):
        return _words_like(spans[0], placed)
    _prepare(spans)
    whole = "".join([span["text"] for span in spans])
    ends = list(accumulate([len(span["text"]) for span in spans]))
    words = []
    end = 0
    for x0, y0, x1, y1, text, _, _, _ in placed:
        first = last = 0
        if (start := whole.find(text, end)) >= 0:
            end = start + len(text)
            first, last = bisect(ends, start), bisect(ends, end - 1)
        if first == last:
            signs = spans[first]["face"].signs
            pieces = [(text.translate(signs) if signs else text, x0, x1, spans[first])]
        else:
            cuts = [start, *ends[first:last], end]
            parts = [(whole[a:b], span) for (a, b), span in zip(pairwise(cuts), spans[first:], strict=False) if a < b]
            pieces = _pieces(parts, x0, x1, angle)
        for piece, left, right, span in pieces:
            size, face = span["size"], span["face"]
            if angle == 0:
                y0, y1 = _top_and_bottom(span)
            if not face.only_draws and size > 0:
                words.append(Word(piece, left, y0, right, y1, size, face.is_bold, face.is_italic))
    return words


def _is_in_one_type(spans: list[_Span]) -> bool:
    """True of most lines, though MuPDF makes a span of each wide space that it inserts."""
    types = {(span["font"], span["flags"], span["size"], span["origin"][1]) for span in spans[::2]}
    return len(types) == 1 and {span["text"] for span in spans[1::2]} <= {" "}


def _words_like(span: _Span, placed: list[_Placed]) -> list[Word]:
    size, face = span["size"], _font(span["font"], span["flags"])
    if face.only_draws or size <= 0:
        return []
    signs, (y0, y1) = face.signs, _top_and_bottom(span)
    return [
        Word(text.translate(signs) if signs else text, x0, y0, x1, y1, size, face.is_bold, face.is_italic)
        for x0, _, x1, _, text, _, _, _ in placed
    ]


def _top_and_bottom(span: _Span) -> tuple[float, float]:
    """From the baseline, since math fonts declare boxes several lines high."""
    baseline, size = span["origin"][1], span["size"]
    return baseline - _ASCENT * size, baseline + _DESCENT * size


def _prepare(spans: list[_Span]) -> None:
    """A span that opens with an inserted space has the origin of what stood before it, which may be a superscript."""
    origins: dict[float, Any] = {}
    for span in spans:
        span["face"] = _font(span["font"], span["flags"])
        if span["text"].startswith(" ") and span["size"] >= spans[0]["size"]:
            span["origin"] = origins.get(span["size"], span["origin"])
        origins.setdefault(span["size"], span["origin"])


def _pieces(parts: list[tuple[str, _Span]], x0: float, x1: float, angle: int) -> list[tuple[str, float, float, _Span]]:
    """MuPDF puts no space after a mathematical sign or letter, however wide the gap."""
    groups, lefts, rights = [[parts[0]]], [x0], []
    for (_, before), (text, span) in pairwise(parts):
        if angle == 0 and span["bbox"][0] - before["bbox"][2] > _SPACE * max(span["size"], before["size"]):
            groups.append([])
            rights.append(before["bbox"][2])
            lefts.append(span["bbox"][0])
        groups[-1].append((text, span))
    mains = [max((span for _, span in group), key=lambda span: span["size"]) for group in groups]
    texts = [_mixed_text(group, main, angle) for group, main in zip(groups, mains, strict=True)]
    return list(zip(texts, lefts, [*rights, x1], mains, strict=True))


def _mixed_text(parts: list[tuple[str, _Span]], main: _Span, angle: int) -> str:
    """A word in several fonts. Raised digits become superscripts, so that no mark ever lengthens a number."""
    axis, upwards = (0 if angle % 180 else 1), (1 if angle in (0, 90) else -1)

    def placing(part: tuple[str, _Span]) -> tuple[bool, bool]:
        rise = (main["origin"][axis] - part[1]["origin"][axis]) * upwards
        return part[1]["size"] < _SCRIPT_SIZE * main["size"], rise > _RAISED * main["size"]

    whole, was_small = "", False
    for (is_small, is_raised), run in groupby(parts, placing):
        text = "".join([text.translate(span["face"].signs) for text, span in run])
        is_spread = was_small and whole[-1] in "±.0123456789"
        if is_small and is_raised and not is_spread and not whole.endswith("±") and (mark := as_mark(text, whole)):
            text = mark
        elif is_small and not was_small and whole[-1:].isdecimal() and (text[0].isdecimal() or text[0] == "."):
            text = "_" + text
        whole, was_small = whole + text, is_small
    return whole


@lru_cache(maxsize=512)
def _font(name: str, flags: int) -> _Font:
    known = next((entry for entry in _FONTS if re.search(entry["font"], name, re.IGNORECASE)), {"signs": {}})
    return _Font(
        is_bold=bool(flags & pymupdf.TEXT_FONT_BOLD or _BOLD_FONT.search(name)),
        is_italic=bool(flags & pymupdf.TEXT_FONT_ITALIC),
        signs=str.maketrans(known.get("signs", {})),
        only_draws="signs" not in known,
    )
