"""Opens a PDF, or says why it cannot be read. MuPDF itself opens web pages and halves of files without complaint."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pymupdf
from pymupdf.mupdf import FzErrorBase

from ...schemas.errors import PaperError

_HEADER_REACH = 1024  # readers accept this many bytes before the header
_WEB_PAGE = re.compile(rb"<!doctype html|<html|<head|<body|<script", re.IGNORECASE)
_TRUNCATED = "the PDF is truncated: its end is missing, so download it again"


@contextmanager
def open_pdf(content: bytes, max_pages: int) -> Iterator[pymupdf.Document]:
    pymupdf.TOOLS.mupdf_display_errors(False)
    pymupdf.TOOLS.mupdf_display_warnings(False)
    pymupdf.TOOLS.reset_mupdf_warnings()  # they would pile up from paper to paper
    if b"%PDF-" not in content[:_HEADER_REACH]:
        is_web_page = _WEB_PAGE.search(content, 0, _HEADER_REACH)
        raise PaperError("the file is an HTML page, not a PDF" if is_web_page else "the file is not a PDF")
    try:
        source = pymupdf.open(stream=content, filetype="pdf")
        cause = _refusal(source, content, max_pages)
    except (RuntimeError, ValueError, FzErrorBase) as error:
        raise PaperError(_TRUNCATED if _is_cut_short(content) else "the PDF is damaged and cannot be opened") from error
    try:
        if cause:
            raise PaperError(cause)
        yield source
        if source.is_repaired and _is_cut_short(content):  # MuPDF may notice only when it loads a page
            raise PaperError(_TRUNCATED)
    finally:
        source.close()
        pymupdf.TOOLS.store_shrink(100)  # fonts and images of this paper


def _refusal(source: pymupdf.Document, content: bytes, max_pages: int) -> str | None:
    if not source.is_pdf:
        return "the file is not a PDF"
    if source.needs_pass:
        return "the PDF is password-protected"
    if source.is_repaired and _is_cut_short(content):
        return _TRUNCATED
    if not source.page_count:
        return "the PDF has no pages"
    if source.page_count > max_pages:
        return f"the PDF has {source.page_count} pages, and the limit is {max_pages}"
    if source.is_repaired and not all(_has_content(source, index) for index in range(source.page_count)):
        return "the PDF is damaged: some of its pages are lost, so download it again"
    return None


def _has_content(source: pymupdf.Document, index: int) -> bool:
    if source.xref_get_key(source.page_xref(index), "Type")[1] != "/Page":
        return False
    return all(0 < xref < source.xref_length() and source.xref_is_stream(xref) for xref in source[index].get_contents())


def _is_cut_short(content: bytes) -> bool:
    """A file with a wrong or partial index is repaired in full; one that ends among its objects is not."""
    tail = content[content.rfind(b"endobj") + len(b"endobj") :]
    return b"endobj" not in content or not re.search(rb"xref|%%EOF", tail) or b" obj" in tail
