"""How many labelled table cells the table reader finds in the right table, and at what cost.

python -P benchmarks/table_cells.py ../shared/corpus/tune [--misses] [--ocr] [--peer]
"""

import argparse
import re
import sys
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pymupdf
import yaml
from attackbase.extractors.numbers import numbers_in
from attackbase.extractors.pdf.ocr import PageReader
from attackbase.extractors.pdf.page import read_page
from attackbase.extractors.pdf.tables import find_tables, join_continued
from attackbase.schemas.document import Table

MIN_FOUND = 0.90
Label = dict[str, Any]


def place(label: str) -> str:
    """`TABLE IV` and `Table IV`, or `Tab. 4` and `Table 4(b)`, are one place."""
    found = re.search(r"(tab|fig)[a-z]*\.?\s*([a-z]?\.?\d+|[a-z]+)", label.lower())
    return f"{found[1]} {found[2].replace('.', '')}" if found else label


def holds(texts: Iterable[str], cell: Label) -> bool:
    """Whether the labelled number stands whole in one of the texts."""
    printed = str(cell["printed"]).lstrip("-−+")
    return any(text == printed or printed in (n.printed.lstrip("-") for n in numbers_in(text)) for text in texts)


def read_tables(source: pymupdf.Document, use_ocr: bool) -> list[Table]:
    if use_ocr:
        reader = PageReader(source, use_ocr=True)
        found = (reader.tables(reader.page(index)) for index in range(source.page_count))
    else:
        found = (find_tables(read_page(page)) for page in source)
    return join_continued([table for page in found for table in page.tables])


def count_own(tables: list[Table], label: Label, cells: list[Label], totals: Counter[str]) -> list[str]:
    """Adds to the totals and returns the misses."""
    misses = []
    for cell in cells:
        right = [t for t in tables if t.page == cell["page"] and place(t.label) == place(cell["where"])]
        if holds((own.text for table in right for own in table.cells), cell):
            totals["found"] += 1
        else:
            totals["no grid"] += not right
            misses.append(f"p{cell['page']} {cell['where']} {cell['printed']}" + ("" if right else " (no grid)"))
    listed = {place(name) for key in ("rate_tables", "other_tables") for name in label.get(key) or ()}
    read = {place(table.label) for table in tables}
    totals.update({"listed": len(listed), "read": len(listed & read), "unlisted": len(read - listed) if listed else 0})
    return misses + [f"{name} not read" for name in sorted(listed - read)]


def count_peer(source: pymupdf.Document, cells: list[Label], totals: Counter[str]) -> None:
    """Its tables have no labels, so a cell of any table on the page counts."""
    import pymupdf4llm

    for page in sorted({cell["page"] for cell in cells}):
        markdown = str(pymupdf4llm.to_markdown(source, pages=[page - 1], use_ocr=False))
        rows = (line for line in markdown.splitlines() if line.startswith("|"))
        plain = (re.sub(r"[*_`]|</?\w+>", "", row.replace("<br>", " ")) for row in rows)
        texts = [re.sub(r"(?<=\d) ?\. ?(?=\d)", ".", text.strip()) for row in plain for text in row.split("|")]
        totals["peer found"] += sum(holds(texts, cell) for cell in cells if cell["page"] == page)
        totals["peer pages"] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with pdf/ and labels/")
    parser.add_argument("--misses", action="store_true", help="list what was not found")
    parser.add_argument("--ocr", action="store_true", help="also read scans and pictured tables")
    parser.add_argument("--peer", action="store_true", help="count the same cells for pymupdf4llm (slow)")
    options = parser.parse_args()
    pymupdf.TOOLS.mupdf_display_errors(False)
    totals: Counter[str] = Counter()
    seconds = peer_seconds = 0.0
    for path in sorted((options.corpus / "labels").glob("*.yaml")):
        label = yaml.safe_load(path.read_text(encoding="utf-8"))
        sampled = (cell for record in label.get("records") or () for cell in record.get("cells") or ())
        cells = [cell for cell in sampled if place(cell["where"]).startswith("tab")]
        with pymupdf.open(options.corpus / "pdf" / label["file"]) as source:
            start = time.process_time()
            tables = read_tables(source, options.ocr)
            seconds += time.process_time() - start
            totals.update(pages=source.page_count, cells=len(cells), papers=1)
            for miss in count_own(tables, label, cells, totals):
                if options.misses:
                    print(path.stem, miss)
            if options.peer:
                start = time.process_time()
                count_peer(source, cells, totals)
                peer_seconds += time.process_time() - start
    if not (n_cells := totals["cells"]):
        parser.error(f"{options.corpus / 'labels'} has no labelled table cells")
    print(f"{totals['papers']} papers, {totals['pages']} pages")
    print(f"cells found in the right table: {totals['found']} of {n_cells} ({totals['found'] / n_cells:.1%})")
    print(f"cells missed because their table gave no grid: {totals['no grid']}")
    print(f"listed tables read: {totals['read']} of {totals['listed']}; read but not listed: {totals['unlisted']}")
    print(f"CPU per page{', without Tesseract' * options.ocr}: {seconds / totals['pages']:.3f} s")
    if options.peer:
        print(f"pymupdf4llm, in any table of the page: {totals['peer found']} ({totals['peer found'] / n_cells:.1%})")
        print(f"pymupdf4llm, CPU per page: {peer_seconds / totals['peer pages']:.2f} s on {totals['peer pages']} pages")
    return int(totals["found"] < MIN_FOUND * n_cells)


if __name__ == "__main__":
    sys.exit(main())
