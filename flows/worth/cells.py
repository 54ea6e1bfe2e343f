"""The cells of the evidence: those that mined papers fill, and those that a title and an abstract suggest."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from ...extractors.rules.cues import Cues, cues_in
from ...schemas.vocabulary import Defence, Domain, Family, Mode
from ...scoring.rates.pooled.results import FITTED
from ...scoring.rates.selection import CANDIDATES
from ...warehouse.engine import Connection

_FAMILIES, _DOMAINS = frozenset(Family), frozenset(Domain)
# Most papers on these domains also speak of images or text.
_BROAD_DOMAINS = (Domain.VISION, Domain.NLP)
_TEXT_FAMILIES = (Family.JAILBREAK, Family.PROMPT_INJECTION)


class Cell(NamedTuple):
    """The papers that `rate` pools, or with a domain the undefended ones of that domain."""

    family: str
    mode: str = Mode.DIGITAL
    defence: str = Defence.NONE
    domain: str | None = None

    def __str__(self) -> str:
        against = {Defence.OTHER: " against a defence", Defence.ADVERSARIAL_TRAINING: " against adversarial training"}
        name = "physical " * (self.mode == Mode.PHYSICAL) + self.family.replace("_", " ")
        return name + against.get(Defence(self.defence), "") + (f" in {self.domain}" if self.domain else "")


# Papers that suggest no family share a cell, so that they get their turn like any other kind.
UNCLEAR = Cell("unclear")


def filled_cells(db: Connection) -> dict[str, set[Cell]]:
    """By paper id, the cells in which the paper has a vote."""
    cells: dict[str, set[Cell]] = defaultdict(set)
    query = f"SELECT DISTINCT paper_id, family, mode, defence, domain FROM measurements WHERE {CANDIDATES} AND {FITTED}"
    for paper_id, family, mode, defence, domain in db.execute(query).fetchall():
        cells[paper_id] |= {Cell(family, mode, defence), Cell(family, mode, defence, domain)}
    return {
        paper_id: {cell for cell in found if cell.defence == Defence.NONE or not cell.domain}
        for paper_id, found in cells.items()
    }


@lru_cache(maxsize=2**18)  # each round of a run asks about the whole backlog
def suggested_cells(title: str | None, abstract: str | None) -> tuple[Cell, ...]:
    in_title, in_all = cues_in(title or ""), cues_in(f"{title or ''}. {abstract or ''}")
    if not (family := _family(in_title, in_all) or _family(in_all, in_all)):
        return (UNCLEAR,)
    usual = Domain.NLP if family in _TEXT_FAMILIES else Domain.VISION
    cells = [Cell(family), Cell(family, domain=_domain(in_title) or _domain(in_all) or usual)]
    # Other families seldom have these two cells, and a passing word would put a paper into an empty one.
    setting = in_all if family in (Family.EVASION, Family.JAILBREAK) else in_title
    if Mode.PHYSICAL in setting.get("mode", ()):
        cells.append(Cell(family, Mode.PHYSICAL))
    if Defence.ADVERSARIAL_TRAINING in setting.get("defence", ()):
        cells.append(Cell(family, defence=Defence.ADVERSARIAL_TRAINING))
    if Defence.OTHER in in_all.get("defence", ()) or "defence" in in_title.get("stance", ()):
        cells.append(Cell(family, defence=Defence.OTHER))
    return tuple(cells)


@lru_cache(maxsize=2**18)
def is_survey(title: str | None) -> bool:
    return "title_genre" in cues_in(title or "")


def _family(cues: Cues, in_all: Cues) -> str | None:
    """The first that is named. What the whole text says settles a bare "poisoning" or "adversarial"."""
    named = cues.get("family", ())
    if family := next((name for name in named if name in _FAMILIES), None):
        return family
    if not named:
        return None
    if cues is not in_all and (family := _family(in_all, in_all)):
        return family
    if "poisoning" not in named:
        return Family.EVASION
    if "setting" in in_all or in_all.get("poisoned", ())[:1] == ("model",):
        return Family.MODEL_POISONING
    return in_all.get("poisoning_aim", (Family.UNTARGETED_POISONING,))[0]


def _domain(cues: Cues) -> str | None:
    named = [name for name in (*cues.get("dataset_domain", ()), *cues.get("domain", ())) if name in _DOMAINS]
    return min(named, key=lambda name: name in _BROAD_DOMAINS, default=None)
