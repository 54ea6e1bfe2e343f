"""The clients against replies that the real services once gave. arXiv's are in test_arxiv.py."""

import json
from datetime import date

import pytest
from attackbase.schemas.document import Citation
from attackbase.sources import crossref, openalex, semantic_scholar
from attackbase.sources.dblp import Dblp
from attackbase.sources.google_scholar import GoogleScholar
from attackbase.sources.protocol import Search, SourceError
from loopback import Loopback, Reply, in_turn

SEARCH = Search(((("moth",),),), date(2024, 1, 1), date(2024, 12, 31))
CLIENTS = {
    "openalex": lambda url: openalex.OpenAlex(url, pace=0).harvest(SEARCH),
    "semanticscholar": lambda url: semantic_scholar.SemanticScholar(url, pace=0).harvest(SEARCH),
    "dblp": lambda url: Dblp(url, ["conf/moth"], pace=0).harvest(SEARCH),
    "google_scholar": lambda url: GoogleScholar(url, ["moth"], pace=0).harvest(SEARCH),
    "crossref": lambda url: crossref.Crossref(url, pace=0).look_up(["10.5555/moth"]),
}
OTHER_TESTS = ("arxiv/", "openai/", "INDEX.csv")
UNUSED = {
    "unpaywall/": "OpenAlex has the same data and needs no e-mail address",
    "dblp/search_": "the search API answers programs with a bot challenge",
    "google_scholar/robots.txt": "it is why the source is opt-in",
}
# The files served in turn, the number of papers, and the failure. Some pages were cut short before they were saved.
HARVESTS = [
    ("openalex", ["cursor_page1.json", "cursor_page2_last_empty.json"], 2, None),
    ("openalex", ["search_preprint_and_article.json"], 2, None),
    ("openalex", ["cursor_last_with_results.json"], 8, "partial"),
    ("openalex", ["search_boolean_page1.json"], 25, "partial"),
    ("openalex", ["search_cursor_first.json", "cursor_page2_last_empty.json"], 25, "partial"),
    ("semanticscholar", ["bulk_page1.json", "bulk_page2.json", "bulk_page3_last.json"], 2674, None),
    ("semanticscholar", ["search_empty.json"], 0, None),
    ("semanticscholar", ["bulk_full_fields.json", "search_empty.json"], 50, "partial"),
    # The relevance search, which is not used, has the same records and no token.
    ("semanticscholar", ["search_last.json"], 89, None),
    ("semanticscholar", ["search_page1.json"], 100, "partial"),
    ("semanticscholar", ["search_page2.json"], 100, "partial"),
    ("semanticscholar", ["relevance_full_fields.json"], 50, "partial"),
    ("dblp", ["sparql_title_search.json"], 6, None),
    ("google_scholar", ["results_empty.html"], 0, None),
    ("google_scholar", ["results_1_reformatted.html"], 1, None),
    ("google_scholar", ["results_10.html", "results_1_reformatted.html"], 11, None),
    ("crossref", ["empty.json"], 0, None),
]
ERRORS = {
    "openalex/error_400_filter.json": (400, "failed", "not a valid field"),
    "openalex/error_400_select.json": (400, "failed", "not a valid select field"),
    "openalex/error_401_key.json": (401, "blocked", "key"),
    "semanticscholar/error_400_fields.json": (400, "failed", "unsupported fields"),
    "semanticscholar/error_404_match.json": (404, "failed", "not found"),
    "semanticscholar/error_404_paper.json": (404, "failed", "not found"),
    "semanticscholar/error_429.json": (429, "blocked", "throttled"),
    "crossref/error_400_parameter.json": (400, "failed", "does not support"),
    "crossref/error_404_cursor.json": (404, "failed", "Cursor"),
    "google_scholar/captcha_429_fragment.html": (429, "blocked", "challenge"),
}
UNKNOWN_DOIS = {"openalex/error_404.html": openalex.OpenAlex, "crossref/error_404_doi.txt": crossref.Crossref}
CHALLENGE = "botcheck/anubis_challenge.html"
# The number of papers, and the year and DOI of the first.
RECORDS = {
    "crossref/cursor_page1.json": (20, None, "10.1007/978-1-4302-0197-7_9"),
    "crossref/cursor_page2.json": (20, 2017, "10.1145/3027385.3027428"),
    "crossref/title_query_wrong_hit.json": (1, 2018, "10.18653/v1/n18-2074"),
    "crossref/work_with_correction.json": (1, 2012, "10.1371/journal.pone.0033693"),
    "semanticscholar/match_conference_paper.json": (1, 2017, None),
    "semanticscholar/batch_with_null.json": (3, 2001, "10.2139/ssrn.288970"),
}


@pytest.fixture(scope="module")
def recorded(shared):
    if not (folder := shared / "recorded").is_dir():
        pytest.skip("../shared/recorded is absent")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def ask(service, *contents, status=200):
    found, failure = [], None
    with Loopback(in_turn(*(Reply(content, status) for content in contents))) as server:
        try:
            for candidate in CLIENTS[service](server.url):
                found.append(candidate)
        except SourceError as error:
            failure = error
    return found, failure


def test_every_file_is_covered(recorded):
    covered = {f"{service}/{name}" for service, names, *_ in HARVESTS for name in names}
    covered |= {*ERRORS, *UNKNOWN_DOIS, *RECORDS, CHALLENGE}
    assert {name for name in recorded if not name.startswith((*OTHER_TESTS, *UNUSED))} == covered


@pytest.mark.parametrize(("service", "names", "n_papers", "kind"), HARVESTS)
def test_harvests(recorded, service, names, n_papers, kind):
    found, failure = ask(service, *(recorded[f"{service}/{name}"] for name in names))
    assert (len({paper.source_id for paper in found if paper.citation.title}), failure and failure.kind) == (
        n_papers,
        kind,
    )


@pytest.mark.parametrize("name", ERRORS)
def test_errors(recorded, name):
    status, kind, words = ERRORS[name]
    found, failure = ask(name.split("/")[0], recorded[name], status=status)
    assert (found, failure.kind) == ([], kind)
    assert words in str(failure)


@pytest.mark.parametrize("name", UNKNOWN_DOIS)
def test_an_unknown_doi_is_no_failure(recorded, name):
    with Loopback(in_turn(Reply(recorded[name], 404))) as server:
        assert list(UNKNOWN_DOIS[name](server.url, pace=0).look_up(["10.5555/a,b"])) == []


@pytest.mark.parametrize("service", CLIENTS)
@pytest.mark.parametrize("status", [200, 401])
def test_a_bot_challenge_blocks(recorded, service, status):
    assert ask(service, recorded[CHALLENGE], status=status)[1].kind == "blocked"


def records(name, content):
    body = json.loads(content)
    if name.startswith("crossref/"):
        return crossref.read_works(body)
    return list(filter(None, map(semantic_scholar.read_paper, body if isinstance(body, list) else body["data"])))


@pytest.mark.parametrize("name", RECORDS)
def test_records(recorded, name):
    found = records(name, recorded[name])
    assert (len(found), found[0].citation.year, found[0].citation.doi) == RECORDS[name]
    assert not any(paper.is_retracted for paper in found)  # a correction is no retraction


def test_openalex_fields(recorded):
    (article, preprint), _ = ask("openalex", recorded["openalex/search_preprint_and_article.json"])
    assert (article.citation.venue, article.citation.year) == ("Nature Machine Intelligence", 2024)
    assert article.pdf_urls[0] == "https://www.nature.com/articles/s42256-024-00832-8.pdf"
    assert (preprint.citation.venue, preprint.citation.doi, preprint.citation.arxiv_id) == (None, None, "2304.05376")
    assert len(preprint.abstract.split()) > 50
    without_source = openalex.read_page(json.loads(recorded["openalex/cursor_page1.json"])).candidates[0]
    assert "Digital Libraries" in without_source.citation.venue


def test_semantic_scholar_and_crossref_fields(recorded):
    [paper] = records(name := "semanticscholar/match_conference_paper.json", recorded[name])
    assert (paper.citation.venue, paper.citation.arxiv_id) == ("Neural Information Processing Systems", "1706.03762")
    assert (len(paper.citation.authors), paper.pdf_urls) == (8, ())
    [paper] = records(name := "crossref/title_query_wrong_hit.json", recorded[name])
    assert "Chapter of the Association" in paper.citation.venue


def test_dblp_fields(recorded):
    found = {paper.source_id: paper.citation for paper in ask("dblp", recorded["dblp/sparql_title_search.json"])[0]}
    published, preprint = found["conf/sosp/KwonLZ0ZY0ZS23"], found["journals/corr/abs-2309-06180"]
    assert published.title.endswith("PagedAttention")
    assert published.authors[:2] == ("Woosuk Kwon", "Zhuohan Li")
    assert (published.year, published.venue, published.doi) == (2023, "SOSP", "10.1145/3600006.3613165")
    assert (preprint.doi, preprint.arxiv_id) == (None, "2309.06180")


def test_google_scholar_fields(recorded):
    [paper], _ = ask("google_scholar", recorded["google_scholar/results_1_reformatted.html"])
    title = "Organizing for innovation in the digitized world"
    assert paper.citation == Citation(title, ("Y Yoo", "RJ Boland Jr", "K Lyytinen"), 2012)
    assert paper.source_id == "bbgexn5McoIJ"
