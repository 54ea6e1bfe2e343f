"""Reads a prompt and its version."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path


@dataclass(frozen=True)
class Prompt:
    text: str
    version: str


@cache
def load_prompt(*names: str) -> Prompt:
    """The named files, one after the other."""
    files = [next(Path(__file__).parent.glob(f"{name}.v*.txt")) for name in names]
    return Prompt("\n".join(file.read_text(encoding="utf-8") for file in files), "+".join(file.stem for file in files))
