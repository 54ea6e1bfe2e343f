"""A page's words as rows of text: each the part of one baseline that belongs to one column."""

import re
from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from ...schemas.document import Box
from ..text.sentences import PrintedLine, plain_letters
from .boxes import Boxed
from .page import Page, Word

# Gaps, in multiples of the type size.
_WORD_GAP = 0.9  # narrower than any gutter
_STRETCHED_GAP = 3.0  # after a section number, or in a loosely justified line
_MOST_WORDS_IN_A_SCRAP = 3
_FEWEST_LINE_NUMBERS = 8
_WORD = re.compile(r"[^\W\d_]{2,}")
_WIDE_LETTER = re.compile(r"[\u3040-\u9fff]")  # scripts that leave no space between words


@dataclass(frozen=True, slots=True)
class Turn:
    """Turns a page whose text runs sideways, so that it can be read from left to right."""

    angle: int
    width: float  # before turning
    height: float

    @property
    def size(self) -> tuple[float, float]:
        return (self.height, self.width) if self.angle % 180 else (self.width, self.height)

    def applied(self, box: Box) -> Box:
        x0, y0, x1, y1 = box
        match self.angle:
            case 90:
                return self.height - y1, x0, self.height - y0, x1
            case 180:
                return self.width - x1, self.height - y1, self.width - x0, self.height - y0
            case 270:
                return y0, self.width - x1, y1, self.width - x0
        return box

    def undone(self, box: Box) -> Box:
        return Turn(360 - self.angle, *self.size).applied(box) if self.angle else box


@dataclass(slots=True, eq=False)
class Row(Boxed):
    text: str
    x0: float
    y0: float
    x1: float
    y1: float
    size: float
    n_words: int  # those made of letters
    is_bold: bool
    is_italic: bool
    lead: str  # its first words, where they alone are bold or italic
    page: int
    is_ocr: bool
    turn: Turn

    @property
    def is_capitals(self) -> bool:
        return sum(map(str.isupper, self.text)) > 3 * sum(map(str.islower, self.text))

    @property
    def printed(self) -> PrintedLine:
        return PrintedLine(self.text, self.page, self.turn.undone(self.box), self.is_ocr)


def turn_of(page: Page, taken: Set[Word]) -> Turn:
    angles: Counter[int] = Counter()
    for line in page.lines:
        angles[line.angle] += (
            len(line.words) if len(line.words) > _MOST_WORDS_IN_A_SCRAP and line.words[0] not in taken else 0
        )
    return Turn(max((0, *angles), key=lambda angle: angles[angle]), page.width, page.height)


def rows_of(page: Page, taken: Set[Word], turn: Turn) -> list[Row]:
    """The text that the turn sets upright, without the `taken` words, in the order of the source."""
    runs: list[list[Word]] = []
    block = None
    for line in page.lines:
        words = [word for word in line.words if word not in taken] if taken else line.words
        if line.angle != turn.angle or not words:
            continue
        if turn.angle:
            words = [
                Word(w.text, *turn.applied((w.x0, w.y0, w.x1, w.y1)), w.size, w.is_bold, w.is_italic) for w in words
            ]
        if runs and _continues(runs[-1], words, is_same_block=line.block == block):
            runs[-1] = runs[-1] + words
        else:
            runs.append(words)
        block = line.block
    return [row for words in runs if (row := _row(words, page, turn)).text]


def without_line_numbers(page: Page) -> Page:
    """Drop the numbers that run down the margin of a manuscript."""
    margins: dict[tuple[bool, int], list[Word]] = defaultdict(list)
    for line in page.lines:
        for word in {line.words[0], line.words[-1]}:
            if word.text.isdecimal() and len(word.text) <= 4:
                margins[word.x0 < page.width / 2, round(word.x1 / 40)].append(word)
    numbers = {word for words in margins.values() if _counts_lines(words, page) for word in words}
    if not numbers:
        return page
    kept = (replace(line, words=[w for w in line.words if w not in numbers]) for line in page.lines)
    return replace(page, lines=[line for line in kept if line.words])


def _counts_lines(numbers: list[Word], page: Page) -> bool:
    if len(numbers) < _FEWEST_LINE_NUMBERS:
        return False
    numbers = sorted(numbers, key=lambda word: word.y0)
    step, n_steps = Counter(int(b.text) - int(a.text) for a, b in pairwise(numbers)).most_common(1)[0]
    if step not in (1, 5) or n_steps < 0.8 * len(numbers) or numbers[-1].y1 - numbers[0].y0 < page.height / 4:
        return False
    # A table's index column counts too, but stands inside the text's margins.
    others = [w for line in page.lines if not line.angle for w in line.words if not w.text.isdecimal()]
    middle = numbers[len(numbers) // 2]
    outside = sum(w.x0 < middle.x1 if middle.x0 < page.width / 2 else w.x1 > middle.x0 for w in others)
    return outside <= len(others) / 200


def _continues(run: list[Word], words: list[Word], *, is_same_block: bool) -> bool:
    last, first = run[-1], words[0]
    if min(last.y1, first.y1) - max(last.y0, first.y0) < 0.3 * min(last.y1 - last.y0, first.y1 - first.y0):
        return False
    gap = (first.x0 - last.x1) / max(last.size, first.size, 1)
    is_scrap = is_same_block and min(len(run), len(words)) <= _MOST_WORDS_IN_A_SCRAP
    return -2 < gap < (_STRETCHED_GAP if is_scrap else _WORD_GAP)


def _row(words: list[Word], page: Page, turn: Turn) -> Row:
    text = plain_letters(" ".join([word.text for word in words]))
    lettered = [word for word in words if _WORD.search(word.text)] or words
    typical = sorted(lettered, key=lambda word: word.size)[len(lettered) // 2]
    # A symbol or a name inside a heading may be set in another face.
    is_bold = lettered[0].is_bold and lettered[-1].is_bold and 2 * sum([w.is_bold for w in lettered]) > len(lettered)
    is_italic = all(word.is_italic for word in lettered)
    lead: list[Word] = []
    if lettered[0].is_bold and not is_bold:
        lead = list(takewhile(lambda word: word.is_bold or word not in lettered, words))
    elif lettered[0].is_italic and not is_italic:
        lead = list(takewhile(lambda word: word.is_italic or word not in lettered, words))
    return Row(
        text=text,
        x0=min([word.x0 for word in words]),
        y0=typical.y0,  # a formula's tall brackets would reach into the next row
        x1=max([word.x1 for word in words]),
        y1=typical.y1,
        size=max(typical.size, 1),
        n_words=len(_WORD.findall(text)) + (0 if text.isascii() else len(_WIDE_LETTER.findall(text)) // 2),
        is_bold=is_bold,
        is_italic=is_italic,
        lead=plain_letters(" ".join(word.text for word in lead)),
        page=page.number,
        is_ocr=page.is_ocr,
        turn=turn,
    )
