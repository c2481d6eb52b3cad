"""A file as a table or an array."""

import csv
import io
import warnings
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from bs4 import UnicodeDammit

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError
from shepherdabm.reading import Reading
from shepherdabm.recordings.columns import coordinate_columns, find

MAX_BYTES = 4 * 10**9
HEAD_BYTES = 1 << 18  # from which the encoding and the header are found
LINES_ABOVE = 50  # of titles and comments, at most, before the header
SEPARATORS = ",;\t| "


def load(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame | Array:
    try:
        if not 0 < (size := path.stat().st_size) <= MAX_BYTES:
            raise InputError(
                f"it is larger than {MAX_BYTES // 10**9} GB" if size else "it is empty"
            )
        match path.suffix.lower():
            case ".npy":  # mapped, so a header that claims terabytes allocates nothing
                return np.array(np.lib.format.open_memmap(path, mode="r"))
            case ".parquet" | ".pq":
                return pd.read_parquet(path)
            case ".gz" | ".xlsx" | ".xls":
                raise InputError("unpack it, or save it as CSV, first")
            case _:
                return _text_table(path, reading, notes)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(str(getattr(error, "strerror", None) or error).strip()) from None


def _text_table(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Ids stay text, so that 007 is not 7."""
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        file.seek(-1, io.SEEK_END)
        ends_a_line = file.read() in b"\r\n\0"  # the zero is the second half of one in UTF-16
    whole_lines = head if len(head) < HEAD_BYTES else head[: max(map(head.rfind, b"\r\n"))]
    decoded = UnicodeDammit(whole_lines, user_encodings=["utf-8", "cp1252", "latin-1"])
    text = decoded.unicode_markup
    if not text or "\0" in text:
        raise InputError("it holds binary data, and is no text table, .parquet file or .npy file")
    n_lines, separator, names = _header(text, reading)

    numeric = coordinate_columns(names, reading)
    has_spare = any(separator + end in text for end in "\r\n")  # lines may end in a separator
    places = range(len(names) + has_spare)
    labels = {find(names, what, reading) for what in ("id", "role", "date")} - {None}
    with warnings.catch_warnings(
        action="ignore", category=pd.errors.DtypeWarning
    ):  # see to_numbers
        table = pd.read_csv(
            path,
            encoding=decoded.original_encoding,
            sep=r"\s+" if separator == " " else separator,
            skiprows=n_lines,
            names=places,
            skipinitialspace=f"{separator} " in text,
            dtype=dict.fromkeys(labels, pd.ArrowDtype(pa.string())),
            keep_default_na=False,  # an animal may be called NA
            na_values={at: ["", "NA", "nan", "NaN"] if at in numeric else [""] for at in places},
        )
    if (has_spare and table.pop(len(names)).notna().any()) or not isinstance(
        table.index, pd.RangeIndex
    ):
        raise InputError(f"some rows have more cells than the {len(names)} that the header names")
    if len(table) and not ends_a_line and pd.isna(table.iloc[-1, -1]):
        notes.append(f"The last line of {path.name} is incomplete: it may have been cut short.")
    table.attrs["decimal"] = "comma" if separator == ";" else None
    return table.set_axis(names, axis=1)


def _header(text: str, reading: Reading) -> tuple[int, str, list[str]]:
    """The first line that names coordinates: its number, its separator and its names."""
    for n_lines, line in enumerate(islice(io.StringIO(text, newline=""), LINES_ABOVE), start=1):
        for separator in SEPARATORS:
            cells = csv.reader(
                [line.strip("\r\n").lstrip("#")], delimiter=separator, skipinitialspace=True
            )
            names = next(cells, [])
            if coordinate_columns(names, reading):
                return n_lines, separator, names
    raise InputError(
        f"no header names its x and y, or longitude and latitude; it starts {text[:60]!r}. "
        "Name them with --x-column and --y-column"
    )
