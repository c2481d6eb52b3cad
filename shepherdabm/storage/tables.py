"""Reading a saved run's tables, which are CSV or, if a batch kept them, Parquet."""

from collections.abc import Callable, Mapping

import pandas as pd
import pyarrow.csv
import pyarrow.parquet

from shepherdabm.core.checks import InputError
from shepherdabm.storage.bundles import Read

FOOTER = 10**6  # bytes that Parquet may take besides its rows
ReadTable = Callable[[str, list[str], int], pd.DataFrame]  # by its name, columns and number of rows


def read_table(
    read: Read, name: str, columns: Mapping[str, str | None], n_rows: int, row_bytes: int
) -> pd.DataFrame:
    """Some columns, each with its type if CSV could mistake it, of a table of so many rows."""
    limit = (n_rows + 1) * row_bytes
    if name.endswith(".parquet"):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(read(name, limit + FOOTER)))
        _check_rows(name, file.metadata.num_rows, n_rows)
        return file.read(list(columns)).to_pandas()
    content = read(name, limit)
    if not content.endswith(b"\n"):
        raise InputError(f"{name} has been cut short")
    types = {column: kind for column, kind in columns.items() if kind}
    options = pyarrow.csv.ConvertOptions(include_columns=list(columns), column_types=types)
    lines = pyarrow.csv.ParseOptions(newlines_in_values=True)
    found = pyarrow.csv.read_csv(pyarrow.py_buffer(content), None, lines, options).to_pandas()
    _check_rows(name, len(found), n_rows)
    return found


def _check_rows(name: str, found: int, n_rows: int) -> None:
    if found != n_rows:
        raise InputError(f"{name} has {found:,} rows, and should have {n_rows:,}")
