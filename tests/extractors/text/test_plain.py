import contextlib

import pytest
from attackbase.extractors.parse import parse
from attackbase.extractors.text.latex import without_latex
from attackbase.extractors.text.plain import lost_letters
from attackbase.schemas.errors import PaperError
from hypothesis import given
from hypothesis import strategies as st
from typeset import sentence_with, texts

TABS = "\tDay\t\tNight\nAttack\tNear\tFar\tNear\tFar\nBlack-box\nRed\t$12.5_{\\pm 0.3}$\t9\t80.1\t70"
PIPES = "| | Day | | Night | |\n|Attack|Near|Far|Near|Far|\n|--|--|--|--|--|\n|Black-box|\n|Red|12.5±0.3|9|**80.1**|70|"
PAPER = """Lanterns Mislead Café Cameras

Ann Example, Bo Sample

Abstract

We hang lanterns — red ones — by the café.

1 Results

Red lanterns fool the came-
ras in\f$80.1\\%$ of trials.

Table 1: Success rate.

{table}

References

[1] A. Nobody. Kites. 1999.

Appendix A More trials

Green lanterns fail.
"""


def read(text, encoding="utf-8"):
    return parse(text.encode(encoding), is_text=True)


def test_a_text_paper():
    document = read(PAPER.format(table=TABS))
    assert (document.citation.title, document.citation.year) == ("Lanterns Mislead Café Cameras", None)
    assert document.citation.authors == ("Ann Example", "Bo Sample")
    assert document.abstract == "We hang lanterns — red ones — by the café."
    sentence = sentence_with(document, "80.1")
    assert sentence.text == "Red lanterns fool the cameras in 80.1% of trials."
    assert (sentence.page, sentence.fragment_at(sentence.text.index("80.1")).page) == (1, 2)
    assert sentence_with(document, "Green").section.is_appendix
    assert not any("Kites" in text for text in texts(document))


@pytest.mark.parametrize("grid", [TABS, PIPES])
def test_tables(grid):
    (table,) = read(PAPER.format(table=grid)).tables
    assert (table.label, table.caption, table.page, table.section.kind) == ("Table 1", "Success rate.", 2, "results")
    assert table.column_paths == (("Attack",), ("Day", "Near"), ("Day", "Far"), ("Night", "Near"), ("Night", "Far"))
    assert table.row_paths == (("Black-box", "Red"),)
    assert [cell.text for cell in table.cells] == ["Red", "12.5±0.3", "9", "80.1", "70"]


def test_new_headers_start_a_new_grid():
    tables = read(PAPER.format(table="Attack\tNear\tFar\nRed\t1\t2\nAttack\tHigh\tLow\nRed\t3\t4")).tables
    assert [(t.column_paths[1], t.cells[1].text) for t in tables] == [(("Near",), "1"), (("High",), "3")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_encodings_and_line_ends(encoding):
    text = PAPER.format(table=TABS)
    assert read(text.replace("\n", "\r\n"), encoding) == read(text)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("$\\epsilon=0.1$ and 5\\%", "ϵ=0.1 and 5%"),
        ("\\textbf{9.5}~\\cite{kite}", "9.5"),
        ("$5 and $10", "$5 and $10"),
        ("$\\pm$3", "±3"),
    ],
)
def test_latex_remnants(source, text):
    assert without_latex(source) == text


def test_lost_letters_are_reported():
    with pytest.raises(PaperError, match=r"damaged.*'t'"):
        read("The harbour master lit the lantern. Then it rained. Two boats left.\n".replace("t", " ") * 100)


@pytest.mark.parametrize(
    "sentence", ["Aloha mai kākou, e komo mai. ", "Фонари обманывают камеры. ", "Über Straßen leuchten Laternen. "]
)
def test_other_languages_are_not_damaged(sentence):
    assert lost_letters(sentence * 200) == []


def test_limits_and_binary_files():
    with pytest.raises(PaperError, match="limit is 2"):
        parse(b"One.\fTwo.\fThree.", is_text=True, max_pages=2)
    with pytest.raises(PaperError, match="not plain text"):
        parse(bytes(range(256)) * 8, is_text=True)


SCRAPS = [
    "Table 1: x",
    "a\t1",
    "\t",
    "| a | b |",
    "|--|",
    "1 Results",
    "Abstract",
    "\\frac",
    "$",
    "\f",
    "",
    "#",
    "Fig. 1",
]


@given(st.lists(st.sampled_from(SCRAPS), max_size=12))
def test_any_text_gives_a_sound_document_or_a_paper_error(lines):
    with contextlib.suppress(PaperError):
        document = read("\n".join(lines))
        assert all(s.text and 1 <= s.page <= document.n_pages for s in document.sentences)
        assert all(
            c.row < len(t.row_paths) and c.column < len(t.column_paths) for t in document.tables for c in t.cells
        )


def test_real_text_papers(shared):
    with pytest.raises(PaperError, match="damaged"):
        parse(next(shared.glob("seeds/001_*.txt")).read_bytes(), is_text=True)
    document = parse(next(shared.glob("seeds/004_*.txt")).read_bytes(), is_text=True)
    assert [table.label for table in document.tables] == [f"Table {number}" for number in range(1, 10)]
