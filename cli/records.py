"""Prints a paper and its records, each number with the place where it stands."""

from typing import Any

from .output import counted, percent, print_table, say

Row = dict[str, Any]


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
    key = " / ".join(record[name] for name in ("family", "knowledge", "domain", "mode"))
    rate = "no undefended rate"
    if record["success_rate"] is not None:
        rate = f"{percent(record['success_rate'])}, the median of {counted(record['n_rates'], 'undefended rate')}"
    say(f"{key}: {rate} ({record['extractor']}, {record['origin']})")
    rows = record["measurements"]
    has_several_files = len({row["sha256"] for row in rows}) > 1
    if rows:
        print_table(
            ["page", "where", "row", "column", "printed", "metric", "clean", "rate", "defence"],
            [_line(row, has_several_files) for row in rows],
            right={"page", "printed", "clean", "rate"},
        )


def _line(row: Row, names_file: bool) -> list[Any]:
    return [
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
