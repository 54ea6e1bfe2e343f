"""The home's content-addressed files: copies of papers and their parses."""

import gzip
import hashlib
import re
import shutil
import zlib
from pathlib import Path

from ...extractors.versions import parser_version
from ...schemas.files import write_atomically
from ...schemas.home import Home

_VERSION = re.compile(r"[0-9a-f]{12}(-no-ocr)?")


def write_file(home: Home, path: Path, content: bytes) -> None:
    write_atomically(path, content, home.scratch)


def write_once(home: Home, path: Path, content: bytes) -> None:
    """Also replaces a file that has been damaged since."""
    if not (path.exists() and path.read_bytes() == content):
        write_file(home, path, content)


def read_parse(home: Home, sha256: str, parser: str) -> bytes | None:
    """None also for a damaged file, so that the paper is parsed again."""
    try:
        packed = home.parsed_file(sha256, parser).read_bytes()
        return packed if gzip.decompress(packed) else None
    except (OSError, EOFError, zlib.error):
        return None


def has_whole_copy(home: Home, sha256: str) -> bool:
    try:
        return hashlib.sha256(home.paper_file(sha256).read_bytes()).hexdigest() == sha256
    except OSError:
        return False


def clear_leftovers(home: Home, keep_versions: set[str]) -> None:
    """Removes half-written files, and older parsers' parses except `keep_versions`, which queued files still need."""
    shutil.rmtree(home.scratch, ignore_errors=True)
    for folder in home.parsed.glob("*"):
        is_current = folder.name.startswith(parser_version()) or folder.name in keep_versions
        if not is_current and _VERSION.fullmatch(folder.name):
            shutil.rmtree(folder, ignore_errors=True)
