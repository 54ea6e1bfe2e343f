from dataclasses import replace

import pytest
from attackbase.schemas.document import Citation
from attackbase.schemas.tabular import UnreadableFileError
from attackbase.sources.lists import is_list, read_list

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
        ("a.txt", SHEET.replace(" ", "\xa0").replace("2021", "２０２１")),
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
        ("J Doe, R Roe, ...", ("J Doe", "R Roe")),
        ("J Doe, R Roe…", ("J Doe", "R Roe")),
        ("Doe JAB, Roe R Jr, O'Poe EA.", ("JAB Doe", "R Roe", "EA O'Poe")),
        ("Doe JA, Roe R.", ("JA Doe", "R Roe")),
        ("Doe J A; Roe R-K", ("J A Doe", "R-K Roe")),
        ("Wei LIU, Jun WANG", ("Wei LIU", "Jun WANG")),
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


MEDLINE = """
PMID- 1
DP  - 2021 Jun 19
TI  - Fooling DNNs & 90% of
      Trees
LID - S1-2 [pii]
LID - 10.1234/ab_1 [doi]
AB  - We fool them.
FAU - Müller, Zoë
AU  - Müller Z
FAU - van Dam, Jan
JT  - CVPR
"""
WEB_OF_SCIENCE = """FN Clarivate Analytics Web of Science
VR 1.0
PT C
AU Müller, Z
   van Dam, J
AF Müller, Zoë
   van Dam, Jan
TI Fooling DNNs & 90% of
   Trees
SO CVPR
AB We fool them.
PY 2021
DI 10.1234/ab_1
ER

EF
"""
ENDNOTE = """%0 Conference Paper
%T Fooling DNNs & 90% of Trees
%A Müller, Zoë
%A van Dam, Jan
%B CVPR
%D 2021
%R 10.1234/ab_1
%X We fool them.
"""
REFWORKS = """RT Conference Proceedings
A1 Müller, Zoë
A1 van Dam, Jan
T1 Fooling DNNs & 90% of Trees
JF CVPR
YR 2021
DO 10.1234/ab_1
AB We fool them.
"""
TABBED = """PT\tAU\tTI\tSO\tPY\tDI\tAB
C\tMüller, Zoë; van Dam, Jan\tFooling DNNs & 90% of Trees\tCVPR\t2021\t10.1234/ab_1\tWe fool them.
"""
OVID = f"1.\n{RIS}\nLink to the full text: none\n\nC1  - Database: Trees\nNL  - Tree Res\n"


@pytest.mark.parametrize("name", ["a.txt", "a.ris", "a.csv"])
@pytest.mark.parametrize("text", [BIBTEX, RIS, OVID, ZOTERO, MEDLINE, WEB_OF_SCIENCE, ENDNOTE, REFWORKS, TABBED])
def test_the_content_tells_the_format(read, tmp_path, name, text):
    found = read(name, text + text.replace("Trees", "Ferns"))
    assert is_list(tmp_path / name)
    assert [each.citation for each in found.candidates] == [
        CITATION,
        replace(CITATION, title="Fooling DNNs & 90% of Ferns"),
    ]
    assert (found.candidates[0].abstract, found.skipped, found.warnings) == ("We fool them.", [], [])


@pytest.mark.parametrize(
    "text", [f"Fooling Trees\n\nCite as:\n{BIBTEX}", "PT Attacks on Trees\nWe fool them.", "10.1234/ab_1\nOn Trees", ""]
)
def test_a_paper_in_plain_text_is_no_list(tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert not is_list(tmp_path / "a.txt")


def test_an_oversized_list_is_still_a_list_and_a_damaged_paper_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr("attackbase.sources.lists.formats.MAX_LIST_MB", 1e-5)
    (tmp_path / "list.txt").write_text(RIS, encoding="utf-8-sig")
    (tmp_path / "paper.txt").write_text("On Trees\0")
    assert [is_list(tmp_path / name) for name in ("list.txt", "paper.txt", "absent.txt")] == [True, False, False]


def test_a_list_of_bare_ids(read):
    found = read("a.txt", "# to read\n10.1234/a\narXiv:2101.00001\n\nhttps://doi.org/10.1234/b\nthat one\n")
    assert [each.citation.doi or each.citation.arxiv_id for each in found.candidates] == [
        "10.1234/a",
        "2101.00001",
        "10.1234/b",
    ]
    assert [problem.line for problem in found.skipped] == [6]


@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("a.xlsx", "PK", "as CSV"),
        ("a.xml", "<xml/>", "as RIS"),
        ("a.txt", "Scopus\nEXPORT DATE: May\nDoe J.", "as RIS"),
        ("a.txt", "10.1234/a\n10.1234/b\0\n", "line 2 has a NUL"),
        ("a.txt", "\0".join(RIS), "as UTF-8"),  # UTF-16 with no byte-order mark
    ],
)
def test_a_list_that_cannot_be_read_is_not_taken_for_a_paper(read, tmp_path, name, text, advice):
    with pytest.raises(UnreadableFileError, match=advice):
        read(name, text)
    assert is_list(tmp_path / name)


@pytest.mark.parametrize("key", ["van Dam2021 7", "Müller's{1}", "WOS:0001", ""])
@pytest.mark.parametrize("field", ["funding_text\xa01={a}", "Usage Count (180 days) = {{1}}", "pages = ", 'n b = "x"'])
def test_bibtex_keys_and_field_names_as_databases_write_them(read, key, field):
    text = f'@article{{ {key},\n{field},\ntitle = {{If a, b c = d}}, abstract = "M{{\\"u}}, e f = g", {field}}}'
    [found] = read("a.bib", text).candidates
    assert (found.citation.title, found.abstract) == ("If a, b c = d", "Mü, e f = g")
    assert found.source_id == key or not key


@pytest.mark.parametrize(
    ("given", "doi"),
    [
        ("10.1234/j.1467-8659.2011.02.x", "10.1234/j.1467-8659.2011.02.x"),
        ("10.1234/978.0000", "10.1234/978.0000"),
        ("10.1234/7{\\_}2", "10.1234/7_2"),
        ("10.1234/tree.4.short", "10.1234/tree.4"),
        ("10.1234/tree.4/full", "10.1234/tree.4"),
        ("10.1101/2021.01.02.3v2.full.pdf", "10.1101/2021.01.02.3"),
        ("10.1234/xxx.xxx", None),
        ("tree.4", None),
    ],
)
def test_a_doi_is_read_or_named(read, given, doi):
    found = read("a.bib", f"@misc{{k, title={{T}}, doi={{{given}}}}}")
    assert (found.candidates[0].citation.doi, len(found.warnings)) == (doi, doi is None)


@pytest.mark.parametrize(
    ("header", "row", "venue"),
    [
        ("Published Year,Journal Title", "2021,CVPR", "CVPR"),
        ("Year,Source,Cites", "2021,CVPR,3", "CVPR"),
        ("Year,Source,Cites", "2021,Proceedings of the …,3", None),
        ("Year,Source,Volume", "2021,Scopus,3", None),
        ("Year,Source", "2021,snowballing", None),
    ],
)
def test_headers_of_other_tools(read, header, row, venue):
    [found] = read("a.csv", f"Title,{header}\nT,{row}\n").candidates
    assert (found.citation.year, found.citation.venue) == (2021, venue)


def test_what_is_left_out_is_named(read):
    [warning] = read("a.csv", "\ntitle,authors,Jahr,venue\nT,Doe,2021,CVPR\n").warnings
    assert str(warning) == "line 2: no column is headed year; if one of 'Jahr' is, rename it"
    [warning] = read("a.bib", "@misc{a, title={T}}\n@proceedings{v, title={ICML}}").warnings
    assert warning.line == 2


def test_springers_joined_names_and_ieees_bare_quotation_marks(read):
    text = "Item Title,Book Series Title,Authors\nT,,Prof. Dr. XiaoMing McRoeJane Q. DoeZoë LeBlanc\n"
    assert read("a.csv", text).candidates[0].citation.authors == ("XiaoMing McRoe", "Jane Q. Doe", "Zoë LeBlanc")
    [found] = read("a.csv", 'Title,Year\n"Trees, or "Ferns"","2021"\n').candidates
    assert (found.citation.title, found.citation.year) == ('Trees, or "Ferns"', 2021)


@pytest.mark.parametrize("name", ["a.enw", "a.txt", "a.enl"])
def test_endnote_records_may_begin_with_their_title(read, tmp_path, name):
    found = read(name, "".join(f"%T {word}s\n%0 Journal Article\n%A {word}, Al\n\n" for word in ("Moth", "Wren")))
    assert is_list(tmp_path / name) and not found.skipped
    assert [each.citation for each in found.candidates] == [
        Citation("Moths", ("Al Moth",)),
        Citation("Wrens", ("Al Wren",)),
    ]


@pytest.mark.parametrize("field", ["Abstract", "Keywords", "author_keywords"])
@pytest.mark.parametrize("prose", ["the set {0, 1]", "a} b"])
def test_a_stray_brace_in_pasted_prose_loses_no_entry(read, field, prose):
    found = read("a.bib", f"@article{{k,\n{field} = {{{prose}}},\nTitle = {{Moths}},\n}}")
    assert ([each.citation.title for each in found.candidates], found.skipped) == (["Moths"], [])


def test_an_empty_list_is_refused_with_one_message(read, caplog):
    with pytest.raises(UnreadableFileError, match="no references"):
        read("a.ris", "")
    assert not caplog.records
