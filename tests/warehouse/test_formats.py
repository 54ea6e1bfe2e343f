"""A warehouse of every released format opens whole."""

import gzip
from pathlib import Path

import pytest
from attackbase.schemas.home import Home
from attackbase.schemas.relations import TABLES
from attackbase.warehouse import connect
from attackbase.warehouse.engine import FORMAT_VERSION, open_file, select
from attackbase.warehouse.publish import create, edit

COLUMNS = "SELECT schema_name, table_name, column_name, data_type FROM duckdb_columns() WHERE NOT internal ORDER BY ALL"


def released(version, folder):
    home = Home(folder)
    packed = Path(__file__).with_name("formats") / f"{version}.duckdb.gz"
    home.warehouse.write_bytes(gzip.decompress(packed.read_bytes()))
    return home


def test_no_table_changes_without_a_new_format(tmp_path):
    create(Home(tmp_path / "new"), "test", with_starter=False)
    with connect(tmp_path / "new") as new, connect(released(FORMAT_VERSION, tmp_path)) as frozen:
        assert select(new, COLUMNS) == select(frozen, COLUMNS), (
            "raise FORMAT_VERSION, then run scripts/freeze_format.py"
        )


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_every_stored_value_survives_opening_and_writing(version, tmp_path):
    home = released(version, tmp_path)
    with open_file(home.warehouse, read_only=True) as db:
        names = {f"{c['schema_name']}.{c['table_name']}".removeprefix("main.") for c in select(db, COLUMNS)}
        before = {table.name: select(db, f"FROM {table.name}") for table in TABLES if table.name in names}
    with edit(home, "test"):
        pass
    with connect(home) as db:
        for name, [row] in before.items():
            [after] = select(db, f"FROM {name}")
            assert {column: after[column] for column in row} == row
