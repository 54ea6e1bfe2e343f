import gzip

import numpy as np
import pytest
from attackbase.lab import data as reading
from attackbase.lab.data import load_data
from attackbase.schemas.errors import AttackbaseError

SAVED = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ",").encode("cp1252"),
    "tabs in UTF-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "a title and empty rows": lambda text: ("Mail of May\n\n" + text.replace("\n", "\r\n,,,,\r\n")).encode("utf-8-sig"),
    "mixed case": lambda text: (text.replace("kind", "Kind")[:-4] + "SPAM").encode(),
    "an unnamed index": lambda text: ("," + text.replace("\n", "\n7,")).encode(),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(table, blobs, save):
    table.write_bytes(save(table.read_text()))
    data = load_data(table, "kind")
    assert data.columns == ("links", "bytes", "hour", "day")
    assert (data.x == blobs[0]).all()
    assert data.y.tolist() == ["ham", "spam"] * 200


def test_gzipped_tables_ignored_columns_and_arrays(table, blobs, tmp_path):
    (zipped := tmp_path / "mail.csv.gz").write_bytes(gzip.compress(table.read_bytes()))
    assert (load_data(zipped, "kind", ["hour", "DAY"]).x == blobs[0][:, :2]).all()
    np.savez(tmp_path / "images.npz", pixels=blobs[0].reshape(-1, 2, 2), digit=blobs[1] * 1.0)
    images = load_data(tmp_path / "images.npz", "digit")
    assert (images.shape, images.y[:2].tolist(), images.y.dtype.kind) == ((2, 2), [0, 1], "i")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,many,1,1,ham", "line 402: 'bytes' is 'many', not a number"),
        ("1,,1,1,ham", "line 402: 'bytes' is empty"),
        ("1,1,inf,1,ham", "line 402: 'hour' is 'inf'"),
        ("1,1,1,1,", "line 402 has no 'kind'"),
        ("1,1,1,1,1,ham", "line 402: it has 6 cells"),
    ],
)
def test_a_bad_row_is_named(table, row, message):
    table.write_text(f"{table.read_text()}\n{row}")
    with pytest.raises(AttackbaseError, match=message):
        load_data(table, "kind")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "no header with a column 'y'"),
        ("a.csv", b"x,y\n1,0\n2,1", "2 rows"),
        ("a.csv", b"x,y\n" + b"1,0\n" * 30, "every row has the label 0"),
        ("a.csv", b"x,y\n" + b"".join(b"1,%d.5\n" % n for n in range(30)), "no classes"),
        ("a.csv", b"y\n" + b"0\n1\n" * 15, "no columns of features"),
        ("a.csv", b"x_1,X1,y\n1,1,0", "several columns are named"),
        ("a.csv.gz", gzip.compress(b"x,y\n" * 50)[:-9], "not a whole gzip file"),
        ("a.npz", b"x,y", "not an NPZ file"),
        ("a.pkl", b"", "it is a pickle"),
    ],
    ids=range(9),
)
def test_an_unusable_file_gets_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(AttackbaseError, match=message):
        load_data(tmp_path / name, "y")


def test_objects_in_an_archive_are_not_unpickled(tmp_path):
    np.savez(tmp_path / "a.npz", x=np.ones((30, 2), object), y=np.arange(30) % 2)
    with pytest.raises(AttackbaseError, match="plain arrays"):
        load_data(tmp_path / "a.npz", "y")


def test_a_table_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_TABLE_MB", 1)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"1,0\n" * 300_000))
    with pytest.raises(AttackbaseError, match="more than 1 MB"):
        load_data(tmp_path / "a.csv.gz", "y")
