"""The stage that fetches the open PDFs of waiting papers."""

import hashlib
import logging
from urllib.parse import urlsplit

from ..schemas.errors import PaperError
from ..schemas.settings import Settings
from ..schemas.vocabulary import DocumentStatus, PaperStatus
from ..sources.download import ARXIV_INTERVAL, Downloader, NoOpenPdfError
from ..warehouse.engine import Row
from .files import keep
from .interrupts import uninterrupted
from .run import Run

log = logging.getLogger(__name__)


def download_papers(run: Run) -> None:
    queue = _queue(run)
    n_wanted = min(len(queue), run.settings.max_papers)
    if len(queue) > n_wanted:
        log.info("%d papers wait; this run takes %d of them (the setting max_papers)", len(queue), n_wanted)
    with _downloader(run.settings) as downloader:
        for n_done, paper in enumerate(queue[:n_wanted], start=1):
            _download(run, downloader, paper)
            log.info("%s", paper["title"], extra={"progress": ("Downloading", n_done, n_wanted)})


def _queue(run: Run) -> list[Row]:
    """The newest first, and those that failed before last, so that they never crowd out the others."""
    with_file = {run.catalogue.resolve(document["paper_id"]) for document in run.documents.values()}
    waiting = [
        paper
        for paper in run.catalogue.papers.values()
        if paper["status"] in (PaperStatus.WAITING, PaperStatus.FAILED) and paper["paper_id"] not in with_file
    ]
    return sorted(waiting, key=lambda p: (p["status"] == PaperStatus.FAILED, -(p["year"] or 0), p["paper_id"]))


def _downloader(settings: Settings) -> Downloader:
    configured = [urlsplit(url).hostname or "" for name, url in settings if name.endswith("_url") and url]
    return Downloader(
        int(settings.max_file_mb * 1e6),
        settings.download_seconds,
        [*settings.trusted_hosts, *configured],
        min_interval=settings.pace,
        arxiv_interval=ARXIV_INTERVAL * settings.pace,
        retry_pause=2 * settings.pace,
    )


def _download(run: Run, downloader: Downloader, paper: Row) -> None:
    paper_id = paper["paper_id"]
    try:
        _, content = downloader.fetch_pdf(paper["pdf_urls"])
    except NoOpenPdfError:
        run.catalogue.update(paper_id, status=PaperStatus.NO_PDF)
        run.clear_failures(subject=paper_id)
        return
    except PaperError as error:
        run.catalogue.update(paper_id, status=PaperStatus.FAILED)
        run.fail(paper_id, paper["title"], str(error), paper_id=paper_id, stage="download")
        return
    sha256 = hashlib.sha256(content).hexdigest()
    keep(run.home, run.home.paper_file(sha256), content)
    with uninterrupted():
        run.clear_failures(subject=paper_id)
        if known := run.documents.get(sha256):
            run.catalogue.merge(paper_id, known["paper_id"])
        else:
            name = f"{(paper['arxiv_id'] or paper_id).replace('/', '_')}.pdf"
            facts = {"file_name": name, "is_text": False, "is_supplement": False, "status": DocumentStatus.WAITING}
            run.set_document({"sha256": sha256, "paper_id": paper_id, **facts})
            run.catalogue.update(paper_id, status=PaperStatus.WAITING)
        run.checkpoint()
