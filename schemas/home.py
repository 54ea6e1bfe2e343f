"""The folder that holds all state."""

import os
from dataclasses import dataclass
from pathlib import Path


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
        return cls(Path(folder).expanduser().absolute())

    @property
    def warehouse(self) -> Path:
        return self.root / "attacks.duckdb"

    @property
    def settings(self) -> Path:
        return self.root / "attackbase.toml"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    @property
    def scratch(self) -> Path:
        """Half-written files. Whatever a killed run leaves here, the next one removes."""
        return self.root / "scratch"

    @property
    def prefect(self) -> Path:
        return self.root / "prefect"

    @property
    def parsed(self) -> Path:
        return self.root / "parsed"

    def reply_file(self, request_key: str) -> Path:
        return self.root / "replies" / f"{request_key}.json"

    def paper_file(self, sha256: str) -> Path:
        return self.root / "files" / sha256[:2] / sha256

    def parsed_file(self, sha256: str, parser_version: str) -> Path:
        return self.parsed / parser_version / f"{sha256}.json.gz"
