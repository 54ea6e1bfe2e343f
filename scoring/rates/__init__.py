"""FRAME's downgrading match. For many questions, call `load_evidence` once and `estimate` for each."""

from .answer import Estimate
from .asking import estimate_rate
from .evidence import Evidence, load_cells, load_evidence
from .matching import estimate
from .question import Filters, Question

__all__ = ["Estimate", "Evidence", "Filters", "Question", "estimate", "estimate_rate", "load_cells", "load_evidence"]
