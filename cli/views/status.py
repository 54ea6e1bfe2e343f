"""Prints what the warehouse holds, what failed and what waits."""

from typing import Any

from ...schemas.rows import Row
from ...schemas.text import counted
from .corrections import CORRECTION_HEADERS, correction_line
from .output import print_table, say
from .summary import describe_run, print_next_papers

_SHOWN = 50


def print_status(state: Row) -> None:
    say(f"Warehouse: {state['warehouse']}")
    by_status = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in state["papers_by_status"].items())
    say(f"{counted(state['n_papers'], 'paper')}: {by_status or 'none'}")
    say(
        f"{counted(state['n_relevant'], 'relevant paper')}, {counted(state['n_records'], 'record')}, "
        f"{counted(state['n_measurements'], 'measurement')}, {state['n_quarantined']:,} in quarantine"
    )
    if state["n_corrections"]:
        say(f"{counted(state['n_corrections'], 'correction')}; 'attackbase correct --list' shows them.")
    if state["n_verified"]:
        say(f"Verified: {counted(state['n_verified'], 'measurement')}.")
    if state["running"]:
        say(f"Running now: {state['running']}")
    if state["n_waiting"]:
        say(f"Waiting for a download: {counted(state['n_waiting'], 'paper')}. 'attackbase refresh' goes on with them.")
    if state["n_pending"]:
        advice = "With a key, 'refresh' or 'remine' goes on with them; without, use 'batch export'."
        say(f"Waiting for the LLM: {counted(state['n_pending'], 'file')}. {advice}")
    _print_catching_up(state["catching_up"])
    if state["next_papers"]:
        say("Next to be downloaded, and why:")
        print_next_papers(state["next_papers"])
    if state["n_outdated"]:
        say(f"Read by an older version: {counted(state['n_outdated'], 'file')}. 'attackbase remine' mines them again.")
    if state["n_without_conditions"]:
        numbers = counted(state["n_measurements_without_conditions"], "measurement")
        say(
            f"Read without conditions: {counted(state['n_without_conditions'], 'file')}, {numbers}. "
            "'attackbase remine' would add their comparisons and spreads. With the LLM, it also adds defence names, "
            "budgets, standing, headline rates and plotted points; 'remine --dry-run' gives the cost."
        )
    if newer := state["newer_starter"]:
        say(f"This release has other starter data, of {newer['n_papers']:,} papers: run 'attackbase update-starter'.")
    runs = [
        (r["run_id"], r["started_at"], r["command"], r["extractor"], r["status"], describe_run(r))
        for r in state["runs"]
    ]
    _section("Latest runs", ["run", "started (UTC)", "command", "extractor", "status", "result"], runs)
    sources = [
        (s["source"], s["since"], s["until"], s["outcome"], s["n_results"], s["message"]) for s in state["sources"]
    ]
    _section("Sources", ["source", "since", "until", "outcome", "results", "message"], sources)
    _section(
        "Failures", ["what", "stage", "cause"], [(f["subject"], f["stage"], f["cause"]) for f in state["failures"]]
    )
    batches = [
        (b["batch_id"] or "unconfirmed", b["submitted_at"], b["n_requests"], b["n_tokens"])
        for b in state["open_batches"]
    ]
    _section("Open batches, which a later run collects", ["batch", "submitted (UTC)", "requests", "tokens"], batches)
    closed = [(p["title"], p["year"], p["doi"]) for p in state["no_open_pdf"]]
    _section("No open PDF: give your own copy to 'attackbase ingest'", ["title", "year", "DOI"], closed)
    warnings = [(w["file_name"], "; ".join(w["warnings"].splitlines())) for w in state["warnings"]]
    _section("Read in part", ["file", "warning"], warnings)
    unapplied = [correction_line(row) for row in state["unapplied_corrections"]]
    _section("Corrections that no longer apply", CORRECTION_HEADERS, unapplied)
    own = [(r["system"], r["origin"], r["n_rows"], r["source"]) for r in state["own_results"]]
    _section("Your own results", ["system", "origin", "rows", "from"], own)


def _print_catching_up(estimate: Row | None) -> None:
    if estimate:
        n_runs, hours, cost = estimate["n_runs"], estimate["hours"], estimate["cost_usd"]
        parts = [
            n_runs and f"{'about' if hours else 'at least'} {counted(n_runs, 'run')}",
            hours and (f"{hours:,.1f} hours of work" if hours >= 1 else "under an hour of work"),
            "an unknown LLM cost" if cost is None else f"about ${cost:,.2f} for the LLM" if cost else "no LLM cost",
        ]
        say(f"Catching up, with the present settings: {', '.join(filter(None, parts))}.")


def _section(title: str, headers: list[str], rows: list[Any]) -> None:
    if rows:
        say(f"\n{title}" + (f" (the first {_SHOWN} of {len(rows):,}; --json has all)" if len(rows) > _SHOWN else ""))
        print_table(headers, rows[:_SHOWN])
