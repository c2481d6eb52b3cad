"""Hands each source to its adapter."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.formats import arrays, frames, gpx, packed, text, workbook
from shepherdabm.recordings.formats.text import NoPositions
from shepherdabm.recordings.sources import PACKED, WORKBOOKS, files_in, stem
from shepherdabm.recordings.wording import listed

MAX_BYTES = 4 * 10**9


class Table(NamedTuple):
    cells: pd.DataFrame
    name: str  # the animal's, if nothing in the table names it
    path: Path | None = None
    sheet: str | None = None


def load(source: Any, name: str, reading: Reading, notes: list[str]) -> list[Table]:
    """The tables of a file, a folder, a DataFrame or an array."""
    if isinstance(source, pd.DataFrame):
        return [Table(frames.flat(source, notes), name)]
    if not isinstance(source, Path):
        return [Table(arrays.as_table(source), name)]
    if source.is_dir():
        return _those_with_positions(files_in(source), reading, notes)
    with _naming(source):
        size = source.stat().st_size
        if not 0 < size <= MAX_BYTES:
            raise InputError(
                f"it is larger than {MAX_BYTES // 10**9} GB" if size else "it is empty"
            )
        if source.suffix.lower() not in PACKED:
            return _file(source, reading, notes)
        with TemporaryDirectory() as scratch:
            tables = _those_with_positions(packed.unpack(source, Path(scratch)), reading, notes)
        return [
            table._replace(path=source / table.path.relative_to(scratch))
            for table in tables
            if table.path
        ]


def _file(path: Path, reading: Reading, notes: list[str]) -> list[Table]:
    match path.suffix.lower():
        case ".npy":
            cells = arrays.read(path)
        case ".parquet" | ".pq":
            cells = frames.flat(frames.read_parquet(path), notes)
        case ".gpx":
            with path.open("rb") as file:
                cells = gpx.read(file, stem(path))
        case suffix if suffix in WORKBOOKS:
            sheets = workbook.read(path, reading, notes)
            return [
                Table(cells, sheet if len(sheets) > 1 else stem(path), path, sheet)
                for sheet, cells in sheets.items()
            ]
        case _:
            with path.open("rb") as file:
                cells = text.read(file, path.name, reading, notes)
    return [Table(cells, stem(path), path)]


def _those_with_positions(paths: list[Path], reading: Reading, notes: list[str]) -> list[Table]:
    """Trackers write other tables beside their tracks."""
    tables, refusals = [], {}
    for path in paths:
        try:
            tables += load(path, stem(path), reading, notes)
        except NoPositions as error:
            refusals[path.name] = error
    if refusals and not tables:
        raise next(iter(refusals.values()))
    if refusals:
        notes.append(f"Found no positions in {listed(list(refusals), 10)}.")
    return tables


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Each library has errors of its own for a damaged file. All become one line that names it."""
    try:
        yield
    except MemoryError:
        raise InputError(f"cannot read {path.name}: it does not fit in memory") from None
    except Exception as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        kind = NoPositions if isinstance(error, NoPositions) else InputError
        raise kind(f"cannot read {path.name}: {cause}") from None
