"""How downloads from a paper's links have gone, kept as small files in the home's `no_pdf` folder.

They are named by a hash of the links and the trusted hosts, so a new link or host starts afresh. A file's size is
its count and its modification time that of the last try. Losing one costs only another try.
"""

import hashlib
import time
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from ...schemas.home import Home
from ...schemas.settings import Settings
from ...schemas.source_settings import SourceSettings
from ...warehouse.engine import Row
from .cache import write_file

Outcome = Literal["damaged", "failed"]

_FIRST_WAIT_DAYS, _LONGEST_WAIT_DAYS = 7, 180


class Backoff:
    """When to try again what gave nothing. The first `n_prompt` tries cause no wait, and each later one doubles it."""

    def __init__(self, home: Home, path: Path, n_prompt: int = 0) -> None:
        self._home, self._path, self._n_prompt = home, path, n_prompt

    @classmethod
    def of_request(cls, request_key: str, home: Home) -> "Backoff":
        return cls(home, home.failure_mark(request_key), n_prompt=2)

    @classmethod
    def of_look_ups(cls, paper_id: str, home: Home) -> "Backoff":
        return cls(home, home.root / "no_pdf" / f"{paper_id}.asked")

    @property
    def has_begun(self) -> bool:
        return self._path.exists()

    @property
    def n_days(self) -> int:
        """The wait after the last try."""
        n_waits = self._path.stat().st_size - self._n_prompt if self.has_begun else -1
        return min(_FIRST_WAIT_DAYS * 2**n_waits, _LONGEST_WAIT_DAYS) if n_waits >= 0 else 0

    @property
    def is_waiting(self) -> bool:
        return bool(self.n_days) and time.time() - self._path.stat().st_mtime < self.n_days * 24 * 3600

    def extend(self) -> None:
        write_file(self._home, self._path, bytes(self._path.stat().st_size + 1 if self.has_begun else 0))


class DownloadHistory:
    def __init__(self, paper: Row, home: Home, settings: Settings) -> None:
        key = hashlib.sha256(repr((sorted(paper["pdf_urls"]), trusted_hosts(settings))).encode()).hexdigest()[:24]
        self._home, self._path = home, home.root / "no_pdf" / key
        # Stored with a failure that is not tried again until they change.
        self.conditions = f"max_file_mb={settings.max_file_mb:g} locations={key}"
        self.closed = Backoff(home, self._path)  # since the links answered that there is no open PDF

    def count(self, outcome: Outcome) -> int:
        path = self._path.with_suffix(f".{outcome}")
        return path.stat().st_size if path.exists() else 0

    def add(self, outcome: Outcome) -> int:
        """Returns the new count."""
        write_file(self._home, self._path.with_suffix(f".{outcome}"), bytes(n_tries := self.count(outcome) + 1))
        return n_tries

    def seconds_since_failure(self) -> float:
        return time.time() - self._path.with_suffix(".failed").stat().st_mtime


def trusted_hosts(settings: Settings) -> list[str]:
    """The setting, and the hosts of sources that the user has pointed elsewhere. The LLM's host serves no papers."""
    mirrors = [
        urlsplit(url).hostname or ""
        for name, field in SourceSettings.model_fields.items()
        if name.endswith("_url") and (url := getattr(settings, name)) and url != field.default
    ]
    return sorted({*settings.trusted_hosts, *mirrors})
