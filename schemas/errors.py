"""Failures that a user can act on. The command line prints their message and no traceback."""


class AttackbaseError(Exception):
    """The command cannot go on; the message says why."""


class UsageError(AttackbaseError):
    """An argument or a setting is wrong."""


class PaperError(AttackbaseError):
    """One paper cannot be mined. The others go on."""
