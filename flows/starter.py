"""Brings the shipped starter data into a warehouse that exists already."""

import logging
from pathlib import Path

from ..schemas.home import Home
from ..schemas.relations import EXTRACTIONS
from ..schemas.rows import Row, Summary
from ..schemas.text import counted
from ..schemas.user_aliases import load_names
from ..schemas.vocabulary import PaperStatus
from ..scoring.rates.upkeep import store_new_fit
from ..warehouse.derive import derive_all
from ..warehouse.locks import hold
from ..warehouse.publish import edit
from ..warehouse.starter import replace_starter, starter_papers
from .state.papers import Papers, citation_of

log = logging.getLogger(__name__)

_FORMER = f"SELECT sha256, paper_id FROM {EXTRACTIONS.name} WHERE origin = 'starter'"


def update_starter(home: Home | Path | str | None = None) -> Row:
    """Replaces the starter rows with this release's. Mined rows, own results and corrections stay.

    Returns the data's `version`, its `n_papers`, and `n_new`, those that had no starter rows before.
    """
    home, shipped, papers, paper_ids = Home.locate(home), starter_papers(), Papers(), {}
    with hold(home, "run", "update-starter", wait_seconds=1), edit(home, "update-starter") as db:
        log.info("Loading the %s of the starter data", counted(len(shipped), "paper"))
        papers.load(db)
        former = dict(db.execute(_FORMER).fetchall())
        known = dict(db.execute("SELECT sha256, paper_id FROM documents").fetchall()) | former
        for paper in shipped:
            sha256 = paper["sha256"]
            paper_id = papers.join(citation_of(paper), sha256, known_id=known.get(sha256), is_catalogued=True)
            links = dict.fromkeys(filter(None, [paper["url"], *papers[paper_id]["pdf_urls"]]))
            is_listed = papers[paper_id]["is_listed_venue"] or paper["is_listed_venue"]
            papers.update(paper_id, status=PaperStatus.MINED, pdf_urls=list(links), is_listed_venue=is_listed)
            paper_ids[sha256] = paper_id
        papers.write(db)
        replace_starter(db, {sha256: papers.resolve(paper_id) for sha256, paper_id in paper_ids.items()})
        log.info("Deriving the records and comparisons")
        derive_all(db, load_names(home))
        log.info("Fitting the estimator")
        store_new_fit(db)
    return Summary(version=shipped[0]["version"], n_papers=len(shipped), n_new=len(paper_ids.keys() - former.keys()))
