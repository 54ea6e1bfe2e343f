"""The stages that decide which files need mining."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from ...extractors.versions import extractor_version, parser_for, parser_version
from ...schemas.errors import PaperError
from ...schemas.relations import LLM_QUEUE
from ...schemas.settings import Settings
from ...schemas.vocabulary import DocumentStatus, Extractor, PaperStatus
from ...sources.download import HEADER_WINDOW
from ...warehouse.engine import Row
from ..state.cache import has_whole_copy
from ..state.files import Files
from ..state.inputs import PaperFile, folder_fault, identify, printable
from ..state.journal import Journal
from .load import extraction_id_of
from .mine import MAIN_VERSION, Miner, parse_conditions


class Choice(NamedTuple):
    due: list[PaperFile]
    hashes: set[str] | None  # the files that the run is about, due or not; None for all


def choose_given_files(
    paths: list[Path], settings: Settings, files: Files, journal: Journal, *, remine: bool, retry_failed: bool
) -> Choice:
    """Picks the user's files that are new or to be tried again, and counts the others as known or failed."""
    due: dict[str, PaperFile] = {}
    hashes: set[str] = set()
    for path in paths:
        try:
            file = identify(path, settings.max_file_mb)
        except PaperError as error:
            journal.fail(printable(str(path)), printable(path.name), str(error), stage="read")
            continue
        hashes.add(file.sha256)
        status = files.documents.get(file.sha256, {}).get("status", DocumentStatus.WAITING)
        if file.sha256 in due:
            due[file.sha256].copies.append(file)
        elif status == DocumentStatus.FAILED and not retry_failed and (same := _same_failure(file, settings, journal)):
            Miner(settings, files, journal).record_failure(file, same["cause"])
        elif status in (DocumentStatus.WAITING, DocumentStatus.FAILED):
            due[file.sha256] = file
        elif _is_queued(file.sha256, settings, files):
            continue
        elif status == DocumentStatus.PARSED or (remine and _is_outdated(file.sha256, settings, files)):
            due[file.sha256] = file
        else:
            journal.clear_failures(file.subject)
            journal.counts["n_known"] += 1
    return Choice(list(due.values()), hashes)


def choose_downloads(
    paper_ids: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool
) -> Choice:
    """Picks the files that this run or an interrupted one downloaded, and those whose parse or limits changed."""
    wanted = None if paper_ids is None else set(map(files.papers.resolve, paper_ids))
    hashes = [sha256 for sha256 in files.documents if wanted is None or files.paper_of(sha256)["paper_id"] in wanted]

    def is_due(sha256: str) -> bool:
        if sha256 in files.lost_parses and settings.chosen_extractor is Extractor.LLM:
            return sha256 not in files.llm_queue
        if (status := files.documents[sha256]["status"]) != DocumentStatus.FAILED:
            return status == DocumentStatus.WAITING
        failure = _same_failure(_stored_file(sha256, files, journal), settings, journal)
        return retry_failed or (files.paper_of(sha256)["is_catalogued"] and not failure)

    due = [_stored_file(sha256, files, journal) for sha256 in hashes if is_due(sha256)]
    return Choice(due, None if wanted is None else set(hashes))


def choose_outdated(settings: Settings, files: Files, journal: Journal, *, retry_failed: bool) -> list[PaperFile]:
    """Picks the stored files that another extractor, or another version of the parser or extractor, has read."""
    return [
        _stored_file(sha256, files, journal)
        for sha256, row in files.documents.items()
        if row["status"] == DocumentStatus.WAITING
        or (row["status"] == DocumentStatus.FAILED and retry_failed)
        or (_is_outdated(sha256, settings, files) and not _is_queued(sha256, settings, files))
    ]


def choose_left_behind(files: Files) -> list[PaperFile]:
    """Picks the copies that a deleted warehouse left in the home: unknown to this one, and older than its first run."""
    known = files.documents.keys() | {row["sha256"] for row in files.extractions.values()}
    found = []
    for path in sorted(files.home.paper_copies.glob("??/" + "?" * 64)):
        is_left = path.name not in known and path.stat().st_mtime < files.first_run_at.timestamp()
        if is_left and has_whole_copy(files.home, path.name):
            with path.open("rb") as file:
                is_text = b"%PDF-" not in file.read(HEADER_WINDOW)
            name = f"{path.name[:12]}.{'txt' if is_text else 'pdf'}"
            found.append(PaperFile(path, name, path.name, is_text, name))
    return found


def forget_lost_downloads(settings: Settings, files: Files, journal: Journal, *, retry_failed: bool) -> None:
    """A file that is yet to be mined, and whose copy was deleted or damaged, is downloaded again."""
    for file in choose_downloads(None, settings, files, journal, retry_failed=retry_failed).due:
        paper, is_mined = files.paper_of(file.sha256), files.documents[file.sha256]["status"] == DocumentStatus.MINED
        if paper["pdf_urls"] and not is_mined and not has_whole_copy(files.home, file.sha256):
            with journal.unit():
                files.set_paper_status(file.sha256, PaperStatus.WAITING)
                files.documents.delete(file.sha256)
                journal.remove(LLM_QUEUE, file.sha256)
                journal.clear_failures(file.subject, file.sha256)


def forget_broken_files(files: Files, journal: Journal) -> None:
    """Removes the failure, document and untitled paper of a broken file that the user has replaced or deleted."""
    for subject in list(journal.failures):
        # A name that is not Unicode was stored with escapes, and cannot be looked up.
        if Path(subject).is_absolute() and "\\udc" not in subject and _is_mended(subject):
            journal.clear_failures(subject)
    still_failing = {failure["sha256"] for failure in journal.failures.values()}
    for sha256 in list(files.documents):
        if files.is_unidentified(sha256) and sha256 not in still_failing:
            files.forget_unidentified(sha256)


def _is_mended(path: str) -> bool:
    """Whether the file is gone, or the folder can be read now."""
    return not os.path.lexists(path) or (os.path.isdir(path) and not folder_fault(Path(path)))  # noqa: PTH112 - never raises


def _same_failure(file: PaperFile, settings: Settings, journal: Journal) -> Row | None:
    """The file's earlier failure with the same parser and limits, which another try would only repeat."""
    attempt = (file.sha256, parse_conditions(file, settings))
    return next((row for row in journal.failures.values() if (row["sha256"], row["conditions"]) == attempt), None)


def _is_queued(sha256: str, settings: Settings, files: Files) -> bool:
    """A queued file is not parsed again, even by a newer parser: answers to its requests may be paid for already."""
    return settings.chosen_extractor is Extractor.LLM and sha256 in files.llm_queue


def _is_outdated(sha256: str, settings: Settings, files: Files) -> bool:
    """Whether the chosen extractor has yet to read the file, or read it in another version."""
    if files.documents[sha256]["status"] not in MAIN_VERSION:
        return False
    extractor = settings.chosen_extractor
    extraction = files.extractions.get(extraction_id_of(sha256, extractor))
    if extraction is None or extraction["extractor_version"] != extractor_version(extractor, files.home):
        return True
    if extractor is Extractor.LLM and (
        extraction["model"] != settings.llm_model or (settings.llm_validation and not extraction["is_validated"])
    ):
        return True
    # A parse with OCR is never replaced by one without.
    return extraction["parser_version"] not in (parser_for(settings.ocr), parser_version())


def _stored_file(sha256: str, files: Files, journal: Journal) -> PaperFile:
    name, is_text = files.documents[sha256]["file_name"], files.documents[sha256]["is_text"]
    subject = next((subject for subject, row in journal.failures.items() if row["sha256"] == sha256), name)
    return PaperFile(files.home.paper_file(sha256), name, sha256, is_text, subject)
