"""DataFrames, and Parquet files of them."""

from pathlib import Path

import pandas as pd
import pyarrow.parquet

from shepherdabm.recordings.formats import deeplabcut
from shepherdabm.recordings.formats.arrays import check_count


def read_parquet(path: Path) -> pd.DataFrame:
    check_count(pyarrow.parquet.read_metadata(path).num_rows)  # a small file can hold billions
    return pd.read_parquet(path)


def flat(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """With a named index as columns, and column names of several levels as one."""
    if "bodyparts" in table.columns.names:
        return deeplabcut.by_individual(table, notes)
    if table.columns.nlevels > 1:
        table = table.set_axis(["_".join(map(str, name)) for name in table.columns], axis=1)
    if any(table.index.names) or isinstance(table.index, pd.DatetimeIndex):
        table = table.rename_axis([level or "time" for level in table.index.names])
        table = table.reset_index([level for level in table.index.names if level not in table])
    return table
