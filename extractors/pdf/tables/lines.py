"""What a line of words near a table looks like."""

import re

from .captions import SUB_CAPTION
from .layout import Row, joined, phrases_of
from .values import is_value

_CELL_GAP = 0.9  # in font sizes
_PROSE_WORDS = 7
_COLUMN_POINTS = 230  # a line of running text is at least as wide as one of two page columns
_NOTE = re.compile(r"[*∗†‡§¶⋆#¹²³⁴]|Notes?\b|NOTES?\b|Abbreviations?\b|[a-d][A-Z]")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]+[,.;:]?")


def count_cells(row: Row) -> int:
    return len(phrases_of(row, _CELL_GAP))


def is_prose(row: Row, width: float) -> bool:
    phrases = phrases_of(row, _CELL_GAP)
    longest = max(phrases, key=lambda phrase: phrase.width)
    if sum(bool(_PLAIN_WORD.fullmatch(word.text)) for word in longest.words) < 4:
        return False
    if len(phrases) == 1:
        return longest.width > 0.85 * min(width, _COLUMN_POINTS)
    return len(phrases) == 2 and all(len(phrase.words) >= _PROSE_WORDS for phrase in phrases)


def is_sub_caption(row: Row) -> bool:
    return bool(SUB_CAPTION.match(joined(row).text)) and count_cells(row) == 1


def is_note(row: Row) -> bool:
    return bool(_NOTE.match(row[0].text)) and len(row) > 2


def is_results(row: Row) -> bool:
    return len(row) > 1 and sum(is_value(word.text) for word in row) >= max(
        1, sum(word.text.isalpha() for word in row) / 2
    )
