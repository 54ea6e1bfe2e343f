"""What the warehouse holds, what failed and what waits."""

from datetime import UTC, datetime
from pathlib import Path

from ..extractors.versions import extractor_version, parser_version
from ..schemas.corrections import CorrectionStatus
from ..schemas.errors import AttackbaseError
from ..schemas.home import Home
from ..schemas.rows import Summary
from ..schemas.vocabulary import Extractor, RunStatus
from ..warehouse import connect
from ..warehouse.engine import Connection, Row, select
from ..warehouse.locks import running_command
from ..warehouse.lookup import list_corrections
from ..warehouse.reader import require_warehouse
from ..warehouse.starter import newer_starter

_RECENT_RUNS = 5
_TOTALS = """
    SELECT
        (SELECT count(*) FROM papers) AS n_papers,
        (SELECT count(*) FROM papers WHERE role IN ('attack', 'defence')) AS n_relevant,
        (SELECT count(*) FROM attack_records) AS n_records,
        (SELECT count(*) FROM measurements) AS n_measurements,
        (SELECT count(*) FROM corrections) AS n_corrections,
        (SELECT count(*) FROM quarantine) AS n_quarantined,
        (SELECT count(*) FROM store.llm_queue) AS n_pending,
        (SELECT count(*) FROM papers ANTI JOIN documents USING (paper_id) WHERE status = 'waiting') AS n_waiting,
        (SELECT count(*) FROM extractions WHERE predates_conditions AND origin = 'mined') AS n_without_conditions,
        (
            SELECT count(*) FROM measurements
            SEMI JOIN (FROM extractions WHERE predates_conditions AND origin = 'mined') USING (paper_id, sha256)
        ) AS n_measurements_without_conditions,
        (SELECT count(*) FROM measurements WHERE is_verified) AS n_verified,
        (SELECT sum(cost_usd) FROM llm_calls) AS cost_usd
"""
_NO_OPEN_PDF = """
    SELECT paper_id, title, year, venue, doi FROM papers WHERE status = 'no_pdf'
    ORDER BY is_listed_venue DESC, year DESC, title
"""


def read_status(home: Home | Path | str | None = None, *, n_next: int = 0) -> Row:
    """What `attackbase status --json` prints."""
    home = Home.locate(home)
    require_warehouse(home)
    with connect(home) as db:
        running = running_command(home)
        runs = select(db, "FROM runs ORDER BY run_id DESC LIMIT ?", _RECENT_RUNS)
        for run in runs:
            if run["status"] == RunStatus.RUNNING and not running:
                run["status"] = RunStatus.INTERRUPTED
        state = {
            "warehouse": str(home.warehouse),
            "running": running,
            **select(db, _TOTALS)[0],
            "papers_by_status": dict(
                db.execute("SELECT status, count(*) FROM papers GROUP BY 1 ORDER BY 1").fetchall()
            ),
            "n_outdated": _count_outdated(db, home),
            "newer_starter": newer_starter(db),
            "runs": runs,
            "sources": select(
                db, "FROM harvests QUALIFY run_id = max(run_id) OVER (PARTITION BY source) ORDER BY source"
            ),
            "failures": select(
                db, "SELECT subject, paper_id, stage, cause FROM failures ORDER BY run_id DESC, subject"
            ),
            "unapplied_corrections": [row for row in list_corrections(db) if row["status"] != CorrectionStatus.APPLIED],
            "own_results": select(
                db, "SELECT system, origin, source, count(*) AS n_rows FROM own_measurements GROUP BY ALL ORDER BY ALL"
            ),
            "no_open_pdf": select(db, _NO_OPEN_PDF),
            "warnings": select(db, "SELECT file_name, warnings FROM documents WHERE warnings IS NOT NULL ORDER BY 1"),
        }
        state["catching_up"] = None
        if state["n_waiting"] or state["n_pending"]:
            from .catching_up import estimate_catching_up

            state["catching_up"] = estimate_catching_up(db, home, state["n_waiting"], state["n_pending"])
    state["next_papers"] = _next_papers(home, n_next) if n_next else None
    try:
        state["open_batches"] = _open_batches(home) if home.batches.exists() else []
    except AttackbaseError as error:
        state["open_batches"] = []
        state["failures"].append({"subject": "batches", "paper_id": None, "stage": "llm batch", "cause": str(error)})
    return Summary(state)


def _next_papers(home: Home, n_papers: int) -> list[Row]:
    from ..schemas.settings import load_settings
    from .stages.backlog import due_papers, first_in_order
    from .state.run import Run

    run = Run(home, load_settings(home, dry_run=True), "status")  # a dry run writes nothing, so it needs no lock
    due = due_papers(None, run.settings, run.files, run.journal, retry_failed=False)
    return first_in_order([paper for paper in due if paper["pdf_urls"]], n_papers, run.settings, run.files, run.journal)


def _open_batches(home: Home) -> list[Row]:
    from .state.batches import open_submissions

    return [
        {
            "batch_id": batch.batch_id,
            "submitted_at": datetime.fromtimestamp(int(batch.uploaded_at), UTC).replace(tzinfo=None),
            "n_requests": len(batch.request_keys),
            "n_tokens": batch.n_tokens,
        }
        for batch in open_submissions(home)
    ]


def _count_outdated(db: Connection, home: Home) -> int:
    readings = db.execute("""
        SELECT extractor, extractor_version, parser_version, count(*)
        FROM extractions WHERE origin = 'mined' GROUP BY ALL
    """).fetchall()
    return sum(
        n_files
        for extractor, version, parser, n_files in readings
        if version != extractor_version(Extractor(extractor), home) or not parser.startswith(parser_version())
    )
