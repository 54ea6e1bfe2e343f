import pytest
from attackbase.extractors.text.sections import FRONT_MATTER, Heading, Numbering, Outline
from attackbase.extractors.text.sentences import (
    Paragraph,
    PrintedLine,
    join_lines,
    plain_letters,
    sentence_spans,
    sentences_of,
    spellings_in,
)
from hypothesis import given
from hypothesis import strategies as st


@pytest.mark.parametrize(
    "sentences",
    [
        ["Kite et al. (2031) reach 9.5% in Fig. 3, e.g. On boats.", "We do not."],
        ["It fell to 0.3.", "12 boats sank (see Sec. 4).", "Why?", "“Luck.”", "Perhaps."],
        ["We attack model B.", "It fails."],
        ["1. Light the lantern.", "• Wait"],
    ],
)
def test_sentence_boundaries(sentences):
    text = " ".join(sentences)
    assert [text[start:end] for start, end in sentence_spans(text)] == sentences


@pytest.mark.parametrize(
    ("lines", "joined"),
    [
        (["a pertur-", "bation"], "a perturbation"),
        (["a black-", "box attack"], "a black-box attack"),
        (["on CIFAR-", "10"], "on CIFAR-10"),
        (["a GAN-", "made face"], "a GAN-made face"),
        (["from 10–", "20"], "from 10–20"),
        (["lan\xad", "tern"], "lantern"),
    ],
)
def test_broken_words(lines, joined):
    assert join_lines(lines, spellings_in("Black-box access"))[0] == joined


def test_ligatures_and_loose_accents():
    assert plain_letters("eﬃcient\xa0T¨urme") == "efficient Türme"


@given(st.lists(st.lists(st.sampled_from(["We", "ran.", "al.", "Fig.", "lan-", "tern", "•"]), max_size=5), min_size=1))
def test_every_number_leads_back_to_its_line(fillers):
    lines = [PrintedLine(" ".join([*words[:2], f"{page}%", *words[2:]]), page) for page, words in enumerate(fillers, 1)]
    pages = {
        int(sentence.text[:offset].split()[-1].rpartition("-")[2]): sentence.fragment_at(offset).page
        for sentence in sentences_of(Paragraph(lines), FRONT_MATTER, 0, frozenset())
        for offset, character in enumerate(sentence.text)
        if character == "%"
    }
    assert pages == {line.page: line.page for line in lines}


@pytest.mark.parametrize(
    "levels",
    [
        {"1 One": 1, "1.1 Part": 2, "2 Two": 1, "1. An item": None, "19 Boats": None, "A Proofs": 1, "A.1 First": 2},
        {"I. ONE": 1, "A. Part": 2, "B. Part": 2, "II. TWO": 1, "II-A Part": 2, "III. X": 1, "IV. Y": 1, "V. Z": 1},
    ],
)
def test_heading_levels(levels):
    numbering = Numbering()
    assert {text: numbering.level(text) for text in levels} == levels


@pytest.mark.parametrize(
    ("parent", "child", "kind"),
    [
        ("5 Experiments", "5.1 Experimental Setup", "setup"),
        ("5 Experiments", "5.2 Transfer", "results"),
        ("2 Background", "2.3 Threat Model", "threat_model"),
        ("2 Related Work", "2.1 Evaluation of defences", "related_work"),
    ],
)
def test_a_subsection_inherits_unless_its_heading_says_otherwise(parent, child, kind):
    outline = Outline()
    outline.enter(Heading(parent, 1))
    outline.enter(Heading(child, 2))
    assert outline.section.kind == kind
