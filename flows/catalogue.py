"""The known papers, in memory for the length of a run: which paper a file or a source's mention belongs to."""

import hashlib
from dataclasses import asdict
from typing import Any

from ..schemas.document import Citation
from ..schemas.relations import PAPERS
from ..schemas.vocabulary import PaperStatus
from ..sources.identity import PaperIndex, title_key
from ..warehouse.engine import Connection, Row, select
from ..warehouse.rows import apply_aliases, put

_AUTHOR_SEPARATOR = "; "
_CITATION_FIELDS = tuple(asdict(Citation()))


class Catalogue:
    def __init__(self) -> None:
        self.papers: dict[str, Row] = {}
        self._aliases: dict[str, str] = {}
        self._index = PaperIndex()
        self._changed: set[str] = set()
        self._has_new_aliases = False

    def load(self, db: Connection) -> None:
        self.papers = {row["paper_id"]: row for row in select(db, f"FROM {PAPERS.name} ORDER BY position")}
        self._aliases = dict(db.execute("SELECT alias_id, paper_id FROM paper_aliases").fetchall())
        columns = ", ".join(("paper_id", *_CITATION_FIELDS))
        mentions = " UNION ".join(f"SELECT {columns} FROM {name}" for name in (PAPERS.name, "sightings", "documents"))
        for row in select(db, f"{mentions} ORDER BY ALL"):
            self._index.add(row["paper_id"], citation_of(row))

    def resolve(self, paper_id: str) -> str:
        return self._aliases.get(paper_id, paper_id)

    def join(self, citation: Citation, fallback_key: str, *, known_id: str | None = None, is_catalogued: bool) -> str:
        """The id of the paper with this citation: a new one, or the oldest of those that turn out to be it."""
        same = [*filter(None, [known_id]), *self._index.matches(citation)]
        paper_id = self.merge(*same) if same else self._create(citation, fallback_key)
        self._index.add(paper_id, citation)
        self._absorb(paper_id, citation_row(citation) | {"is_catalogued": is_catalogued})
        return paper_id

    def merge(self, *paper_ids: str) -> str:
        """These are one paper. The oldest id stays."""
        kept_id, *aliases = sorted(set(map(self.resolve, paper_ids)), key=lambda each: self.papers[each]["position"])
        for alias_id in aliases:
            self._make_alias(kept_id, alias_id)
        return kept_id

    def update(self, paper_id: str, **fields: Any) -> None:
        paper = self.papers[self.resolve(paper_id)]
        if any(paper.get(name) != value for name, value in fields.items()):
            paper.update(fields)
            self._changed.add(paper["paper_id"])

    def write(self, db: Connection) -> None:
        put(db, PAPERS, [self.papers[paper_id] for paper_id in sorted(self._changed & self.papers.keys())])
        if self._has_new_aliases:
            apply_aliases(db, self._aliases)

    @property
    def has_changes(self) -> bool:
        return bool(self._changed) or self._has_new_aliases

    def mark_written(self) -> None:
        self._changed.clear()
        self._has_new_aliases = False

    def _create(self, citation: Citation, fallback_key: str) -> str:
        # Derived from the paper, so that two warehouses fed alike agree on it.
        key = citation.arxiv_id or citation.doi or title_key(citation.title or "") or fallback_key
        while (paper_id := "p" + hashlib.sha256(key.encode()).hexdigest()[:10]) in self.papers or (
            paper_id in self._aliases
        ):
            key += fallback_key
        self.papers[paper_id] = dict.fromkeys(PAPERS.column_names) | {
            "paper_id": paper_id,
            "status": PaperStatus.WAITING,
            "is_retracted": False,
            "is_listed_venue": False,
            "is_catalogued": False,
            "pdf_urls": [],
            "position": len(self.papers) + len(self._aliases),
        }
        self._changed.add(paper_id)
        return paper_id

    def _make_alias(self, kept_id: str, alias_id: str) -> None:
        alias, kept = self.papers.pop(alias_id), self.papers[kept_id]
        self._aliases = {old: kept_id if new == alias_id else new for old, new in self._aliases.items()}
        self._aliases[alias_id] = kept_id
        self._has_new_aliases = True
        self._index.merge(kept_id, alias_id)
        self._absorb(kept_id, alias)
        self.update(
            kept_id,
            abstract=kept["abstract"] or alias["abstract"],
            pdf_urls=list(dict.fromkeys([*kept["pdf_urls"], *alias["pdf_urls"]])),
            is_retracted=kept["is_retracted"] or alias["is_retracted"],
            status=max(kept["status"], alias["status"], key=_PROGRESS.index),
        )

    def _absorb(self, paper_id: str, other: Row) -> None:
        """Fills the gaps in a citation. A source's word replaces what was read off a first page."""
        paper = self.papers[paper_id]
        is_better = other["is_catalogued"] and not paper["is_catalogued"]
        fields = {name: other[name] for name in _CITATION_FIELDS if other[name] and (is_better or not paper[name])}
        self.update(paper_id, **fields, is_catalogued=paper["is_catalogued"] or other["is_catalogued"])


_PROGRESS = [PaperStatus.SCREENED_OUT, PaperStatus.NO_PDF, PaperStatus.FAILED, PaperStatus.WAITING, PaperStatus.MINED]


def citation_row(citation: Citation) -> Row:
    return asdict(citation) | {"authors": _AUTHOR_SEPARATOR.join(citation.authors) or None}


def citation_of(row: Row) -> Citation:
    authors = tuple(row["authors"].split(_AUTHOR_SEPARATOR)) if row["authors"] else ()
    return Citation(row["title"], authors, row["year"], row["venue"], row["doi"], row["arxiv_id"])
