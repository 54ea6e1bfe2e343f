"""The settings that say which papers are wanted."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

# What bounds a refresh when the user has set no bound. The money is about what one round costs with the default model.
DEFAULT_MINUTES, DEFAULT_DOLLARS = 60, 3
_QUERY_TERM = re.compile(r'"[^"]*"|[^\s"]+')


def parse_query(text: str) -> tuple[tuple[str, ...], ...]:
    """As in a search box: every word or "quoted phrase" must occur, and OR joins its neighbours."""
    text = re.sub("[“”]", '"', text)
    if text.count('"') % 2:
        raise ValueError(f"a quotation mark is not closed in {text!r}")
    parts: list[list[str]] = []
    joins = False
    for term in _QUERY_TERM.findall(text):
        if term == "NOT" or term[0] == "-" or (term[0] != '"' and re.search(r"[()*]", term)):
            raise ValueError(f"{text!r} may hold words, quoted phrases and OR, but no brackets, wildcards or negation")
        if term == "OR":
            joins = True
        elif term != "AND" and re.search(r"\w", term):
            if not (joins and parts):
                parts.append([])
            parts[-1].append(" ".join(term.strip('"').split()))
            joins = False
    if not parts:
        raise ValueError(f"the query {text!r} has no words")
    return tuple(map(tuple, parts))


def _checked_query(text: str) -> str:
    parse_query(text)
    return text


QueryText = Annotated[str, AfterValidator(_checked_query)]


class VenueSetting(BaseModel):
    """A venue's name alone, or a table with these keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(pattern=r"\w")
    aliases: tuple[str, ...] = ()
    dblp_stream: str | None = Field(None, pattern=r"^(conf|journals)/[\w-]+$")

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given


class SearchSettings(BaseModel):
    queries: tuple[QueryText, ...] | None = Field(None, min_length=1, description="Replaces the built-in queries.")
    extra_queries: tuple[QueryText, ...] = Field((), description="Searched beside the others.")
    topics: tuple[QueryText, ...] = Field((), description="Queries that are not searched, but whose papers go first.")
    first_year: int = Field(2010, ge=1950, le=2100, description="The earliest year wanted.")
    last_year: int | None = Field(None, ge=1950, le=2100, description="The latest year wanted.")
    venues: tuple[VenueSetting, ...] | None = Field(None, description="Replaces the built-in list of venues.")
    extra_venues: tuple[VenueSetting, ...] = Field((), description="Listed beside the others.")
    listed_venues_only: bool = Field(False, description="Download only papers of a listed venue, as FRAME does.")
    screening: bool = Field(True, description="Download only papers whose title and abstract are on topic.")
    download: bool = Field(True, description="Fetch the PDFs of papers that pass screening.")
    max_papers: int = Field(
        50, ge=0, description="PDFs in one round. If you set it and no max_minutes, a run takes one."
    )
    max_followed: int = Field(100, ge=0, description="Mined papers whose references and citations one refresh follows.")
    max_minutes: float | None = Field(
        None,
        gt=0,
        allow_inf_nan=False,
        description=f"A refresh takes further rounds while they fit this. Unless set: {DEFAULT_MINUTES}.",
    )

    @field_validator("last_year")
    @classmethod
    def _not_before_first_year(cls, year: int | None, info: ValidationInfo) -> int | None:
        if year and year < info.data.get("first_year", year):
            raise ValueError(f"it is before first_year ({info.data['first_year']})")
        return year
