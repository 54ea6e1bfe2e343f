"""What each source or reference list has said about a paper."""

from ...schemas.relations import SIGHTINGS
from ...sources.arxiv import with_pdf_link
from ...sources.protocol import Candidate
from ...warehouse.engine import Connection, select
from .citations import CitationCounts
from .journal import Journal, Table
from .papers import Papers, citation_row, mention_key


class Sightings(Table):
    def __init__(
        self, db: Connection, papers: Papers, counts: CitationCounts, journal: Journal, arxiv_url: str
    ) -> None:
        super().__init__(SIGHTINGS, select(db, "SELECT * EXCLUDE run_id FROM sightings"), journal)
        self.papers, self._counts, self._arxiv_url = papers, counts, arxiv_url

    def record(self, candidate: Candidate, known_id: str | None = None) -> str:
        """Adds the candidate to its paper, or to the paper `known_id`, and returns the paper's id."""
        candidate = with_pdf_link(candidate, self._arxiv_url)
        papers, key = self.papers, (candidate.source, candidate.source_id)
        earlier, n_papers = self.get(key, {}), len(papers.rows)
        known = [paper_id for paper_id in (known_id, earlier.get("paper_id")) if paper_id]
        with self._journal.unit():
            known_id = papers.merge(*known) if known else None
            paper_id = papers.join(candidate.citation, mention_key(*key), known_id=known_id, is_catalogued=True)
            self._journal.counts["n_found"] += len(papers.rows) > n_papers
            papers.add_details(paper_id, candidate.abstract, candidate.pdf_urls, is_retracted=candidate.is_retracted)
            if candidate.n_citations is not None:
                self._counts.note(paper_id, candidate.n_citations)
            sighting = {"paper_id": paper_id, "source": key[0], "source_id": key[1], **citation_row(candidate.citation)}
            if sighting != earlier:
                self.put(sighting)
        return paper_id
