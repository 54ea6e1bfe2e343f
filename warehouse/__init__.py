"""The DuckDB warehouse. Only `connect` is public; changes go through the commands."""

from .reader import connect

__all__ = ["connect"]
