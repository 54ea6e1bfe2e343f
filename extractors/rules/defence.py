"""Whether a number was measured against a defended model."""

import re

from ...schemas.vocabulary import Defence, Role
from .cues import cues_in
from .profile import Profile

_WITHOUT = re.compile(
    r"\b(?:without|w[/.]o\.?|no|before)\b[ -]*(?:the |our |any |other |applying |using )*(\S+(?: \S+)?)", re.IGNORECASE
)
_MAX_WORDS_OF_NAME = 3
_HEADER_SEPARATOR = re.compile(r" [/;|] ")


def defence_in(text: str, profile: Profile) -> Defence | None:
    """The defence that `text` names. None where it does not say, or speaks of defended and undefended models alike."""
    if text.isupper() and len(text.split()) > _MAX_WORDS_OF_NAME:  # in small capitals, AT is a word
        text = re.sub(r"\bAT\b", "at", text)
    named = set(cues_in(text).get("defence", ()))
    if any(_is_bare_label(header) for header in _HEADER_SEPARATOR.split(text)):
        return Defence.NONE
    if any(_names_defence(absent, profile) for absent in _WITHOUT.findall(text)):
        rest = _WITHOUT.sub("", text)
        return None if re.search(r"\b(?:with|w/|after)(?!\w)", rest, re.IGNORECASE) else Defence.NONE
    if Defence.NONE in named:
        return Defence.NONE if len(named) == 1 or _HEADER_SEPARATOR.search(text) else None
    if Defence.ADVERSARIAL_TRAINING in named:
        return Defence.ADVERSARIAL_TRAINING
    return Defence.OTHER if _names_defence(text, profile) else None


def _names_defence(text: str, profile: Profile) -> bool:
    is_known = any(value != Defence.NONE for value in cues_in(text).get("defence", ()))
    return is_known or (profile.role is Role.DEFENCE and profile.names_own_work(text))


def _is_bare_label(header: str) -> bool:
    return len(header.split()) == 1 and "undefended_label" in cues_in(header)
