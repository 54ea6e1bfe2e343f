"""Reads with Tesseract what a PDF holds only as pixels."""

from .reader import PageReader

__all__ = ["PageReader"]
