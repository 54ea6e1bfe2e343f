import pytest
from attackbase.extractors.text.imprint import cite, main_title


@pytest.mark.parametrize(
    ("notes", "year", "venue"),
    [
        (["© 2030 IEEE", "IEEE TRANSACTIONS ON KITES, VOL. 3, NO. 1, MAY 2031"], 2031, "IEEE TRANSACTIONS ON KITES"),
        (["Kite Letters 12 (2031) 33–41"], 2031, "Kite Letters"),
        (["Published as a conference paper at KITE 2031"], 2031, "KITE 2031"),
        (["Downloaded on May 3, 2035 from a library", "Copyright 2031 by the authors."], 2031, None),
        (["An earlier version appeared in Proceedings of the Kite Workshop, 2029."], None, None),
        (["JOURNAL OF LATEX CLASS FILES, VOL. 14, NO. 8, AUGUST 2015"], None, None),
        (["Conference’17, July 2017, Washington, DC, USA", "© 2018 Association for Computing Machinery."], None, None),
        (["Supported by grant 2029-17."], None, None),
    ],
)
def test_year_and_venue(notes, year, venue):
    found = cite(None, [], notes)
    assert (found.year, found.venue) == (year, venue)


@pytest.mark.parametrize(
    ("note", "doi"),
    [
        ("Digital Object Identifier 10.9999/TK.2031.55", "10.9999/tk.2031.55"),
        ("DOI: http://dx.doi.org/10.9999/ 3317.", "10.9999/3317"),
        ("https://doi.org/10.1145/nnnnnnn.nnnnnnn", None),
        ("https://doi.org/XXXXXXX.XXXXXXX", None),
        ("https://doi.org/10.1145/1122445.1122456", None),
        ("DOI: 10.475/123_4", None),
        ("Digital Object Identifier 10.1109/ACCESS.2017.DOI", None),
        ("https://doi.org/10.5281/zenodo.77", None),
        ("This paper was presented in part at the Kite Workshop [DOI: 10.9999/kite.1].", None),
        ("¹https://doi.org/10.9999/kite.1", None),
        ("doi:10.9999/kite.1 and doi:10.9999/boat.2", None),
    ],
)
def test_only_the_papers_own_doi(note, doi):
    assert cite(None, [], [note]).doi == doi


def test_authors_without_marks_ranks_and_addresses():
    lines = ["Ann Example¹,∗, Senior Member, IEEE, and BO SAMPLE†", "Cy Test, Example University, Little Town"]
    assert cite(None, lines, []).authors == ("Ann Example", "Bo Sample", "Cy Test")


@pytest.mark.parametrize("title", ["Supplementary Training Hides Lanterns", "Appendix Scans Mislead Classifiers"])
def test_a_title_may_start_like_a_supplement(title):
    assert main_title(title + "∗") == (title, False)
