"""Settings come from flags, then the environment, then attackbase.toml in the home folder."""

import difflib
import os
import tomllib
from typing import Annotated, Any

from pydantic import AfterValidator, Field, HttpUrl, PositiveFloat, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from .errors import UsageError
from .home import Home
from .vocabulary import Extractor


def _checked_url(address: str) -> str:
    HttpUrl(address)
    return address.rstrip("/")


Url = Annotated[str, AfterValidator(_checked_url)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ATTACKBASE_", env_ignore_empty=True, extra="forbid", frozen=True)

    extractor: Extractor | None = Field(None, description="The extractor that reads papers.")
    starter: bool = Field(True, description="Put the starter data into a new warehouse.")
    workers: PositiveInt = Field(min(os.cpu_count() or 1, 8), description="Processes that parse papers.")
    ocr: bool = Field(True, description="Read scans and images with Tesseract.")
    max_file_mb: PositiveFloat = Field(100, description="A larger file or download is refused.")
    max_pages: PositiveInt = Field(300, description="A paper with more pages is refused.")
    max_seconds: PositiveFloat = Field(600, description="Time to parse one file.")

    max_papers: int = Field(50, ge=0, description="Papers that one run downloads and mines. The rest wait.")
    first_year: int = Field(2010, ge=1950, le=2100, description="The earliest year searched.")
    download_seconds: PositiveFloat = Field(120, description="Time for one download.")
    trusted_hosts: list[str] = Field([], description="Hosts with private addresses that PDFs may come from.")
    arxiv_url: Url = Field("https://export.arxiv.org/api/query", description="arXiv's query endpoint.")
    pace: float = Field(1, ge=0, description="Multiplies each pause between requests. Lower it only for own mirrors.")


def load_settings(home: Home, **flags: Any) -> Settings:
    """A flag that is None was not given."""
    try:
        from_file = tomllib.loads(home.settings.read_text(encoding="utf-8-sig")) if home.settings.exists() else {}
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{home.settings} is not valid UTF-8 TOML: {error}") from error
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        from_environment = EnvSettingsSource(Settings)()
        return Settings(**{name.lower(): value for name, value in from_file.items()} | from_environment | given)
    except SettingsError as error:
        raise UsageError(f'{error}: write a list in the environment as JSON, such as ["a", "b"]') from error
    except ValidationError as error:
        raise UsageError("; ".join(_describe(dict(fault), home) for fault in error.errors())) from None


def _describe(fault: dict[str, Any], home: Home) -> str:
    name = str(fault["loc"][0])
    if fault["type"] != "extra_forbidden" or len(fault["loc"]) > 1:
        return f"setting {'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    nearest = difflib.get_close_matches(name, Settings.model_fields, n=1)
    return f"{home.settings} has the unknown setting '{name}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")
