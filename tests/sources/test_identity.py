from dataclasses import replace

import pytest
from attackbase.schemas.document import Citation
from attackbase.sources.identity import PaperIndex, normal_arxiv_id, normal_doi, title_key
from hypothesis import given
from hypothesis import strategies as st

TITLE = "Fooling Lamp Detectors with White-Box Paper Moths"
AUTHORS = ("Inès Okonkwo", "Tomas Lindqvist", "Mei Zhao")
OTHERS = ("Ravi Patel", "Greta Sommer")
PREPRINT = Citation(TITLE, AUTHORS, 2021, arxiv_id="2103.00001")
PROCEEDINGS = Citation(TITLE, AUTHORS, 2022, "Lamp Security", doi="10.5555/lamp.1")


def index_of(**papers):
    index = PaperIndex()
    for paper_id, citation in papers.items():
        index.add(paper_id, citation)
    return index


@pytest.mark.parametrize(
    "citation",
    [
        Citation(arxiv_id="arXiv:2103.00001v3"),
        Citation("A New Name", AUTHORS, doi="10.48550/arXiv.2103.00001"),
        Citation(TITLE.upper()),
        Citation("F OOLING L AMP D ETECTORS WITH W HITE -B OX P APER M OTHS"),
        Citation(f"Supplementary Material for “{TITLE}”"),
        Citation(f"{TITLE} (Supplementary material)"),
        Citation(f"{TITLE} Supplemental Materials"),
        Citation(f"Appendix: {TITLE}"),
        Citation(TITLE, ("Anonymous Authors",)),
        Citation(TITLE, ("Ine`s Okonkwo1,2 Tomas Lindqvista Mei Zhao∗",)),
        Citation(TITLE, ("Okonkwo, I.", "Lindqvist T", "ZHAO Mei")),
        Citation(TITLE, ("Inès Okonkwo et al.",)),
        Citation(f"MothNet: {TITLE}", AUTHORS, 2022),
        Citation(f"{TITLE}: A Field Study", AUTHORS[::-1], 2021),
        Citation("On Fooling Lamp Detecters with White-box Paper Moth.", AUTHORS),
        replace(PROCEEDINGS, year=2023),
    ],
    ids=str,
)
def test_a_version_joins_its_paper(citation):
    assert index_of(a=PREPRINT).matches(citation) == ["a"]


@pytest.mark.parametrize(
    "citation",
    [
        Citation(),
        Citation(TITLE, OTHERS, 2021),
        Citation(TITLE, ("Li Zhao", *OTHERS), 2021),
        Citation(TITLE, AUTHORS, 2012),
        Citation(TITLE, year=2012),
        replace(PREPRINT, arxiv_id="2103.00002"),
        Citation(f"MothNet: {TITLE}"),
        Citation(f"Comment on: {TITLE}", AUTHORS, 2021),
        Citation("Pruning Sparse Graphs at Scale", OTHERS, arxiv_id="2103.00001"),
    ],
    ids=str,
)
def test_another_paper_stays_apart(citation):
    assert index_of(a=PREPRINT).matches(citation) == []


@pytest.mark.parametrize("venue", [None, "Lamp Security"])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TITLE, TITLE.replace("White", "Black")),
        (f"{TITLE}: Part I", f"{TITLE}: Part II"),
        (f"{TITLE} (I)", f"{TITLE} (II)"),
        (TITLE, f"{TITLE}, Part 2"),
        (TITLE, f"{TITLE} Revisited"),
        (TITLE, f"Against {TITLE}"),
        (f"Moth: {TITLE}", f"Moth++: {TITLE}"),
        (f"Moth: {TITLE} I", f"Moth: {TITLE} II"),
        (f"{TITLE} in 4G", f"{TITLE} in 5G"),
        ("Targeted Moths against Street Lamps", "Untargeted Moths against Street Lamps"),
        ("Stealing Lamp Weights from GANs", "Stealing Lamp Weights from GNNs"),
        ("Moth Attacks on Lamp Networks", "Moth Attacks on Spiking Lamp Networks"),
        ("Editorial", "Editorial"),
        ("Introduction", "Introduction"),
        ("Supplementary Material", "Supplementary Material"),
        ("Published as a conference paper at LAMP 2021",) * 2,
    ],
)
def test_one_team_writes_papers_with_similar_titles(one, other, venue):
    assert index_of(a=Citation(one, AUTHORS, 2021, venue)).matches(Citation(other, AUTHORS, 2021, venue)) == []


def test_a_short_title_needs_its_authors():
    index = index_of(a=Citation("Paper Moths", AUTHORS, 2021))
    assert index.matches(Citation("Paper Moths", year=2021)) == []
    assert index.matches(Citation("Paper Moths", AUTHORS)) == ["a"]


def test_a_citation_with_both_ids_shows_two_papers_to_be_one():
    index = index_of(a=replace(PREPRINT, title="An Early Name for the Moth Study"), b=PROCEEDINGS)
    both = replace(PROCEEDINGS, arxiv_id=PREPRINT.arxiv_id)
    assert index.matches(both) == ["a", "b"]
    index.merge("a", "b")
    index.merge("b", "a")
    assert index.matches(both) == index.matches(Citation(TITLE)) == ["a"]


def test_a_bare_title_does_not_weld_namesakes():
    index = index_of(a=PROCEEDINGS, b=Citation(TITLE, OTHERS, 2022))
    assert index.matches(Citation(TITLE)) == []
    index.add("a", Citation(TITLE))
    assert index.matches(Citation(TITLE, OTHERS)) == ["b"]


def test_a_later_journal_article_is_its_own_paper_and_the_preprint_joins_the_nearer():
    journal = Citation(TITLE, AUTHORS, 2024, "Journal of Lamps", doi="10.5555/journal.9")
    assert index_of(conference=PROCEEDINGS).matches(journal) == []
    assert index_of(journal=journal, conference=PROCEEDINGS).matches(PREPRINT) == ["conference"]


def test_a_templates_doi_joins_nothing():
    doi = "10.1145/nnnnnnn.nnnnnnn"
    assert index_of(a=Citation(TITLE, doi=doi)).matches(Citation("Pruning Sparse Graphs at Scale", doi=doi)) == []


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("https://doi.org/10.5555%2FLamp.1?via=x", "10.5555/lamp.1"),
        ("(DOI: 10.5555/S01(99)7).", "10.5555/s01(99)7"),
        ("10.5555/a 10.5555/b", "10.5555/a"),
        ("10.1145/1122445.1122456", None),
        ("10.1109/ACCESS.2017.DOI", None),
        ("10.5555/.", None),
        (None, None),
    ],
)
def test_normal_doi(text, doi):
    assert normal_doi(text) == doi


@pytest.mark.parametrize(
    ("text", "arxiv_id"),
    [
        ("2103.00001v2", "2103.00001"),
        ("arXiv:2103.00001v1 [cs.CR] 2 Mar 2021", "2103.00001"),
        ("https://arxiv.org/pdf/1403.0001v2.pdf", "1403.0001"),
        ("https://doi.org/10.48550/ARXIV.2103.00001", "2103.00001"),
        ("journals/corr/abs-2103-00001", "2103.00001"),
        ("arXiv:math.GT/0309001", "math/0309001"),
        ("10.1109/SP.2011.00012", None),
        ("2113.00001", None),
    ],
)
def test_normal_arxiv_id(text, arxiv_id):
    assert normal_arxiv_id(text) == arxiv_id


def test_title_key_ignores_spelling_but_keeps_other_scripts():
    assert title_key("Naïve <i>ﬁlters</i> &amp; {M}oths.") == title_key("NAIVE FILTERS: MOTHS")
    assert title_key("对抗样本") != title_key("后门攻击")


text = st.none() | st.text(max_size=30) | st.sampled_from([TITLE, f"Moth: {TITLE}", "Editorial", ":", "10.5555/a"])
authors = st.sampled_from([(), AUTHORS, OTHERS]) | st.tuples(st.text(max_size=10))
citations = st.builds(Citation, text, authors, st.none() | st.integers(2018, 2024), text, text, text)


@given(citations, citations)
def test_matching_is_symmetric(one, other):
    assert index_of(a=one).matches(other) == index_of(a=other).matches(one)
