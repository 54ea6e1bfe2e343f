"""Self-contained HTML reports."""

from .trend import write_trend_report

__all__ = ["write_trend_report"]
