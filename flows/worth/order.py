"""Orders papers by how much each is expected to improve the estimates, given those before it."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache, lru_cache
from math import log10
from typing import NamedTuple

from ...schemas.text import counted
from ...sources.protocol import Query
from ...sources.screening import Screen
from ...warehouse.engine import Row
from .cells import UNCLEAR, Cell, is_survey, suggested_cells

# A mean's error falls as n ** -0.5, so one more paper lowers it by about n ** -1.5.
_DECAY = 1.5
_DOMAIN_FACTOR = 0.25  # a domain's estimate leans on its family's, so it gains less from a paper of its own
_SURVEY_FACTOR = 0.1
_PROFILE_FACTOR = 3
_RECENCY_HALF_LIFE = 2  # years
_DOUBTFUL = 0.5  # a lower score of the screen is told as a reason


class Coverage:
    """How many papers each cell has, and how often a paper that suggested the cell gave it a result."""

    def __init__(self, mined: Iterable[Row], filled: Mapping[str, Collection[Cell]]) -> None:
        self.n_papers: Counter[Cell] = Counter()
        self._n_suggested: Counter[Cell] = Counter()
        self._n_borne_out: Counter[Cell] = Counter()
        self._n_expected: dict[Cell, float] = defaultdict(float)
        for paper in mined:
            cells, suggested = filled.get(paper["paper_id"], ()), _cells_of(paper)
            cells = {*cells, UNCLEAR} if cells and UNCLEAR in suggested else cells
            self.n_papers.update(cells)
            self._n_suggested.update(suggested)
            self._n_borne_out.update(cell for cell in suggested if cell in cells)

    def expect(self, paper: Row) -> None:
        """Counts a paper that is about to be mined."""
        for cell in _cells_of(paper):
            self._n_expected[cell] += self._chance(cell)

    def gain(self, cell: Cell) -> float:
        n_papers = self.n_papers[cell] + self._n_expected[cell]
        return self._chance(cell) * (1 + n_papers) ** -_DECAY * (_DOMAIN_FACTOR if cell.domain else 1)

    def _chance(self, cell: Cell) -> float:
        """Without it, a cell that papers only seem to fill would stay empty and draw more of them for ever."""
        return (self._n_borne_out[cell] + 1) / (self._n_suggested[cell] + 2)


@dataclass(frozen=True, slots=True)
class Interests:
    """What the user cares most about: queries, the domains of saved profiles, and what the screen has learned."""

    queries: tuple[Query, ...] = ()
    domains: frozenset[str] = field(default_factory=frozenset)
    learned_screen: bytes | None = None


class Ranked(NamedTuple):
    paper: Row
    reasons: tuple[str, ...]


def by_worth(
    papers: Iterable[Row], coverage: Coverage, n_citations: Mapping[str, int], interests: Interests
) -> Iterator[Ranked]:
    """Best first. Each paper that is taken counts in `coverage`, so the next comes from wherever is thinnest then."""
    this_year = datetime.now(UTC).year
    # Papers with the same cells keep their order among themselves, so only each group's best is ever compared.
    groups: dict[tuple[bool, tuple[Cell, ...]], list[tuple[float, str, Row]]] = defaultdict(list)
    for paper in papers:
        promise = _promise(paper["title"], paper["abstract"], interests.learned_screen)
        weight = promise * _standing(paper, n_citations, this_year)
        is_own = bool(interests.queries) and _is_own_topic(interests.queries, paper["title"], paper["abstract"])
        groups[is_own, _cells_of(paper)].append((-weight, paper["paper_id"], paper))
    for group in groups.values():
        heapq.heapify(group)

    def entry(is_own: bool, cells: tuple[Cell, ...]) -> tuple[bool, float, str, tuple[Cell, ...]]:
        minus_weight, paper_id, _ = groups[is_own, cells][0]
        factor = _PROFILE_FACTOR if any(cell.domain in interests.domains for cell in cells) else 1
        return not is_own, minus_weight * factor * sum(map(coverage.gain, cells)), paper_id, cells

    heap = sorted(entry(*key) for key in groups)
    while heap:
        is_other, _, _, cells = heap[0]
        # Gains only fall, so a stale entry that still leads when it is renewed is the best.
        if (renewed := entry(not is_other, cells)) != heap[0]:
            heapq.heapreplace(heap, renewed)
            continue
        group = groups[not is_other, cells]
        paper = heapq.heappop(group)[-1]
        if not group:
            heapq.heappop(heap)
        reasons = tuple(_reasons(paper, not is_other, coverage, n_citations, interests))
        coverage.expect(paper)
        yield Ranked(paper, reasons)


def _cells_of(paper: Row) -> tuple[Cell, ...]:
    return suggested_cells(paper["title"], paper["abstract"])


@lru_cache(maxsize=2**18)
def _promise(title: str | None, abstract: str | None, learned: bytes | None) -> float:
    """How likely the paper is to print results of attacks."""
    return _screen((), learned).score(title, abstract) * (_SURVEY_FACTOR if is_survey(title) else 1)


def _standing(paper: Row, n_citations: Mapping[str, int], this_year: int) -> float:
    """Doubled for a paper of this year, and once more for about ten citations a year. 1 if neither is known."""
    age = max(this_year - paper["year"], 0) if paper["year"] else None
    recency = 0 if age is None else 0.5 ** (age / _RECENCY_HALF_LIFE)
    return (1 + recency) * (1 + log10(1 + n_citations.get(paper["paper_id"], 0) / (1 + (age or 0))))


@lru_cache(maxsize=2**18)
def _is_own_topic(queries: tuple[Query, ...], title: str | None, abstract: str | None) -> bool:
    return _screen(queries).is_own_topic(title, abstract)


@cache
def _screen(queries: tuple[Query, ...], learned: bytes | None = None) -> Screen:
    return Screen(queries, learned)


def _reasons(
    paper: Row, is_own: bool, coverage: Coverage, n_citations: Mapping[str, int], interests: Interests
) -> Iterator[str]:
    cells = _cells_of(paper)
    if is_own:
        yield "your topic"
    if any(cell.domain in interests.domains for cell in cells):
        yield "a profile's domain"
    thinnest = max(reversed(cells), key=coverage.gain)
    yield (
        "no clear family" if thinnest == UNCLEAR else f"{thinnest} has {counted(coverage.n_papers[thinnest], 'paper')}"
    )
    if is_survey(paper["title"]):
        yield "seems a survey"
    elif _promise(paper["title"], paper["abstract"], interests.learned_screen) < _DOUBTFUL:
        yield "may be off topic"
    if n := n_citations.get(paper["paper_id"]):
        yield counted(n, "citation")
    if paper["year"]:
        yield f"from {paper['year']}"
