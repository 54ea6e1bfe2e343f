"""Success-rate estimates from the warehouse."""

from .rates import Estimate, estimate_rate

__all__ = ["Estimate", "estimate_rate"]
