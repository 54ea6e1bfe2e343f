"""Saves a small warehouse of the current format, with a row in every stored table, for later releases to open."""

import gzip
import sys
import tempfile
from pathlib import Path

from attackbase.schemas.home import Home
from attackbase.schemas.relations import TABLES
from attackbase.warehouse.engine import FORMAT_VERSION
from attackbase.warehouse.publish import edit
from attackbase.warehouse.rows import put

TARGET = Path(__file__).parents[1] / "tests" / "warehouse" / "formats" / f"{FORMAT_VERSION}.duckdb.gz"
SAMPLES = {
    "VARCHAR": "{}",  # also valid where the text is JSON
    "VARCHAR[]": ["x"],
    "BOOLEAN": False,
    "INTEGER": 1,
    "BIGINT": 1,
    "DOUBLE": 0.5,
    "DOUBLE[]": [1, 2, 3, 4],
    "DATE": "2026-01-02",
    "TIMESTAMP": "2026-01-02 03:04:05",
}


def main() -> None:
    if TARGET.exists():
        sys.exit(f"{TARGET.name} exists, and a released format is never rewritten")
    with tempfile.TemporaryDirectory() as folder:
        home = Home(Path(folder))
        with edit(home, "freeze") as db:
            for table in TABLES:
                put(
                    db,
                    table,
                    [{c.name: next(iter(c.values)) if c.values else SAMPLES[c.sql_type] for c in table.columns}],
                )
        TARGET.parent.mkdir(exist_ok=True)
        TARGET.write_bytes(gzip.compress(home.warehouse.read_bytes(), mtime=0))


if __name__ == "__main__":
    main()
