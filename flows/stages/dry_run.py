"""The stages that a dry run has in place of downloading and of asking the LLM."""

from collections.abc import Collection

from ...llm.prices import price_of
from ...schemas.settings import Settings
from ...schemas.vocabulary import DocumentStatus
from ..state.budget import INPUT_FACTOR, OUTPUT_FACTOR, REPLY_OUTPUT, first_round_size, mean_tokens
from ..state.files import Files
from ..state.journal import Journal
from .backlog import due_papers, first_in_order
from .llm.queue import Queue


def preview_downloads(
    paper_ids: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool
) -> None:
    """Lists what would be downloaded, and estimates its tokens from the mean paper."""
    due = due_papers(paper_ids, settings, files, journal, retry_failed=retry_failed)
    queue = [paper for paper in due if paper["pdf_urls"]]
    n_unsent = Queue(settings, files, journal).count_unsent()
    n_wanted = first_round_size(settings, n_unsent) if paper_ids is None else settings.max_papers
    taken = journal.next_papers = first_in_order(queue, n_wanted * settings.download, settings, files, journal)
    journal.counts.update(n_waiting=len(queue) - len(taken), n_no_pdf=len(due) - len(queue))
    n_files = len(taken)
    if paper_ids is None:
        n_files += sum(row["status"] == DocumentStatus.WAITING for row in files.documents.values())
        n_files += len(Queue(settings, files, journal).hashes(retry_failed=retry_failed))
    if n_files:
        _add_tokens(*mean_tokens(n_files, settings), settings, journal)


def estimate_reading(
    hashes: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool
) -> None:
    """Estimates the tokens of the queued files from their requests."""
    queued = Queue(settings, files, journal).open(hashes, retry_failed=retry_failed)
    requests = [request for file in queued for request in file.pending()]
    n_input = n_output = 0
    for request in requests:
        is_validated = request.stage == "extraction" and settings.llm_validation
        n_input += round(request.estimated_tokens * (INPUT_FACTOR if is_validated else 1))
        n_output += REPLY_OUTPUT * (OUTPUT_FACTOR if is_validated else 1)
    journal.estimate = {"n_requests": len(requests)}
    _add_tokens(n_input, n_output, settings, journal)


def _add_tokens(n_input: float, n_output: float, settings: Settings, journal: Journal) -> None:
    estimate = journal.estimate = journal.estimate or {}
    estimate["input_tokens"] = n_input = estimate.get("input_tokens", 0) + round(n_input)
    estimate["output_tokens"] = n_output = estimate.get("output_tokens", 0) + round(n_output)
    price = price_of(settings)
    estimate["cost_usd"] = price and price.of(n_input, n_output, is_batch=settings.batch)
