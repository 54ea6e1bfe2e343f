"""How long the papers that wait will take, and what they will cost."""

from math import ceil

from ..schemas.errors import UsageError
from ..schemas.home import Home
from ..schemas.settings import load_settings
from ..schemas.vocabulary import Extractor
from ..warehouse.engine import Connection, Row, select
from .state.budget import cost_of_papers, night_budget

_PACE = """
    SELECT sum(epoch(finished_at - started_at)) / sum(n_mined) AS seconds FROM (
        FROM runs WHERE command = 'refresh' AND extractor = ? AND status IN ('done', 'partial') AND n_mined > 0
        ORDER BY run_id DESC LIMIT 5
    )
"""


def estimate_catching_up(db: Connection, home: Home, n_waiting: int) -> Row | None:
    """As if every paper had an open PDF and no new one came. What cannot be known yet is None."""
    try:
        settings = load_settings(home)
    except UsageError:
        return None  # `status` must work with faulty settings
    seconds = select(db, _PACE, settings.chosen_extractor.value)[0]["seconds"]
    per_run = settings.max_papers if settings.download else 0
    dollars = settings.max_cost
    if budget := night_budget(settings):
        per_run = max(per_run, int(budget.minutes * 60 / seconds)) if seconds else 0
        if budget.dollars is not None and dollars is None:
            dollars = max(budget.dollars, cost_of_papers(settings.max_papers, settings) or 0)  # the first round runs
    cost = cost_of_papers(n_waiting, settings) if settings.chosen_extractor is Extractor.LLM else 0.0
    n_runs = ceil(n_waiting / per_run) if per_run else None
    if n_runs and cost and dollars is not None:
        n_runs = max(n_runs, ceil(cost / dollars)) if dollars else None
    return {"n_runs": n_runs, "hours": n_waiting * seconds / 3600 if seconds else None, "cost_usd": cost}
