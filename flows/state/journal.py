"""What a run has done so far: its unpublished changes, its failures and its counts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

from ...schemas.errors import AttackbaseError
from ...schemas.relations import FAILURES, Relation
from ...schemas.text import plain
from ...sources.download import Hosts
from ...warehouse.engine import Connection, Row, select
from ...warehouse.rows import delete, delete_extractions, put
from ..processes import uninterrupted

log = logging.getLogger(__name__)


class TransientError(AttackbaseError):
    """An outage that stopped a stage between two papers. In a flow, the stage's task is retried."""


class Journal:
    def __init__(self, db: Connection, checkpoint: Callable[..., None]) -> None:
        self.run_id: int = select(db, "SELECT coalesce(max(run_id), 0) + 1 AS next FROM runs")[0]["next"]
        self.checkpoint = checkpoint
        self.failures = Table(FAILURES, select(db, "FROM failures"), self)
        self.counts: Counter[str] = Counter()
        self.harvests: list[Row] = []
        self.hosts = Hosts()
        self.tried_downloads: set[str] = set()  # paper ids, so that a later round does not ask for them again
        self.cost_usd: float | None = None
        self.budget_spent = 0.0  # what counts against max_cost, including calls of unknown cost and submitted batches
        self.n_submitted = 0  # requests in batches that a later run collects
        self.stop_reason: str | None = None  # set when a limit ends the run early
        self.estimate: Row | None = None  # a dry run's LLM tokens and cost
        self.next_papers: list[Row] | None = None  # what a dry run would download, and why
        self._added: dict[Relation, list[Row]] = defaultdict(list)
        self._removed: dict[Relation, set[str]] = defaultdict(set)
        self._dropped_extractions: set[str] = set()

    @contextmanager
    def unit(self) -> Iterator[None]:
        """Changes that are published together or not at all, such as one paper's. Ctrl-C waits for the block."""
        with uninterrupted():
            yield
            self.checkpoint()

    def add(self, relation: Relation, *rows: Row) -> None:
        self._added[relation].extend(row | {"run_id": self.run_id} for row in rows)

    def remove(self, relation: Relation, key: str) -> None:
        [column] = relation.key
        self._removed[relation].add(key)
        self._added[relation] = [row for row in self._added[relation] if row[column] != key]

    def drop_extraction(self, extraction_id: str) -> None:
        """Removes its rows from every relation."""
        self._dropped_extractions.add(extraction_id)
        for rows in self._added.values():
            rows[:] = [row for row in rows if row.get("extraction_id") != extraction_id]

    def fail(self, subject: str, name: str, cause: str, **fields: str | None) -> None:
        """Logs, counts and stores a failure, which makes the run partial."""
        log.warning("%s failed: %s", plain(name), plain(cause))
        self.counts["n_failed"] += 1
        self.store_failure(subject, cause, **fields)

    def store_failure(self, subject: str, cause: str, **fields: str | None) -> None:
        row = dict.fromkeys(FAILURES.column_names) | {"subject": subject, "cause": cause, **fields}
        if row != self.failures.get(subject, {}) | {"run_id": None}:
            self.failures.put(row)

    def clear_failures(self, subject: str, sha256: str | None = None) -> None:
        same_file = [key for key, failure in self.failures.items() if failure["sha256"] == sha256] if sha256 else []
        for key in self.failures.keys() & {subject, *same_file}:
            self.failures.delete(key)

    @property
    def has_changes(self) -> bool:
        return bool(any(self._added.values()) or self._removed or self._dropped_extractions)

    def write(self, db: Connection) -> None:
        delete_extractions(db, self._dropped_extractions)
        for relation, keys in self._removed.items():
            delete(db, relation, relation.key[0], keys)
        for relation, rows in self._added.items():
            put(db, relation, rows)

    def mark_written(self) -> None:
        for changes in (self._added, self._removed, self._dropped_extractions):
            changes.clear()


class Table(dict[Any, Row]):
    """A relation's rows by key. `put` and `delete` also record the change in the journal."""

    def __init__(self, relation: Relation, rows: Iterable[Row], journal: Journal) -> None:
        self._relation, self._journal = relation, journal
        super().__init__((self._key(row), row) for row in rows)

    def put(self, row: Row) -> None:
        self[self._key(row)] = row
        self._journal.add(self._relation, row)

    def delete(self, key: str) -> None:
        del self[key]
        self._journal.remove(self._relation, key)

    def _key(self, row: Row) -> Any:
        return itemgetter(*self._relation.key)(row)
