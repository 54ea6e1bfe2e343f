"""Prints a ranking of attacks or defences."""

from collections.abc import Sequence

from ...scoring.comparisons import Comparison, Entry
from .output import paragraph, print_table, say


def print_comparison(answer: Comparison, *, shows_all: bool) -> None:
    say(answer.heading)
    if answer.ranking:
        shown = answer.ranking if shows_all else answer.best_attested()
        say(f"{answer.summary}, in points:\n")
        if len(shown) < len(answer.ranking):
            paragraph(
                f"Only the {len(shown)} with the most papers are listed, each with its rank among all "
                f"{len(answer.ranking):,}. The missing ranks rest on no more papers than these; --all lists them."
            )
            say()
        _print_entries(shown)
    for group in answer.unconnected if shows_all or not answer.ranking else ():
        say("\nCompared only with each other, by lead over their average:\n")
        _print_entries(group)
    say()
    for note in answer.notes:
        paragraph(note)
    say(f"Snapshot {answer.snapshot}")


def _print_entries(entries: Sequence[Entry]) -> None:
    has_cost = any(entry.clean_accuracy_cost is not None for entry in entries)
    headers = ["rank", "name", "effect", "95% interval", "likely ranks", "papers", *["clean accuracy lost"] * has_cost]
    rows = [
        [
            entry.rank,
            entry.name,
            f"{100 * entry.effect:.1f}",
            f"{100 * entry.low:.1f} to {100 * entry.high:.1f}",
            f"{entry.rank_low}–{entry.rank_high}",
            f"{entry.n_papers} (own only)" if entry.n_own_papers == entry.n_papers else entry.n_papers,
            "–" if entry.clean_accuracy_cost is None else f"{100 * entry.clean_accuracy_cost:.1f}",
        ][: len(headers)]
        for entry in entries
    ]
    print_table(headers, rows, right=[header for header in headers if header != "name"])
