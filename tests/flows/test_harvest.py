import re
import signal
import threading
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
from attackbase.flows.stages.look_up import check_retractions, look_up_dois
from attackbase.flows.stages.search import check_network, search_sources
from attackbase.flows.state.run import open_run
from attackbase.schemas.document import Citation
from attackbase.schemas.errors import AttackbaseError
from attackbase.schemas.home import Home
from attackbase.sources.protocol import Candidate
from attackbase.warehouse import connect
from loopback import CHALLENGE_PAGE, SILENCE, Reply, in_turn
from services import OUT_OF_BUDGET, Services, Work, as_json, openalex_api

SEARCHED = ("arxiv", "openalex", "semantic_scholar", "dblp")
BOTH = Work(
    "Luring Moths Away from Smart Lamps", abstract="We lure.", venue="LAMP", doi="10.5555/a", arxiv_id="2403.00001"
)
PREPRINT = Work(
    "Decoy Flames against Night Vision Models", ("Cy Wick",), "2025-02-01", "We decoy.", arxiv_id="2502.00002"
)
ARTICLE = Work("Poisoned Nectar in Federated Gardens", ("Di Bee",), "2023-06-01", "We poison.", "Hive", "10.5555/c")
TODAY = datetime.now(UTC).date()


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def services():
    with Services([BOTH, PREPRINT, ARTICLE]) as server:
        yield server


def search(home, services, *sources, **settings):
    with open_run(
        home, services.settings(*sources, **{"first_year": 2023, "starter": False} | settings), "refresh"
    ) as run:
        search_sources(run.home, run.settings, run.sightings, run.journal)
    return run.journal


def rows(home, query):
    with connect(home) as db:
        return db.execute(query).fetchall()


def window(request):
    return tuple(map(date.fromisoformat, re.findall(r"_publication_date:([\d-]+)", request.params["filter"])))


def test_the_sources_meet_in_one_paper_each_and_no_key_is_stored(home, services):
    journal = search(home, services, *SEARCHED, "crossref", openalex_api_key="k3y-k3y")
    assert (journal.counts["n_found"], journal.counts["n_failed"]) == (3, 0)
    assert rows(home, "SELECT title, venue, doi, pdf_urls FROM papers ORDER BY year") == [
        (ARTICLE.title, "Hive", "10.5555/c", []),
        (BOTH.title, "LAMP", "10.5555/a", [f"{services.url}/pdf/2403.00001"]),
        (PREPRINT.title, "arXiv.org", None, [f"{services.url}/pdf/2502.00002"]),
    ]
    assert rows(home, "SELECT count(*) FROM sightings") == [(10,)]
    assert services.asked("openalex")[0].headers["authorization"] == "Bearer k3y-k3y"
    assert "k3y" not in str(rows(home, "FROM harvests") + rows(home, "FROM runs"))


def test_a_failing_source_costs_only_its_own_results_until_the_next_run(tmp_path, home, services):
    search(clean := Home(tmp_path / "clean"), services, *SEARCHED)
    working = dict(services.handlers)
    services.handlers |= {"arxiv": in_turn(Reply(status=500)), "dblp": in_turn(Reply(CHALLENGE_PAGE))}
    journal = search(home, services, *SEARCHED)
    assert (journal.counts["n_found"], journal.counts["n_failed"]) == (3, 2)
    assert rows(home, "SELECT outcome FROM harvests ORDER BY source") == [
        ("failed",),
        ("blocked",),
        *2 * [("complete",)],
    ]
    services.handlers |= working
    assert search(home, services, *SEARCHED).counts["n_failed"] == 0
    for query in ("FROM papers ORDER BY ALL", "SELECT * EXCLUDE run_id FROM sightings ORDER BY ALL"):
        assert rows(home, query) == rows(clean, query)


def test_the_next_harvest_overlaps_and_new_queries_start_again(home, services):
    search(home, services, "openalex")
    for settings, since in (({}, TODAY - timedelta(days=60)), ({"extra_queries": ["moth"]}, date(2023, 1, 1))):
        services.requests.clear()
        search(home, services, "openalex", **settings)
        assert (window(services.requests[0])[0], window(services.requests[-1])[1]) == (since, TODAY)


def test_a_last_year_ends_the_search_until_it_is_lifted(home, services):
    assert search(home, services, "openalex", last_year=2023).counts["n_found"] == 1
    assert search(home, services, "openalex").counts["n_found"] == 2


def test_a_gap_holds_the_watermark_and_costs_no_later_year(home, services):
    api, gap = services.handlers["openalex"], as_json({"meta": {"count": 1}, "results": []})
    services.handlers["openalex"] = lambda request: gap if window(request)[0].year == 2024 else api(request)
    assert search(home, services, "openalex").counts["n_found"] == 2
    assert rows(home, "SELECT since, outcome FROM harvests") == [(date(2024, 1, 1), "partial")]
    services.handlers["openalex"] = api
    assert search(home, services, "openalex").counts["n_found"] == 1


@pytest.mark.parametrize(("bad_years", "n_found"), [({2024}, 2), ({2023, 2024}, 0)])
def test_one_failing_year_costs_no_later_one_and_two_end_the_search(home, services, bad_years, n_found):
    api = services.handlers["openalex"]
    services.handlers["openalex"] = lambda r: Reply(status=500) if window(r)[0].year in bad_years else api(r)
    assert search(home, services, "openalex").counts["n_found"] == n_found
    assert rows(home, "SELECT since, outcome FROM harvests") == [(date(min(bad_years), 1, 1), "failed")]


def test_two_years_that_always_fail_do_not_hide_the_later_ones_for_good(home, services):
    api = services.handlers["openalex"]
    services.handlers["openalex"] = lambda r: Reply(status=500) if window(r)[0].year in (2023, 2024) else api(r)
    assert [search(home, services, "openalex").counts["n_found"] for _ in range(4)] == [0, 0, 0, 1]


def test_a_lasting_error_in_one_year_stops_making_runs_partial_and_is_still_tried(home, services):
    api, gap = services.handlers["openalex"], as_json({"meta": {"count": 1}, "results": []})
    services.handlers["openalex"] = lambda request: gap if window(request)[0].year == 2023 else api(request)
    assert [search(home, services, "openalex").counts["n_failed"] for _ in range(4)] == [1, 1, 1, 0]
    services.handlers["openalex"] = api
    services.requests.clear()
    assert search(home, services, "openalex").counts["n_found"] == 1
    assert 2024 not in {window(request)[0].year for request in services.requests}


def test_a_harvest_larger_than_a_days_budget_ends_after_some_runs(home, services):
    works = [Work(f"Moth {n}", published=f"{TODAY.year - 1}-01-{1 + n % 31:02}") for n in range(62)]
    api = openalex_api(works, page_size=2)
    for _ in range(8):
        services.handlers["openalex"] = in_turn(*25 * [api], OUT_OF_BUDGET)
        if not search(home, services, "openalex", queries=["moth"]).counts["n_failed"]:
            break
    outcomes = [outcome for (outcome,) in rows(home, "SELECT outcome FROM harvests ORDER BY run_id")]
    assert (set(outcomes[:-1]), outcomes[-1]) == ({"out_of_budget"}, "complete")
    assert rows(home, "SELECT count(*) FROM sightings") == [(62,)]


def test_ctrl_c_ends_a_silent_request_and_keeps_the_finished_years(home, services):
    api, main_thread = services.handlers["openalex"], threading.get_ident()

    def handler(request):
        if window(request)[0].year == 2023:
            return api(request)
        signal.pthread_kill(main_thread, signal.SIGINT)
        return SILENCE

    services.handlers["openalex"] = handler
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            search(home, services, "openalex")
    finally:
        signal.signal(signal.SIGINT, previous)
    assert rows(home, "SELECT since, outcome FROM harvests") == [(date(2024, 1, 1), "unfinished")]
    assert rows(home, "SELECT title FROM papers") == [(ARTICLE.title,)]


def test_no_network_is_an_error_and_one_dead_host_is_not(home, services):
    closed = {"arxiv_url": "http://127.0.0.1:1", "dblp_url": "http://127.0.0.1:1"}
    with pytest.raises(AttackbaseError, match="no source can be reached"):
        check_network(services.settings("arxiv", "dblp", **closed))
    with pytest.raises(AttackbaseError, match="no source can be reached"):
        search(home, services, "arxiv", "dblp", "crossref", **closed)
    journal = search(home, services, "arxiv", "openalex", **closed)
    assert (journal.counts["n_found"], journal.counts["n_failed"]) == (3, 1)


def test_a_dry_run_stores_nothing(home, services):
    assert search(home, services, "openalex", dry_run=True).counts["n_found"] == 3
    assert not home.warehouse.exists()


def listed(run, doi):
    return run.sightings.record(Candidate("list", doi, Citation(doi=doi)))


def test_a_bare_doi_is_completed(home, services):
    with open_run(home, services.settings("openalex", "crossref", starter=False), "ingest") as run:
        paper_ids = [listed(run, doi) for doi in (BOTH.doi, "10.5555/unknown")]
        look_up_dois(paper_ids, run.settings, run.sightings, run.journal)
    assert rows(home, "SELECT title, venue, abstract, pdf_urls FROM papers ORDER BY doi") == [
        (BOTH.title, "LAMP", "We lure.", [f"{services.url}/pdf/2403.00001"]),
        (None, None, None, []),
    ]
    assert (run.summary["n_found"], run.summary["n_failed"]) == (2, 0)


def test_retractions_are_checked_for_papers_that_count(home, services):
    services.works[:] = [replace(BOTH, is_retracted=True), ARTICLE, Work("Other", doi="10.5555/d", is_retracted=True)]

    def check(*sources):
        with open_run(home, services.settings(*sources, starter=False), "refresh") as run:
            for work, role in zip(services.works, ("attack", "defence", "not_relevant"), strict=True):
                run.files.extractions[work.doi] = {"paper_id": listed(run, work.doi), "role": role}
            check_retractions(run.settings, run.files, run.journal)
        return rows(home, "SELECT doi FROM papers WHERE is_retracted"), rows(home, "SELECT subject FROM failures")

    assert (check("arxiv"), services.requests) == (([], []), [])
    services.handlers["crossref"] = in_turn(Reply(status=403), services.handlers["crossref"])
    assert check("crossref") == ([], [("crossref retraction check",)])
    assert check("crossref") == ([(BOTH.doi,)], [])
