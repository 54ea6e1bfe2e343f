"""Pages with tables, drawn for the table reader's tests."""

import pymupdf
from attackbase.extractors.pdf.page import read_page
from attackbase.extractors.pdf.tables import find_tables

SIZE = 9
STEP = 13
PROSE = "The weather stayed mild through the whole of that long and quiet week"
FONTS = {name: pymupdf.Font(name) for name in ("tiro", "tibo", "tiit")}


class Canvas:
    def __init__(self):
        self.document = pymupdf.open()
        self.page = self.document.new_page(width=612, height=792)

    def text(self, x, y, text, size=SIZE, font="tiro", centred=False):
        """Returns where the text ends."""
        width = FONTS[font].text_length(text, size)
        x -= width / 2 if centred else 0
        writer = pymupdf.TextWriter(self.page.rect)
        writer.append((x, y), text, font=FONTS[font], fontsize=size)
        writer.write_text(self.page)
        return x + width

    def prose(self, x, y, n_lines):
        for line in range(n_lines):
            self.text(x, y + 12 * line, PROSE, size=SIZE)

    def rule(self, x0, x1, y):
        self.page.draw_line((x0, y), (x1, y), width=0.4)

    def wall(self, x, y0, y1):
        self.page.draw_line((x, y0), (x, y1), width=0.4)

    def rows(self, centres, y, rows, step=STEP):
        """Each row is a string of cells parted by `|`. Returns the next row's baseline."""
        for row in rows:
            for x, cell in zip(centres, row.split("|"), strict=False):
                if cell:
                    self.text(x, y, cell, centred=True)
            y += step
        return y

    def table(self, centres, top, rows, n_head=1, ruled=True):
        """Three rules and no vertical ones. Returns the bottom."""
        middle = self.rows(centres, top + 11, rows[:n_head]) - 9
        bottom = self.rows(centres, middle + 11, rows[n_head:]) - 8
        for y in (top, middle, bottom) if ruled else ():
            self.rule(centres[0] - 32, centres[-1] + 32, y)
        return bottom

    def read(self):
        return read_page(self.page)

    def tables(self):
        return find_tables(self.read()).tables


def values(table):
    rows = [[] for _ in table.row_paths]
    for cell in table.cells:
        if cell.column >= table.n_label_columns:
            rows[cell.row].append(cell.text)
    return rows
