"""The settings that say which papers are wanted."""

from pydantic import BaseModel, Field


class SearchSettings(BaseModel):
    first_year: int = Field(2010, ge=1950, le=2100, description="The earliest year searched.")
    max_papers: int = Field(50, ge=0, description="Papers that one run downloads and mines. The rest wait.")
