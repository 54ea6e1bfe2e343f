"""The stages in their order, without Prefect."""

import csv
import json
import shutil
from dataclasses import replace

import pytest
from attackbase.flows import pipelines
from attackbase.flows.stages.download import MAX_DAMAGED_DOWNLOADS
from attackbase.flows.state.run import open_run
from attackbase.schemas.home import Home
from attackbase.warehouse.publish import edit
from literature import SOURCES, WORKS, YEARS, facts, literature, point_at
from loopback import CHALLENGE_PAGE, SILENCE, Reply, arxiv_feed, in_turn
from papers import ABSTRACT, TITLES, paper_pdf
from program import Program
from services import Work, openalex_api


@pytest.fixture(autouse=True)
def reports(monkeypatch):
    """The paths of the reports that were asked for. Drawing one is slow, and test_refresh.py does it."""
    asked = []
    monkeypatch.setattr("attackbase.reports.write_trend_report", lambda _, path: asked.append(path))
    return asked


@pytest.fixture
def services():
    with literature() as services:
        yield services


def settings(services, **given):
    return services.settings(*SOURCES, **YEARS | {"starter": False, "extractor": "rules", "ocr": False} | given)


def refresh(program, services, retry_failed=False, **given):
    with open_run(Home(program.home), settings(services, **given), "refresh") as run:
        pipelines.refresh(run, retry_failed=retry_failed)
    return run.summary


def ingest(program, services, *paths, **given):
    with open_run(Home(program.home), settings(services, **given), "ingest") as run:
        pipelines.ingest(run, list(paths))
    return run.summary


def test_papers_past_the_limit_wait_and_a_run_with_nothing_new_downloads_and_extracts_nothing(program, services, mined):
    first = refresh(program, services, max_papers=1)
    assert [first[name] for name in ("n_found", "n_mined", "n_waiting", "n_no_pdf")] == [4, 1, 1, 1]
    assert refresh(program, services, max_papers=1)["n_mined"] == 1
    before = facts(program)
    assert refresh(program, services)["n_failed"] == 0
    assert (len(services.asked("pdf")), len(mined)) == (2, 2)
    assert facts(program) == before


def test_faults_that_pass_leave_the_warehouse_of_a_clean_run(program, services, tmp_path):
    refresh(program, services)
    assert [
        tuple(row.values()) for row in program.rows("SELECT title, status, is_listed_venue FROM papers ORDER BY 1")
    ] == [
        (TITLES[2], "no_pdf", True),
        (TITLES[1], "mined", False),
        (WORKS[3].title, "screened_out", False),
        (TITLES[0], "mined", True),
    ]
    troubled = Program(tmp_path / "troubled")
    throttled, broken = Reply(status=429, headers={"Retry-After": "0"}), Reply(status=500)
    challenge = Reply(CHALLENGE_PAGE, headers={"Content-Type": "text/html"})
    faults = {
        "arxiv": [throttled, Reply(arxiv_feed(total=3)), broken],
        "openalex": [broken, Reply(status=504), Reply('{"meta": ')],
        "semantic_scholar": [throttled, throttled],
        "dblp": [challenge],
        "crossref": [broken],
        "pdf": [SILENCE, challenge, throttled, broken],
    }
    for name, replies in faults.items():
        services.handlers[name] = in_turn(*replies, services.handlers[name])
    assert refresh(troubled, services, download_seconds=1.5)["n_failed"] == 3
    assert troubled.column("SELECT source FROM harvests WHERE outcome != 'complete'") == ["dblp"]
    assert refresh(troubled, services)["n_failed"] == 0
    assert facts(troubled) == facts(program)


def test_status_lists_what_has_no_open_pdf_until_the_user_supplies_it(program, services, tmp_path):
    refresh(program, services, max_papers=1)
    said = program("status").stdout
    assert "Waiting for a download: 1 paper" in said
    assert [line.split()[-1] for line in said.splitlines() if TITLES[2] in line] == ["10.5555/w2"]
    state = json.loads(program("status", "--json").stdout)
    assert state["n_waiting"] == 1
    assert [(paper["title"], paper["doi"]) for paper in state["no_open_pdf"]] == [(TITLES[2], "10.5555/w2")]
    (path := tmp_path / "own.pdf").write_bytes(paper_pdf(TITLES[2], stamp="https://doi.org/10.5555/w2"))
    ingest(program, services, path)
    assert program.column("SELECT status FROM papers WHERE title = ?", TITLES[2]) == ["mined"]


def test_papers_that_only_dblp_finds_get_their_pdfs_by_landing_page_or_doi(program, services, mined):
    services.works[:] = [
        Work(TITLES[0], venue="USENIX Security", page_url=f"{services.url}/pdf/page"),
        Work(TITLES[1], venue="CCS", doi="10.5555/b", pdf_url=f"{services.url}/pdf/b"),
        Work(TITLES[2], venue="CCS", doi="10.5555/closed"),
    ]
    page = b'<html><meta name="citation_pdf_url" content="a"></html>'
    services.pdfs = {"page": page, "a": paper_pdf(TITLES[0]), "b": paper_pdf(TITLES[1])}
    look_up, nothing = services.handlers["openalex"], openalex_api([])
    services.handlers["openalex"] = lambda request: (look_up if "doi:" in request.path else nothing)(request)
    given = {"sources": ["dblp", "openalex"], "screening": False, "max_followed": 0}
    summaries = [refresh(program, services, **given) for _ in range(2)]
    assert [(each["n_mined"], each["n_no_pdf"]) for each in summaries] == [(2, 1), (0, 0)]
    assert sum("doi:" in request.path for request in services.requests) == 2


def test_a_dry_run_leaves_the_warehouse_as_it_is(program, services, mined):
    assert refresh(program, services, download=False)["n_waiting"] == 3
    before = (program.home / "attacks.duckdb").read_bytes()
    assert sorted(refresh(program, services, dry_run=True)["would_fetch"]) == sorted(TITLES[:2])
    assert (program.home / "attacks.duckdb").read_bytes() == before
    assert not services.asked("pdf") and not mined


def test_a_retracted_paper_is_marked_though_only_crossref_knows(program, services):
    refresh(program, services)
    services.works[0] = replace(WORKS[0], is_retracted=True)
    refresh(program, services, sources=["crossref"])
    assert program.column("SELECT title FROM papers WHERE is_retracted") == [TITLES[0]]


def test_a_report_that_fails_loses_nothing_and_is_listed_until_it_works(program, services, monkeypatch, reports):
    with monkeypatch.context() as patch:
        patch.setattr("attackbase.reports.write_trend_report", lambda *_: 1 / 0)
        assert refresh(program, services)["n_failed"] == 1
    assert program.rows("SELECT status, n_mined FROM runs") == [{"status": "partial", "n_mined": 2}]
    assert program.column("SELECT subject FROM failures") == ["report.html"]
    refresh(program, services, sources=["crossref"])
    assert (program.rows("FROM failures"), reports) == ([], [program.home / "report.html"])


def test_a_truncated_download_is_fetched_again_a_few_times(program, services):
    whole = paper_pdf(TITLES[0], n_pages=3)
    services.pdfs["2403.00000"] = whole[:1200]
    n_failed = [refresh(program, services)["n_failed"] for _ in range(MAX_DAMAGED_DOWNLOADS + 1)]
    assert n_failed == [1] * MAX_DAMAGED_DOWNLOADS + [0]
    assert len(services.asked("pdf")) == 1 + MAX_DAMAGED_DOWNLOADS
    assert program.column("SELECT cause FROM failures") == [
        "the PDF is truncated (download 3 of 3): supply the file with 'ingest'"
    ]
    services.pdfs["2403.00000"] = whole
    assert refresh(program, services, retry_failed=True)["n_mined"] == 1
    assert program.rows("FROM failures") == []
    assert program.column("SELECT status FROM documents") == ["mined", "mined"]


def test_a_download_past_a_limit_is_mined_once_the_limit_is_raised(program, services):
    services.pdfs["2403.00000"] = paper_pdf(TITLES[0], n_pages=3)
    assert [refresh(program, services, max_pages=2)["n_failed"] for _ in range(2)] == [1, 0]
    assert refresh(program, services)["n_mined"] == 1
    assert (len(services.asked("pdf")), program.rows("FROM failures")) == (2, [])


def test_a_list_fetches_its_own_papers_alone_and_a_second_ingest_changes_nothing(program, services, tmp_path):
    refresh(program, services, download=False, sources=["arxiv"])
    (path := tmp_path / "mine.bib").write_text("@article{a, doi = {10.5555/w0}}")
    assert ingest(program, services, path)["n_mined"] == 1
    assert program.column("SELECT title FROM papers WHERE status = 'mined' AND is_listed_venue") == [TITLES[0]]
    assert len(services.asked("pdf")) == 1
    before = (program.home / "attacks.duckdb").read_bytes()
    ingest(program, services, path)
    assert (program.home / "attacks.duckdb").read_bytes() == before


def test_no_download_asks_nobody_and_a_list_in_a_folder_is_not_read(program, services, folder):
    point_at(program, services)
    (folder / "stray.ris").write_text("TY  - JOUR\nTI  - A Stray Paper on Adversarial Examples\nER  - \n")
    (path := folder.parent / "mine.csv").write_text(
        f"id,title,doi\n1,{TITLES[0]},10.5555/w0\n2,Adversarial Examples for Moths,10.5555/w9\n3,Kites on Beaches,\n"
    )
    assert "downloads are turned off" in program("ingest", path, folder, "--no-download", "--no-starter").stdout
    assert program.column("SELECT status FROM papers ORDER BY 1") == ["mined", "mined", "screened_out", "waiting"]
    assert services.requests == []
    assert not (program.home / "prefect").exists()


def test_a_venue_printed_in_a_file_is_judged(program, services, folder):
    stamp = "37th Conference on Neural Information Processing Systems (NeurIPS 2023)."
    (folder / "0.pdf").write_bytes(paper_pdf(TITLES[0], stamp=stamp))
    ingest(program, services, *sorted(folder.iterdir()))
    assert program.column("SELECT title FROM papers WHERE is_listed_venue") == [TITLES[0]]


def test_no_starter_says_when_it_comes_too_late(program, services, folder, caplog):
    ingest(program, services, folder / "0.pdf")
    ingest(program, services, folder / "0.pdf")
    assert "starter" not in caplog.text
    with edit(Home(program.home), "test") as db:
        db.execute("UPDATE store.extractions SET origin = 'starter'")
    ingest(program, services, folder / "1.pdf")
    assert "already has the starter data" in caplog.text


def test_real_papers_survive_faults_and_their_other_versions_add_no_vote(program, shared, tmp_path):
    corpus = shared / "corpus"
    versions = sorted((corpus / "versions").glob("*.pdf"))
    with (corpus / "manifest.csv").open(encoding="utf-8") as file:
        manifest = {row["file"]: row for row in csv.DictReader(file)}
    firsts = [manifest[version.stem.rpartition("-")[0] + ".pdf"] for version in versions]
    pdfs = {row["file"]: (corpus / "tune/pdf" / row["file"]).read_bytes() for row in firsts}
    wide = {"first_year": 2019, "sources": ["openalex"]}
    troubled = Program(tmp_path / "troubled")
    with literature([], pdfs) as services:
        for row in firsts:
            link = f"{services.url}/pdf/{row['file']}"
            services.works.append(Work(row["title"], (), f"{row['year']}-03-01", ABSTRACT, pdf_url=link))
        assert refresh(program, services, **wide)["n_mined"] == len(versions) == 4
        # Parsing is the slow part, and these are the same bytes.
        shutil.copytree(program.home / "parsed", troubled.home / "parsed")
        faults = {
            "openalex": [Reply(status=429), Reply(status=500)],
            "pdf": [Reply(CHALLENGE_PAGE), Reply(status=500), Reply(pdfs[firsts[0]["file"]][:100_000])],
        }
        for name, replies in faults.items():
            services.handlers[name] = in_turn(*replies, services.handlers[name])
        assert [refresh(troubled, services, **wide)["n_failed"] for _ in range(2)] == [2, 0]
        assert facts(troubled) == facts(program)
        ingest(program, services, *versions)
    assert program.column("SELECT count(*) FROM documents GROUP BY paper_id") == [2] * 4
    assert program.column("SELECT count(*) FROM papers") == [4]
    assert program.column("SELECT count(*) FROM extractions WHERE NOT is_supplement GROUP BY paper_id") == [1] * 4
    supplements = program.column("SELECT sha256 FROM documents WHERE is_supplement")
    assert len(supplements) == 1
    # A supplement may bring numbers, but to its paper's records.
    numbers = [row for row in facts(program)["measurements"] if row["sha256"] not in supplements]
    assert numbers == facts(troubled)["measurements"] != []
