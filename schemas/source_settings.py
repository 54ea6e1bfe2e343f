"""The settings of the scholarly services and of downloads."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, HttpUrl, PositiveFloat


def _checked_url(address: str) -> str:
    HttpUrl(address)
    return address.rstrip("/")


Url = Annotated[str, AfterValidator(_checked_url)]


class SourceSettings(BaseModel):
    arxiv_url: Url = Field("https://export.arxiv.org/api/query", description="arXiv's query endpoint.")
    download_seconds: PositiveFloat = Field(120, description="Time for one download.")
    trusted_hosts: list[str] = Field([], description="Hosts with private addresses that PDFs may come from.")
    pace: float = Field(1, ge=0, description="Multiplies each pause between requests. Lower it only for own mirrors.")
