"""The pending LLM requests as an OpenAI Batch file, and that batch's results."""

import logging
import re
from pathlib import Path

from ....llm.batch_files import Result, batch_file, first_batch, read_results
from ....llm.cache import read_answer, write_answer
from ....schemas.errors import AttackbaseError
from ...state.files import Files
from ...state.journal import Journal
from .queue import Queue

log = logging.getLogger(__name__)

_MAX_RESULT_BYTES = 2_000_000_000
_REQUEST_KEY = re.compile(r"[a-z_]{1,30}-[0-9a-f]{32}")


def export_requests(path: Path, queue: Queue) -> dict[str, int]:
    """How many requests of each stage were written, and how many were `left` for the next batch."""
    files = (file for file in queue.open() if not file.asks_for_any(queue.submitted_keys))
    requests = {request.key: request for file in files for request in file.advance()}
    if queue.submitted_keys:
        log.warning("Requests in a submitted batch are left out; 'remine --batch' collects their answers")
    taken = first_batch(requests.values(), queue.settings.llm_batch_tokens)
    path.write_bytes(batch_file(taken))
    counts = {"extraction": 0, "validation": 0, "left": len(requests) - len(taken)}
    for request in taken:
        counts[request.stage] += 1
        queue.files.home.export_mark(request.key).parent.mkdir(exist_ok=True)
        queue.files.home.export_mark(request.key).touch()
    return counts


def cache_answers(results: dict[str, Result], files: Files) -> None:
    for key, result in results.items():
        # The key becomes a file name.
        if _REQUEST_KEY.fullmatch(key):
            if result.answer and not read_answer(files.home, key):
                write_answer(files.home, key, result.answer)
                files.llm_call_keys.discard(key)  # a request that was sent again was paid for again
            files.home.export_mark(key).unlink(missing_ok=True)


def import_results(path: Path, queue: Queue) -> None:
    """Caches every answer first, so that none is lost. A request with no usable result is in the next export."""
    files, journal = queue.files, queue.journal
    results = _read_results(path, journal)
    cache_answers(results, files)
    pending = [(file.name, file.advance()) for file in queue.open()]
    journal.counts["n_pending"] = sum(bool(requests) for _, requests in pending)
    names = {request.key: name for name, requests in pending for request in requests}
    unused = {key: result for key, result in results.items() if key not in files.llm_call_keys}
    journal.counts["n_failed"] += len(unused)
    for key, result in unused.items():
        if key in names:
            log.warning("line %d (%s) failed and stays pending: %s", result.line, names[key], result.problem)
    if unknown := [result.line for key, result in unused.items() if key not in names]:
        log.warning(
            "%d results answer no pending request, the first on line %d. Were the home folder, the release and "
            "the llm_ settings the same at the export? The answers are cached, should their requests come up.",
            len(unknown),
            unknown[0],
        )


def _read_results(path: Path, journal: Journal) -> dict[str, Result]:
    if path.stat().st_size > _MAX_RESULT_BYTES:
        raise AttackbaseError(f"{path} is over {_MAX_RESULT_BYTES / 1e9:g} GB: import it in pieces")
    with path.open("rb") as file:
        results, unreadable = read_results(file, str(path))
    if not results:
        raise AttackbaseError(f"{path} holds no batch result: each line must be UTF-8 JSON with a custom_id")
    for number in unreadable:
        journal.counts["n_failed"] += 1
        log.warning("line %d is not a JSON object with a custom_id", number)
    return results
