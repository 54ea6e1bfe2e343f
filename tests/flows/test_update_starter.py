import duckdb
from attackbase.curation import correct
from attackbase.flows import read_status, update_starter
from attackbase.schemas.home import Home
from attackbase.warehouse import starter
from attackbase.warehouse.publish import create
from small_starter import write_part


def ship(folder, monkeypatch, version, paper_ids):
    folder.mkdir()
    monkeypatch.setattr(starter, "FOLDER", write_part(folder, f"list_contains({paper_ids}, paper_id)", f"'{version}'"))


def test_newer_starter_data_replaces_the_old_and_the_users_work_stays(program, folder, tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO", "attackbase")
    query = f"SELECT DISTINCT extraction_id[9:] FROM '{starter.FOLDER}/measurements.parquet' WHERE NOT is_plotted"
    dropped, kept, added = [paper_id for (paper_id,) in duckdb.sql(f"{query} ORDER BY 1 LIMIT 3").fetchall()]
    home = Home(program.home)
    ship(tmp_path / "old", monkeypatch, "1", [dropped, kept])
    create(home, "test", with_starter=True)
    program("ingest", folder)
    assert read_status(home)["newer_starter"] is None
    number = program.column("SELECT min(measurement_id) FROM measurements WHERE paper_id = ? AND NOT is_plotted", kept)
    correct(home, number[0], "checked", {"dataset": "Our own"})
    mined = program.rows("FROM measurements WHERE origin = 'mined' ORDER BY measurement_id")

    ship(tmp_path / "new", monkeypatch, "2", [kept, added])
    assert read_status(home)["newer_starter"] == {"version": "2", "n_papers": 2}
    assert update_starter(home) == {"version": "2", "n_papers": 2, "n_new": 1}
    assert read_status(home)["newer_starter"] is None
    assert program.column("SELECT DISTINCT paper_id FROM measurements WHERE origin = 'starter' ORDER BY 1") == [
        kept,
        added,
    ]
    assert program.rows("FROM papers WHERE paper_id = ?", dropped) == []
    assert program.column("SELECT pdf_urls[1][:8] FROM papers WHERE paper_id = ?", added) == ["https://"]
    assert program.column("SELECT measurement_id FROM measurements WHERE dataset = 'Our own'") == number
    assert program.rows("FROM measurements WHERE origin = 'mined' ORDER BY measurement_id") == mined != []
    assert "Loading the 2 papers of the starter data" in caplog.text
