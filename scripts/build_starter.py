"""Writes the starter data from a warehouse that the LLM has mined.

    python scripts/build_starter.py HOME

The citations in papers.csv are checked against the papers, so a file that is already listed keeps its citation.
"""

import csv
import sys
from pathlib import Path

from attackbase.schemas.columns import CITATION
from attackbase.schemas.relations import ATTACKS, MEASUREMENTS
from attackbase.warehouse import connect
from attackbase.warehouse.engine import Row, select
from attackbase.warehouse.starter import FOLDER

CHECKED_FIELDS = [*(column.name for column in CITATION), "is_listed_venue"]
# The data holds facts, not prose. Some tables have whole prompts for row labels.
LONGEST_LABEL_WORDS = 10


def main(home: str) -> None:
    with connect(home) as db:
        db.execute("""
            CREATE TEMP VIEW chosen AS FROM extractions
            WHERE extractor = 'llm' AND is_validated AND role <> 'not_relevant' AND NOT is_supplement
        """)
        papers = select(
            db,
            f"SELECT paper_id, {', '.join(CHECKED_FIELDS)}, chosen.role, sha256, model "
            "FROM chosen JOIN papers USING (paper_id) ORDER BY paper_id",
        )
        attacks, measurements = (
            select(
                db,
                f"SELECT paper_id, t.* EXCLUDE extraction_id FROM {table.name} AS t JOIN chosen USING (extraction_id) "
                f"ORDER BY {order}",
            )
            for table, order in (
                (ATTACKS, "ALL"),
                (MEASUREMENTS, "paper_id, page, location, box[2], box[1], measurement_id"),
            )
        )
    checked = checked_citations()
    write("papers", [paper | checked.get(paper["sha256"], {}) for paper in papers])
    write("attacks", attacks)
    write("measurements", [as_fact(row) for row in measurements])
    print(f"{len(papers)} papers, {sum(p['sha256'] not in checked for p in papers)} with a citation still to check")


def checked_citations() -> dict[str, Row]:
    if not (FOLDER / "papers.csv").exists():
        return {}
    with (FOLDER / "papers.csv").open(encoding="utf-8", newline="") as file:
        return {row["sha256"]: {name: row[name] for name in CHECKED_FIELDS} for row in csv.DictReader(file)}


def as_fact(row: Row) -> Row:
    labels = {name: row[name] and shortened(row[name]) for name in ("row_label", "column_label")}
    # An id of its own, since a user may mine the same file with the same extractor.
    return row | labels | {"measurement_id": "s" + row["measurement_id"][1:]}


def shortened(label: str) -> str:
    parts = [part.split() for part in label.split(" / ")]
    return " / ".join(" ".join(words if len(words) <= LONGEST_LABEL_WORDS else [*words[:5], "…"]) for words in parts)


def write(name: str, rows: list[Row]) -> None:
    Path.mkdir(FOLDER, exist_ok=True)
    with (FOLDER / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(sys.argv[1])
