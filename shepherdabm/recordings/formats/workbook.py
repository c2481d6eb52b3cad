"""Workbooks. Each sheet is read as the text table that it would be saved as."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum

from shepherdabm.core.checks import Choice, InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.formats import packed, text

MAX_CELLS = 20_000_000
LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]+)(\d+)"')


def read(path: Path, reading: Reading, notes: list[str]) -> dict[str, pd.DataFrame]:
    """The sheets that have positions, by name."""
    if zipfile.is_zipfile(path):
        _check_size(path)
    tables, refusals = {}, {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*load_merged_cells")  # a keyword that older ones lack
        book = CalamineWorkbook.from_filelike(io.BytesIO(path.read_bytes()))
        names = [each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        if reading.sheet is not None:
            names = [Choice(names).check("sheet", reading.sheet)]
        for name in names:
            saved = _as_csv(book.get_sheet_by_name(name).to_python())
            try:
                tables[name] = text.read(saved, name, reading, notes)
            except text.NoPositions as error:
                refusals[name] = error
    if not tables:
        raise next(iter(refusals.values()))
    if refusals:
        notes.append(f"Found no positions in sheet {', '.join(refusals)}.")
    if len(tables) > 1:
        notes.append(f"Read sheets {', '.join(tables)} as one recording (see --sheet).")
    return tables


def _as_csv(rows: list[list[Any]]) -> io.BytesIO:
    """A workbook has no integers, but an id of 7 must not become 7.0."""
    saved = io.StringIO()
    csv.writer(saved).writerows(
        [int(cell) if isinstance(cell, float) and cell.is_integer() else cell for cell in row]
        for row in rows
    )
    return io.BytesIO(saved.getvalue().encode())


def _check_size(path: Path) -> None:
    """A sheet takes memory for every cell up to its last, however few are filled."""
    with zipfile.ZipFile(path) as archive:
        packed.check_size(path, sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            with archive.open(entry) as part:
                last = LAST_CELL.search(part.read(4096))
            if last and _column_number(last[1]) * int(last[2]) > MAX_CELLS:
                raise InputError(
                    f"a sheet reaches to cell {(last[1] + last[2]).decode()}, which makes over "
                    f"{MAX_CELLS:,} cells; save the table as CSV"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
