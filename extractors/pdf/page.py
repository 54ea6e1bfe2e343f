"""A page as positioned words, whether they come from the text layer or from OCR."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, cast

import pymupdf

from ...schemas.document import Box

# In font sizes.
_ASCENT, _DESCENT = 0.8, 0.2
_SPACE = 0.2
_RAISED = 0.15
_SCRIPT_SIZE = 0.86

_ANGLES = {(1, 0): 0, (0, -1): 90, (-1, 0): 180}
_LETTERS = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"})
# TeX's math italic keeps these signs at other letters' codes, which show when the font has no Unicode map.
_MATH_LETTERS = _LETTERS | str.maketrans(":;=", ".,/")
_MATH_ITALIC_FONT = re.compile(r"CMMIB?\d", re.IGNORECASE)
_BOLD_FONT = re.compile(r"Bold|-Medi|CMBX|SFBX|Demi|Black")
_MARK = re.compile(r"[-−+]?\d+(?:,\d+)*|[-−]")
_SUPERSCRIPTS = str.maketrans("0123456789-−+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁺")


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
    """Coordinates are those of the unrotated page, as annotations use them; `Line.angle` tells how to turn it."""
    lines = []
    seen = set()
    content = cast(dict[str, Any], source.get_text("rawdict", flags=pymupdf.TEXT_MEDIABOX_CLIP))
    for index, block in enumerate(content["blocks"]):
        for line in block.get("lines", ()):
            cos, sin = line["dir"]
            angle = _ANGLES.get((round(cos), round(sin)), 90 if sin < 0 else 270)
            words = []
            for word in _words(line["spans"], angle):
                # Some producers make bold by printing a word twice.
                if (key := (word.text, round(word.x0), round(word.y0))) not in seen:
                    seen.add(key)
                    words.append(word)
            if words:
                lines.append(Line(words, index, angle))
    box = source.cropbox
    return Page((source.number or 0) + 1, box.width, box.height, lines, cache(partial(read_rules, source)))


def _words(spans: list[dict[str, Any]], angle: int) -> list[Word]:
    words: list[Word] = []
    word = None
    baseline, was_small = 0.0, False
    for span in spans:
        size, is_upright = span["size"], angle == 0
        is_bold, is_italic = _style(span["font"], span["flags"])
        letters = _MATH_LETTERS if _MATH_ITALIC_FONT.search(span["font"]) else _LETTERS
        for position, run in enumerate(_runs(span["chars"], size if is_upright else 1e9)):
            if not run:
                word = None
                continue
            text = "".join([char["c"] for char in run]).translate(letters)
            first, last = run[0]["bbox"], run[-1]["bbox"]
            x0, x1 = min(first[0], last[0]), max(first[2], last[2])
            y = run[0]["origin"][1]
            if is_upright:  # math fonts declare boxes several lines high
                y0, y1 = y - _ASCENT * size, y + _DESCENT * size
            else:
                y0, y1 = min(first[1], last[1]), max(first[3], last[3])
            if word is None or position or (is_upright and x0 - word.x1 > _SPACE * max(size, word.size)):
                word, baseline = Word(text, x0, y0, x1, y1, size, is_bold, is_italic), y
                words.append(word)
                was_small = False
                continue
            is_small = size < _SCRIPT_SIZE * word.size
            is_raised = baseline - y > _RAISED * word.size if is_upright else bool(span["flags"] & 1)
            if size > word.size / _SCRIPT_SIZE and word.text.isdigit() and y - baseline > _RAISED * size:
                word.text = word.text.translate(_SUPERSCRIPTS)  # a footnote's own mark, before its first word
            elif is_small and is_raised and _MARK.fullmatch(text) and word.text[-1] not in "±.":
                text = text.translate(_SUPERSCRIPTS)
            elif is_small and word.text[-1].isdigit() and text[0].isdigit() and not was_small:
                text = "_" + text
            was_small = is_small
            word.text += text
            word.x0, word.x1 = min(word.x0, x0), max(word.x1, x1)
            if not is_upright:
                word.y0, word.y1 = min(word.y0, y0), max(word.y1, y1)
            elif size > word.size:
                word.y0, word.y1, word.size, baseline = y0, y1, size, y
    return words


def _runs(chars: list[dict[str, Any]], size: float) -> list[list[dict[str, Any]]]:
    """The characters between spaces and wide gaps. An empty run stands for a space at either end."""
    runs: list[list[dict[str, Any]]] = [[]]
    widest = _SPACE * size
    end = 1e9
    for char in chars:
        box = char["bbox"]
        if char["c"].isspace():
            runs.append([])
        elif box[0] - end > widest:
            runs.append([char])
        else:
            runs[-1].append(char)
        end = box[2] if box[2] > end or end == 1e9 else end
    return runs


@cache
def _style(font: str, flags: int) -> tuple[bool, bool]:
    return bool(flags & 16 or _BOLD_FONT.search(font)), bool(flags & 2)


def read_rules(source: pymupdf.Page) -> list[Box]:
    boxes = (tuple(drawing["rect"]) for drawing in source.get_cdrawings())
    return [(x0, y0, x1, y1) for x0, y0, x1, y1 in boxes if min(x1 - x0, y1 - y0) < 2 < max(x1 - x0, y1 - y0)]
