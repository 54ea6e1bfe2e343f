import pytest
from attackbase.schemas.document import Citation
from attackbase.schemas.tabular import UnreadableFileError
from attackbase.sources.lists import read_list

CITATION = Citation("Fooling DNNs & 90% of Trees", ("Zoë Müller", "Jan van Dam"), 2021, "CVPR", "10.1234/ab_1")
BIBTEX = r"""% exported
@string{cv = "CVPR"}
@InProceedings{k1,
  Title = {Fooling {DNNs} \& 90% of
           Trees},
  author = {M{\"u}ller, Zo\"{e} and van Dam, Jan and others},
  booktitle = cv, month = June, date = {2021-06-19},
  doi = {10.1234/AB\_1}, url = {https://example.org/a\_1.pdf},
  abstract = {We fool them.}
}
"""
RIS = """TY  - CONF
ID  - k1
TI  - Fooling DNNs & 90% of
      Trees
AU  - Müller, Zoë
AU  - van Dam, Jan
T2  - CVPR
PY  - 2021/06/19/
DO  - 10.1234/AB_1
UR  - https://example.org/a_1.pdf
AB  - We fool them.
ER  -
"""
ZOTERO = """"Key","Publication Year","Author","Title","Publication Title","DOI","Url","Abstract Note","Date Added"
"k1","2021","Müller, Zoë; van Dam, Jan","Fooling DNNs & 90% of Trees","CVPR","10.1234/ab_1",\
"https://example.org/a_1.pdf","We fool them.","2024-01-01"
"""
SHEET = """My reading list;;
;;
ID;PAPER TITLE;Author(s);Date;Conference;DOI;PDF link;Summary
k1;Fooling DNNs & 90% of Trees;Zoë Müller, Jan van Dam;19.06.2021;CVPR;https://doi.org/10.1234/AB_1;\
https://example.org/a_1.pdf;We fool them.
"""


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_list(tmp_path / name, name)

    return read


@pytest.mark.parametrize(("name", "text"), [("a.bib", BIBTEX), ("a.ris", RIS), ("a.csv", ZOTERO), ("a.CSV", SHEET)])
def test_every_format_gives_the_same_candidate(read, name, text):
    [found] = read(name, text).candidates
    assert (found.source, found.source_id, found.citation) == (name, "k1", CITATION)
    assert (found.abstract, found.pdf_urls) == ("We fool them.", ("https://example.org/a_1.pdf",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bib", BIBTEX.replace(" ", "\xa0")),
        ("a.ris", RIS.replace("  -", " –")),
        ("a.csv", ZOTERO.replace("DNNs", "\x1b[32mDNNs\x1b[0m")),
    ],
)
def test_pasted_text_reads_like_clean_text(read, name, text):
    assert read(name, text).candidates[0].citation == CITATION


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Doe J., Roe R.K.", ("J. Doe", "R.K. Roe")),
        ("Doe, J., van Roe, R. K., & Poe, E.", ("J. Doe", "R. K. van Roe", "E. Poe")),
        ("Doe, Jane (5719); Roe, Rob (44)", ("Jane Doe", "Rob Roe")),
        ("Doe, Jane Q.", ("Jane Q. Doe",)),
        ("Jane Doe, Rob Roe, and Ed Poe, Jr.", ("Jane Doe", "Rob Roe", "Ed Poe")),
        ("Jane Doe et al.", ("Jane Doe",)),
        ("Ren&#233; Doe, Rob Roe", ("René Doe", "Rob Roe")),
    ],
)
def test_author_separators(read, cell, names):
    assert read("a.tsv", f"title\tauthors\nT\t{cell}\n").candidates[0].citation.authors == names


@pytest.mark.parametrize("cell", ["2021", "2021.0", "2,021", "6/19/2021", "June 2021", "20210619", "44366"])
def test_dates_give_their_year(read, cell):
    assert read("a.tsv", f"title\tyear\nT\t{cell}\n").candidates[0].citation.year == 2021


def test_an_ambiguous_date_is_named_and_not_guessed(read):
    found = read("a.csv", "title,date\nT,01/02/21\n")
    assert found.candidates[0].citation.year is None
    assert "line 2: '01/02/21'" in str(found.warnings[0])


@pytest.mark.parametrize(
    "field",
    [
        "journal = {arXiv preprint arXiv:2101.00001}",
        "eprint = {2101.00001v2}",
        "journal = {CoRR}, volume = {abs/2101.00001}",
        "doi = {10.48550/arXiv.2101.00001}",
        "url = {http://arxiv.org/abs/2101.00001}",
    ],
)
def test_an_arxiv_id_gives_a_location(read, field):
    [found] = read("a.bib", f"@online{{k, title = {{T}}, {field}}}").candidates
    assert (found.citation.arxiv_id, found.citation.doi) == ("2101.00001", None)
    assert found.pdf_urls == ("https://arxiv.org/pdf/2101.00001",)


def test_bibtex_crossrefs_organisations_and_missing_keys(read):
    text = """@inproceedings{, title={T}, author={{Salt and Pepper}}, crossref={v}}
              @proceedings{v, title={ICML}, year=2020}"""
    [found] = read("a.bib", text).candidates
    assert found.citation == Citation("T", ("Salt and Pepper",), 2020, "ICML")


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.bib", "@misc{a, title={A}}\n\n@misc{x, title={Open,\n@misc{b, title={B}}\n", 3),
        ("a.ris", "TY  - GEN\nTI  - A\nER  - \nTY  - GEN\nTI  - Cut\nTY  - GEN\nTI  - B\nER  - \n", 4),
        ("a.csv", "title,year\nA,2020\n,2021\nB,2022\n", 3),
    ],
)
def test_a_bad_entry_is_named_and_the_rest_load(read, name, text, line):
    found = read(name, text)
    assert [candidate.citation.title for candidate in found.candidates] == ["A", "B"]
    assert [problem.line for problem in found.skipped] == [line]


def test_entries_that_share_an_id_stay_apart(read):
    assert len({each.source_id for each in read("a.csv", "id,title\n1,A\n1,B\n,C\n,C\n").candidates}) == 3


@pytest.mark.parametrize(
    ("name", "cause"), [("a.bib", "no references"), ("a.ris", "no references"), ("a.csv", "header")]
)
def test_a_file_of_another_kind_is_refused(read, name, cause):
    with pytest.raises(UnreadableFileError, match=cause):
        read(name, "Dear all,\nsee you soon.\n")
