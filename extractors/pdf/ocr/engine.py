"""Tesseract's reading of a page, or of a part of it, as positioned words and rules."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from xml.etree import ElementTree

import numpy as np
import pymupdf
import pytesseract
from PIL import Image

from ....schemas.document import Box
from ....schemas.errors import PaperError
from ..page import Line, Page, Word
from .pixels import Grey, glyph_shapes, levelled, lift_rules

UNREADABLE = "?"  # stands for a number that cannot be trusted, so that its row and column keep their shape

_DPI = 300  # at 200, several times as many numbers are misread
_MOST_PIXELS = 12_000_000
_LONGEST_SIDE = 10_000  # pixels
_TIMEOUT_SECONDS = 120
_LEAST_NUMBER_CONFIDENCE = 70
_LEAST_WORD_CONFIDENCE = 15
_LEAST_MEDIAN_CONFIDENCE = 60
_SIZE_PER_ROW_HEIGHT = 1.08  # Tesseract measures from ascender to descender
_SIZE_NOISE = 0.13
_COLUMN_GAP = 1.5  # in multiples of the type size
_NUMBER = re.compile(r"[^A-Za-z]*\d[^A-Za-z]*")
_LETTER_FOR_DIGIT = re.compile(r"[\d.]*\d[.,]?[OolIS\]|][\d.]*%?|[OolIS|]\.?\d[\d.]*%?")
_CITATION = re.compile(r"\[[\d,–-]*\][.,]?")


@dataclass(frozen=True, slots=True)
class _Reading:
    text: str
    box: tuple[int, ...]  # pixels
    confidence: int


@dataclass(slots=True)
class _Row:
    words: list[_Reading]
    baseline: float
    height: float
    paragraph: int


def recognise(source: pymupdf.Page, segmentation: int, clip: Box | None = None) -> Page:
    """`clip`, like the result, is in points on the unrotated page. What Tesseract only guesses at yields no lines."""
    area = (pymupdf.Rect(clip) * source.rotation_matrix) & source.rect if clip else source.rect
    scale = min(_DPI / 72, math.sqrt(_MOST_PIXELS / area.get_area()), _LONGEST_SIDE / max(area.width, area.height))
    pixmap = source.get_pixmap(matrix=pymupdf.Matrix(scale, scale), clip=area, colorspace=pymupdf.csGRAY, annots=False)
    grey = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width)
    grey, rules = lift_rules(grey if clip else levelled(grey), _DPI / 72)
    rows = list(_rows(_run_tesseract(grey, segmentation)))
    if rows and median(word.confidence for row in rows for word in row.words) < _LEAST_MEDIAN_CONFIDENCE:
        rows = []

    to_page = pymupdf.Matrix(1 / scale, 0, 0, 1 / scale, pixmap.x / scale, pixmap.y / scale) * source.derotation_matrix
    _even_out_heights(rows)
    lines = [
        Line(words, row.paragraph, source.rotation) for row in rows for words in _phrases(row, grey, to_page, scale)
    ]
    boxes = [_on_page(rule, to_page) for rule in rules]
    return Page((source.number or 0) + 1, source.cropbox.width, source.cropbox.height, lines, boxes.copy, is_ocr=True)


def _run_tesseract(grey: Grey, segmentation: int) -> bytes:
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # papers are already read side by side; more threads only spin
    image = Image.fromarray(grey)
    image.format = "BMP"  # spares compressing a temporary file
    try:
        options = f"--psm {segmentation} --dpi {_DPI}"
        return bytes(
            pytesseract.image_to_pdf_or_hocr(image, config=options, extension="hocr", timeout=_TIMEOUT_SECONDS)
        )  # pyright: ignore[reportArgumentType]
    except pytesseract.TesseractError as error:
        raise PaperError(f"Tesseract failed: {error.message}") from error
    except RuntimeError as error:
        raise PaperError(f"Tesseract took more than {_TIMEOUT_SECONDS} seconds") from error


def _rows(hocr: bytes) -> Iterator[_Row]:
    for index, paragraph in enumerate(ElementTree.fromstring(hocr).iterfind(".//{*}p")):
        for line in paragraph:
            about = _properties(line)
            words = [
                _Reading(text, tuple(map(int, found["bbox"])), int(found["x_wconf"][0]))
                for word in line
                if (text := "".join(word.itertext()).strip()) and (found := _properties(word))
            ]
            if words and "baseline" in about:  # rotated lines have none
                (slope, offset), (x0, _, x1, y1) = about["baseline"], about["bbox"]
                yield _Row(words, y1 + offset + slope * (x1 - x0) / 2, about["x_size"][0], index)


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    entries = (entry.split() for entry in element.attrib["title"].split(";"))
    return {name: [float(value) for value in values] for name, *values in entries}


def _even_out_heights(rows: list[_Row]) -> None:
    """Rows of one type measure a little differently, and the layout is read from changes of size."""
    if rows:
        usual = median(row.height for row in rows for _ in row.words)
        for row in rows:
            row.height = usual if abs(row.height / usual - 1) < _SIZE_NOISE else row.height


def _phrases(row: _Row, grey: Grey, to_page: pymupdf.Matrix, scale: float) -> list[list[Word]]:
    size = row.height * _SIZE_PER_ROW_HEIGHT
    phrases: list[list[Word]] = []
    end = -math.inf
    for reading in row.words:
        if text := _trusted(reading, grey):
            x0, _, x1, _ = reading.box
            if x0 - end > _COLUMN_GAP * size:
                phrases.append([])
            box = _on_page((x0, row.baseline - 0.8 * size, x1, row.baseline + 0.2 * size), to_page)
            phrases[-1].append(Word(text, *box, size / scale))
            end = x1
    return phrases


def _on_page(box: Box, to_page: pymupdf.Matrix) -> Box:
    rect = pymupdf.Rect(box) * to_page
    return rect.x0, rect.y0, rect.x1, rect.y1


def _trusted(reading: _Reading, grey: Grey) -> str:
    text = reading.text
    if _CITATION.fullmatch(text):
        return text
    if _LETTER_FOR_DIGIT.fullmatch(text) and "." in text.rstrip("."):
        return UNREADABLE
    if not _NUMBER.fullmatch(text):
        return text if reading.confidence >= _LEAST_WORD_CONFIDENCE or sum(map(str.isalpha, text)) > 2 else ""
    x0, y0, x1, y1 = reading.box
    is_sound = reading.confidence >= _LEAST_NUMBER_CONFIDENCE and agrees(text, glyph_shapes(grey[y0:y1, x0:x1]))
    return text if is_sound else UNREADABLE


def agrees(number: str, shapes: str) -> bool:
    """Whether a number has every decimal point that its picture shows. Tesseract is sure of `848` where `84.8` stands."""
    return shapes.strip(".").count(".") <= sum(number.strip(".,").count(mark) for mark in ".,") and (
        not shapes.startswith(".") or number.startswith(".")
    )
