"""Workbooks. Each sheet is read as the text table that it would be saved as."""

import io
import re
import warnings
import zipfile
from pathlib import Path

import pandas as pd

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
    with (
        pd.ExcelFile(path, engine="calamine") as book,
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", ".*load_merged_cells")  # which pandas cannot pass on
        names = book.sheet_names
        if reading.sheet is not None:
            names = [Choice(names).check("sheet", reading.sheet)]
        for name in map(str, names):
            cells = pd.read_excel(book, name, header=None, dtype=object, na_filter=False)
            saved = io.BytesIO(cells.to_csv(header=False, index=False).encode())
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
