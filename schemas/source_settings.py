"""The settings of the scholarly services and of downloads."""

import os
from enum import StrEnum, auto
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, HttpUrl, PositiveFloat, SecretStr
from pydantic_core import PydanticCustomError
from pydantic_settings import NoDecode

from .text import word_key


class SourceName(StrEnum):
    ARXIV = auto()
    OPENALEX = auto()
    SEMANTIC_SCHOLAR = auto()
    DBLP = auto()
    CROSSREF = auto()
    GOOGLE_SCHOLAR = auto()


# Semantic Scholar takes requests without a key, but throttles nearly all of them.
_KEYLESS_SOURCES = (SourceName.ARXIV, SourceName.OPENALEX, SourceName.DBLP, SourceName.CROSSREF)


def _checked_url(address: str) -> str:
    HttpUrl(address)
    return address.rstrip("/")


def _source_names(given: object) -> object:
    """From a list, or from its names with commas between them, in any letter case."""
    names = given.strip("[] ").split(",") if isinstance(given, str) else given
    if not isinstance(names, list | tuple):
        return given
    known = {name.replace("_", ""): name for name in SourceName}
    spelt = {letters: str(name).strip() for name in names if (letters := word_key(name))}
    unknown = [name for letters, name in spelt.items() if letters not in known]
    if unknown or not spelt:
        problem = f"there is no source '{unknown[0]}'" if unknown else "no source is named"
        raise PydanticCustomError("source", "{text}", {"text": f"{problem}; choose from {', '.join(SourceName)}"})
    return [known[letters] for letters in spelt]


def _key_in(variable: str) -> SecretStr | None:
    return SecretStr(key) if (key := os.environ.get(variable, "").strip()) else None


Url = Annotated[str, AfterValidator(_checked_url)]


class SourceSettings(BaseModel):
    sources: Annotated[tuple[SourceName, ...] | None, NoDecode, BeforeValidator(_source_names)] = Field(
        None, description="Unless set: arxiv, openalex, dblp and crossref, and semantic_scholar once it has a key."
    )
    arxiv_url: Url = Field("https://export.arxiv.org/api/query", description="arXiv's query endpoint.")
    openalex_url: Url = Field("https://api.openalex.org", description="OpenAlex's API.")
    semantic_scholar_url: Url = Field(
        "https://api.semanticscholar.org/graph/v1", description="Semantic Scholar's Graph API."
    )
    dblp_url: Url = Field("https://sparql.dblp.org/sparql", description="DBLP's SPARQL endpoint.")
    crossref_url: Url = Field("https://api.crossref.org", description="Crossref's API.")
    google_scholar_url: Url = Field("https://scholar.google.com", description="Google Scholar's site.")
    openalex_api_key: SecretStr | None = Field(
        default_factory=lambda: _key_in("OPENALEX_API_KEY"), description="Unless set: OPENALEX_API_KEY."
    )
    semantic_scholar_api_key: SecretStr | None = Field(
        default_factory=lambda: _key_in("S2_API_KEY"), description="Unless set: S2_API_KEY."
    )
    download_seconds: PositiveFloat = Field(120, description="Time for one download.")
    trusted_hosts: list[str] = Field([], description="Hosts with private addresses that PDFs may come from.")
    pace: float = Field(1, ge=0, description="Multiplies each pause between requests. Lower it only for own mirrors.")

    @property
    def chosen_sources(self) -> tuple[SourceName, ...]:
        keyed = (SourceName.SEMANTIC_SCHOLAR,) if self.semantic_scholar_api_key else ()
        return self.sources or (*_KEYLESS_SOURCES, *keyed)
