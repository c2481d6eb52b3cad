"""Tables of text, with any usual separator and perhaps some lines above the header."""

import csv
import io
import re
import warnings
from itertools import islice
from typing import BinaryIO

import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.formats import deeplabcut
from shepherdabm.recordings.names import candidates
from shepherdabm.recordings.points import find_points, no_points

HEAD_BYTES = 1 << 18  # from which the encoding and the header are found
LINES_ABOVE = 50  # of titles and comments, at most, before the header
SEPARATORS = ",;\t| "
DECIMALS = {";": "comma"}  # the mark that a separator implies
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
NO_NUMBER = ["", "NA", "N/A", "nan", "NaN", "NULL", "null"]


class NoPositions(InputError):
    """A table that is about something else."""


def read(file: BinaryIO, name: str, reading: Reading, notes: list[str]) -> pd.DataFrame:
    head = file.read(HEAD_BYTES)
    while len(head) > HEAD_BYTES - 100 and not head[-1:].isascii():
        head = head[:-2]  # so as not to end within a character
    decoded = from_bytes(head, cp_isolation=ENCODINGS).best()
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("it holds binary data, and is no text table or other known format")
    file.seek(0)
    lines = list(islice(io.StringIO(text, newline=""), LINES_ABOVE))
    if header := deeplabcut.find_header(lines):
        n_lines, separator, levels = header
        poses = pd.read_csv(
            file,
            encoding=decoded.encoding,
            sep=separator,
            skiprows=n_lines,
            header=None,
            index_col=0,
        )
        table = deeplabcut.by_individual(poses.set_axis(levels, axis=1), notes)
    else:
        n_lines, separator, names = _header(lines, reading)
        table = _body(file, decoded.encoding, text, n_lines, separator, names, reading)
        file.seek(-1, io.SEEK_END)
        ends_a_line = file.read() in b"\r\n\0"  # the zero is the second half of one in UTF-16
        if len(table) and not ends_a_line and pd.isna(table.iloc[-1, -1]):
            notes.append(f"The last line of {name} is incomplete: it may have been cut short.")
    table.attrs["decimal"] = DECIMALS.get(separator)
    return table


def _header(lines: list[str], reading: Reading) -> tuple[int, str, list[str]]:
    """The first line that names coordinates: its number, its separator and its names."""
    for n_lines, line in enumerate(lines, start=1):
        for separator in SEPARATORS:
            cells = csv.reader(
                [line.strip("\r\n").lstrip("#")], delimiter=separator, skipinitialspace=True
            )
            names = next(cells, [])
            if find_points(names, reading):
                return n_lines, separator, names
    start = "".join(lines)[:60]
    raise NoPositions(no_points(f"it starts {start!r}", reading))


def _body(
    file: BinaryIO,
    encoding: str,
    head: str,
    n_lines: int,
    separator: str,
    names: list[str],
    reading: Reading,
) -> pd.DataFrame:
    """Ids stay text, so that 007 is not 7."""
    numeric = {at for point in find_points(names, reading) for at in point.places}
    has_spare = any(separator + end in head for end in "\r\n")  # lines may end in a separator
    places = range(len(names) + has_spare)
    labels = [at for what in ("id", "role", "date") for at in candidates(names, what, reading)]
    decimal = reading.decimal or DECIMALS.get(separator)
    has_commas = decimal == "comma" and separator != "," and re.search(r"\d,\d", head[:10_000])
    with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        table = pd.read_csv(  # columns of mixed cells are left to `to_numbers`
            file,
            encoding=encoding,
            sep=r"\s+" if separator == " " else separator,
            decimal="," if has_commas else ".",
            skiprows=n_lines,
            names=places,
            skipinitialspace=f"{separator} " in head,
            dtype=dict.fromkeys(labels, pd.ArrowDtype(pa.string())),
            keep_default_na=False,  # an animal may be called NA
            na_values={at: NO_NUMBER if at in numeric else [""] for at in places},
        )
    overflows = has_spare and table.pop(len(names)).notna().any()
    if overflows or not isinstance(table.index, pd.RangeIndex):
        raise InputError(f"some rows have more cells than the {len(names)} that the header names")
    return table.set_axis(names, axis=1)
