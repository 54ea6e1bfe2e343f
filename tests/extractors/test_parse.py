import pymupdf
import pytest
from attackbase.extractors.parse import parse
from attackbase.schemas.errors import PaperError
from typeset import TITLE, first_page, new_pdf


def paper(n_pages=3, **options):
    pdf = new_pdf(n_pages)
    for index in range(n_pages):
        first_page(pdf, index=index)
    return pdf.tobytes(**options)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"\n<!DOCTYPE html><html><body>Please sign in</body></html>", "HTML page"),
        (b"PK\x03\x04 a zip archive", "not a PDF"),
        (b"%PDF-1.7\n", "truncated"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(content, cause, capfd):
    with pytest.raises(PaperError, match=cause):
        parse(content)
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("share", [0.05, 0.3, 0.6])
def test_a_truncated_file_is_refused(share, capfd):
    content = paper()
    with pytest.raises(PaperError, match="truncated"):
        parse(content[: int(len(content) * share)])
    assert capfd.readouterr() == ("", "")


def test_a_file_that_lost_its_middle_is_refused():
    content = paper()
    with pytest.raises(PaperError, match="pages are lost"):
        parse(content[: len(content) // 3] + content[len(content) // 2 :])


def test_a_wrong_index_loses_nothing_and_is_repaired():
    content = paper()
    assert parse(content[: content.rindex(b"startxref")] + b"startxref\n7\n%%EOF") == parse(content)


def test_only_a_password_for_reading_stops_the_parser():
    locked = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    assert parse(paper(1, **locked)).citation.title == TITLE
    with pytest.raises(PaperError, match="password"):
        parse(paper(1, user_pw="reader", **locked))


def test_the_page_limit_is_inclusive():
    assert parse(paper(), max_pages=3).n_pages == 3
    with pytest.raises(PaperError, match="3 pages, and the limit is 2"):
        parse(paper(), max_pages=2)


def test_blank_pages_are_not_a_paper():
    with pytest.raises(PaperError, match="no readable text"):
        parse(new_pdf(2).tobytes())


def test_every_version_of_a_paper_has_its_title(shared):
    for version in (shared / "corpus/versions").glob("*.pdf"):
        main = shared / "corpus/tune/pdf" / f"{version.stem.rpartition('-')[0]}.pdf"
        found = parse(version.read_bytes(), use_ocr=False)
        assert found.citation.title == parse(main.read_bytes(), use_ocr=False).citation.title
        assert found.is_supplement == version.stem.endswith("-supp")
