"""Made-up papers with given rates, in memory or in a real warehouse."""

from attackbase.schemas import relations
from attackbase.schemas.home import Home
from attackbase.schemas.vocabulary import Family, objective_of
from attackbase.scoring.rates.evidence import Group
from attackbase.warehouse.publish import edit
from attackbase.warehouse.rows import put

USUAL = {
    "family": "evasion",
    "mode": "digital",
    "defence": "none",
    "knowledge": "white_box",
    "feedback": "gradient",
    "domain": "vision",
    "task": "classification",
    "data_type": "image",
    "architecture": "cnn",
}


def group(paper_id, *rates, **changes):
    facts = {"n_ocr": 0, "extractor": "llm", "title": f"On {paper_id}", "year": 2020}
    return Group(paper_id=paper_id, rates=rates, **USUAL | facts | changes)


def result(rate, **changes):
    row = USUAL | {"metric": "success_rate", "success_rate": rate, "printed": f"{100 * (rate or 0):g}"} | changes
    return row | {"objective": objective_of(Family(row["family"]), None)}


def paper(paper_id, *results, **changes):
    facts = {"title": f"On {paper_id}", "year": 2020, "origin": "mined", "extractor": "llm", "is_listed_venue": False}
    return {"paper_id": paper_id, "results": results} | facts | changes


def make_warehouse(folder, papers, own_rows=()):
    fixed = {"role": "attack", "status": "mined", "is_supplement": False}
    readings = [fixed | row | dict.fromkeys(("extraction_id", "sha256"), row["paper_id"]) for row in papers]
    cells = [
        {"page": 3, "location": "Table 1", "row_label": f"row {number}", "column_label": "ASR", "is_ocr": False}
        | {"measurement_id": f"{row['paper_id']}-{number}", "extraction_id": row["paper_id"]}
        | cell
        for row in papers
        for number, cell in enumerate(row["results"])
    ]
    own = [{"measurement_id": f"own-{number}", "origin": "imported"} | row for number, row in enumerate(own_rows)]
    with edit(Home(folder), "test") as db:
        put(db, relations.PAPERS, readings)
        put(db, relations.EXTRACTIONS, readings)
        put(db, relations.MEASUREMENTS, cells)
        put(db, relations.OWN_MEASUREMENTS, own)
    return folder
