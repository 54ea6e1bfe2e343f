"""The known papers, in memory for the length of a run: which paper a file or a source's mention belongs to."""

import hashlib
from collections.abc import Iterable
from dataclasses import fields
from functools import lru_cache
from typing import Any

from ...schemas.document import Citation
from ...schemas.relations import PAPERS
from ...schemas.source_settings import SourceName
from ...schemas.vocabulary import PaperStatus
from ...sources import landmarks
from ...sources.identity import PaperIndex, title_key
from ...sources.titles import publication_key
from ...warehouse.engine import Connection, Row, select
from ...warehouse.rows import apply_aliases, put

_AUTHOR_SEPARATOR = "; "
_CITATION_FIELDS = tuple(field.name for field in fields(Citation))
# When citations differ, the higher source wins. A user's list ranks 0.
_TRUST: dict[str, int] = {
    SourceName.DBLP: 2,
    SourceName.CROSSREF: 1,
    SourceName.SEMANTIC_SCHOLAR: -1,
    SourceName.OPENALEX: -2,
    SourceName.ARXIV: -3,
    SourceName.GOOGLE_SCHOLAR: -4,
    landmarks.NAME: -5,  # it names only the first author
}


class Papers:
    def __init__(self) -> None:
        self.rows: dict[str, Row] = {}
        self._aliases: dict[str, str] = {}
        self._aliases_of: dict[str, list[str]] = {}
        self._mentions: dict[str, dict[str, Row]] = {}  # each paper's citations by `mention_key`
        self._index = PaperIndex()
        self._next_position = 0
        self._changed: set[str] = set()
        self._has_new_aliases = False

    def load(self, db: Connection) -> None:
        self.rows = {row["paper_id"]: row for row in select(db, f"FROM {PAPERS.name} ORDER BY position")}
        self._next_position = max((paper["position"] for paper in self.rows.values()), default=-1) + 1
        self._aliases = dict(db.execute("SELECT alias_id, paper_id FROM paper_aliases").fetchall())
        for alias_id, kept_id in self._aliases.items():
            self._aliases_of.setdefault(kept_id, []).append(alias_id)
        columns = ", ".join(("paper_id", *_CITATION_FIELDS))
        for row in select(db, f"SELECT source, source_id, {columns} FROM sightings"):
            self._mentions.setdefault(row["paper_id"], {})[mention_key(row["source"], row["source_id"])] = row
        mentions = " UNION ".join(f"SELECT {columns} FROM {name}" for name in (PAPERS.name, "sightings", "documents"))
        for row in select(db, f"{mentions} ORDER BY ALL"):
            self._index.add(row["paper_id"], citation_of(row))

    def resolve(self, paper_id: str) -> str:
        return self._aliases.get(paper_id, paper_id)

    def __getitem__(self, paper_id: str) -> Row:
        return self.rows[self.resolve(paper_id)]

    def sources_of(self, paper_id: str) -> set[str]:
        return {key.partition(" ")[0] for key in self._mentions.get(self.resolve(paper_id), ())}

    def join(self, citation: Citation, fallback_key: str, *, known_id: str | None = None, is_catalogued: bool) -> str:
        """The id of the paper with this citation. Creates the paper, or merges all that match it."""
        same = [*filter(None, [known_id]), *self._index.matches(citation)]
        paper_id = self.merge(*same) if same else self._create(citation, fallback_key)
        self._index.add(paper_id, citation)
        row = citation_row(citation)
        if is_catalogued:
            self._mentions.setdefault(paper_id, {})[fallback_key] = row
        self._combine_citations(paper_id, row | {"is_catalogued": is_catalogued})
        return paper_id

    def merge(self, *paper_ids: str) -> str:
        """Makes these one paper, under the oldest id."""
        kept_id, *aliases = sorted(set(map(self.resolve, paper_ids)), key=lambda each: self.rows[each]["position"])
        for alias_id in aliases:
            self._make_alias(kept_id, alias_id)
        return kept_id

    def forget_untitled(self, paper_id: str) -> None:
        """Only for a paper without any citation, which nothing in the index leads to."""
        del self.rows[paper_id]

    def update(self, paper_id: str, **fields: Any) -> None:
        paper = self[paper_id]
        if any(paper.get(name) != value for name, value in fields.items()):
            paper.update(fields)
            self._changed.add(paper["paper_id"])

    def add_details(self, paper_id: str, abstract: str | None, pdf_urls: Iterable[str], *, is_retracted: bool) -> None:
        """The result does not depend on the order in which the sources answer."""
        paper = self[paper_id]
        abstract = max(paper["abstract"] or "", abstract or "", key=lambda text: (len(text), text)) or None
        links = sorted({*paper["pdf_urls"], *pdf_urls}, key=lambda url: _link_order(url, paper["arxiv_id"]))
        # The first link of a mined paper is the file that was read.
        if paper["status"] == PaperStatus.MINED:
            links = list(dict.fromkeys([*paper["pdf_urls"][:1], *links]))
        has_new_link = paper["status"] == PaperStatus.NO_PDF and len(links) > len(paper["pdf_urls"])
        self.update(
            paper_id,
            abstract=abstract,
            pdf_urls=links,
            is_retracted=paper["is_retracted"] or is_retracted,
            status=PaperStatus.WAITING if has_new_link else paper["status"],
        )

    def write(self, db: Connection) -> None:
        put(db, PAPERS, [self.rows[paper_id] for paper_id in sorted(self._changed & self.rows.keys())])
        if self._has_new_aliases:
            apply_aliases(db, self._aliases)

    @property
    def has_changes(self) -> bool:
        return bool(self._changed) or self._has_new_aliases

    def mark_written(self) -> None:
        self._changed.clear()
        self._has_new_aliases = False

    def _create(self, citation: Citation, fallback_key: str) -> str:
        # From the title, which every source gives, so that two warehouses agree on it whichever source came first.
        key = title_key(citation.title or "") or citation.arxiv_id or citation.doi or fallback_key
        while (paper_id := "p" + hashlib.sha256(key.encode()).hexdigest()[:10]) in self.rows or (
            paper_id in self._aliases
        ):
            key += fallback_key
        self.rows[paper_id] = dict.fromkeys(PAPERS.column_names) | {
            "paper_id": paper_id,
            "status": PaperStatus.WAITING,
            "is_retracted": False,
            "is_listed_venue": False,
            "is_catalogued": False,
            "pdf_urls": [],
            "position": self._next_position,
        }
        self._next_position += 1
        self._changed.add(paper_id)
        return paper_id

    def _make_alias(self, kept_id: str, alias_id: str) -> None:
        alias, kept = self.rows.pop(alias_id), self.rows[kept_id]
        moved = [alias_id, *self._aliases_of.pop(alias_id, ())]
        self._aliases.update(dict.fromkeys(moved, kept_id))
        self._aliases_of.setdefault(kept_id, []).extend(moved)
        self._has_new_aliases = True
        self._index.merge(kept_id, alias_id)
        self._mentions.setdefault(kept_id, {}).update(self._mentions.pop(alias_id, {}))
        self._combine_citations(kept_id, alias)
        self.update(kept_id, status=max(kept["status"], alias["status"], key=_STATUS_ORDER.index))
        self.add_details(kept_id, alias["abstract"], alias["pdf_urls"], is_retracted=alias["is_retracted"])

    def _combine_citations(self, paper_id: str, other: Row) -> None:
        """Takes each field from the best citation that has it: the published version's, then a preprint's.

        What was read from a first page only fills missing fields. A preprint server's name or DOI counts as missing.
        """
        paper = self.rows[paper_id]
        mentions = sorted(self._mentions.get(paper_id, {}).items(), key=lambda mention: _mention_order(*mention))
        catalogued = [row for _, row in mentions] + [row for row in (paper, other) if row["is_catalogued"]]
        citations = [*sorted(catalogued, key=lambda row: not _is_published(row)), paper, other]
        best = {name: next((row[name] for row in citations if row[name]), None) for name in _CITATION_FIELDS}
        best["venue"] = next((row["venue"] for row in citations if _is_published(row)), best["venue"])
        dois = (row["doi"] for row in citations if row["doi"] and not _is_arxiv_doi(row["doi"]))
        best["doi"] = next(dois, best["doi"])
        self.update(paper_id, **best, is_catalogued=bool(catalogued))


_STATUS_ORDER = [
    PaperStatus.SCREENED_OUT,
    PaperStatus.NO_PDF,
    PaperStatus.FAILED,
    PaperStatus.WAITING,
    PaperStatus.MINED,
]


_publication_key = lru_cache(maxsize=4096)(publication_key)


def _is_published(citation: Row) -> bool:
    return bool(_publication_key(citation["venue"]))


def _is_arxiv_doi(doi: str) -> bool:
    return doi.startswith("10.48550/")


def _mention_order(key: str, citation: Row) -> tuple[int, bool, str]:
    return -_TRUST.get(key.partition(" ")[0], 0), not citation["doi"], key


def _link_order(url: str, arxiv_id: str | None) -> tuple[bool, bool, str]:
    """arXiv first, since it always serves the file, and its export host before the others."""
    return not (arxiv_id and f"/pdf/{arxiv_id}" in url), "//export." not in url, url


def mention_key(source: str, source_id: str) -> str:
    return f"{source} {source_id}"


def citation_row(citation: Citation) -> Row:
    row = {name: getattr(citation, name) for name in _CITATION_FIELDS}
    return row | {"authors": _AUTHOR_SEPARATOR.join(citation.authors) or None}


def citation_of(row: Row) -> Citation:
    authors = tuple(row["authors"].split(_AUTHOR_SEPARATOR)) if row["authors"] else ()
    return Citation(row["title"], authors, row["year"], row["venue"], row["doi"], row["arxiv_id"])
