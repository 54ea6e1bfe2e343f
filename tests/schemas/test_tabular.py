import csv
import io

import pytest
from attackbase.schemas.tabular import UnreadableFileError, read_table, read_text
from hypothesis import given
from hypothesis import strategies as st

COLUMNS = {"title": ["document title"], "year": ["date"]}


def rows(text):
    return [(row.line, row.cells) for row in read_table(text, COLUMNS, ["title"]).rows]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_any_usual_encoding_gives_the_same_text(tmp_path, encoding, newline):
    text = "title,authors\nA “naïve” model – again,Zoë Müller\n"
    (tmp_path / "a").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_text(tmp_path / "a", 1) == text


def test_the_header_is_found_below_a_title_and_lines_are_counted():
    text = 'sep=;\nTitle\n;;\nDOCUMENT_TITLE; Date ;Year\n"One\nmore";2001;\n;;\nTwo;2002;2003\n'
    assert rows(text) == [(5, {"title": "One\nmore", "year": "2001"}), (8, {"title": "Two", "year": "2003"})]


def test_a_single_column_keeps_its_commas():
    assert rows("Title\nOne, two\n") == [(2, {"title": "One, two"})]


def test_a_bad_row_costs_no_other():
    table = read_table('title,year\n"Open,2001\nA, B,2002\n"Good",2003\n', COLUMNS, ["title"])
    assert [row.cells["year"] for row in table.rows] == ["2001", "2003"]
    assert [problem.line for problem in table.problems] == [3]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"x" * 2000, "the limit is"), (b"PK\x03\x04\0\0\x81\x8d\0", "not text")]
)
def test_an_unusable_file_names_the_cause(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(UnreadableFileError, match=cause):
        read_text(tmp_path / "a", 0.001)


@given(st.lists(st.text('ab,;\t|"\n é', min_size=1).map(str.strip).filter(bool)), st.sampled_from(",;\t|"))
def test_what_a_spreadsheet_writes_is_read_back(titles, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("title", "year"), *((title, 2020) for title in titles)])
    assert [cells["title"] for _, cells in rows(file.getvalue())] == titles


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_few_chinese_characters_are_not_taken_for_western_ones(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("system,family\n模型,evasion\n", encoding=encoding)
    assert "模型" in read_text(tmp_path / "a.csv", 1)
