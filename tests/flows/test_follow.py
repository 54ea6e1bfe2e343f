import time
from dataclasses import replace

import pytest
from attackbase.flows import pipelines
from attackbase.flows.stages import follow
from attackbase.flows.stages.follow import count_citations, follow_citations
from attackbase.flows.state.citations import DAY_SECONDS
from attackbase.flows.state.run import open_run
from attackbase.schemas.document import Citation
from attackbase.schemas.home import Home
from attackbase.sources.protocol import Candidate
from attackbase.sources.screening import Screen
from literature import WORKS, YEARS, literature
from loopback import Reply
from papers import ABSTRACT
from services import OUT_OF_BUDGET, Services, Work, openalex_api

OLD = Work("Fooling Old Lamps", ("Al Old",), "2015-01-01", ABSTRACT, arxiv_id="1501.00001")
KITES = Work("Counting Kites", ("Ed Gull",), "2015-01-01", "Kites are counted.")
SEEDS = [Work(f"Seed {n}", (f"Al S{n}",), arxiv_id=f"2403.0000{n}", cites=(OLD.title, KITES.title)) for n in range(6)]
NEW = Work("Fooling New Lamps", ("Bo New",), "2999-01-01", ABSTRACT, cites=(SEEDS[0].title,))
BOTH = ("semantic_scholar", "openalex")


@pytest.fixture
def services():
    with Services([OLD, KITES, *SEEDS]) as services:
        yield services


@pytest.fixture
def night(services, tmp_path, monkeypatch):
    """Follows the first `n_mined` seeds, so many days from now."""
    now = time.time

    def night(n_mined, *sources, days=0, stage=follow_citations, **given):
        monkeypatch.setattr(time, "time", lambda: now() + days * DAY_SECONDS)
        services.requests.clear()
        settings = services.settings(*sources or BOTH, starter=False, **given)
        with open_run(Home(tmp_path), settings, "refresh") as run:
            for n, work in enumerate(SEEDS):
                citation = Citation(work.title, work.authors, arxiv_id=work.arxiv_id)
                paper_id = run.sightings.record(Candidate("list", work.key, citation))
                if n < n_mined:  # in memory only
                    run.files.extractions[work.key] = {"paper_id": paper_id, "role": "attack", "origin": "mined"}
            stage(settings, *[run.sightings] * (stage is follow_citations), run.files, run.journal)
        return run

    return night


def found(run):
    return sorted(paper["title"] for paper in run.papers.rows.values() if not paper["title"].startswith("Seed"))


def asked(services):
    return sorted({work.title for work in SEEDS for request in services.requests if work.arxiv_id in request.path})


@pytest.mark.parametrize("source", BOTH)
def test_a_paper_is_asked_once_and_for_its_citations_again_after_a_while(night, services, source):
    assert found(night(1, source)) == [OLD.title]
    services.works.append(NEW)
    assert (found(night(1, source, days=80)), services.requests) == ([OLD.title], [])
    assert found(night(1, source, days=91)) == [NEW.title, OLD.title]
    assert not any("references" in each.path or "cited_by:" in str(each.params) for each in services.requests)


def test_a_link_needs_more_than_a_search_result_does(night, services):
    abstract = (
        "We fine-tune large language models to translate recipes, and evaluate them on five benchmarks in six tongues."
    )
    doubtful = replace(NEW, title="Language Models as Cooks", abstract=abstract)
    assert Screen().reason_to_keep(doubtful.title, abstract)
    services.works.append(doubtful)
    assert found(night(1)) == [OLD.title]


def test_runs_are_bounded_and_go_on_where_the_last_ended(night, services, monkeypatch):
    night(6, max_followed=4)
    first = asked(services)
    night(6, max_followed=4)
    assert (len(first), sorted(first + asked(services))) == (4, [work.title for work in SEEDS])
    night(6, days=100)
    assert len(asked(services)) == follow.MAX_ASKED_AGAIN
    monkeypatch.setattr(follow, "MAX_LINKS", 1)
    monkeypatch.setattr(follow, "MAX_LINKS_PER_RUN", 2)
    services.works[:] = [*SEEDS, *(replace(NEW, title=f"N{n}", cites=[w.title for w in SEEDS]) for n in range(3))]
    assert (found(night(6, days=999)), len(asked(services))) == ([OLD.title, "N0"], 2)


def test_a_new_screen_sees_the_references_that_the_old_one_turned_down(night, tmp_path):
    assert found(night(1)) == [OLD.title]
    Home(tmp_path).screen.write_text('{"weights": {"kites": 20}}')
    assert found(night(1)) == [KITES.title, OLD.title]


def test_replaced_queries_keep_other_topics_out(night):
    assert found(night(1, queries=["kites"])) == [KITES.title]


@pytest.mark.parametrize("reply", [Reply(status=500), OUT_OF_BUDGET])
def test_an_outage_is_listed_and_loses_nothing(night, services, reply):
    api, services.handlers["openalex"] = services.handlers["openalex"], lambda _: reply
    run = night(6, "openalex")
    assert (run.is_partial, list(run.journal.failures), found(run)) == (False, ["openalex citations"], [])
    assert len(asked(services)) <= 3
    services.handlers["openalex"] = api
    run = night(6, "openalex", days=1)
    assert (len(asked(services)), run.journal.failures, found(run)) == (6, {}, [OLD.title])


def test_the_other_service_stands_in(night, services):
    services.handlers["semantic_scholar"] = lambda _: Reply(status=500)
    assert found(night(1)) == [OLD.title]
    night(1, days=9)
    assert services.requests == []


def test_a_paper_that_always_fails_keeps_no_other_out_and_is_asked_ever_less(night, services):
    api = services.handlers["openalex"]
    services.handlers["openalex"] = lambda each: Reply(status=500) if "2403.00005" in each.path else api(each)
    nights = [night(6, "openalex", days=days) and len(asked(services)) for days in range(4)]
    assert nights == [6, 1, 0, 1]


def test_references_that_were_not_known_yet_are_asked_for_again(night, services):
    services.works.remove(SEEDS[0])
    assert found(night(1)) == []
    services.works.append(SEEDS[0])
    assert found(night(1, days=91)) == [OLD.title]


def test_a_new_warehouse_or_a_damaged_record_follows_again(night, tmp_path):
    night(1, days=-1)
    Home(tmp_path).warehouse.unlink()
    assert found(night(1)) == [OLD.title]
    (tmp_path / "citations" / "followed.json").write_text("{")
    assert night(1).journal.failures == {}


@pytest.mark.parametrize("source", BOTH)
def test_missing_counts_are_asked_once_and_only_if_the_order_matters(night, services, source):
    services.works[:] = [*SEEDS[:5], NEW]
    night(0, source, stage=count_citations)
    assert services.requests == []
    run = night(0, source, stage=count_citations, max_papers=1)
    assert sorted(count.n_citations for count in run.files.citation_counts.current().values()) == [0] * 5 + [1]
    night(0, source, stage=count_citations, max_papers=1, days=9)
    assert services.requests == []


def test_a_refresh_finds_what_a_mined_paper_cites_and_the_next_mines_it(program, monkeypatch):
    def refresh():
        settings = services.settings("openalex", **YEARS, starter=False, extractor="rules", ocr=False)
        with open_run(Home(program.home), settings, "refresh") as run:
            pipelines.refresh(run)
        return [run.summary[name] for name in ("n_found", "n_mined", "n_waiting")]

    monkeypatch.setattr("attackbase.reports.write_trend_report", lambda *_: None)
    with literature([replace(WORKS[0], cites=(WORKS[1].title,)), WORKS[1]]) as services:
        api, unsearchable = services.handlers["openalex"], openalex_api(services.works[:1])
        services.handlers["openalex"] = lambda each: (unsearchable if ".search" in str(each.params) else api)(each)
        assert [refresh(), refresh()] == [[2, 1, 1], [0, 1, 0]]
