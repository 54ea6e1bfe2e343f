"""One run of Tesseract. Its hOCR output is the one that gives baselines and type sizes."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

import pytesseract
from PIL import Image

from ....schemas.errors import PaperError
from .pixels import Grey

DPI = 300  # at 200, several times as many numbers are misread

_TIMEOUT_SECONDS = 120


@dataclass(slots=True)
class Reading:
    text: str
    box: tuple[int, ...]  # pixels
    confidence: int


@dataclass(slots=True)
class Row:
    words: list[Reading]
    baseline: float
    height: float
    paragraph: int


def read_rows(grey: Grey, segmentation: int) -> list[Row]:
    return list(_rows(_hocr(grey, segmentation)))


def _hocr(grey: Grey, segmentation: int) -> bytes | str:
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # papers are already read side by side; more threads only spin
    image = Image.fromarray(grey)
    image.format = "BMP"  # spares compressing a temporary file
    try:
        options = f"--psm {segmentation} --dpi {DPI}"
        return pytesseract.image_to_pdf_or_hocr(image, config=options, extension="hocr", timeout=_TIMEOUT_SECONDS)
    except pytesseract.TesseractError as error:
        raise PaperError(f"Tesseract failed: {error.message}") from error
    except RuntimeError as error:
        raise PaperError(f"Tesseract took more than {_TIMEOUT_SECONDS} seconds") from error


def _rows(hocr: bytes | str) -> Iterator[Row]:
    for index, paragraph in enumerate(ElementTree.fromstring(hocr).iterfind(".//{*}p")):
        for line in paragraph:
            about = _properties(line)
            words = [
                Reading(text, tuple(map(int, found["bbox"])), int(found["x_wconf"][0]))
                for word in line
                if (text := "".join(word.itertext()).strip()) and (found := _properties(word))
            ]
            if words and "baseline" in about:  # rotated lines have none
                (slope, offset), (x0, _, x1, y1) = about["baseline"], about["bbox"]
                yield Row(words, y1 + offset + slope * (x1 - x0) / 2, max(about["x_size"][0], 1), index)


def _properties(element: ElementTree.Element) -> dict[str, list[float]]:
    entries = (entry.split() for entry in element.attrib["title"].split(";"))
    return {name: [float(value) for value in values] for name, *values in entries}
