"""Holds the warehouse against the servers' ledger. Each check yields what it finds wrong."""

from collections import Counter

from .field import N_DAYS, UNREACHABLE
from .plan import is_crash
from .simulation import CONCURRENCY

_FIRST_QUIET_DAY = N_DAYS - 5


def findings(simulation):
    return [f"{check.__name__}: {finding}" for check in CHECKS for finding in check(simulation)]


def reachable(simulation):
    return [paper for paper in simulation.papers if paper.kind not in UNREACHABLE]


def mined_once(simulation):
    program = simulation.program
    query = """
        SELECT title, status, is_retracted,
            (SELECT count(*) FROM extractions e WHERE e.paper_id = p.paper_id) AS n_extractions,
            (SELECT list(round(value, 3) ORDER BY value)
                FROM store.measurements JOIN store.extractions e USING (extraction_id)
                WHERE e.paper_id = p.paper_id) AS numbers
        FROM papers p
    """
    rows, wanted = program.rows(query), reachable(simulation)
    for paper in simulation.papers:
        name, found = f"paper {paper.number} ({paper.kind})", [row for row in rows if row["title"] == paper.title]
        is_withdrawn = paper.kind == "retracted" and [row["status"] for row in found] == ["screened_out"]
        numbers = (
            [round(value / 100, 3) for value in paper.percentages] if paper in wanted and not is_withdrawn else None
        )
        if [(row["n_extractions"], row["numbers"]) for row in found] != [(bool(numbers), numbers)]:
            yield f"{name} has {found}"
        elif found[0]["is_retracted"] != (paper.kind == "retracted"):
            yield f"{name} has the wrong is_retracted"
        elif numbers and paper.title not in simulation.world.told:
            yield f"{name} is in no digest"
    if strays := {row["title"] for row in rows} - {paper.title for paper in simulation.papers}:
        yield f"no such papers exist: {strays}"
    [n_mined] = program.column("SELECT sum(n_mined) FROM runs")
    if n_mined != (n_papers := sum(row["n_extractions"] for row in rows)):
        yield f"the runs mined {n_mined} files for {n_papers} papers"


def bought_again(simulation):
    """Each purchase that was repeated later: its night, itself, and why, or None for no good reason.

    A batch's answers stay with the provider, so no crash excuses buying them again.
    """
    ledger = [(night, purchase) for night in simulation.nights for purchase in night.purchases]
    n_under_way = Counter()
    for at, (night, purchase) in enumerate(ledger):
        if not (again := next((later for later, each in ledger[at + 1 :] if each.key == purchase.key), None)):
            continue
        between = [each for each in simulation.nights if night.day < each.day <= again.day]
        if purchase.is_lost:
            yield night, purchase, "broken off by the server"
        elif any(purchase.key in each.emptied_replies for each in between):
            yield night, purchase, "emptied in the cache"
        elif any(map(is_crash, night.struck)) and not purchase.is_batch and n_under_way[night.day] < CONCURRENCY:
            n_under_way[night.day] += 1
            yield night, purchase, "under way in a crash"
        else:
            yield night, purchase, None


def paid_once(simulation):
    for night, purchase, reason in bought_again(simulation):
        if not reason:
            yield f"an answer of day {night.day} for paper {purchase.paper.number} was bought again"
    purchases = [purchase for night in simulation.nights for purchase in night.purchases]
    for paper, keys in _by_paper(purchases).items():
        if len(set(keys)) > 2:
            yield f"paper {paper.number} took {len(set(keys))} different requests"
        if paper.kind == "unanswerable" and len(keys) > 7:
            yield f"the unanswerable paper {paper.number} was paid for {len(keys)} times"


def _by_paper(purchases):
    keys = {}
    for purchase in purchases:
        keys.setdefault(purchase.paper, []).append(purchase.key)
    return keys


def within_the_caps(simulation):
    for night in simulation.nights:
        used = {"max_cost": night.dollars, "max_papers": len(night.pdfs), "llm_batch_tokens": night.n_queued_tokens}
        for cap, amount in used.items():
            if amount > getattr(simulation.size, cap) and not (cap == "max_papers" and night.has_rounds):
                yield f"day {night.day} took {amount:g} of {cap}"


def quiet(simulation):
    return [night for night in simulation.nights if night.day >= _FIRST_QUIET_DAY]


def quiet_nights(simulation):
    """Only the rare new try of an unanswerable paper may cost."""
    for night in quiet(simulation):
        if night.pdfs or any(purchase.paper.kind != "unanswerable" for purchase in night.purchases):
            yield f"day {night.day} took {len(night.pdfs)} PDFs and ${night.dollars:.3f}"
        if night.status:
            yield f"day {night.day} ended with status {night.status}"


def clean_endings(simulation):
    for night in simulation.nights:
        may_fail = any(is_crash(fault) or fault[0] == "llm" for fault in night.struck)
        if night.status not in (0, 3) and not may_fail:
            yield f"day {night.day} ended with status {night.status}: {night.log[-200:]}"
        if "Traceback" in night.log or "ATTACKBASE_DEBUG" in night.log:
            yield f"day {night.day} had an unexpected error: {night.log[-200:]}"


CHECKS = (mined_once, paid_once, within_the_caps, quiet_nights, clean_endings)
