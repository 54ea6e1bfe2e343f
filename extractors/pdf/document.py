"""A PDF as a document."""

from ...schemas.document import Document
from ...schemas.errors import PaperError
from ..text.compose import compose, with_sections
from .charts import ChartReader
from .flow import read_flow
from .front import N_FRONT_PAGES, read_citation
from .layout import Sheet, drop_running_heads
from .ocr import PageReader
from .opening import open_pdf
from .page import Page
from .rows import without_line_numbers
from .tables import join_continued


def read_pdf(content: bytes, *, use_ocr: bool, max_pages: int) -> Document:
    with open_pdf(content, max_pages) as source:
        reader = PageReader(source, use_ocr=use_ocr)
        charts = ChartReader(source)
        sheets: list[Sheet] = []
        front: list[Page] = []
        for index in range(source.page_count):
            page = charts.note(without_line_numbers(reader.page(index)))
            sheets.append(Sheet.of(page, reader.tables(page)))
            if index < N_FRONT_PAGES:
                front.append(page)
        citation, is_supplement = read_citation(front, sheets)
        drop_running_heads(sheets)
        parts, figures = read_flow(sheets)
        reader.read_figures(figures)
        plotted = charts.tables(figures)
    sentences, tables = compose(parts)
    if not sentences and not tables:
        raise PaperError("; ".join(("the PDF has no readable text", *reader.warnings)))
    tables = (*join_continued(tables), *with_sections(plotted, sentences))
    return Document(citation, len(sheets), sentences, tables, is_supplement, reader.warnings + charts.warnings)
