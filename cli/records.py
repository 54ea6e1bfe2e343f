"""Prints a paper and its records, each number with the place where it stands."""

from typing import Any

from ..schemas.corrections import RECORD_FIELDS, CorrectionStatus, Scope
from .output import counted, percent, print_table, say

Row = dict[str, Any]

CORRECTION_HEADERS = ["no.", "paper", "what", "change", "reason", "status"]
_ID_SHOWN = 9  # 'correct' takes any unique prefix
_CLEAN_PLACE = ("clean_printed", "clean_page", "clean_location")
_STATUS_WORDS = {
    CorrectionStatus.APPLIED: "applied",
    CorrectionStatus.AMBIGUOUS: "ambiguous: it fits several numbers",
    CorrectionStatus.UNMATCHED: "unmatched: it fits nothing any more",
}


def print_paper(paper: Row, documents: list[Row]) -> None:
    say(paper["title"] or "(no title was found)")
    say(", ".join(str(paper[name]) for name in ("authors", "venue", "year") if paper[name]))
    ids = [
        paper["paper_id"],
        paper["doi"] and f"doi:{paper['doi']}",
        paper["arxiv_id"] and f"arXiv:{paper['arxiv_id']}",
    ]
    state = [paper["status"], paper["role"] and f"role: {paper['role']}", paper["is_retracted"] and "RETRACTED"]
    say(" · ".join(filter(None, ids + state)))
    for document in documents:
        pages = f"{counted(document['n_pages'], 'page')}, " if document["n_pages"] else ""
        kind = "supplement, " if document["is_supplement"] else ""
        say(f"File: {document['file_name']} ({kind}{pages}{document['status']}, {document['sha256'][:8]})")


def print_record(record: Row) -> None:
    rate = "no undefended rate"
    if record["success_rate"] is not None:
        rate = f"{percent(record['success_rate'])}, the median of {counted(record['n_rates'], 'undefended rate')}"
    notes = [record["extractor"], record["origin"], record["is_corrected"] and "corrected"]
    say(f"{_key(record)}: {rate} ({', '.join(filter(None, notes))}) · record {record['record_id'][:_ID_SHOWN]}")
    rows = record["measurements"]
    has_several_files = len({row["sha256"] for row in rows}) > 1
    if rows:
        print_table(
            ["id", "page", "where", "row", "column", "printed", "metric", "clean", "rate", "defence"],
            [_line(row, has_several_files) for row in rows],
            right={"page", "printed", "clean", "rate"},
        )


def correction_line(correction: Row) -> list[Any]:
    return [
        correction["correction_id"],
        correction["paper_id"],
        describe_target(correction),
        describe_change(correction),
        correction["reason"],
        _STATUS_WORDS[correction["status"]],
    ]


def describe_target(correction: Row) -> str:
    if correction["scope"] == Scope.RECORD:
        return f"record {_key(correction)}"
    place = ", ".join(filter(None, (correction[name] for name in ("location", "row_label", "column_label"))))
    return f"{correction['printed']} on page {correction['page']}, {place}"


def describe_change(correction: Row) -> str:
    if correction["is_rejection"]:
        return "rejected"
    # Where a clean value was printed is no part of the ruling.
    shown = {name: value for name, value in correction["changes"].items() if name not in _CLEAN_PLACE}
    return ", ".join(f"{name}={'NULL' if value is None else value}" for name, value in shown.items())


def _key(record: Row) -> str:
    return " / ".join(record[name] for name in RECORD_FIELDS)


def _line(row: Row, names_file: bool) -> list[Any]:
    return [
        row["measurement_id"][:_ID_SHOWN] + (" (corrected)" if row["is_corrected"] else ""),
        f"{row['sha256'][:8]} {row['page']}" if names_file else row["page"],
        row["location"],
        row["row_label"],
        row["column_label"],
        row["printed"] + (" (OCR)" if row["is_ocr"] else ""),
        row["metric"].replace("_", " "),
        row["clean_printed"],
        percent(row["success_rate"]),
        row["defence"].replace("_", " "),
    ]
