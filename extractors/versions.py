"""Fingerprints of the parser and the extractors. They come from the files, so that no change can go unnoticed."""

import hashlib
import io
import logging
import shutil
import zipfile
import zlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

from ..schemas.home import Home
from ..schemas.vocabulary import Extractor

log = logging.getLogger(__name__)

_HERE = Path(__file__).parent
_PARSER = ("parse.py", "pdf", "text")
_EXPANSION = (
    "amounts.py",
    "conditions.py",
    "expand.py",
    "numbers.py",
    "pointers.py",
    "rates.py",
    "../schemas/names.py",
)


@cache
def parser_version() -> str:
    return _fingerprint(_PARSER, version("pymupdf"))


def parser_for(use_ocr: bool) -> str:
    """The parser's version as it is stored. A parse without OCR is a lesser version of one with it."""
    return parser_version() + ("" if use_ocr and shutil.which("tesseract") else "-no-ocr")


def extractor_version(extractor: Extractor, home: Home | None = None) -> str:
    """A home's own models are part of its rules extractor."""
    if extractor is Extractor.RULES and home and home.models.exists():
        return f"{_shipped_version(extractor)}-{_file_hash(home.models, home.models.stat().st_mtime_ns)}"
    return _shipped_version(extractor)


def stamped(packed_models: bytes) -> bytes:
    """Notes which shipped models they replace. Those change whenever the features do."""
    with zipfile.ZipFile(file := io.BytesIO(packed_models), "a") as archive:
        archive.comment = _stamp()
    return file.getvalue()


def own_models(home: Home) -> bytes | None:
    """The home's trained models, unless they are damaged, or trained on another release's features."""
    if not home.models.exists():
        return None
    packed = home.models.read_bytes()
    if (is_intact := _is_intact(packed)) and packed.endswith(_stamp()):
        return packed
    fault = "from another release" if is_intact else "damaged"
    log.warning("%s is %s, so the shipped models read: run 'attackbase train', or delete it", home.models, fault)
    return None


def _is_intact(packed: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
        return False


def _stamp() -> bytes:
    return f"replaces {_file_hash(_HERE / 'rules/models.npz', 0)}".encode()


@cache
def _file_hash(path: Path, modified: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:6]


@cache
def _shipped_version(extractor: Extractor) -> str:
    own = (
        ("llm", "../llm/calls.py", *(f"../prompts/{path.name}" for path in sorted(_HERE.parent.glob("prompts/*.txt"))))
        if extractor is Extractor.LLM
        # The rules find names by their aliases. The warehouse applies new aliases to what the LLM has read.
        else ("rules", "../schemas/aliases")
    )
    return _fingerprint((*_EXPANSION, *own), extractor.value)


def _fingerprint(names: tuple[str, ...], salt: str) -> str:
    digest = hashlib.sha256(salt.encode())
    for name in names:
        path = _HERE / name
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file.suffix in (".py", ".toml", ".txt"):
                digest.update(file.read_text(encoding="utf-8").encode())
            elif file.suffix == ".npz":
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
