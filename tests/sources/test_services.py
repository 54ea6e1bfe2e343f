import json
import os
import re
import subprocess
import sys
from dataclasses import replace
from datetime import date

import pytest
from attackbase.schemas.document import Citation
from attackbase.schemas.errors import UsageError
from attackbase.schemas.home import Home
from attackbase.schemas.settings import load_settings
from attackbase.schemas.source_settings import SourceName
from attackbase.sources import google_scholar
from attackbase.sources.boolean import Syntax, pack_text, packed
from attackbase.sources.crossref import BATCH_SIZE, Crossref
from attackbase.sources.dblp import Dblp, title_terms
from attackbase.sources.google_scholar import GoogleScholar
from attackbase.sources.openalex import OpenAlex
from attackbase.sources.protocol import Search, SourceError
from attackbase.sources.replies import plain
from attackbase.sources.semantic_scholar import SemanticScholar
from attackbase.sources.services import SERVICES
from loopback import CHALLENGE_PAGE, Loopback, Reply, in_turn
from services import (
    OUT_OF_BUDGET,
    Services,
    Work,
    as_json,
    crossref_api,
    dblp_api,
    google_scholar_site,
    openalex_api,
    semantic_scholar_api,
)

SEARCH = Search(((("moth attack", "black-box"), ("lamp",)),), date(2024, 1, 1), date(2024, 12, 31))
WORKS = [Work(f"Moth {n}", abstract="A lamp is a lamp", venue="LAMP", doi=f"10.5555/m{n}") for n in range(5)]
TITLES = [work.title for work in WORKS]
SOURCES = {
    "openalex": lambda url, **options: OpenAlex(url, **options),
    "semantic_scholar": lambda url, **options: SemanticScholar(url, **options),
    "dblp": lambda url, streams=("conf/moth",), **options: Dblp(url, streams, page_size=2, **options),
    "google_scholar": lambda url, queries=("moth",), **options: GoogleScholar(url, queries, **options),
}
APIS = {
    "openalex": lambda works: openalex_api(works, 2),
    "semantic_scholar": lambda works: semantic_scholar_api(works, 2),
    "dblp": dblp_api,
    "google_scholar": lambda works: google_scholar_site(works, 2),
}
EMPTY_PAGES = {
    "openalex": as_json({"meta": {"count": 0, "next_cursor": None}, "results": []}),
    "semantic_scholar": as_json({"total": 0}),
    "dblp": as_json({"results": {"bindings": []}, "meta": {"result-size-total": 2}}),
    "google_scholar": Reply("<html>That did not match any articles.</html>"),
}
each_source = pytest.mark.parametrize("name", SOURCES)


def harvest(name, handler, search=SEARCH, **options):
    """The candidates, the error if any, and the requests."""
    found, failure = [], None
    with Loopback(handler) as server:
        try:
            for candidate in SOURCES[name](server.url, **{"pace": 0} | options).harvest(search):
                found.append(candidate)
        except SourceError as error:
            failure = error
    return found, failure, server.requests


def outcome(name, handler, **options):
    found, failure, _ = harvest(name, handler, **options)
    return [candidate.citation.title for candidate in found], failure and failure.kind


@each_source
def test_it_pages_to_the_end_of_its_window(name):
    assert outcome(name, APIS[name]([*WORKS, replace(WORKS[0], title="Old", published="2023-12-31")])) == (TITLES, None)
    assert outcome(name, APIS[name]([])) == ([], None)


@each_source
def test_a_work_becomes_a_candidate(name):
    work = replace(WORKS[0], arxiv_id="2403.00001", pdf_url="https://example.org/m.pdf", is_retracted=True)
    [found], _, _ = harvest(name, APIS[name]([work]))
    doi, arxiv_id = None if name == "google_scholar" else work.doi, None if name == "dblp" else work.arxiv_id
    assert (found.source, found.citation) == (name, Citation(work.title, work.authors, 2024, "LAMP", doi, arxiv_id))
    assert (found.abstract, found.pdf_urls[:1]) == ((None, ()) if name == "dblp" else (work.abstract, (work.pdf_url,)))
    assert found.is_retracted == (name in ("openalex", "dblp"))


@each_source
@pytest.mark.parametrize(
    ("fault", "kind"),
    [(Reply(status=500), "failed"), (Reply('{"resu'), "failed"), (Reply("[]"), "failed"), (None, "partial")],
)
def test_a_passing_fault_loses_nothing_and_a_lasting_one_is_named(name, fault, kind):
    api, fault = APIS[name](WORKS), fault or EMPTY_PAGES[name]
    assert outcome(name, in_turn(api, fault, api)) == (TITLES, None)
    assert outcome(name, in_turn(api, fault)) == (TITLES[:2], kind)


@each_source
@pytest.mark.parametrize("fault", [Reply(CHALLENGE_PAGE), Reply(status=403), Reply(status=429)])
def test_blocked_is_not_empty(name, fault):
    assert outcome(name, in_turn(APIS[name](WORKS), fault)) == (TITLES[:2], "blocked")


@pytest.mark.parametrize(("name", "interval"), [("openalex", 1), ("semantic_scholar", 1), ("dblp", 10)])
def test_it_keeps_its_pace_and_waits_as_long_as_asked(name, interval):
    pauses, throttled = [], Reply(status=429, headers={"Retry-After": "97"})
    assert outcome(name, in_turn(throttled, APIS[name](WORKS)), pace=3, sleep=pauses.append) == (TITLES, None)
    rests = pauses[pauses.index(97) + 1 :]
    assert len(rests) == 3
    assert all(interval < rest <= 3 * interval for rest in rests)


@pytest.mark.parametrize("name", ["openalex", "semantic_scholar", "dblp"])
def test_a_page_that_repeats_for_ever_is_partial(name):
    first = APIS[name](WORKS)(harvest(name, APIS[name](WORKS))[2][0])
    assert outcome(name, in_turn(first)) == (TITLES[:2], "partial")


def test_a_spent_budget_is_not_retried():
    found, failure, requests = harvest("openalex", in_turn(APIS["openalex"](WORKS), OUT_OF_BUDGET))
    assert (len(found), failure.kind, len(requests)) == (2, "out_of_budget", 2)
    assert "OPENALEX_API_KEY" in str(failure)


def test_dblp_goes_on_past_a_row_ceiling_and_tells_a_time_out_from_throttling():
    assert outcome("dblp", dblp_api(WORKS, row_ceiling=1)) == (TITLES, None)
    assert outcome("dblp", in_turn(as_json({"exception": "Too slow"}, 429))) == ([], "failed")


TIMED_OUT = as_json({"meta": {"count": 1, "next_cursor": None, "timed_out": True}, "results": []})
GATEWAY_TIMEOUT = as_json({"error": "Gateway timeout", "reason": "query_timeout"}, 504)


@pytest.mark.parametrize("fault", [TIMED_OUT, GATEWAY_TIMEOUT])
def test_openalex_narrows_a_search_that_times_out(fault):
    works = [replace(work, published=f"2024-{2 * n + 1:02}-01") for n, work in enumerate(WORKS)]

    def handler(request):
        is_heavy = re.search(r" OR |01-01,.*12-31", request.params["filter"])
        return fault if is_heavy else openalex_api(works)(request)

    found, failure, requests = harvest("openalex", handler)
    assert ([each.citation.title for each in found], failure, len(requests)) == (TITLES, None, 7)
    _, failure, requests = harvest("openalex", in_turn(fault))
    assert (failure.kind, len({request.params["filter"] for request in requests}), len(requests)) == ("partial", 6, 6)


def test_openalex_keeps_what_a_timed_out_page_has_and_calls_it_partial():
    def handler(request):
        body = json.loads(openalex_api(WORKS)(request).body)
        return as_json(body | {"meta": body["meta"] | {"timed_out": True}})

    assert outcome("openalex", handler) == (TITLES, "partial")


def test_openalex_says_when_a_key_would_help():
    paused = as_json({"error": "Search temporarily unavailable", "message": "Anonymous search is paused."}, 503)
    assert outcome("openalex", in_turn(paused, APIS["openalex"](WORKS))) == (TITLES, None)
    failure = harvest("openalex", in_turn(paused))[1]
    assert failure.kind == "blocked" and "OPENALEX_API_KEY" in str(failure)


def test_openalex_outlives_its_deprecated_filter():
    gone = as_json({"message": "title_and_abstract.search is not a valid field"}, 400)
    found, failure, requests = harvest("openalex", in_turn(gone, APIS["openalex"](WORKS)))
    assert (len(found), failure) == (5, None)
    assert requests[-1].params["search.title_and_abstract"] == '(("moth attack" OR "black-box") AND ("lamp"))'
    assert "search" not in requests[-1].params["filter"]


def test_dblp_sends_stems_and_leaves_out_what_a_broader_term_finds():
    phrases = ("backdoors", "backdoor attack", "poisoned", "data poisoning", "trojaning", "ML uses", "ML")
    assert title_terms(((phrases,),)) == ("backdoor*", "ml", "poison*", "trojan*")


def test_dblp_sends_few_branches_and_fewer_after_a_time_out():
    def branches(request):
        return re.findall(r'contains-word "(.*?)"', request.body.decode())

    def handler(request):
        return as_json({"exception": "Timed out"}, 429) if len(branches(request)) > 4 else dblp_api(WORKS[:1])(request)

    words = tuple(f"w{n}" for n in range(30))
    found, failure, requests = harvest("dblp", handler, replace(SEARCH, groups=((words,),)))
    sent = list(map(branches, requests))
    assert (len(found), failure, max(map(len, sent))) == (1, None, 12)
    assert sorted(word for each in sent if len(each) <= 4 for word in each) == sorted(words)


@pytest.mark.parametrize(("name", "header"), [("openalex", "authorization"), ("semantic_scholar", "x-api-key")])
def test_a_key_is_sent_in_a_header_and_never_shown(name, header, caplog):
    caplog.set_level("DEBUG")
    _, failure, [request] = harvest(name, in_turn(as_json({"error": "k3y?", "message": "k3y?"}, 400)), key="k3y")
    assert request.headers[header].endswith("k3y")
    assert "***?" in str(failure)
    assert "k3y" not in f"{failure}{request.params}{caplog.text}"


def test_phrases_stay_text():
    search = replace(SEARCH, groups=((('moth") OR {x},y:z', "black-box"), ("lamp",)),))
    [request] = harvest("openalex", APIS["openalex"]([]), search)[2]
    assert request.params["filter"] == (
        'title_and_abstract.search:(("moth OR x y z" OR "black-box") AND ("lamp")),'
        "from_publication_date:2024-01-01,to_publication_date:2024-12-31"
    )
    [request] = harvest("semantic_scholar", APIS["semantic_scholar"]([]), search)[2]
    assert request.params["query"] == '(("moth OR x y z" | "black box") + ("lamp"))'
    [request] = harvest("dblp", dblp_api([]), search, streams=["conf/a> } #"])[2]
    assert re.findall(r'contains-word "(.*?)" }', request.body.decode()) == ["black* box", "moth* or x y z"]
    assert b"{ <https://dblp.org/streams/conf/a%3E%20%7D%20%23> }" in request.body
    [request] = harvest("google_scholar", google_scholar_site([]), queries=["Moth OR -lamp &start=9"])[2]
    assert request.params["q"] == "moth or lamp start 9"


def test_queries_are_packed_into_few_searches_that_fit():
    queries = tuple(((f"moth {n}",),) for n in range(20))
    syntax = Syntax('"{}"', " | ", " + ", max_characters=100)
    searches = [pack_text(pack, syntax) for pack in packed(queries, syntax)]
    assert len(searches) == 4
    assert max(map(len, searches)) <= 100
    assert sorted(map(int, re.findall(r"\d+", "".join(searches)))) == list(range(20))


@pytest.mark.parametrize(
    "block",
    [
        Reply(status=429),
        Reply(status=302, headers={"Location": "http://localhost:1/sorry/index"}),
        Reply('<div id="gs_captcha_ccl"></div>'),
    ],
)
def test_google_scholar_stops_at_the_first_block(block):
    _, failure, requests = harvest("google_scholar", in_turn(block), queries=["moth", "lamp"])
    assert (failure.kind, len(requests)) == ("blocked", 1)


def test_google_scholar_reads_a_paper_about_bots_and_drops_a_cut_venue():
    [found], _, _ = harvest("google_scholar", google_scholar_site([Work("Unusual traffic", venue="Lamp …")]))
    assert (found.citation.title, found.citation.venue) == ("Unusual traffic", None)


def test_google_scholars_ceiling_is_partial(monkeypatch):
    monkeypatch.setattr(google_scholar, "RESULT_CEILING", 4)
    assert outcome("google_scholar", APIS["google_scholar"](WORKS)) == (TITLES[:4], "partial")


def test_scholarly_loads_no_env_file(tmp_path):
    (tmp_path / ".env").write_text("STRAY=1")
    load = "from attackbase.sources.google_scholar import _navigator; _navigator(None)"
    for code, seen in (("import scholarly", "1"), (load, "None")):
        command = [sys.executable, "-c", f"{code}; import os; print(os.environ.get('STRAY'))"]
        assert subprocess.check_output(command, cwd=tmp_path, text=True).strip() == seen


@pytest.mark.parametrize(("registry", "api"), [(Crossref, crossref_api), (OpenAlex, openalex_api)])
def test_dois_are_looked_up_as_text_and_unknown_ones_left_out(registry, api):
    works = [
        Work("Moths", doi=doi, is_retracted="?" in doi) for doi in ("10.5555/a", "10.5555/b,c", "10.5555/<d>?#/../e")
    ]
    dois = [*(f"10.5555/none{n}" for n in range(BATCH_SIZE)), "10.5555/no,ne", *(work.doi for work in works)]
    with Loopback(api(works)) as server:
        found = dict(registry(server.url, pace=0).look_up(dois))
    assert {doi: paper.is_retracted for doi, paper in found.items()} == {w.doi: w.is_retracted for w in works}
    assert found["10.5555/a"].citation == Citation("Moths", works[0].authors, 2024, None, "10.5555/a")


@pytest.mark.parametrize(
    ("registry", "api", "fault"),
    [
        (OpenAlex, openalex_api, Reply(status=500)),
        (Crossref, crossref_api, as_json({"status": "failed", "message": [{"message": "no DOI"}]}, 400)),
    ],
)
def test_a_doi_that_always_fails_hides_no_other_and_an_outage_is_still_an_error(registry, api, fault):
    dois = [f"10.5555/{name}" for name in ("a", "bad", "c", "d", "e")]
    answer = api([Work("Moths", doi=doi) for doi in dois])
    with Loopback(lambda request: fault if "bad" in f"{request.path}{request.params}" else answer(request)) as server:
        look_up = registry(server.url, pace=0, attempts=1).look_up
        assert list(dict(look_up(dois))) == [dois[0], *dois[2:]]
        server.handler = lambda _: fault
        for asked in (dois[:1], dois):
            with pytest.raises(SourceError):
                list(look_up(asked))


def test_markup_goes_and_mathematics_stays():
    assert plain("<jats:p>L<sub>2</sub> &amp;\n a<b and c>d</jats:p>") == "L2 & a<b and c>d"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("ATTACKBASE_", "S2_", "OPENALEX_"))]:
        monkeypatch.delenv(name)

    def load(**environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        return load_settings(Home(tmp_path))

    return load


def test_the_default_sources_need_no_key(load):
    assert [service.name for service in SERVICES] == list(SourceName)
    assert load().chosen_sources == ("arxiv", "openalex", "dblp", "crossref")
    settings = load(S2_API_KEY="k3y", OPENALEX_API_KEY="k4y")
    assert "semantic_scholar" in settings.chosen_sources
    assert settings.openalex_api_key.get_secret_value() == "k4y"
    assert not re.search("k[34]y", repr(settings) + settings.model_dump_json())


@pytest.mark.parametrize("text", ["dblp,google_scholar", " DBLP, Google Scholar,", '["dblp", "google-scholar"]'])
def test_sources_are_named_as_people_write_them(load, text):
    assert load(ATTACKBASE_SOURCES=text).chosen_sources == ("dblp", "google_scholar")


def test_a_mistyped_source_gets_the_valid_ones_named(load):
    with pytest.raises(UsageError, match="no source 'arxif'; choose from arxiv, openalex, semantic_scholar"):
        load(ATTACKBASE_SOURCES="dblp,arxif")


@pytest.mark.parametrize(("queries", "is_sent"), [(None, True), (("moths",), False)])
def test_dblp_is_asked_for_attacks_whose_titles_do_not_say_attack(queries, is_sent):
    [dblp] = (service for service in SERVICES if service.name is SourceName.DBLP)
    with Services([]) as services:
        source = dblp.source(services.settings("dblp", queries=queries))
        list(source.harvest(Search(((("moths",),),), date(2024, 1, 1), date(2024, 1, 1))))
    assert (b'"extract* model*"' in services.requests[0].body) == is_sent
