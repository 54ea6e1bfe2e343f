"""The label that opens a caption."""

import re

_NUMBER = r"(?:[A-Z][.-]?)?\d{1,3}(?:\.\d{1,2})?|[IVX]{1,6}\b"
# "Figure 3 shows" is a sentence; "Figure 3: ..." and "Fig. 3 Success rates" are captions.
_END = r"(?:\s*[:|—–]\s*|\.(?:\s+|$|(?=[A-Z]))|\s+(?=[A-Z][A-Za-z-]|A )|$)"
FIGURE_LABEL = re.compile(rf"(?:Figure|FIGURE|Fig\.?|FIG\.?) ?(?P<number>{_NUMBER}){_END}")
TABLE_LABEL = re.compile(rf"(?P<label>(?:Table|TABLE|Tab\.) ?(?:{_NUMBER})){_END}")


def figure_named(caption: str) -> str | None:
    """`Fig. 3. Success rates` gives `Figure 3`."""
    found = FIGURE_LABEL.match(caption)
    return f"Figure {found['number']}" if found else None
