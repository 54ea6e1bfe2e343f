"""How often the parser reads a paper's title, year and first author as the corpus manifest has them.

    python benchmarks/citations.py ../shared/corpus [--no-ocr]

Misses are listed for `tune` and `versions` only, so that `check` stays unseen.
"""

import argparse
import csv
import re
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path

import pymupdf
from attackbase.extractors.parse import parse
from attackbase.extractors.text.imprint import main_title
from attackbase.schemas.document import Citation
from attackbase.schemas.errors import PaperError

FOLDERS = {"tune": "tune/pdf", "check": "check/pdf", "versions": "versions"}
UNSEEN = "check"


def letters(text: str | None) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", text or "").casefold())


def prints_year(path: Path, year: str) -> bool:
    """Whether the year stands anywhere on the first page. That overcounts: it may be a cited work's."""
    with pymupdf.open(path) as source:
        return bool(re.search(rf"(?<![\w.]){year}(?!\d)", str(source[0].get_text())))


def judge(found: Citation, row: dict[str, str], path: Path) -> dict[str, bool]:
    checks = {
        "title": letters(found.title) == letters(main_title(row["title"])[0]),
        "first author": letters(row["first_author"]) in letters("".join(found.authors[:1])),
    }
    is_right = str(found.year) == row["year"]
    if found.year:
        checks["year, where one is given"] = is_right
    if is_right or prints_year(path, row["year"]):
        checks["year, where it is printed"] = is_right
    return checks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder with manifest.csv")
    parser.add_argument("--no-ocr", action="store_true")
    options = parser.parse_args()
    with (options.corpus / "manifest.csv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["part"] in FOLDERS]

    totals: dict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
    for row in rows:
        path = options.corpus / FOLDERS[row["part"]] / row["file"]
        try:
            found = parse(path.read_bytes(), use_ocr=not options.no_ocr).citation
        except PaperError:
            found = Citation()
        for name, is_right in judge(found, row, path).items():
            totals[row["part"], name][is_right] += 1
            if not is_right and row["part"] != UNSEEN:
                print(f"miss: {row['file']}: {name}: {found.title!r}, {found.authors[:1]}, {found.year}")
    for (part, name), counts in sorted(totals.items()):
        print(f"{part:9} {name:26} {counts[True]:3} of {counts.total():3}  {counts[True] / counts.total():.0%}")


if __name__ == "__main__":
    main()
