"""From the bytes of a paper to a document."""

from ..schemas.document import Document
from ..schemas.errors import PaperError
from .pdf.document import read_pdf
from .text.plain import read_text


def parse(content: bytes, *, is_text: bool = False, use_ocr: bool = True, max_pages: int = 300) -> Document:
    """Read a PDF or, with `is_text`, a plain-text paper. A `PaperError` says why that cannot be done."""
    if not content or content.isspace():
        raise PaperError("the file is empty")
    if is_text:
        return read_text(content, max_pages=max_pages)
    return read_pdf(content, use_ocr=use_ocr, max_pages=max_pages)
