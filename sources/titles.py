"""Whether two titles, or two author lists, are spellings of one."""

import html
import re
import tomllib
import unicodedata
from dataclasses import dataclass
from importlib.resources import files

from rapidfuzz.distance import OSA

_VOCABULARY = tomllib.loads(files(__package__).joinpath("titles.toml").read_text(encoding="utf-8"))
_FILLER, _GENERIC, _NUMERALS, _REACTIONS, _NOT_NAMES = (
    frozenset(_VOCABULARY[name]) for name in ("filler", "generic", "numerals", "reactions", "not_names")
)
_NOTE = "|".join(_VOCABULARY["version_notes"])
_NOTE_BEFORE = re.compile(
    rf"^\W*(?:{_NOTE})(?:\s*[:.\])—–-]\s*|\s+(?:for|to|of)\b(?: the paper)?)|^supplement\w+ materials?"
)
_NOTE_AFTER = re.compile(rf"(?:[:.,(\[—–-]\s*(?:{_NOTE})|\ssupplement\w+ materials?)\W*$")
_BOILERPLATE = re.compile("|".join(_VOCABULARY["boilerplate"]))
_MARKUP = re.compile(r"</?(?:i|b|em|su[bp]|scp|tt|mml:\w+)\b[^<>]*>|\\(?:text\w+|math\w+|emph)|\\['\"`^~]|[{}$\\]")
_ACCENT = re.compile(r" ?[\u0300-\u036f]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae"})
_WORD = re.compile(r"[^\W_]+")
_SUBTITLE = re.compile(r"[:?(—]|\s[–-]+\s")

MAX_TITLE_LENGTH = 1000
MIN_MISSPELT_LENGTH = 6  # shorter words one letter apart are other words: GAN and GNN, LLMs and VLMs
MIN_DISTINCTIVE_WORDS = 4
MIN_DISTINCTIVE_LETTERS = 24


@dataclass(frozen=True, slots=True)
class Title:
    key: str
    words: tuple[str, ...]  # without filler
    n_main_words: int  # before the subtitle
    is_generic: bool

    @property
    def is_distinctive(self) -> bool:
        """Long enough that two groups seldom choose it by chance."""
        return not self.is_generic and _says_enough(self.words)


def read_title(text: str) -> Title:
    plain = _NOTE_AFTER.sub("", _NOTE_BEFORE.sub("", _plain(text[:MAX_TITLE_LENGTH]))).replace("+", " plus ")
    all_words = _WORD.findall(plain)
    words = tuple(word for word in all_words if word not in _FILLER)
    main = _WORD.findall(_SUBTITLE.split(plain, maxsplit=1)[0])
    is_generic = all(w in _GENERIC or w.isdigit() for w in words) or bool(_BOILERPLATE.match(" ".join(all_words)))
    return Title("".join(all_words), words, sum(word not in _FILLER for word in main), is_generic)


def title_key(title: str) -> str:
    """Equal for titles that differ only in case, accents, spacing, punctuation, markup or a note such as "Appendix"."""
    return read_title(title).key


def are_variants(a: Title, b: Title) -> bool:
    """Whether the titles differ only by filler, a misspelling, or a subtitle or method name that one leaves out.

    Overall similarity is no guide: one group's "white-box" and "black-box" papers differ in five letters.
    """
    if a.is_generic or b.is_generic:
        return False
    if _spelt_alike(a.words, b.words):
        return True
    short, long = sorted((a, b), key=lambda title: len(title.words))
    main, subtitle = long.words[: long.n_main_words], long.words[long.n_main_words :]
    return _says_enough(short.words) and any(
        _spelt_alike(short.words, kept) and not any(_marks_another_work(word) for word in dropped)
        for kept, dropped in ((main, subtitle), (subtitle, main))
    )


def surnames(authors: tuple[str, ...]) -> tuple[str, ...]:
    """The family names, from "Ada Byron", "Byron, Ada" or "Byron A". Affiliations and placeholders give none."""
    found = []
    for author in authors:
        names = _names(_plain(author).split(",")[0])
        if names and "@" not in author:
            found.append(names[-1])
    return tuple(found)


def name_letters(authors: tuple[str, ...]) -> str:
    """Every name between spaces, in which a surname is found whatever the order or the splitting of the list."""
    return f" {' '.join(_names(_plain(' '.join(authors))))} "


def is_named(surname: str, letters: str) -> bool:
    if f" {surname} " in letters:
        return True
    # A PDF glues names together or to an affiliation's letter, and lists lose accented letters.
    return len(surname) >= MIN_MISSPELT_LENGTH - 1 and (
        surname in letters or any(OSA.distance(surname, name, score_cutoff=1) <= 1 for name in letters.split())
    )


def _names(plain: str) -> list[str]:
    return [name for name in re.findall(r"[^\W\d_]{2,}", plain) if name not in _NOT_NAMES]


def _plain(text: str) -> str:
    text = _MARKUP.sub("", html.unescape(text)).casefold()
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text)).casefold().translate(_PLAIN_LETTERS)
    return " ".join(text.split())


def _says_enough(words: tuple[str, ...]) -> bool:
    return len(words) >= MIN_DISTINCTIVE_WORDS or (len(words) > 1 and sum(map(len, words)) >= MIN_DISTINCTIVE_LETTERS)


def _marks_another_work(word: str) -> bool:
    return word in _NUMERALS or word in _REACTIONS or any(letter.isdigit() for letter in word)


def _spelt_alike(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    if "".join(a) == "".join(b):
        return True
    return len(a) == len(b) and all(x == y or _is_misspelling(x, y) for x, y in zip(a, b, strict=True))


def _is_misspelling(a: str, b: str) -> bool:
    if _marks_another_work(a) or _marks_another_work(b):
        return False
    if a.removesuffix("s") == b.removesuffix("s"):
        return True
    # The first letter must agree, since it can reverse the meaning: synchronous, asynchronous.
    return min(len(a), len(b)) >= MIN_MISSPELT_LENGTH and a[0] == b[0] and OSA.distance(a, b, score_cutoff=1) <= 1
