"""The stages that fetch the open PDFs of waiting papers, and discard those that arrived damaged."""

import hashlib
import logging
import re
from collections.abc import Collection
from itertools import islice
from pathlib import Path

from ...schemas.errors import PaperError
from ...schemas.settings import Settings
from ...schemas.vocabulary import DocumentStatus, PaperStatus
from ...sources.download import ARXIV_INTERVAL, Downloader, HostRestingError, Hosts, NoOpenPdfError, PdfTooLargeError
from ...sources.identity import are_other_works
from ...warehouse.engine import Row
from ..state.cache import write_once
from ..state.downloads import DownloadHistory, trusted_hosts
from ..state.files import Files
from ..state.journal import Journal
from ..state.papers import Papers, citation_of
from .backlog import MAX_FAILED_DOWNLOADS, due_papers, in_order, is_only_landmark

log = logging.getLogger(__name__)

# A run tries at most this many papers for each PDF that it may take, so that dead links cannot keep it going all night.
ATTEMPTS_PER_PDF = 10
MAX_DAMAGED_DOWNLOADS = 3
_STAGE = "download"


def download_papers(
    paper_ids: Collection[str] | None, settings: Settings, files: Files, journal: Journal, *, retry_failed: bool = False
) -> None:
    """Fetches up to `max_papers` PDFs, of the given papers or of all."""
    due = due_papers(paper_ids, settings, files, journal, retry_failed=retry_failed)
    if not settings.download:
        journal.counts["n_waiting"] = len(due)
        return
    queue = [paper for paper in due if paper["pdf_urls"]]
    log.info("%d papers wait for a download; this round takes up to %d", len(queue), settings.max_papers)
    for paper in due:
        if not paper["pdf_urls"]:
            files.papers.update(paper["paper_id"], status=PaperStatus.NO_PDF)
    n_wanted, n_obtained, n_tried = min(len(queue), settings.max_papers), 0, 0
    with _downloader(settings, journal.hosts) as downloader:
        ranked = in_order(queue, settings, files, journal)
        askable = (paper for paper, _ in ranked if not all(map(downloader.is_resting, paper["pdf_urls"])))
        for paper in islice(askable, n_wanted * ATTEMPTS_PER_PDF):
            if n_obtained == n_wanted:
                break
            history = DownloadHistory(paper, files.home, settings)
            try:
                _store(paper, _fetch(paper, history, downloader, files), files, journal)
                n_obtained += 1
            except HostRestingError:
                continue  # it keeps its place
            except PaperError as error:
                with journal.unit():
                    _record_failure(paper, error, history, files.papers, journal, retry_failed)
            n_tried += 1
            journal.tried_downloads.add(paper["paper_id"])
            log.info(
                "%s", paper["title"] or paper["paper_id"], extra={"progress": ("Downloading", n_obtained, n_wanted)}
            )
    if due:
        settled = (paper for paper in due if paper["paper_id"] in journal.tried_downloads or not paper["pdf_urls"])
        n_closed = sum(paper["status"] == PaperStatus.NO_PDF for paper in settled)
        journal.counts["n_waiting"] = len(queue) - n_tried
        journal.counts["n_no_pdf"] += n_closed
        log.info("Downloaded %d PDFs; %d papers have no open PDF; %d wait", n_obtained, n_closed, len(queue) - n_tried)


def discard_damaged_downloads(settings: Settings, files: Files, journal: Journal) -> None:
    """Forgets downloads that the parser found truncated or damaged, so that the next run fetches them again."""
    for subject, failure in list(journal.failures.items()):
        document = files.documents.get(failure["sha256"])
        # The failure of a file that the user gave is stored under its path.
        if not document or document["status"] != DocumentStatus.FAILED or Path(subject).is_absolute():
            continue
        paper = files.paper_of(document["sha256"])
        damage = re.match("the PDF is (truncated|damaged)", failure["cause"])
        if damage and files.is_unidentified(document["sha256"]):
            # A rebuild took it up. Its paper has no file in this warehouse, and so is fetched anyway.
            with journal.unit():
                files.forget_unidentified(document["sha256"])
                files.home.paper_file(document["sha256"]).unlink(missing_ok=True)
                journal.clear_failures(subject)
        elif damage and paper["pdf_urls"]:
            with journal.unit():
                files.documents.delete(document["sha256"])
                files.home.paper_file(document["sha256"]).unlink(missing_ok=True)  # or a rebuild would take it up
                journal.clear_failures(subject)
                history, paper_id = DownloadHistory(paper, files.home, settings), paper["paper_id"]
                is_last = (n_tries := history.add("damaged")) >= MAX_DAMAGED_DOWNLOADS
                advice = "supply the file with 'ingest'" if is_last else "the next run fetches it again"
                cause = f"{damage[0]} (download {n_tries} of {max(n_tries, MAX_DAMAGED_DOWNLOADS)}): {advice}"
                # Only stored, since the parser's failure has been counted.
                conditions = history.conditions if is_last else None
                journal.store_failure(paper_id, cause, paper_id=paper_id, stage=_STAGE, conditions=conditions)


def clear_download_failures(paper_ids: Collection[str], papers: Papers, journal: Journal) -> None:
    """Also those stored under an id that has since been merged into one of these."""
    for subject, failure in list(journal.failures.items()):
        if failure["stage"] == _STAGE and papers.resolve(subject) in paper_ids:
            journal.clear_failures(subject)


def _downloader(settings: Settings, hosts: Hosts) -> Downloader:
    return Downloader(
        int(settings.max_file_mb * 1e6),
        settings.download_seconds,
        trusted_hosts(settings),
        min_interval=settings.pace,
        arxiv_interval=ARXIV_INTERVAL * settings.pace,
        retry_pause=2 * settings.pace,
        hosts=hosts,
    )


def _fetch(paper: Row, history: DownloadHistory, downloader: Downloader, files: Files) -> bytes:
    """Skips a file that is another paper's: unrelated papers can link to one volume, or to a publisher's notice."""
    # After a damaged file, the next link goes first.
    first = history.count("damaged") % len(paper["pdf_urls"])
    urls = paper["pdf_urls"][first:] + paper["pdf_urls"][:first]
    while urls:
        url, content = downloader.fetch_pdf(urls)
        sha256 = hashlib.sha256(content).hexdigest()
        owner = files.paper_of(sha256) if sha256 in files.documents else None
        # A citation that was only read from a first page may be wrong, so it does not count against this paper.
        if not (owner and owner["is_catalogued"] and are_other_works(citation_of(paper), citation_of(owner))):
            return content
        urls = [other for other in urls if other != url]
    raise NoOpenPdfError("no open PDF (its link gives another paper's file)")


def _store(paper: Row, content: bytes, files: Files, journal: Journal) -> None:
    paper_id, sha256 = paper["paper_id"], hashlib.sha256(content).hexdigest()
    write_once(files.home, files.home.paper_file(sha256), content)
    with journal.unit():
        clear_download_failures({paper_id}, files.papers, journal)
        if known := files.documents.get(sha256):
            files.papers.merge(paper_id, known["paper_id"])
        else:
            name = f"{(paper['arxiv_id'] or paper_id).replace('/', '_')}.pdf"
            facts = {"file_name": name, "is_text": False, "is_supplement": False, "status": DocumentStatus.WAITING}
            files.documents.put({"sha256": sha256, "paper_id": paper_id, **facts})
            files.papers.update(paper_id, status=PaperStatus.WAITING)


def _record_failure(
    paper: Row, error: PaperError, history: DownloadHistory, papers: Papers, journal: Journal, retry_failed: bool
) -> None:
    paper_id = paper["paper_id"]
    name, cause, fields = paper["title"] or paper_id, str(error), {"paper_id": paper_id, "stage": _STAGE}
    # The user did not ask for a landmark, so one that cannot be had is no failure.
    is_closed = isinstance(error, NoOpenPdfError) or is_only_landmark(paper, papers)
    papers.update(paper_id, status=PaperStatus.NO_PDF if is_closed else PaperStatus.FAILED)
    if is_closed:
        log.info("%s: %s", name, cause)
        history.closed.extend()
        clear_download_failures({paper_id}, papers, journal)
    elif isinstance(error, PdfTooLargeError):
        journal.fail(paper_id, name, cause, **fields, conditions=history.conditions)
    else:
        if (n_tries := history.add("failed")) >= MAX_FAILED_DOWNLOADS:
            cause += ": it is tried once a week; supply the file with 'ingest'"
        if n_tries <= MAX_FAILED_DOWNLOADS or retry_failed:
            journal.fail(paper_id, name, cause, **fields)
        else:
            log.info("%s: %s", name, cause)
            journal.store_failure(paper_id, cause, **fields)
