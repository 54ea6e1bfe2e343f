"""FRAME's risk assessment: a profile's answers and the warehouse's rates make a ranked list."""

from .assessing import assess
from .model import Assessment, Profile

__all__ = ["Assessment", "Profile", "assess"]
