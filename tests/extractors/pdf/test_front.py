import pytest
from attackbase.extractors.parse import parse
from attackbase.schemas.document import Citation
from typeset import LEFT, RIGHT, TITLE, first_page, new_pdf, prose, put

AUTHORS = ("Ann Example", "Bo van Sample")


def test_a_first_page_gives_the_whole_citation():
    pdf = new_pdf()
    page = first_page(pdf, "Paper Lanterns Mislead\nImaginary Harbour Cameras")
    put(page, LEFT, 50, "lanterns", size=24)  # a journal's logo
    put(page, LEFT, 700, "TOY '31, May 3-5, 2031, Nowhere", "https://doi.org/10.9999/Toy.31.7", size=7)
    page.insert_text((30, 560), "arXiv:3012.01234v2 [cs.CR] 9 Dec 2030", fontsize=20, rotate=90)
    assert parse(pdf.tobytes()).citation == Citation(TITLE, AUTHORS, 2031, "TOY", "10.9999/toy.31.7", "3012.01234")


def test_what_the_text_cites_is_not_the_papers_own():
    pdf = new_pdf()
    page = first_page(pdf)
    put(page, RIGHT, 220, *prose(), "Published at KITE 2019, see doi:10.9999/kite.1 or", "arXiv:1901.00001", *prose())
    assert parse(pdf.tobytes()).citation == Citation(TITLE, AUTHORS)


def test_a_cover_sheet_gives_the_year_and_the_next_page_the_authors():
    pdf = new_pdf(2)
    put(pdf[0], 60, 200, TITLE, size=20)
    put(pdf[0], 60, 400, "August 3-5, 2031, Nowhere", size=14)
    first_page(pdf, index=1)
    assert parse(pdf.tobytes()).citation == Citation(TITLE, AUTHORS, 2031)


@pytest.mark.parametrize(
    "printed", [f"{TITLE}\n(Supplementary Material)", f"Supplementary Material for\n{TITLE}", f"Appendix:\n{TITLE}"]
)
def test_a_supplement_has_the_main_papers_title(printed):
    pdf = new_pdf()
    first_page(pdf, printed)
    document = parse(pdf.tobytes())
    assert (document.citation.title, document.is_supplement) == (TITLE, True)
