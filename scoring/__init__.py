"""Success-rate estimates from the warehouse, and the risk assessment that they feed."""

from typing import TYPE_CHECKING, Any

from .rates import Estimate, estimate_rate

if TYPE_CHECKING:
    from .risk import Assessment, Profile, assess

__all__ = ["Assessment", "Estimate", "Profile", "assess", "estimate_rate"]


def __getattr__(name: str) -> Any:
    # The assessment is imported on first use, so that `rate` starts without it.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import risk

    return getattr(risk, name)
