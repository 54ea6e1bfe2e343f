"""No paper is left behind for good."""

import hashlib
import os
import shutil
import time
from dataclasses import replace
from unittest.mock import Mock

import pytest
from attackbase.flows import pipelines, read_status
from attackbase.flows.state.batches import Submission
from attackbase.flows.state.downloads import Backoff
from attackbase.flows.state.run import open_run
from attackbase.schemas.home import Home
from attackbase.sources.landmarks import landmarks
from attackbase.warehouse.publish import edit
from literature import WORKS, YEARS, literature
from loopback import Reply
from papers import TITLES, paper_pdf


@pytest.fixture
def services(monkeypatch):
    monkeypatch.setattr("attackbase.reports.write_trend_report", lambda *_: None)
    with literature() as services:
        yield services


def refresh(program, services, source, **given):
    settings = services.settings(source, **YEARS | {"starter": False, "extractor": "rules", "ocr": False} | given)
    with open_run(Home(program.home), settings, "refresh") as run:
        pipelines.refresh(run)
    return run.summary


def age(folder, days):
    for path in folder.rglob("*"):
        os.utime(path, (time.time(), path.stat().st_mtime - days * 24 * 3600))


def test_the_wait_doubles_up_to_half_a_year(tmp_path):
    backoff = Backoff.of_look_ups("p1", Home(tmp_path))
    for days in (7, 14, 28, 56, 112, 180, 180):
        backoff.extend()
        age(tmp_path, days - 0.1)
        assert backoff.is_waiting
        age(tmp_path, 0.2)
        assert not backoff.is_waiting


def test_pdfs_that_open_late_are_found_by_link_and_by_doi(program, services):
    services.works[:] = [replace(WORKS[1], arxiv_id=None, pdf_url=f"{services.url}/pdf/a"), WORKS[2]]
    assert refresh(program, services, "openalex")["n_no_pdf"] == 2
    services.works[1] = replace(WORKS[2], pdf_url=f"{services.url}/pdf/b")
    services.pdfs |= {"a": paper_pdf(TITLES[1]), "b": paper_pdf(TITLES[2])}
    assert refresh(program, services, "openalex")["n_mined"] == 0
    age(program.home / "no_pdf", 8)
    assert refresh(program, services, "openalex")["n_mined"] == 2


def test_a_deleted_warehouse_is_rebuilt_without_a_download(program, services):
    refresh(program, services, "arxiv")
    age(program.home / "files", 1)
    (program.home / "attacks.duckdb").unlink()
    assert refresh(program, services, "arxiv")["n_mined"] == 2
    assert len(services.asked("pdf")) == 2


def test_a_rebuild_from_kept_replies_reports_no_spending(program, ingest_with_llm, llm_server):
    paid, n_calls = ingest_with_llm()["cost_usd"], len(llm_server.requests)
    age(program.home / "replies", 1)
    (program.home / "attacks.duckdb").unlink()
    summary = ingest_with_llm()
    assert (summary["n_mined"], summary["cost_usd"], len(llm_server.requests)) == (2, None, n_calls)
    assert read_status(program.home)["cost_usd"] == pytest.approx(paid)


def test_queued_files_whose_parses_were_deleted_are_parsed_again(program, services):
    assert refresh(program, services, "arxiv", extractor="llm", batch=True)["n_pending"] == 2
    shutil.rmtree(program.home / "parsed")
    assert refresh(program, services, "arxiv", extractor="llm", batch=True)["n_pending"] == 2


@pytest.mark.parametrize(("emptied", "n_downloads"), [(["parsed"], 2), (["parsed", "files"], 4)])
def test_damaged_parses_and_copies_are_made_again(program, services, emptied, n_downloads):
    refresh(program, services, "arxiv", extractor="llm", batch=True)
    for path in (path for folder in emptied for path in program.home.glob(f"{folder}/*/*")):
        path.write_bytes(b"")
    summary = refresh(program, services, "arxiv", extractor="llm", batch=True)
    assert (summary["n_pending"], summary["n_failed"], len(services.asked("pdf"))) == (2, 0, n_downloads)


def test_a_damaged_download_is_not_taken_up_by_a_rebuild(program, services):
    whole = services.pdfs[name := WORKS[0].arxiv_id]
    services.pdfs[name] = whole[:1200]
    refresh(program, services, "arxiv")
    services.pdfs[name] = whole
    age(program.home / "files", 1)
    (program.home / "attacks.duckdb").unlink()
    summary = refresh(program, services, "arxiv")
    assert (summary["n_mined"], summary["n_failed"]) == (2, 0)


def test_a_rebuild_forgets_a_damaged_copy_that_no_run_had_judged(program, services):
    damaged = services.pdfs[WORKS[0].arxiv_id][:1200]
    copy = Home(program.home).paper_file(hashlib.sha256(damaged).hexdigest())
    copy.parent.mkdir(parents=True)
    copy.write_bytes(damaged)
    age(program.home / "files", 1)
    assert refresh(program, services, "arxiv")["n_mined"] == 2
    assert program.rows("FROM papers WHERE title IS NULL") == program.rows("FROM failures") == []
    assert not copy.exists()


@pytest.mark.parametrize(("n_bad_runs", "n_mined"), [(1, 2), (2, 0)])
def test_a_file_whose_worker_failed_gets_a_second_try(program, services, monkeypatch, n_bad_runs, n_mined):
    with monkeypatch.context() as patch:
        patch.setattr("attackbase.extractors.parse.parse", Mock(side_effect=MemoryError))
        assert [refresh(program, services, "arxiv")["n_failed"] for _ in range(n_bad_runs)] == n_bad_runs * [2]
    assert refresh(program, services, "arxiv")["n_mined"] == n_mined


def test_papers_of_a_resting_host_keep_their_place(program, services):
    services.handlers["pdf"] = lambda _: Reply(status=429, headers={"Retry-After": "3600"})
    summary = refresh(program, services, "arxiv")
    assert (summary["n_failed"], summary["n_waiting"]) == (1, 1)
    assert program.column("SELECT status FROM papers ORDER BY 1") == ["failed", "screened_out", "waiting"]


def test_a_home_with_starter_data_gets_landmarks_after_what_the_search_finds(program, services, monkeypatch):
    had, lost = landmarks()[:2]
    monkeypatch.setattr("attackbase.flows.stages.landmarks.landmarks", lambda: [had, lost])
    refresh(program, services, "arxiv", max_papers=1)
    assert program.column("SELECT DISTINCT source FROM sightings") == ["arxiv"]
    with edit(Home(program.home), "test") as db:
        db.execute("UPDATE store.extractions SET origin = 'starter'")
    years = {"first_year": 2013}
    assert refresh(program, services, "arxiv", max_papers=1, **years)["n_found"] == 0
    assert sorted(program.column("SELECT title FROM papers WHERE status = 'mined'")) == sorted(TITLES[:2])
    pdf = Reply(paper_pdf(had.citation.title))
    services.handlers["pdf"] = lambda request: pdf if had.source_id in request.path else Reply(status=500)
    summary = refresh(program, services, "arxiv", **years)
    assert [summary[name] for name in ("n_mined", "n_no_pdf", "n_failed")] == [1, 1, 0]


def test_own_topics_go_first_and_status_says_what_the_rest_will_take(program, services):
    refresh(program, services, "arxiv", download=False)
    home = Home(program.home)
    for title in TITLES[:2]:
        plan = refresh(program, services, "crossref", dry_run=True, max_papers=1, extra_queries=[f'"{title}"'])
        assert plan["would_fetch"] == [title]
    home.settings.write_text("max_papers = 1\nbatch = true\nllm_input_price = 0\nllm_output_price = 1000")
    Submission(file_id="f", uploaded_at=0, request_keys=["a", "b"], n_tokens=9, batch_id="batch_7").save(home)
    assert read_status(home)["catching_up"] == {"n_runs": 2, "hours": None, "cost_usd": 1.8}
    said = program("status").stdout
    assert "at least 2 runs, about $1.80 for the LLM" in said and "batch_7" in said


@pytest.mark.parametrize(("minutes", "counts"), [(1e-6, [0, 1]), (60, [1, 0])])
def test_rounds_go_on_while_there_is_time_and_try_no_paper_twice(program, services, minutes, counts):
    services.works[:] = [replace(WORKS[0], published="2025-01-01"), WORKS[1]]
    services.pdfs[WORKS[0].arxiv_id] = paper_pdf(TITLES[0], n_pages=3)[:1200]
    summary = refresh(program, services, "arxiv", max_papers=1, max_minutes=minutes, last_year=2025)
    assert [summary["n_mined"], summary["n_waiting"]] == counts
    assert (summary["n_failed"], len(services.asked("pdf"))) == (1, 1 + counts[0])


def test_an_unreadable_subfolder_is_a_failure_until_it_can_be_read(program, folder, monkeypatch):
    (locked := folder / "locked").mkdir()
    scandir = os.scandir

    def refuse(path):  # file modes do not bind root
        if str(path) == str(locked):
            raise PermissionError(13, "Permission denied", str(path))
        return scandir(path)

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", refuse)
        assert "2 files mined" in program("ingest", folder, "--no-starter", status=3).stdout
    assert program.column("SELECT cause FROM failures") == ["the folder cannot be read: Permission denied"]
    program("ingest", folder)
    assert program.rows("FROM failures") == []
