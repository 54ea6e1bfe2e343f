"""A PDF as a document."""

import re
from dataclasses import replace

import pymupdf

from ...schemas.document import Citation, Document
from ...schemas.errors import PaperError
from ..text.sections import Heading, is_standard, split_number
from ..text.sentences import Paragraph, Part, PrintedLine, TableMark, compose, plain_letters
from .page import read_page
from .tables import find_tables, join_continued


def read_pdf(content: bytes, *, use_ocr: bool, max_pages: int) -> Document:
    pymupdf.TOOLS.mupdf_display_errors(False)
    source = pymupdf.open(stream=content)
    if not source.is_pdf or source.needs_pass or not 0 < len(source) <= max_pages:
        raise PaperError("the PDF cannot be read")
    parts: list[Part] = []
    tables, title, block = [], None, None
    for page in map(read_page, source):
        found = find_tables(page)
        parts += [TableMark(len(tables) + i) for i in range(len(found.tables))]
        tables += found.tables
        lines = [line for line in page.lines if not line.angle and line.words[0] not in found.words]
        if lines and not title:
            size = max(line.words[0].size for line in lines)
            title = " ".join(line.text for line in lines if line.words[0].size > size - 0.5)
        for line in lines:
            text = plain_letters(line.text)
            number, name = split_number(text)
            if is_standard(text) or (number and len(name) > 3 and all(w.is_bold for w in line.words)):
                parts.append(Heading(text, number.count(".") + 1))
                continue
            if block != line.block or not parts or not isinstance(parts[-1], Paragraph):
                figure = re.match(r"Fig(?:ure|\.) ?(\d+)[.:]", text)
                parts.append(Paragraph(caption_of=f"Figure {figure[1]}" if figure else None))
            block = line.block
            parts[-1].lines.append(PrintedLine(text, page.number, line.box))
    sentences, sections = compose(parts)
    tables = join_continued([replace(table, section=sections.get(i)) for i, table in enumerate(tables)])
    return Document(Citation(title), len(source), sentences, tuple(tables))
