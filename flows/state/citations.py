"""How often papers are cited, and whose references and citations have been followed.

Both are kept beside the warehouse, in the home's `citations` folder. Losing them costs only the requests.
"""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from ...schemas.home import Home
from .cache import write_file

DAY_SECONDS = 24 * 3600
T = TypeVar("T")


class Count(NamedTuple):
    n_citations: int
    counted_at: float


class Followed(NamedTuple):
    tried_at: float
    asked_at: float | None = None  # when a service last answered in full
    has_references: bool = False
    n_in_vain: int = 0  # answers in a row with no new paper
    n_failed: int = 0  # failures in a row
    screen_version: str = ""


class _ByPaper(Generic[T]):
    """A JSON file of values by paper id, which follow their papers through merges."""

    def __init__(
        self, home: Home, path: Path, adapter: TypeAdapter[dict[str, T]], resolve: Callable[[str], str]
    ) -> None:
        self._home, self._path, self._adapter, self._resolve = home, path, adapter, resolve
        try:
            self._values = adapter.validate_json(path.read_bytes())
        except (OSError, ValidationError):
            self._values = {}
        self._has_changes = False

    def put(self, paper_id: str, value: T) -> None:
        self._values[paper_id], self._has_changes = value, True

    def save(self) -> None:
        if self._has_changes:
            write_file(self._home, self._path, self._adapter.dump_json(self._values))
            self._has_changes = False


class CitationCounts(_ByPaper[Count]):
    def __init__(self, home: Home, resolve: Callable[[str], str]) -> None:
        super().__init__(home, home.citations / "counts.json", TypeAdapter(dict[str, Count]), resolve)

    def note(self, paper_id: str, n_citations: int) -> None:
        """The highest count holds, since a service that splits a paper into versions splits its citations too."""
        now, old = time.time(), self._values.get(paper_id, Count(0, 0))
        if n_citations > old.n_citations or now - old.counted_at > DAY_SECONDS:
            self.put(paper_id, Count(max(n_citations, old.n_citations), now))

    def current(self) -> dict[str, Count]:
        return {self._resolve(key): count for key, count in sorted(self._values.items(), key=lambda item: item[1])}


class FollowedPapers(_ByPaper[Followed]):
    def __init__(self, home: Home, resolve: Callable[[str], str]) -> None:
        super().__init__(home, home.citations / "followed.json", TypeAdapter(dict[str, Followed]), resolve)

    def since(self, start: float, screen_version: str) -> dict[str, Followed]:
        """What was followed before `start` led to papers of a warehouse that is gone.

        What was followed under another screen is due again too, since the links that it turned down were not stored.
        """
        marks = sorted(self._values.items(), key=lambda item: item[1].tried_at)
        marks = [(key, mark) for key, mark in marks if mark.screen_version == screen_version]
        return {self._resolve(key): mark for key, mark in marks if mark.tried_at >= start}
