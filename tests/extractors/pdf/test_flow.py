import pymupdf
import pytest
from attackbase.extractors.parse import parse
from attackbase.extractors.pdf.rows import Turn
from attackbase.schemas.document import SectionKind
from hypothesis import given
from hypothesis import strategies as st
from typeset import FILLER, LEFT, RIGHT, first_page, heading, new_pdf, prose, put, results_table, sentence_with, texts


def read(pdf):
    return parse(pdf.tobytes(), use_ocr=False)


def test_a_sentence_runs_through_columns_pages_and_floats():
    pdf = new_pdf(2)
    page = pdf[0]
    # The right column is printed first.
    put(
        page,
        RIGHT,
        100,
        "second column where the sentence still goes on and",
        "on until it reaches the very last line of this page in",
    )
    put(
        page,
        LEFT,
        100,
        *prose(),
        "Lanterns fool the cameras in the first column and in",
        "many other places besides, such as the foot of the",
    )
    put(page, LEFT, 700, "1 A footnote stands under the first column.", size=8)
    page = pdf[1]
    put(page, LEFT + 20, 110, "Share fooled", "0.25", "0.50", size=7)
    put(page, LEFT, 200, "Figure 2: Lanterns by night. More is worse.", size=9)
    put(page, LEFT, 240, "87.5% of all trials that we ran on the second page.", *prose())

    document = read(pdf)

    sentence = sentence_with(document, "87.5%")
    assert sentence.text.startswith("Lanterns fool")
    assert "foot of the second column" in sentence.text
    assert "this page in 87.5% of" in sentence.text
    fragment = sentence.fragment_at(sentence.text.index("87.5"))
    assert (sentence.page, fragment.page) == (1, 2)
    assert "87.5%" in page.get_textbox(fragment.box)
    assert [s.text for s in document.sentences if s.caption_of == "Figure 2"] == [
        "Lanterns by night.",
        "More is worse.",
    ]
    assert sentence_with(document, "Share fooled").location == "Figure 2"
    assert not any("0.25" in text for text in texts(document))


def test_heads_page_numbers_and_line_numbers_are_dropped():
    pdf = new_pdf(4)
    for number, page in enumerate(pdf, 1):
        put(page, LEFT, 40, f"Annals of Invented Results and Other Things, page {number}")
        put(page, 300, 760, str(number))
        put(page, LEFT, 130, *prose(30))
        put(page, 30, 130, *(str(30 * number + line) for line in range(30)))
    text = " ".join(texts(read(pdf)))
    assert text.count("stone pier") == 4
    assert "Annals" not in text
    assert not any(map(str.isdigit, text))


@pytest.fixture(scope="module")
def sectioned():
    pdf = new_pdf(2)
    page = first_page(pdf)
    y = heading(page, RIGHT, heading(page, RIGHT, 200, "2 Evaluation"), "2.1 Night trials")
    y = put(page, RIGHT, y, *prose(), "Table 1 has the results of the trials by night.")
    put(page, RIGHT, y, "Threat model.", font="tibo")
    y = put(page, RIGHT + 66, y, "The attacker owns a single lantern and")
    y = put(page, RIGHT, y, FILLER, "the dark.")
    put(page, RIGHT, heading(page, RIGHT, y, "3 Conclusion"), "Lanterns are a danger to all the harbour cameras.")
    page = pdf[1]
    put(page, 150, 90, "Table 1: Success rate (%).")
    results_table(page, 100, [("Attack", "Day", "Night"), ("Red", "12.5", "80.1"), ("Blue", "14.0", "91.3")])
    y = put(
        page, LEFT, heading(page, LEFT, 220, "References"), "[1] A. Nobody. A cited work on kites and string. 1999."
    )
    put(page, LEFT, heading(page, LEFT, y, "A More trials"), "Green lanterns were tried on one rainy evening too.")
    return read(pdf)


@pytest.mark.parametrize(
    ("words", "title", "kind", "is_appendix"),
    [
        ("has the results", "2 Evaluation / 2.1 Night trials", SectionKind.RESULTS, False),
        ("single lantern", "2 Evaluation / 2.1 Night trials / Threat model", SectionKind.THREAT_MODEL, False),
        ("a danger", "3 Conclusion", SectionKind.CONCLUSION, False),
        ("Green lanterns", "A More trials", SectionKind.OTHER, True),
    ],
)
def test_sections(sectioned, words, title, kind, is_appendix):
    section = sentence_with(sectioned, words).section
    assert (section.heading, section.kind, section.is_appendix) == (title, kind, is_appendix)


def test_references_and_table_words_make_no_sentences(sectioned):
    assert not any("kites" in text or "91.3" in text for text in texts(sectioned))


def test_a_table_belongs_to_the_section_that_names_it(sectioned):
    assert [table.section.heading for table in sectioned.tables] == ["2 Evaluation / 2.1 Night trials"]


@pytest.mark.parametrize("label", ["", "Abstract. ", "Abstract: "])
def test_the_abstract_with_or_without_a_label(label):
    pdf = new_pdf()
    put(pdf[0], 90, 90, "Paper Lanterns and Harbour Cameras", size=17)
    y = put(pdf[0], LEFT, 200, label + prose()[0], *prose(6)[1:], size=9)
    y = put(pdf[0], LEFT, y + 8, "Keywords: lanterns, cameras, boats, piers, nights", size=9)
    put(pdf[0], LEFT, heading(pdf[0], LEFT, y, "1 Introduction"), *prose(12))
    assert read(pdf).abstract == " ".join(prose(6))


def test_a_sideways_page_is_read_and_keeps_its_own_coordinates():
    pdf = new_pdf()
    for index, line in enumerate([*prose(), "Sideways lanterns fool 42.5% of the cameras."]):
        pdf[0].insert_text((100 + 12 * index, 700), line, fontname="tiro", fontsize=10, rotate=90)
    (fragment,) = sentence_with(read(pdf), "42.5%").fragments
    assert pymupdf.Rect(fragment.box).intersects(pdf[0].search_for("42.5%")[0])


@given(st.sampled_from([0, 90, 180, 270]), st.tuples(*[st.integers(0, 600)] * 4))
def test_a_turn_can_be_undone(angle, box):
    turn = Turn(angle, 612, 792)
    assert turn.undone(turn.applied(box)) == box
