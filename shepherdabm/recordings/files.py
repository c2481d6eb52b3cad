"""A file as a table or an array."""

import csv
import io
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from bs4 import UnicodeDammit

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError
from shepherdabm.reading import Reading
from shepherdabm.recordings.columns import coordinate_columns, find

MAX_BYTES = 4 * 10**9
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
            case _:
                return _text_table(path, reading, notes)
    except (OSError, ValueError, csv.Error) as error:
        raise InputError(str(getattr(error, "strerror", None) or error).strip()) from None


def _text_table(path: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Ids stay text, so that 007 is not 7."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    if not text or "\0" in text:
        raise InputError("it holds binary data, and is no text table, .parquet file or .npy file")
    n_skipped, separator, names = _header(text, reading)
    numeric = coordinate_columns(names, reading)
    places = range(len(names) + 1)  # one spare, for a separator at the end of each line
    body = text[n_skipped:]
    labels = {find(names, what, reading) for what in ("id", "role", "date")} - {None}
    table = pd.read_csv(
        io.BytesIO(body.encode()),
        sep=r"\s+" if separator == " " else separator,
        names=places,
        skipinitialspace=True,
        dtype=dict.fromkeys(labels, "str"),
        keep_default_na=False,  # an animal may be called NA
        na_values={at: ["", "NA", "nan", "NaN"] if at in numeric else [""] for at in places},
        low_memory=False,
    )
    if table.pop(len(names)).notna().any() or not isinstance(table.index, pd.RangeIndex):
        raise InputError(f"some rows have more cells than the {len(names)} that the header names")
    if len(table) and not body.endswith(("\n", "\r")) and pd.isna(table.iloc[-1, -1]):
        notes.append(
            f"The last line of {path.name} is incomplete: the file may have been cut short."
        )
    table.attrs["decimal"] = "comma" if separator == ";" else None
    return table.set_axis(names, axis=1)


def _header(text: str, reading: Reading) -> tuple[int, str, list[str]]:
    """The first line that names coordinates: where it ends, its separator and its names."""
    end = 0
    for line in islice(io.StringIO(text[:2_000_000], newline=""), LINES_ABOVE):
        end += len(line)
        for separator in SEPARATORS:
            cells = csv.reader(
                [line.strip("\r\n").lstrip("#")], delimiter=separator, skipinitialspace=True
            )
            names = next(cells, [])
            if coordinate_columns(names, reading):
                return end, separator, names
    raise InputError(
        f"no header names its x and y, or longitude and latitude; it starts {text[:60]!r}. "
        "Name them with --x-column and --y-column"
    )
