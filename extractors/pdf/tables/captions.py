"""Table captions, told from sentences that merely begin with "Table 2"."""

import re
from dataclasses import dataclass

from ..page import Line, Page
from .layout import Phrase, Row, Sheet, height_of, joined, overlap, phrases_of

_NUMBER = r"(?:[A-Z][.-]?\s?)?\d{1,3}(?:[.-]\d{1,2})?[a-z]?|[IVXL]{1,7}|[A-Z](?:[.-][IVX]+)?"
_LABEL = re.compile(
    rf"(?P<label>(?:(?:Supplementary|Supplemental|Appendix|Extended Data) )?(?:T ?ABLE|T ?able|Tab\.|TAB\.) ?(?:{_NUMBER}))"
    r"(?![\w])\s*(?P<mark>[:.|—–-](?!\d))?\s*(?P<rest>.*)"
)
FIGURE = re.compile(r"(?:Fig(?:ure|\.)?|FIG(?:URE|\.)?|Algorithm|Listing) ?[A-Z]?\d+(?:[:.|]|$| [A-Z])")
CONTINUED = re.compile(
    r"\(?\b(?:continued|cont(?:inue|['’]?d)?\b\.?)(?: from (?:the )?previous page)?\)?", re.IGNORECASE
)
SUB_CAPTION = re.compile(r"\(?[a-h]\)\s*\S|Panel [A-H]\b")
_LINE_STEP = 1.5  # the most, in font sizes, from one line of a paragraph to the next
_FIRST_STEP = 2.3  # from a label that stands alone to its text
_CELL_GAP = 1.3
_LABEL_GAP = 3.5
_SPACE = 0.7


@dataclass(slots=True, eq=False)
class Caption:
    label: str
    text: str
    phrase: Phrase  # all its words, label included


def caption_lines(page: Page) -> list[Line]:
    """The lines that may open a caption: a cheap test, so that other pages cost nothing."""
    return [line for line in page.lines if line.words[0].text.startswith(("T", "Supp", "App", "Ext")) and _opens(line)]


def _opens(line: Line) -> bool:
    return line.text in ("Table", "TABLE") or bool(_LABEL.match(line.text))


def find_captions(sheet: Sheet, openers: list[Line]) -> list[Caption]:
    captions = []
    for line, words in sheet.lines:
        if line.angle != sheet.angle or line not in openers:
            continue
        first = _first_line(sheet, words, line.block, openers)
        found = _LABEL.match(joined(first).text)
        if not found or _is_prose(sheet, first, found):
            continue
        whole = joined(word for row in _paragraph(sheet, first, is_bare=not found["rest"]) for word in row)
        text = whole.text[found.start("rest") :].strip(" :|—–-").removeprefix(". ")
        captions.append(Caption(re.sub(r"^T (?=able|ABLE)", "T", found["label"]), text, whole))
    return captions


def _first_line(sheet: Sheet, words: Row, block: int, openers: list[Line]) -> Row:
    """The PDF may break a line at a wide space, most often the one after the label."""
    first = list(words)
    size, y = words[0].size, words[0].y
    beside = [(line, row) for line, row in sheet.lines if abs(row[0].y - y) < size / 2 and row[0].x0 > words[-1].x0]
    for line, row in sorted(beside, key=lambda pair: pair[1][0].x0):
        gap = row[0].x0 - first[-1].x1
        reach = _LABEL_GAP if len(first) <= 2 else _CELL_GAP if line.block == block else _SPACE
        if line in openers or line.angle != sheet.angle or gap > reach * size or FIGURE.match(line.text):
            break
        first += row
    texts = [word.text for word in first]
    beside_figure = (
        i
        for i in range(3, len(first))
        if FIGURE.match(" ".join(texts[i : i + 2])) and texts[i + 1 :] and texts[i + 1].endswith(":")
    )
    return first[: next(beside_figure, None)]


def _is_prose(sheet: Sheet, first: Row, found: re.Match[str]) -> bool:
    rest, start = found["rest"], first[0]
    if not found["mark"] and rest and not (rest[0].isupper() or rest[0].isdigit() or CONTINUED.match(rest)):
        return not (start.words[0].is_bold and not first[-1].words[0].is_bold and rest[0] not in ",;)")
    if found["mark"] == ":" and rest[:1].isupper():
        return False
    # "... as shown in / Table 2. The attack ...": the line above runs on into this one.
    for line, row in sheet.lines:
        is_just_above = 0.7 * start.size < start.y - row[0].y < 1.35 * start.size
        if is_just_above and line.angle == sheet.angle and abs(row[0].x0 - start.x0) < 2 * start.size:
            is_like = abs(row[-1].size - start.size) < 0.1 * start.size or sheet.page.is_ocr
            if is_like and len(row) >= 4 and re.search(r"[a-z,(]$", row[-1].text):
                return True
    return False


def _paragraph(sheet: Sheet, first: Row, is_bare: bool) -> list[Row]:
    rows = [first]
    left, right = first[0].x0, first[-1].x1
    size = max(word.size for word in first)
    top = height_of(first)
    below = [
        row for line, row in sheet.lines if line.angle == sheet.angle and 0.6 * size < height_of(row) - top < 30 * size
    ]
    while True:
        y = height_of(rows[-1])
        step = (_FIRST_STEP if is_bare and len(rows) == 1 else _LINE_STEP) * size
        if rows[-1][-1].text[-1] not in ".:" and len(rows[-1]) > 6:
            step = max(step, 1.7 * size)
        near = [row for row in below if 0.6 * size < height_of(row) - y < step]
        touching = [row for row in near if overlap(row[0].x0, row[-1].x1, left, right) > 0]
        if not touching:
            return rows
        next_y = height_of(min(touching, key=height_of))
        row = sorted(
            (w for line in touching if height_of(line) - next_y < 0.6 * size for w in line), key=lambda w: w.x0
        )
        is_ruled_off = any(
            y + size / 3 < rule.at < next_y
            and overlap(rule.start, rule.end, row[0].x0, row[-1].x1) > 0.6 * (row[-1].x1 - row[0].x0)
            for rule in sheet.across
        )
        if is_bare and len(rows) == 1 and row[-1].text.endswith("."):
            is_ruled_off = False  # some journals draw a rule between the label and its text
        text = joined(row).text
        opens_another = FIGURE.match(text) or ((found := _LABEL.match(text)) and found["mark"] == ":")
        is_sub_caption = SUB_CAPTION.match(text) and next_y - y > 1.3 * size
        if is_ruled_off or opens_another or is_sub_caption or len(phrases_of(row, _CELL_GAP)) > 1:
            return rows
        if not sheet.page.is_ocr and max(word.size for word in row) > 1.12 * size:
            return rows
        rows.append(row)
        left, right = min(left, row[0].x0), max(right, row[-1].x1)
