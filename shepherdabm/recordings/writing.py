"""Writing files so that none is half written and none is replaced unasked."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv
from filelock import FileLock, Timeout

from shepherdabm.checks import InputError

SCRATCH = ".writing-"
# Text that a spreadsheet would run as a formula gets an apostrophe in front, and so does such
# text that has apostrophes in front already, so that reading can undo it.
FORMULA = r"'*[=+\-@\t\r]"


def check_folder(folder: Path, overwrite: bool) -> None:
    """Refuse a folder that holds anything, before any work is done."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if not overwrite and folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; choose another folder, or ask with --overwrite")


def check_file(path: Path, overwrite: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path} is a folder, not a file")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists; choose another name, or ask with --overwrite")


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A scratch folder whose files move into `folder` once all of them are written."""
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=SCRATCH, dir=folder) as scratch:
        yield Path(scratch)
        for path in [path for path in Path(scratch).rglob("*") if path.is_file()]:
            target = folder / path.relative_to(scratch)
            target.parent.mkdir(parents=True, exist_ok=True)
            path.replace(target)


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """A scratch path that becomes `path` once it is written."""
    with filling(path.parent) as scratch:
        yield scratch / path.name


@contextmanager
def claiming(folder: Path, name: str, plan: dict[str, Any]) -> Iterator[None]:
    """Hold a folder for work that can be resumed. It must be empty, or hold the same plan."""
    record, text = folder / f"{name}.json", json.dumps(plan, indent=1)
    if folder.is_file():
        raise InputError(f"{folder} is a file, not a folder")
    if not record.exists() and any(folder.glob("[!.]*")):
        raise InputError(f"{folder} holds other files; choose a new folder for this {name}")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another {name} is running in {folder}") from None
    with lock:
        if not record.exists():
            with whole_file(record) as scratch:
                scratch.write_text(text, encoding="utf-8")
        elif record.read_text("utf-8", "replace") != text:
            raise InputError(
                f"{folder} holds a different {name} (see {record.name}); choose another folder"
            )
        for leftover in folder.glob(SCRATCH + "*"):  # from a process that was killed
            shutil.rmtree(leftover)
        yield


def write_table(table: pd.DataFrame, path: Any, *, header: bool = True) -> None:
    """Write CSV in which every number reads back exactly and text stays text."""
    safe = table.assign(**{
        name: _as_text(column.astype("str")) for name, column in table.items()
        if pd.api.types.is_string_dtype(column.dtype)
    })  # fmt: skip
    safe.columns = _as_text(safe.columns.astype("str").to_series())
    options = pyarrow.csv.WriteOptions(include_header=header)
    pyarrow.csv.write_csv(
        pa.Table.from_pandas(safe, preserve_index=False, nthreads=1), path, options
    )


def _as_text(words: pd.Series) -> pd.Series:
    risky = words.str.match(FORMULA)
    return words.mask(risky, "'" + words) if risky.any() else words
