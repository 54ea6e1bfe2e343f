"""The files that the warehouse knows: whose paper each is, who has read it, and which wait for the LLM."""

from datetime import UTC, datetime

from ...schemas.home import Home
from ...schemas.relations import DOCUMENTS, EXTRACTIONS, LLM_QUEUE, PAPERS
from ...schemas.vocabulary import DocumentStatus, PaperStatus
from ...warehouse.engine import Connection, Row, select
from .cache import read_parse
from .citations import CitationCounts
from .journal import Journal, Table
from .papers import Papers


class Files:
    def __init__(self, db: Connection, home: Home, papers: Papers, journal: Journal) -> None:
        self.home, self.papers, self._journal = home, papers, journal
        self.citation_counts = CitationCounts(home, papers.resolve)
        self.documents = Table(DOCUMENTS, select(db, "FROM documents"), journal)
        self.extractions = Table(EXTRACTIONS, select(db, f"FROM {EXTRACTIONS.name}"), journal)
        queue = select(db, f"FROM {LLM_QUEUE.name} ORDER BY run_id, sha256")
        parsed = (row for row in queue if read_parse(home, row["sha256"], row["parser_version"]))
        self.llm_queue = Table(LLM_QUEUE, parsed, journal)
        self.lost_parses: set[str] = {row["sha256"] for row in queue} - self.llm_queue.keys()
        first_run = select(db, "SELECT min(started_at) AS start FROM runs")[0]["start"]
        self.first_run_at: datetime = first_run.replace(tzinfo=UTC) if first_run else datetime.now(UTC)
        self.llm_call_keys: set[str] = {key for (key,) in db.execute("SELECT request_key FROM llm_calls").fetchall()}

    def paper_of(self, sha256: str) -> Row:
        return self.papers[self.documents[sha256]["paper_id"]]

    def paper_ids(self) -> set[str]:
        """The papers that have a file. Starter papers count, since their files were mined elsewhere."""
        return {self.papers.resolve(row["paper_id"]) for row in (*self.documents.values(), *self.extractions.values())}

    def is_unidentified(self, sha256: str) -> bool:
        """Whether the file failed, and nothing else tells which paper it is."""
        paper = self.paper_of(sha256)
        has_failed = self.documents[sha256]["status"] == DocumentStatus.FAILED
        return has_failed and not (paper["title"] or paper["is_catalogued"])

    def forget_unidentified(self, sha256: str) -> None:
        paper_id = self.paper_of(sha256)["paper_id"]
        self.documents.delete(sha256)
        self.papers.forget_untitled(paper_id)
        self._journal.remove(PAPERS, paper_id)

    def set_paper_status(self, sha256: str, status: PaperStatus) -> None:
        """A paper that is mined stays so, whatever happens to another of its files."""
        if (paper := self.paper_of(sha256))["status"] != PaperStatus.MINED:
            self.papers.update(paper["paper_id"], status=status)
