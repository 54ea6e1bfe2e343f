"""A PDF as a document."""

from ...schemas.document import Citation, Document
from ..text.compose import compose
from .flow import read_flow
from .layout import Sheet, drop_running_heads
from .opening import open_pdf
from .page import read_page
from .rows import rows_of, without_line_numbers
from .tables import find_tables, join_continued


def read_pdf(content: bytes, *, use_ocr: bool, max_pages: int) -> Document:
    with open_pdf(content, max_pages) as source:
        sheets = []
        for page in map(without_line_numbers, map(read_page, source)):
            found = find_tables(page)
            sheets.append(Sheet(page.number, page.width, page.height, rows_of(page, found.words), found.tables))
        title = max(sheets[0].rows, key=lambda row: row.size).text if sheets[0].rows else None
        drop_running_heads(sheets)
        sentences, tables = compose(read_flow(sheets)[0])
        return Document(Citation(title), len(sheets), sentences, tuple(join_continued(tables)))
