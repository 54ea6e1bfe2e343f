"""Finds the title, the authors and the publisher's notes on the first pages of a PDF."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ...schemas.document import Citation
from ..text.imprint import BANNER, SUPPLEMENT, cite, main_title
from ..text.sections import is_references, is_standard
from ..text.sentences import join_lines, plain_letters
from .layout import PROSE_WORDS, Block, BodyType, Sheet, blocks_in_order, body_type
from .page import Page
from .rows import Row

N_FRONT_PAGES = 2  # the first may be a cover sheet

_LOWEST_TITLE = 0.6  # of the page's height
_MARGIN_SHARE = 0.1
_FEWEST_TITLE_LETTERS = 8
_MOST_TITLE_WORDS = 40
_MOST_NOTE_WORDS = 70  # more is an abstract in small type, unless it holds a date or a licence
_FEWEST_PROSE_ROWS = 12  # a page with fewer is a cover sheet
_AFFILIATION_MARK = re.compile(r"[¹²³⁴⁵⁶⁷⁸⁹\d∗*†‡§¶] ?[A-Z]")
_SPLIT_ORDINAL = re.compile(r"(?<=\d) (?=(?:st|nd|rd|th) )")
_LONG_NOTE = re.compile(r"©|[Cc]opyright|[Rr]eceived|Reference [Ff]ormat|Citation:")
_NOTE_OPENING = re.compile(
    r"©|Copyright|DOI|Digital Object|https?://(?:dx\.)?doi|\d{4}-\d{3}[\dX]|ACM ISBN|\S+( \S+)? ?’\d\d,"
)


def read_citation(pages: Sequence[Page], sheets: list[Sheet]) -> tuple[Citation, bool]:
    """The citation, and whether this is a supplement. `pages` are the first ones; `sheets` still have their heads."""
    body = body_type(sheets)
    first = sheets[0]
    title_rows = _title_rows(first, body)
    title, is_supplement = main_title(_joined(title_rows))
    above_text = takewhile(lambda row: row.n_words < 2 * PROSE_WORDS or row in title_rows, _top_down(first))
    is_supplement |= any(
        SUPPLEMENT.fullmatch(row.text.strip("()[]:—– ")) and row.y0 < first.height / 3 for row in above_text
    )

    notes = _notes(first, body, title_rows)
    notes += [plain_letters(line.text) for page in pages for line in page.lines if line.angle and len(line.words) > 3]
    opening = 0
    if len(pages) > 1:
        repeated = _title_rows(sheets[1], body)
        if title and _letters(_joined(repeated)) == _letters(title) and repeated[0].size > body.size:
            opening, title_rows = 1, repeated
            notes += _notes(sheets[1], body, repeated)
        else:
            notes += [
                row.text for row in sheets[1].rows if row.y1 < _MARGIN_SHARE * sheets[1].height and row.size < body.size
            ]
    authors = _author_lines(pages[opening], sheets[opening], title_rows) if title else []
    return cite(title or None, authors, notes), is_supplement


def _top_down(sheet: Sheet) -> list[Row]:
    return sorted(sheet.rows, key=lambda row: (round(row.y1 / 4), row.x0))


def _joined(rows: list[Row]) -> str:
    # Titles are seldom hyphenated, so a hyphen before a capital is kept.
    return join_lines([row.text for row in rows])[0]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _title_rows(sheet: Sheet, body: BodyType) -> list[Row]:
    rows = [row for row in _top_down(sheet) if row.n_words and row.y0 < _LOWEST_TITLE * sheet.height]
    runs: list[list[Row]] = []
    for row in rows:
        if not (row.size > 1.08 * body.size or row.is_bold or row.is_capitals) or BANNER.fullmatch(row.text):
            continue
        if run := next((run for run in runs[-2:] if _continues_title(run, row)), None):
            run.append(row)
        else:
            runs.append([row])
    return max((run for run in runs if _may_be_title(run, sheet)), key=_prominence, default=[])


def _continues_title(run: list[Row], row: Row) -> bool:
    last = run[-1]
    # Small capitals and OCR both make one title's rows differ in size.
    slack = 0.25 if last.is_capitals and row.is_capitals else 0.15 if row.is_ocr else 0.03
    is_near = row.y1 - last.y1 < 1.9 * max(last.size, row.size) and row.x0 < max(r.x1 for r in run) + 3 * row.size
    return is_near and abs(row.size / last.size - 1) < slack and row.is_bold == last.is_bold


def _may_be_title(run: list[Row], sheet: Sheet) -> bool:
    text = main_title(_joined(run))[0]
    if len(_letters(text)) < _FEWEST_TITLE_LETTERS:
        return False
    if (
        not 0 < len(text.split()) <= _MOST_TITLE_WORDS
        or is_standard(text)
        or re.match(r"(?i:abstract)\b|\d+\.? ", text[:9])
    ):
        return bool(re.match(r"\d+ ", text)) and not is_standard(text) and run[0].y0 < sheet.height / 5
    # A journal's name returns in the line with its volume, or stands above the address of its home page.
    return not any(
        (row.text.startswith(text) and re.match(r",? \(?\d", row.text[len(text) :]))
        or (row.text.startswith("journal homepage") and 0 < row.y0 - run[-1].y0 < 50)
        for row in sheet.rows
    )


def _prominence(run: list[Row]) -> tuple[float, float]:
    size = max(row.size for row in run) * (1.2 if run[0].is_capitals else 1)
    is_logo = sum(row.n_words for row in run) < 3
    return round(size * (0.6 if is_logo else 1)), -run[0].y0


def _author_lines(page: Page, sheet: Sheet, title: list[Row]) -> list[str]:
    """The lines under the title that are set like the first one with a name."""
    top = title[-1].y1
    ends = (row.y0 for row in sheet.rows if row.y0 > top and _opens_text(row))
    bottom = min(ends, default=sheet.height)
    lines = [line for line in page.lines if not line.angle and top < line.box[3] - 2 and line.box[3] < bottom + 2]
    lines.sort(key=lambda line: (round((line.box[3] - top) / 7), line.box[0]))
    texts, style = [], None
    for line in lines:
        words = [word for word in line.words if word.text[0].isalpha()]
        if not words or _AFFILIATION_MARK.match(line.text):
            continue
        size = max(word.size for word in words)
        # A wide gap parts two names.
        text = "".join(
            (", " if word.x0 - before.x1 > 0.8 * size else " ") + word.text
            for before, word in zip(line.words[:1] + line.words, line.words, strict=False)
        )
        if style is None and not SUPPLEMENT.search(text) and cite(None, [plain_letters(text)], []).authors:
            style = (round(size), words[0].is_bold)
        if style == (round(size), words[0].is_bold):
            texts.append(plain_letters(text))
    return texts


def _opens_text(row: Row) -> bool:
    n_lower_case = sum(word.isalpha() and word.islower() and len(word) > 3 for word in row.text.split())
    return n_lower_case >= 4 or is_standard(row.text) or row.text.lower().startswith("abstract")


def _notes(sheet: Sheet, body: BodyType, title: list[Row]) -> list[str]:
    """Small print, and whatever stands above the title, in the margins or on a cover sheet."""
    is_cover = sum(row.n_words > PROSE_WORDS for row in sheet.rows) < _FEWEST_PROSE_ROWS
    top = max(title[0].y0 if title else 0, _MARGIN_SHARE * sheet.height)
    notes = []
    for block in blocks_in_order(sheet, body):
        if block.table or block.rows[0] in title:
            continue
        if is_references(block.rows[0].text):
            break
        is_marginal = block.y1 < top or block.y0 > (1 - 1.3 * _MARGIN_SHARE) * sheet.height
        is_small = block.size < 0.95 * body.size
        is_short = len(block.text.split()) <= _MOST_NOTE_WORDS
        if ((is_marginal or is_small or is_cover) and is_short) or (is_small and _LONG_NOTE.search(block.text)):
            notes += _split_notes(block)
    return notes


def _split_notes(block: Block) -> list[str]:
    groups: list[list[str]] = []
    for row in block.rows:
        if not groups or (_NOTE_OPENING.match(row.text) and not groups[-1][-1].endswith((" at", ":"))):
            groups.append([])
        groups[-1].append(row.text)
    return [_SPLIT_ORDINAL.sub("", join_lines(group)[0]) for group in groups]
