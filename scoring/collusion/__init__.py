"""Which feasible attacks strengthen which. This annotates a ranking and never changes a score."""

from .annotation import Chain, Collusion, Link, Step, annotate
from .guideline import Verdict

__all__ = ["Chain", "Collusion", "Link", "Step", "Verdict", "annotate"]
