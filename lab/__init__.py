"""Measures attacks on one's own model. It needs the extra `lab`; docs/measure.md is its manual."""

from . import extra  # noqa: F401
from .measuring import measure
from .results import Measurement, Result, Status

__all__ = ["Measurement", "Result", "Status", "measure"]
