"""Which rows of a PDF are headings, by their type, their number and their words."""

import re

from ..text.captions import FIGURE_LABEL, TABLE_LABEL
from ..text.sections import RUN_IN_LEVEL, Heading, Numbering, is_appendix, is_references, is_standard, split_number
from ..text.sentences import join_lines
from .layout import BodyType
from .rows import Row

_MOST_WORDS = 18
_MOST_UNNUMBERED_WORDS = 10
_MOST_ROWS = 3
_LARGER = 1.07  # than the body's type
_SMALLEST = 0.76  # small capitals are about 0.8 of the body's size
_NOT_A_HEADING = re.compile(r"(?:Algorithm|Listing|Procedure|Input|Output|Require|Ensure)\b ?[\d:]|.*[=@]|.*, ?$")
_ITEM_MARK = re.compile(r"(?:[•▪◦∙–-]|\(?\w{1,2}\)|\d+(?:\.\d+)*\.?) +")
_ITALIC_ITEM = re.compile(r"\d{1,2}\) [A-Z][^:.]{2,60}:")
_INITIALS = re.compile(r"[A-Z]\. (?:[A-Z]\. )*\w+(?:,| and [A-Z]\.| et al)")


class HeadingFinder:
    """Is shown the paragraphs of one paper in reading order."""

    def __init__(self, body: BodyType) -> None:
        self._body = body
        self._numbering = Numbering()
        self._section_size: float | None = None  # the type size of first-level headings
        self._is_numbered = False

    def take(self, rows: list[Row], *, leads_prose: bool) -> tuple[Heading, int] | None:
        """The heading that opens these rows, and how many of them it fills.

        `leads_prose` says that body text follows the last row: a figure's labels are bold too.
        """
        first = rows[0]
        if not first.n_words or _NOT_A_HEADING.match(first.text):
            return None
        if FIGURE_LABEL.match(first.text) or TABLE_LABEL.match(first.text):
            return None
        n_rows = self._n_rows(rows)
        text = join_lines([row.text for row in rows[:n_rows]])[0]
        if is_references(first.text):
            text, n_rows = first.text, 1
        elif first.size < _SMALLEST * self._body.size or len(text.split()) > _MOST_WORDS or n_rows > _MOST_ROWS:
            return None
        level = self._level(text, first, is_alone=n_rows == len(rows), leads_prose=leads_prose or n_rows < len(rows))
        if level is None:
            return None
        if is_references(text) or (is_appendix(text) and level == 1 and len(text.split()) == 1):
            self._numbering.start_appendix()
        if level == 1 and is_standard(text) and self._section_size is None and "abstract" not in text.lower():
            self._section_size, self._is_numbered = first.size, bool(split_number(text)[0])
        return Heading(text, level), n_rows

    def _n_rows(self, rows: list[Row]) -> int:
        first = rows[0]
        if not self._stands_out(first):
            return 1
        n_rows = 1
        for row in rows[1:]:
            is_alike = (row.is_bold, row.is_italic) == (first.is_bold, first.is_italic) and self._stands_out(row)
            if not is_alike or split_number(row.text)[0] not in ("", "A") or first.text.isupper() > row.text.isupper():
                break
            n_rows += 1
        return n_rows

    def _stands_out(self, row: Row) -> bool:
        return row.is_bold or row.is_italic or row.is_capitals or self._is_large(row)

    def _is_large(self, row: Row) -> bool:
        return row.size > _LARGER * self._body.size

    def _level(self, text: str, first: Row, *, is_alone: bool, leads_prose: bool) -> int | None:
        number, title = split_number(text)
        if title[:1].islower() and not (number and (first.is_bold or self._is_large(first) or is_standard(text))):
            return 1 if is_standard(title.replace(" ", "")) and " " in title else None  # spaced out: "a b s t r a c t"
        if not number:
            return self._unnumbered_level(text, first, is_alone=is_alone, leads_prose=leads_prose)
        # OCR sees no bold, and some journals set subsections in the body's type.
        is_plain_heading = is_alone and leads_prose and not text.endswith(".") and ". " not in title
        if _INITIALS.match(text) or not title[:1].isalnum():
            return None
        is_smaller = self._section_size and first.size < 0.95 * self._section_size and not first.is_capitals
        if number.isdigit() and is_smaller and not (first.is_ocr or is_standard(text)):
            return None  # an item of a list
        if not leads_prose and first.size < 0.95 * self._body.size and not first.is_capitals:
            return None
        if self._stands_out(first) or is_standard(text) or is_plain_heading:
            is_prominent = self._is_large(first) and (first.is_bold or title.isupper())
            return self._numbering.level(text, is_prominent=is_prominent or is_standard(text))
        return None

    def _unnumbered_level(self, text: str, first: Row, *, is_alone: bool, leads_prose: bool) -> int | None:
        is_strong = first.is_bold or self._is_large(first)
        if is_references(text) and (is_strong or is_alone or text.isupper() or not text.endswith(".")):
            return 1
        if is_appendix(text) and (is_strong or text.isupper() or (is_alone and not text.endswith("."))):
            return 1
        is_named = is_standard(text) and (self._stands_out(first) or is_alone)
        is_short = len(text.split()) <= _MOST_UNNUMBERED_WORDS and first.size > 0.9 * self._body.size
        if not (
            (is_named and (is_strong or leads_prose)) or (leads_prose and is_strong and is_short and text[0].isalpha())
        ):
            return None
        if text.endswith((".", ":")) and not self._is_large(first) and "abstract" not in text.lower():
            return None
        if self._section_size is None or (
            first.size > 0.97 * self._section_size and (is_named or self._is_large(first))
        ):
            return 1
        return RUN_IN_LEVEL - 1 if self._is_numbered else 2


def run_in_heading(rows: list[Row]) -> Heading | None:
    """The bold or italic words, such as "Threat model.", that open a paragraph."""
    first = rows[0]
    lead = first.lead
    if first.is_bold:
        is_whole = len(rows) == 1 or not rows[1].is_bold
        lead = join_lines([first.text, rows[1].lead])[0] if len(rows) > 1 and rows[1].lead else first.text * is_whole
    elif item := _ITALIC_ITEM.match(first.text):
        lead = item[0]
    name = lead[mark.end() :] if (mark := _ITEM_MARK.match(lead)) else lead
    name = re.split(r"(?<=[.:])\s", name)[0]
    is_closed = name.endswith((".", ":")) or first.text[len(lead) :].lstrip()[:1].isupper()
    if not (name[:1].isupper() and is_closed) or len(name.split()) > _MOST_UNNUMBERED_WORDS:
        return None
    return None if _NOT_A_HEADING.match(name) else Heading(name.rstrip(".: "), RUN_IN_LEVEL)
