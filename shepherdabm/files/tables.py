"""Tables as CSV, in which every number reads back exactly and text stays text."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
from pandas.api.types import is_string_dtype

# Text that a spreadsheet would run as a formula gets an apostrophe in front, and so does such
# text that has apostrophes in front already, so that reading can undo it.
FORMULA = r"'*[=+\-@\t\r]"


def write_table(table: pd.DataFrame, path: Any) -> None:
    texts = {name: "str" for name, kind in table.dtypes.items() if is_string_dtype(kind)}
    columns = pa.Table.from_pandas(table.astype(texts), preserve_index=False, nthreads=1)
    _write(columns, path, header=True)


def as_csv(columns: Mapping[str, Sequence[Any]], *, header: bool) -> bytes:
    """The same for a row or two, on which a DataFrame would take most of the time."""
    arrays = {name: pa.array(values, from_pandas=True) for name, values in columns.items()}
    _write(pa.table(arrays), buffer := pa.BufferOutputStream(), header=header)
    return buffer.getvalue().to_pybytes()


def _write(table: pa.Table, path: Any, *, header: bool) -> None:
    names = _defused(pa.array(table.column_names, pa.string())).to_pylist()
    safe = pa.table([_defused(column) for column in table.columns], names)
    pyarrow.csv.write_csv(safe, path, pyarrow.csv.WriteOptions(include_header=header))


def _defused(column: Any) -> Any:
    if column.type not in (pa.string(), pa.large_string()):
        return column
    if not pa.compute.any(pa.compute.match_substring_regex(column, f"^{FORMULA}")).as_py():
        return column  # looking is quicker than replacing
    return pa.compute.replace_substring_regex(column, f"^({FORMULA})", r"'\1")
