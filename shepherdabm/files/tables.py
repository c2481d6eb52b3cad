"""Tables as CSV."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

# Text that a spreadsheet would run as a formula gets an apostrophe in front, and so does such
# text that has apostrophes in front already, so that reading can undo it.
FORMULA = r"'*[=+\-@\t\r]"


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
