"""An answer in the questionnaire's own words."""

from ..risk.questionnaire import questions


def meaning_of(question: str, answer: str) -> str:
    return next((option.meaning for option in questions()[question].options if option.id == answer), "it could be any")
