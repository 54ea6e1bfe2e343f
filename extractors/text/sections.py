"""Headings: how they are numbered, what they say about their section, and how they nest."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from ...schemas.document import Section, SectionKind

RUN_IN_LEVEL = 9  # below every heading that has a line of its own
FRONT_MATTER = Section("", SectionKind.OTHER)

_VOCABULARY = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source.replace("\n", ""), re.IGNORECASE)


_KINDS = {SectionKind(kind): _pattern(source) for kind, source in _VOCABULARY["kinds"].items()}
_REFERENCES, _CHECKLIST, _APPENDIX, _STANDARD = (
    _pattern(_VOCABULARY[key]) for key in ("references", "checklist", "appendix", "standard")
)
_NUMBERED = re.compile(
    r"(?P<number>(?:[1-9]\d?|[IVX]{1,5}|[A-Z]|S\d)(?:[.-](?:\d{1,2}|[A-Z](?=[. ])))*)(?P<mark>[.):]?)\s+(?P<title>\S.*)"
)


@dataclass(frozen=True, slots=True)
class Heading:
    text: str  # with its number
    level: int  # 1 for a section, 2 for a subsection

    @property
    def title(self) -> str:
        return split_number(self.text)[1]


def split_number(text: str) -> tuple[str, str]:
    """`5.2. Black-box attacks` gives `5.2` and `Black-box attacks`."""
    found = _NUMBERED.fullmatch(text)
    number, title = (found["number"], found["title"]) if found else ("", text)
    return number, title.strip(" .:—–-")


def is_references(text: str) -> bool:
    return bool(_REFERENCES.fullmatch(split_number(text)[1]))


def is_appendix(text: str) -> bool:
    return bool(_APPENDIX.match(split_number(text)[1]))


def is_standard(text: str) -> bool:
    """Whether these words, alone on a line, are a heading in any paper."""
    return bool(_STANDARD.fullmatch(split_number(text)[1])) or is_references(text)


class Outline:
    """Follows the headings of one paper and knows the section at the point reached."""

    def __init__(self) -> None:
        self.section = FRONT_MATTER
        self.is_skipped = False  # in the references or a venue's checklist
        self._open: list[tuple[Heading, SectionKind]] = []
        self._is_appendix = False

    def enter(self, heading: Heading) -> None:
        title = heading.title
        if is_references(heading.text) or _CHECKLIST.fullmatch(title):
            self.is_skipped = self._is_appendix = True
            self._open.clear()
            self.section = Section("", SectionKind.OTHER, is_appendix=True)
            return
        if self.is_skipped and heading.level == RUN_IN_LEVEL:
            return
        self.is_skipped = False
        self._is_appendix |= heading.level == 1 and is_appendix(heading.text)
        self._open = [(h, k) for h, k in self._open if h.level < heading.level and k is not SectionKind.ABSTRACT]
        kind = self._kind(heading)
        self._open.append((heading, kind))
        self.section = Section(" / ".join(h.text for h, _ in self._open), kind, self._is_appendix)

    def _kind(self, heading: Heading) -> SectionKind:
        own = next((kind for kind, pattern in _KINDS.items() if pattern.search(heading.title)), None)
        if not self._open:
            return own or SectionKind.OTHER
        inherited = self._open[-1][1]
        # "Evaluation of defences" under "Related work" still reports the results of others.
        if inherited is SectionKind.RELATED_WORK and own in (SectionKind.RESULTS, SectionKind.SETUP):
            return inherited
        return own or inherited
