"""How long the papers that wait will take, and what they will cost."""

from math import ceil, inf

from ..schemas.errors import UsageError
from ..schemas.home import Home
from ..schemas.settings import Settings, load_settings
from ..schemas.vocabulary import Extractor
from ..warehouse.engine import Connection, Row, select
from .state.budget import cost_of_papers, last_reserve, night_budget, papers_per_batch

_PACE = """
    SELECT sum(epoch(finished_at - started_at)) / sum(n_mined) AS seconds FROM (
        FROM runs WHERE command = 'refresh' AND extractor = ? AND status IN ('done', 'partial') AND n_mined > 0
        ORDER BY run_id DESC LIMIT 5
    )
"""


def estimate_catching_up(db: Connection, home: Home, n_waiting: int, n_pending: int) -> Row | None:
    """As if every paper had an open PDF and no new one came. What cannot be known yet is None.

    `n_waiting` papers wait for a download, and `n_pending` for the LLM.
    """
    try:
        settings = load_settings(home)
    except UsageError:
        return None  # `status` must work with faulty settings
    is_paid = settings.chosen_extractor is Extractor.LLM
    if not (n_papers := n_waiting + n_pending * is_paid):
        return None
    seconds = select(db, _PACE, settings.chosen_extractor.value)[0]["seconds"]
    per_run = min(_by_time(settings, seconds), _by_money(settings) if is_paid else inf)
    n_runs = ceil(n_papers / per_run) if 0 < per_run < inf else None
    if n_runs and settings.batch and settings.llm_api_key:
        n_runs += 1 + settings.llm_validation  # which collect the last batches
    return {
        "n_runs": n_runs,
        "hours": n_papers * seconds / 3600 if seconds else None,
        "cost_usd": cost_of_papers(n_papers, settings) if is_paid else 0.0,
    }


def _by_time(settings: Settings, seconds: float | None) -> float:
    """The papers that a run takes, if money is no bound."""
    if budget := night_budget(settings):
        return max(settings.max_papers, int(budget.minutes * 60 / seconds)) if seconds else inf
    return settings.max_papers if settings.download else 0


def _by_money(settings: Settings) -> float:
    budget, cost = night_budget(settings), cost_of_papers(1, settings)
    dollars = budget.dollars if budget else settings.max_cost
    if settings.batch:
        return papers_per_batch(settings, dollars) if settings.llm_api_key else inf
    if dollars is None or not cost:
        return inf
    n_papers = (dollars - last_reserve(settings)) / cost
    return max(n_papers, settings.max_papers) if settings.max_cost is None else n_papers  # the first round runs
