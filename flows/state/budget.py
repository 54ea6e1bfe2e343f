"""How many papers the time and the money of one refresh allow."""

from math import ceil, inf
from typing import NamedTuple

from ...llm.prices import price_of
from ...schemas.search_settings import DEFAULT_DOLLARS, DEFAULT_MINUTES
from ...schemas.settings import Settings
from ...schemas.vocabulary import Extractor

# Means over the reference papers: the tokens of both prompts for one paper, and of one reply.
_PAPER_INPUT, _PAPER_OUTPUT, REPLY_OUTPUT = 18_200, 1_800, 1_700
# How many times the extraction's tokens a paper takes with its validation.
INPUT_FACTOR, OUTPUT_FACTOR = 1.8, 1.1
_BYTES_PER_TOKEN = 3.3
_SAFE_SHARE = 0.9  # of the money that is left, since papers differ in length
_LEAST_ROUND = 0.1  # of `max_papers`: a smaller round is not worth starting the workers


class NightBudget(NamedTuple):
    minutes: float
    dollars: float | None = None


def night_budget(settings: Settings) -> NightBudget | None:
    """None if a refresh takes one round only. Who sets `max_papers` and no time has asked for a count."""
    if not (settings.download and settings.max_papers) or (settings.batch and not settings.llm_api_key):
        return None
    is_paid = settings.chosen_extractor is Extractor.LLM
    if settings.max_minutes:
        return NightBudget(settings.max_minutes, settings.max_cost if is_paid else None)
    if "max_papers" in settings.model_fields_set or (is_paid and not price_of(settings)):
        return None
    dollars = DEFAULT_DOLLARS if settings.max_cost is None else settings.max_cost
    return NightBudget(DEFAULT_MINUTES, dollars if is_paid else None)


def first_round_size(settings: Settings, n_unsent: int) -> int:
    """Smaller by the files that earlier runs left for the LLM, or their queue would outgrow the money every night."""
    if not (budget := night_budget(settings)):
        return settings.max_papers
    n_papers = papers_per_batch(settings, budget.dollars) if settings.batch else settings.max_papers
    return min(max(n_papers - n_unsent, ceil(_LEAST_ROUND * settings.max_papers)), settings.max_papers)


def next_round_size(settings: Settings, seconds: float, dollars: float, pace: float, n_taken: int) -> int:
    """After `seconds` and `dollars` were spent on `n_taken` papers, at `pace` seconds each. 0 ends the run."""
    if not (budget := night_budget(settings)):
        return 0
    n_papers = min(settings.max_papers, (60 * budget.minutes - seconds) / pace if pace else inf)
    cost = max(dollars / n_taken, cost_of_papers(1, settings) or 0)
    if settings.batch:
        n_papers = min(n_papers, papers_per_batch(settings, budget.dollars) - n_taken)
    elif budget.dollars is not None and cost:
        n_papers = min(n_papers, _SAFE_SHARE * (budget.dollars - dollars - last_reserve(settings)) / cost)
    return int(n_papers) if n_papers >= _LEAST_ROUND * settings.max_papers else 0


def last_reserve(settings: Settings) -> float:
    """What a run's last live call must be able to reserve."""
    price = price_of(settings)
    return price.of(settings.llm_max_characters, settings.llm_max_reply_tokens) if price else 0


def papers_per_batch(settings: Settings, dollars: float | None) -> int:
    """A night's batch has the extractions of so many papers, and the validations of as many from the night before."""
    n_input, _ = mean_tokens(1, settings)
    n_papers, cost = settings.llm_batch_tokens / n_input, cost_of_papers(1, settings)
    if settings.max_cost is not None and (price := price_of(settings)):  # each request counts at its dearest
        n_output = (1 + settings.llm_validation) * settings.llm_max_reply_tokens
        cost = price.of(n_input * _BYTES_PER_TOKEN, n_output, is_batch=True)
    return int(min(n_papers, dollars / cost) if cost and dollars is not None else n_papers)


def cost_of_papers(n_papers: int, settings: Settings) -> float | None:
    """What the LLM would charge for so many mean papers, if its price is known."""
    price = price_of(settings)
    return price.of(*mean_tokens(n_papers, settings), is_batch=settings.batch) if price else None


def mean_tokens(n_papers: int, settings: Settings) -> tuple[float, float]:
    less_input, less_output = (1, 1) if settings.llm_validation else (INPUT_FACTOR, OUTPUT_FACTOR)
    return n_papers * _PAPER_INPUT / less_input, n_papers * _PAPER_OUTPUT / less_output
