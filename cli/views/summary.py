"""What a run did, in words and as an exit status."""

from typing import Any

import typer

from ...schemas.errors import EXIT_PARTIAL
from ...schemas.text import counted, plain
from .output import say


def describe_run(run: dict[str, Any]) -> str:
    parts = [
        run["n_found"] and f"{counted(run['n_found'], 'new paper')} found",
        run["n_mined"] and f"{counted(run['n_mined'], 'file')} mined",
        run["n_mined"] and f"{counted(run['n_measurements'], 'measurement')} loaded",
        run["n_quarantined"] and f"{counted(run['n_quarantined'], 'row')} quarantined",
        run["n_known"] and f"{counted(run['n_known'], 'file')} already known",
        run["n_pending"] and f"{counted(run['n_pending'], 'file')} waiting for the LLM",
        run["n_failed"] and f"{run['n_failed']} failed",
        run["cost_usd"] and f"${run['cost_usd']:.2f} spent",
        run["message"],
    ]
    return ", ".join(filter(None, parts)) or "nothing new"


def finish(summary: dict[str, Any]) -> None:
    if summary["is_dry"]:
        say(f"Dry run; nothing was stored. It would end with: {describe_run(summary)}.")
        _print_plan(summary)
        _print_estimate(summary["estimate"], summary["extractor"])
    else:
        text = describe_run(summary)
        say(f"{text[0].upper()}{text[1:]}.")
        _print_not_downloaded(summary)
        if summary["n_submitted"]:
            say(
                f"In a submitted batch: {counted(summary['n_submitted'], 'request')}. A later run collects the answers."
            )
        elif summary["n_pending"] and not summary["message"]:
            say("'attackbase batch export FILE' writes the pending requests.")
        if summary["n_failed"] and summary["command"] != "batch import":
            say("'attackbase status' lists the failures and their causes; --retry-failed tries them again.")
    if summary["n_failed"] or summary["message"]:
        raise typer.Exit(EXIT_PARTIAL)


def _print_plan(summary: dict[str, Any]) -> None:
    if (papers := summary["next_papers"]) is None:
        return
    first = " in its first round" if summary["budget"] and summary["n_waiting"] else ""
    say(f"It would fetch {counted(len(papers), 'PDF')}{first}{':' if papers else '.'}")
    print_next_papers(papers)
    _print_not_downloaded(summary)


def print_next_papers(papers: list[dict[str, Any]]) -> None:
    for paper in papers:
        say(f"  {plain(paper['title'])}")
        say(f"      {'; '.join(paper['why'])}")


def _print_not_downloaded(summary: dict[str, Any]) -> None:
    if summary["n_waiting"]:
        limit = summary["max_papers"]
        why = "downloads are turned off" if limit is None else f"a run takes {limit:,} (--max-papers)"
        if budget := summary["budget"]:
            why = f"a run takes rounds of {limit:,} for up to {budget['minutes']:g} minutes (--max-minutes)"
            why += "" if budget["dollars"] is None else f" and ${budget['dollars']:.2f} (--max-cost)"
        say(f"Waiting for a download: {counted(summary['n_waiting'], 'paper')}; {why}.")
    if summary["n_no_pdf"]:
        advice = "" if summary["is_dry"] else " 'attackbase status' lists them, and 'ingest' takes your own copies."
        say(f"No open PDF: {counted(summary['n_no_pdf'], 'paper')}.{advice}")


def _print_estimate(estimate: dict[str, Any] | None, extractor: str) -> None:
    if estimate is None:
        return
    cost = "at an unknown price (the settings llm_input_price and llm_output_price)"
    if estimate["cost_usd"] is not None:
        cost = f"for about ${estimate['cost_usd']:.2f}; a model that reasons at length costs more"
    if extractor != "llm":
        say("The rules extractor, which is chosen, costs nothing.")
    say(
        f"The LLM would read about {estimate['input_tokens']:,} tokens and write about "
        f"{estimate['output_tokens']:,}, {cost}."
    )
