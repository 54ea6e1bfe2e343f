"""The stage that turns files into loaded rows. Workers parse and extract; only this process loads."""

import hashlib
import logging
from collections.abc import Iterator
from itertools import count

from ...extractors.job import Job, Mined
from ...extractors.versions import own_models, parser_for
from ...schemas.document import Citation
from ...schemas.errors import PaperError
from ...schemas.settings import Settings
from ...schemas.vocabulary import DocumentStatus, Extractor, PaperStatus
from ...warehouse.engine import Row
from ..state.cache import read_parse, write_once
from ..state.files import Files
from ..state.inputs import PaperFile
from ..state.journal import Journal
from ..state.papers import citation_row
from ..workers.dask import dask_workers
from ..workers.local import WorkerError, in_order, local_workers
from .load import extraction_id_of, load_file

log = logging.getLogger(__name__)

# Of a paper's versions, only the one with such a status is read.
MAIN_VERSION = (DocumentStatus.PARSED, DocumentStatus.MINED)


def mine_files(due: list[PaperFile], settings: Settings, files: Files, journal: Journal) -> None:
    """Parses the files, and loads what the rules read or queues them for the LLM."""
    if due:
        Miner(settings, files, journal).mine(due)


def parse_conditions(file: PaperFile, settings: Settings) -> str:
    """Stored with a failure. The file is tried again when they change."""
    kind = "text" if file.is_text else "PDF"
    return f"{kind}, {parser_for(settings.ocr)}, {settings.max_pages} pages, {settings.max_seconds:g} s"


class Miner:
    def __init__(self, settings: Settings, files: Files, journal: Journal) -> None:
        self.settings, self.files, self.journal = settings, files, journal
        self.parser = parser_for(settings.ocr)
        self.models = own_models(files.home)

    def mine(self, due: list[PaperFile]) -> None:
        """Removes each finished file from `due`, so that a retry goes on with the rest."""
        settings, home, n_files, n_done = self.settings, self.files.home, len(due), count(1)
        label = "Mining" if settings.chosen_extractor is Extractor.RULES else "Parsing"

        def on_done(file: PaperFile, outcome: Mined | PaperError) -> None:
            # Cached now rather than when its turn to load comes, so that an interrupt does not lose the parse.
            if isinstance(outcome, Mined):
                write_once(home, home.parsed_file(file.sha256, self.parser), outcome.packed_document)
            log.info("%s", file.name, extra={"progress": (label, next(n_done), n_files)})

        def jobs() -> Iterator[tuple[PaperFile, Job]]:
            for file in due.copy():
                try:
                    yield file, self._job(file)
                except PaperError as error:
                    for each in (file, *file.copies):
                        self.journal.fail(each.subject, each.name, str(error), stage="read")
                    on_done(file, error)
                    due.remove(file)

        log.info("starting", extra={"progress": (label, 0, n_files)})
        with dask_workers(settings) if settings.dask else local_workers(settings, n_files) as workers:
            for file, outcome in in_order(workers, jobs(), on_done):
                with self.journal.unit():
                    if isinstance(outcome, PaperError):
                        is_final = not isinstance(outcome, WorkerError) or self._has_failed_before(file)
                        for each in (file, *file.copies):
                            self.record_failure(each, str(outcome), is_final=is_final)
                    else:
                        self._record_success(file, outcome)
                    due.remove(file)

    def record_failure(self, file: PaperFile, cause: str, *, is_final: bool = True) -> None:
        files, document = self.files, self.files.documents.get(file.sha256, {})
        if not document or document["status"] == DocumentStatus.WAITING:
            paper_id = files.papers.join(
                Citation(), file.sha256, known_id=document.get("paper_id"), is_catalogued=False
            )
            files.documents.put(self._document(file) | {"paper_id": paper_id, "status": DocumentStatus.FAILED})
        files.set_paper_status(file.sha256, PaperStatus.FAILED)
        about = {"paper_id": files.paper_of(file.sha256)["paper_id"], "sha256": file.sha256, "stage": "parse"}
        conditions = parse_conditions(file, self.settings) if is_final else None
        self.journal.fail(file.subject, file.name, cause, **about, conditions=conditions)

    def _has_failed_before(self, file: PaperFile) -> bool:
        return any((row["sha256"], row["stage"]) == (file.sha256, "parse") for row in self.journal.failures.values())

    def _job(self, file: PaperFile) -> Job:
        settings, home = self.settings, self.files.home
        is_parsed = bool(content := read_parse(home, file.sha256, self.parser))
        if not content:
            write_once(home, home.paper_file(file.sha256), content := _content(file))
        extractor = Extractor.RULES if settings.mixed else settings.chosen_extractor
        return Job(content, is_parsed, file.is_text, settings.ocr, settings.max_pages, extractor, self.models)

    def _record_success(self, file: PaperFile, mined: Mined) -> None:
        files, journal, earlier = self.files, self.journal, self.files.documents.get(file.sha256, {})
        paper_id = files.papers.join(mined.citation, file.sha256, known_id=earlier.get("paper_id"), is_catalogued=False)
        status = earlier.get("status")
        if status not in MAIN_VERSION:
            is_second = not mined.is_supplement and self._has_main_version(paper_id)
            status = DocumentStatus.OTHER_VERSION if is_second else DocumentStatus.PARSED
        facts = {"paper_id": paper_id, "status": status, "n_pages": mined.n_pages, "is_supplement": mined.is_supplement}
        warnings = {"warnings": "\n".join(mined.warnings) or None}
        files.documents.put(self._document(file) | citation_row(mined.citation) | facts | warnings)
        for each in (file, *file.copies):
            journal.clear_failures(each.subject, file.sha256)
        for warning in mined.warnings:
            log.warning("%s: %s", file.name, warning)
        if status == DocumentStatus.OTHER_VERSION:
            journal.counts["n_known"] += 1 + len(file.copies)
        elif mined.expansion and not self._is_for_llm(paper_id, mined):
            load_file(file.sha256, Extractor.RULES, self.parser, mined.expansion, files, journal)
            journal.counts["n_known"] += len(file.copies)
        else:
            files.llm_queue.put({"sha256": file.sha256, "parser_version": self.parser})
            files.set_paper_status(file.sha256, PaperStatus.WAITING)

    def _is_for_llm(self, paper_id: str, mined: Mined) -> bool:
        """In the mixed mode. A paper has one extractor, so a supplement follows its main file."""
        settings, files = self.settings, self.files
        if settings.chosen_extractor is Extractor.RULES:
            return False
        of_paper = [sha256 for sha256 in files.documents if files.paper_of(sha256)["paper_id"] == paper_id]
        if any(
            each in files.llm_queue or extraction_id_of(each, Extractor.LLM) in files.extractions for each in of_paper
        ):
            return True
        certainty = mined.expansion.certainty if mined.expansion else None
        return not mined.is_supplement and (certainty or 0) < settings.mixed_certainty

    def _has_main_version(self, paper_id: str) -> bool:
        main = (row for row in self.files.documents.values() if row["status"] in MAIN_VERSION)
        return any(not row["is_supplement"] and self.files.papers.resolve(row["paper_id"]) == paper_id for row in main)

    def _document(self, file: PaperFile) -> Row:
        name = self.files.documents.get(file.sha256, {}).get("file_name", file.name)
        return {"sha256": file.sha256, "file_name": name, "is_text": file.is_text, "is_supplement": False}


def _content(file: PaperFile) -> bytes:
    try:
        content = file.path.read_bytes()
    except OSError as error:
        raise PaperError(f"it cannot be read: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != file.sha256:
        raise PaperError("it changed while the run went on")
    return content
