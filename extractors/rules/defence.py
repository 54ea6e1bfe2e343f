"""Whether a number was measured against a defended model."""

import re

from ...schemas.vocabulary import Defence
from .profile import Profile


def defence_in(text: str, profile: Profile) -> Defence | None:
    """The defence that `text` names, or None where it does not say."""
    if re.search(r"\b(no|without|w/o) defen[cs]e|undefended|\bstandard\b|\bvanilla\b", text, re.I):
        return Defence.NONE
    if re.search(r"adv(ersarial(ly)?|\.)?[ -]?train|TRADES", text, re.I):
        return Defence.ADVERSARIAL_TRAINING
    return Defence.OTHER if re.search(r"defen[cs]e|defended", text, re.I) else None
