"""Reference lists: BibTeX, RIS, CSV and TSV."""

from .reader import MAX_LIST_MB, ReferenceList, is_list, read_list

__all__ = ["MAX_LIST_MB", "ReferenceList", "is_list", "read_list"]
