"""The risk assessment: a profile's answers and the warehouse's rates make a ranked list."""

from .assessing import assess
from .datafiles import EXAMPLE_PROFILE
from .gate import check_gate
from .model import Profile
from .overview import portfolio
from .profiles import parse_profile
from .questionnaire import questions_for
from .results import Assessment
from .template import render_profile

__all__ = [
    "EXAMPLE_PROFILE",
    "Assessment",
    "Profile",
    "assess",
    "check_gate",
    "parse_profile",
    "portfolio",
    "questions_for",
    "render_profile",
]
