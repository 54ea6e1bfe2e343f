"""Labelled data, from a table, an archive of arrays or memory."""

import gzip
import math
import re
import tempfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..schemas.errors import AttackbaseError, UsageError
from ..schemas.tabular import TableRow, UnreadableFileError, read_table, read_text
from ..schemas.text import word_key

MAX_TABLE_MB = 100
MAX_ARRAYS_MB = 2000
MIN_ROWS = 20
_PICKLES = {".pkl", ".pickle", ".joblib", ".pt", ".pth"}
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_LARGEST_VALUE = float(np.finfo(np.float32).max)


@dataclass(frozen=True, slots=True)
class Data:
    x: np.ndarray  # one flat row per sample
    y: np.ndarray  # whole numbers or text
    shape: tuple[int, ...]  # of one sample, as the model takes it
    columns: tuple[str, ...] = ()  # empty for plain arrays, whose columns go by position
    name: str | None = None

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: np.ndarray) -> "Data":
        return replace(self, x=self.x[rows], y=self.y[rows])

    def split(self, share: float, rng: np.random.Generator) -> tuple["Data", "Data"]:
        """`share` of each class, rounded up, and the rest."""
        is_first = np.zeros(len(self), bool)
        for label in np.unique(self.y):
            rows = rng.permutation(np.flatnonzero(self.y == label))
            is_first[rows[: math.ceil(share * len(rows))]] = True
        if is_first.all():
            raise AttackbaseError("the data cannot be split, since every class has very few rows: check the target")
        return self.take(is_first), self.take(~is_first)

    def position(self, column: str) -> int:
        names = self.columns or tuple(map(str, range(self.x.shape[1])))
        if column in names:
            return names.index(column)
        if len(alike := [at for at, name in enumerate(names) if name.casefold() == column.casefold()]) == 1:
            return alike[0]
        raise UsageError(f"the data has no feature {column!r}. It has {listed(names)}")


def listed(values: Sequence[Any] | np.ndarray, most: int = 12) -> str:
    return ", ".join(map(str, values[:most])) + (f" and {len(values) - most} more" if len(values) > most else "")


def label_key(label: Any) -> str:
    """The same for 1, 1.0 and "1", and for True and "true"."""
    text = str(label).strip().casefold()
    try:
        return str(int(float(text))) if float(text).is_integer() else text
    except ValueError:
        return text


def load_data(source: str | Path | tuple[Any, Any], target: str | None, ignore: Collection[str] = ()) -> Data:
    try:
        if isinstance(source, tuple):
            if ignore:
                raise UsageError("`ignore` is for tables in files: leave those columns out of x")
            return _checked(*source, columns=tuple(map(str, getattr(source[0], "columns", ()))))
        if target is None:
            raise UsageError("a data file needs `target`, the name of the column that holds the labels")
        return replace(_read(Path(source), target, ignore), name=Path(source).name)
    except UnreadableFileError as error:
        raise AttackbaseError(f"cannot use {'the data' if isinstance(source, tuple) else source}: {error}") from error


def _read(path: Path, target: str, ignore: Collection[str]) -> Data:
    suffix = path.suffix.lower()
    if suffix in _PICKLES:
        raise UnreadableFileError("it is a pickle, and loading one can run any code: save the data as CSV or NPZ")
    if not path.is_file():
        raise UnreadableFileError("there is no such file")
    if suffix == ".npz":
        if ignore:
            raise UnreadableFileError("its arrays have no named columns to ignore")
        return _from_arrays(path, target)
    return _from_table(_unzipped(path) if suffix == ".gz" else read_text(path, MAX_TABLE_MB), target, ignore)


def _unzipped(path: Path) -> str:
    limit = MAX_TABLE_MB * 10**6
    try:
        with gzip.open(path) as file:
            content = file.read(limit + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableFileError(f"it is not a whole gzip file: {error}") from error
    if len(content) > limit:
        raise UnreadableFileError(f"it unpacks to more than {MAX_TABLE_MB} MB: take a sample, or save it as NPZ")
    with tempfile.TemporaryDirectory() as folder:
        (plain := Path(folder, "table")).write_bytes(content)
        return read_text(plain, MAX_TABLE_MB)


def _from_arrays(path: Path, target: str) -> Data:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_ARRAYS_MB * 10**6:
                raise UnreadableFileError(f"it unpacks to more than {MAX_ARRAYS_MB} MB: take a sample")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise UnreadableFileError(f"it is not an NPZ file of plain arrays: {error}") from error
    if len(arrays) != 2 or target not in arrays:
        raise UnreadableFileError(f"it needs two arrays, {target!r} and the samples, but has {listed(list(arrays))}")
    labels = arrays.pop(target)
    return _checked(arrays.popitem()[1], labels)


def _from_table(text: str, target: str, ignore: Collection[str]) -> Data:
    # The first reading only finds the header, so it needs no more than the top of the file.
    top = read_table("\n".join(text.split("\n", 200)[:200]), dict.fromkeys([target, *ignore], ()), [target])
    if unknown := [name for name in ignore if name not in top.columns]:
        raise UnreadableFileError(f"it has no column {unknown[0]!r} to ignore")
    features = tuple(top.other_headers)
    keys = Counter(map(word_key, features))
    if repeated := [key for key, count in keys.items() if count > 1]:
        raise UnreadableFileError(f"several columns are named {repeated[0]!r}, case and punctuation aside: rename one")
    table = read_table(text, dict.fromkeys([target, *features], ()), [target])
    if table.problems:
        raise UnreadableFileError(str(table.problems[0]))
    if unlabelled := [row.line for row in table.rows if target not in row.cells]:
        raise UnreadableFileError(f"line {unlabelled[0]} has no {target!r}")
    cells = (row.cells.get(name, "") for row in table.rows for name in (*features, target))
    decimal_mark = "," if table.delimiter == ";" and any(map(_DECIMAL_COMMA.fullmatch, cells)) else "."
    x = [[_number(row, name, decimal_mark) for name in features] for row in table.rows]
    labels = [row.cells[target] for row in table.rows]
    labels = [label.replace(decimal_mark, ".") if _DECIMAL_COMMA.fullmatch(label) else label for label in labels]
    return _checked(x, labels, features)


def _number(row: TableRow, column: str, decimal_mark: str) -> float:
    cell = row.cells.get(column, "")
    if decimal_mark == "," and "." in cell and cell[-1].isdigit():
        raise UnreadableFileError(
            f"line {row.line}: {column!r} is {cell[:40]!r}, but the file has decimal commas. "
            "Save it with one decimal mark and no thousands separators"
        )
    try:
        value = float({"true": 1, "false": 0}.get(cell.lower(), cell.replace(decimal_mark, ".")))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        found = repr(cell[:40]) if cell else "empty"
        raise UnreadableFileError(
            f"line {row.line}: {column!r} is {found}, not a number. "
            "Correct it, write categories as whole-number codes, or ignore the column"
        )
    return value


def _checked(samples: Any, labels: Any, columns: tuple[str, ...] = ()) -> Data:
    try:
        x, y = np.asarray(samples, float), np.asarray(labels)
    except (TypeError, ValueError) as error:
        raise UnreadableFileError(f"the samples are not an array of numbers: {error}") from error
    if y.ndim != 1 or x.shape[:1] != y.shape:
        raise UnreadableFileError(f"each sample needs one label, but their shapes are {x.shape} and {y.shape}")
    if len(y) < MIN_ROWS:
        raise UnreadableFileError(f"it has {len(y)} rows, and a rate needs at least {MIN_ROWS}")
    if x.ndim < 2 or not x.size:
        raise UnreadableFileError("it has no columns of features")
    if not (np.abs(x) <= _LARGEST_VALUE).all():
        raise UnreadableFileError("it holds missing or infinite values")
    return Data(x.reshape(len(x), -1), _classes(y), x.shape[1:], columns)


def _classes(labels: np.ndarray) -> np.ndarray:
    keys, first, inverse = np.unique(list(map(label_key, labels)), return_index=True, return_inverse=True)
    if {"nan", "none", ""} & set(keys) and labels.dtype.kind in "fO":
        raise UnreadableFileError("some labels are missing")
    if len(keys) < 2:
        raise UnreadableFileError(f"every row has the label {keys[0]}, and at least two classes are needed")
    if len(keys) > len(labels) / 2:
        raise UnreadableFileError(f"its {len(labels)} rows have {len(keys)} different labels, so these are no classes")
    try:
        return keys.astype(np.int64)[inverse]
    except (ValueError, OverflowError):
        return labels.astype(str)[first][inverse]
