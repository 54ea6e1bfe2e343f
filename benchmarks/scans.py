"""Turn five labelled papers into scans, so that OCR can be ingested and scored like any other part of the corpus.

    python benchmarks/scans.py ../shared/corpus/tune OUT [--compare]

OUT gets pdf/ (pictures only, no text layer) and labels/. `--compare` also reads each scanned page that has a labelled
table, and counts its numbers against those of the text layer.
"""

import argparse
import io
import shutil
from collections import Counter
from pathlib import Path

import pymupdf
import yaml
from attackbase.extractors.numbers import numbers_in
from attackbase.extractors.parse import parse
from attackbase.schemas.document import Cell
from attackbase.schemas.errors import PaperError
from PIL import Image

N_PAPERS = 5
FEWEST_CELLS = 4
MOST_PAGES = 14
DPI = 200
SKEW_DEGREES = 0.4
JPEG_QUALITY = 75


def table_pages(label: dict) -> list[int]:
    """The page of each labelled table cell."""
    cells = (cell for record in label.get("records") or () for cell in record.get("cells") or ())
    return [cell["page"] for cell in cells if str(cell["where"]).lower().startswith("table")]


def choose(corpus: Path) -> list[tuple[Path, dict]]:
    """Evenly spaced, by name, among the short papers with labelled tables."""
    labels = [(path, yaml.safe_load(path.read_text(encoding="utf-8"))) for path in sorted(corpus.glob("labels/*.yaml"))]
    fitting = [
        (path, label)
        for path, label in labels
        if len(table_pages(label)) >= FEWEST_CELLS and len(pymupdf.open(corpus / "pdf" / label["file"])) <= MOST_PAGES
    ]
    return fitting[:: max(len(fitting) // N_PAPERS, 1)][:N_PAPERS]


def scanned(source: pymupdf.Document) -> pymupdf.Document:
    scan = pymupdf.open()
    for page in source:
        picture = page.get_pixmap(dpi=DPI, colorspace=pymupdf.csGRAY).pil_image()
        stream = io.BytesIO()
        picture.rotate(SKEW_DEGREES, Image.Resampling.BICUBIC, fillcolor=255).save(stream, "JPEG", quality=JPEG_QUALITY)
        scan.new_page(width=page.rect.width, height=page.rect.height).insert_image(page.rect, stream=stream.getvalue())
    return scan


def numeric_cells(source: pymupdf.Document, page: int) -> list[Cell]:
    single = pymupdf.open()
    single.insert_pdf(source, from_page=page - 1, to_page=page - 1)
    try:
        tables = parse(single.tobytes()).tables
    except PaperError:
        return []
    return [c for t in tables for c in t.cells if c.column >= t.n_label_columns and numbers_in(c.text)]


def verdict(cell: Cell, read: list[Cell]) -> str:
    box = pymupdf.Rect(cell.box)
    there = [other for other in read if (box.tl + box.br) / 2 in pymupdf.Rect(other.box)]
    if not there:
        return "missing"
    return "right" if numbers_in(there[0].text)[0].value == numbers_in(cell.text)[0].value else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="a folder with pdf/ and labels/")
    parser.add_argument("out", type=Path)
    parser.add_argument("--compare", action="store_true")
    options = parser.parse_args()
    if options.out.resolve() == options.corpus.resolve():
        parser.error("the scans would overwrite the papers")
    for folder in ("pdf", "labels"):
        (options.out / folder).mkdir(parents=True, exist_ok=True)

    totals: Counter[str] = Counter()
    for path, label in choose(options.corpus):
        source = pymupdf.open(options.corpus / "pdf" / label["file"])
        scan = scanned(source)
        scan.save(options.out / "pdf" / label["file"])
        shutil.copyfile(path, options.out / "labels" / path.name)
        counts: Counter[str] = Counter()
        for page in set(table_pages(label)) if options.compare else ():
            read = numeric_cells(scan, page)
            counts.update(verdict(cell, read) for cell in numeric_cells(source, page))
        print(label["file"], f"{len(scan)} pages", *(f"{n} {name}" for name, n in counts.most_common()), sep=", ")
        totals += counts
    if totals:
        print(f"{totals.total()} numeric cells", *(f"{n} {name}" for name, n in totals.most_common()), sep=", ")


if __name__ == "__main__":
    main()
