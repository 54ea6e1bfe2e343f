"""The vocabulary, models, relations and settings that every other package shares."""

from .errors import AttackbaseError

__all__ = ["AttackbaseError"]
