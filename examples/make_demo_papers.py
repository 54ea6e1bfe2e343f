"""Typesets demo_papers.toml as the demo's PDFs: python examples/make_demo_papers.py [FOLDER]"""

import sys
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import Any

import pymupdf

AUTHOR = "attackbase examples"
NOTICE = "FICTIONAL PAPER: made for the attackbase demo. Every number is invented."
VENUE = "Fictional Workshop on Examples, 2025"

# Fonts that every PDF reader has, so that none is embedded.
ROMAN, BOLD, ITALIC = "tiro", "tibo", "tiit"
WIDTH, HEIGHT, MARGIN, GUTTER = 612, 792, 60, 22
COLUMN = (WIDTH - 2 * MARGIN - GUTTER) / 2
TOP, BELOW_TITLE, BOTTOM = 72, 160, 720
SIZE, SMALL, LEADING, ROW = 10, 9, 12, 13
SCAN_DPI, SCAN_SKEW_DEGREES, SCAN_INK_BELOW = 300, 0.3, 150

Block = dict[str, Any]


def width_of(text: str, font: str, size: float) -> float:
    return pymupdf.get_text_length(text, font, size)


def wrap(text: str, font: str, size: float, width: float) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}", font, size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


class Typesetter:
    """Fills two columns from top to bottom, page after page."""

    def __init__(self, title: str) -> None:
        self.document = pymupdf.open()
        self.new_page()
        self.centre(title, WIDTH / 2, 100, BOLD, 18)
        self.centre(AUTHOR, WIDTH / 2, 126, ROMAN, 12)
        self.top = self.y = BELOW_TITLE

    def new_page(self) -> None:
        self.page = self.document.new_page(width=WIDTH, height=HEIGHT)
        self.centre(NOTICE, WIDTH / 2, 42, ITALIC, SMALL)
        self.put(VENUE, MARGIN, HEIGHT - 38, ITALIC, SMALL)
        self.centre(str(len(self.document)), WIDTH / 2, HEIGHT - 38, ROMAN, SMALL)
        self.x, self.y, self.top = MARGIN, TOP, TOP

    def make_room(self, height: float) -> None:
        if self.y + height <= BOTTOM:
            return
        if self.x == MARGIN:
            self.x, self.y = MARGIN + COLUMN + GUTTER, self.top
        else:
            self.new_page()

    def put(self, text: str, x: float, y: float, font: str, size: float) -> None:
        self.page.insert_text((x, y), text, fontname=font, fontsize=size)

    def centre(self, text: str, x: float, y: float, font: str, size: float) -> None:
        self.put(text, x - width_of(text, font, size) / 2, y, font, size)

    def rule(self, left: float, right: float, thickness: float) -> None:
        self.y += 4
        self.page.draw_line((left, self.y), (right, self.y), width=thickness)

    def heading(self, text: str) -> None:
        self.make_room(5 * LEADING)
        self.y += LEADING + (8 if self.y > self.top else 0)
        self.put(text, self.x, self.y, BOLD, 11 if "." in text else 12)
        self.y += 4

    def paragraph(self, text: str, size: float = SIZE) -> None:
        lines = wrap(text, ROMAN, size, COLUMN)
        for number, line in enumerate(lines, start=1):
            self.make_room(LEADING)
            self.y += LEADING
            words = line.split()
            stretch = (COLUMN - width_of(line, ROMAN, size)) / (len(words) - 1) if number < len(lines) else 0
            x, shape = self.x, self.page.new_shape()
            for word in words:
                shape.insert_text((x, self.y), f"{word} ", fontname=ROMAN, fontsize=size)
                x += width_of(f"{word} ", ROMAN, size) + stretch
            shape.commit()
        self.y += 4

    def table(self, table: Block) -> None:
        rows = [table["head"], *table["rows"]]
        self.make_room((len(rows) + 6) * ROW)
        self.y += 6
        self.paragraph(table["caption"], SMALL)
        widths = [max(width_of(cell, ROMAN, SMALL) for cell in column) for column in zip(*rows, strict=True)]
        padding = (COLUMN - sum(widths)) / len(widths)
        edges = list(accumulate((width + padding for width in widths), initial=self.x))
        self.rule(edges[0], edges[-1], 0.8)
        if "spans" in table:
            self.y += ROW
            for label, first, last in table["spans"]:
                left, right = edges[first] + 3, edges[last + 1] - 3
                self.centre(label, (left + right) / 2, self.y, ROMAN, SMALL)
                self.page.draw_line((left, self.y + 4), (right, self.y + 4), width=0.3)
            self.y += 2
        for row in rows:
            self.y += ROW
            self.put(row[0], self.x + 4, self.y, ROMAN, SMALL)
            for column, cell in enumerate(row[1:], start=1):
                self.centre(cell, (edges[column] + edges[column + 1]) / 2, self.y, ROMAN, SMALL)
            if row is table["head"]:
                self.rule(edges[0], edges[-1], 0.5)
        self.rule(edges[0], edges[-1], 0.8)
        self.y += 12


def typeset(paper: Block) -> pymupdf.Document:
    setter = Typesetter(paper["title"])
    setter.heading("Abstract")
    setter.paragraph(paper["abstract"])
    for block in paper["blocks"]:
        if "heading" in block:
            setter.heading(block["heading"])
        elif "text" in block:
            setter.paragraph(block["text"])
        else:
            setter.table(block)
    setter.heading("References")
    for number, title in enumerate(paper["references"], start=1):
        setter.paragraph(f"[{number}] {AUTHOR}. {title}. Fictional Reports, {2021 + number}.", SMALL)
    return setter.document


def scan(original: pymupdf.Document) -> pymupdf.Document:
    """Black-and-white pictures of the pages, slightly askew, with no text behind them."""
    scanned = pymupdf.open()
    matrix = pymupdf.Matrix(SCAN_DPI / 72, SCAN_DPI / 72).prerotate(SCAN_SKEW_DEGREES)
    for page in original:
        grey = page.get_pixmap(matrix=matrix, colorspace=pymupdf.csGRAY).pil_image()
        bits = grey.point(lambda level: 0 if level < SCAN_INK_BELOW else 255, mode="1")
        portable_bitmap = b"P4 %d %d\n" % bits.size + bits.tobytes("raw", "1;I")
        scanned.new_page(width=WIDTH, height=HEIGHT).insert_image(page.rect, stream=portable_bitmap)
    return scanned


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for paper in tomllib.loads(Path(__file__).with_name("demo_papers.toml").read_text(encoding="utf-8"))["paper"]:
        document = scan(typeset(paper)) if paper.get("is_scan") else typeset(paper)
        # No date and no random id: the same text gives the same bytes.
        document.set_metadata({"author": AUTHOR, "subject": NOTICE})
        document.save(folder / paper["file"], garbage=4, clean=True, deflate=True, no_new_id=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / "flows" / "demo_papers")
