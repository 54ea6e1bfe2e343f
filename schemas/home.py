"""The folder that holds all state."""

import os
from dataclasses import dataclass
from pathlib import Path

from .errors import UsageError

# The home may be a folder of the user's own, so the one that we empty has an unusual name.
_DISPOSABLE = ".attackbase-tmp"


@dataclass(frozen=True, slots=True)
class Home:
    root: Path

    @classmethod
    def locate(cls, given: "Home | Path | str | None" = None) -> "Home":
        """The given folder, else `ATTACKBASE_HOME`, else the user's data folder."""
        if isinstance(given, Home):
            return given
        folder = given or os.environ.get("ATTACKBASE_HOME")
        if not folder:
            import platformdirs

            folder = platformdirs.user_data_dir("attackbase", appauthor=False)
        root = Path(folder).expanduser().absolute()
        if "?" in str(root) or not str(root).isprintable():
            raise UsageError(
                f"DuckDB cannot use a folder with '?' or unprintable characters in its path: {str(root)!r}"
            )
        return cls(root)

    @property
    def warehouse(self) -> Path:
        return self.root / "attacks.duckdb"

    def backup(self, format_version: int) -> Path:
        """The warehouse as it was before it was migrated from this format."""
        return self.root / f"attacks.format-{format_version}.duckdb"

    @property
    def settings(self) -> Path:
        return self.root / "attackbase.toml"

    @property
    def aliases(self) -> Path:
        return self.root / "aliases.toml"

    @property
    def snapshots(self) -> Path:
        return self.root / "snapshots"

    @property
    def profiles(self) -> Path:
        return self.root / "profiles"

    @property
    def digests(self) -> Path:
        return self.root / "digests"

    @property
    def citations(self) -> Path:
        return self.root / "citations"

    @property
    def models(self) -> Path:
        """What `train` made. The rules extractor then uses it in place of the shipped models."""
        return self.root / "models.npz"

    @property
    def screen(self) -> Path:
        """What `train` adds to the screen's shipped weights."""
        return self.root / "screen.json"

    def learned_screen(self) -> bytes | None:
        return self.screen.read_bytes() if self.screen.exists() else None

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    @property
    def scratch(self) -> Path:
        """Half-written files. Whatever a killed run leaves here, the next one removes."""
        return self.root / _DISPOSABLE / "files"

    @property
    def draft(self) -> Path:
        """The copy of the warehouse that is being changed."""
        return self.root / _DISPOSABLE / "draft"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    @property
    def parsed(self) -> Path:
        return self.root / "parsed"

    @property
    def paper_copies(self) -> Path:
        return self.root / "files"

    @property
    def batches(self) -> Path:
        return self.root / "batches"

    def reply_file(self, request_key: str) -> Path:
        return self.root / "replies" / f"{request_key}.json"

    def export_mark(self, request_key: str) -> Path:
        return self.root / "replies" / f"{request_key}.exported"

    def failure_mark(self, request_key: str) -> Path:
        return self.root / "replies" / f"{request_key}.failed"

    def paper_file(self, sha256: str) -> Path:
        return self.paper_copies / sha256[:2] / sha256

    def page_image(self, sha256: str, page: int) -> Path:
        return self.root / "pages" / f"{sha256}-{page}.png"

    def parsed_file(self, sha256: str, parser_version: str) -> Path:
        return self.parsed / parser_version / f"{sha256}.json.gz"
