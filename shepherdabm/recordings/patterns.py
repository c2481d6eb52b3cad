"""Regular expressions over columns of text, where pandas' own are slow.

pandas compiles a pattern anew for each call, which outweighs a look at a few cells, and it extracts
groups a cell at a time.
"""

import re

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from shepherdabm.core.arrays import Array


def share_starting(few: pd.Series, pattern: str) -> float:
    """Of those cells that are not missing, the share that start so."""
    cells = [cell.strip() for cell in few.astype("str").tolist() if isinstance(cell, str)]
    return sum(map(bool, map(re.compile(pattern).match, cells))) / max(len(cells), 1)


def mostly(text: pd.Series, pattern: str) -> bool:
    """Whether at least half of the cells start so, judged by a sample from all through them."""
    return share_starting(text.iloc[:: len(text) // 50 + 1], pattern) >= 0.5


def groups(text: pd.Series, pattern: str) -> list[pa.Array]:
    """Each group of a pattern, all of which must be named. Where it holds nothing, it is null."""
    found = pc.extract_regex(pa.array(text, pa.large_string()), pattern).flatten()
    return [pc.if_else(pc.equal(group, ""), None, group) for group in found]


def numbers_in(text: pd.Series, pattern: str) -> list[Array]:
    """The same, for groups of digits with either decimal mark. Null is NaN."""
    numbers = (pc.replace_substring(group, ",", ".") for group in groups(text, pattern))
    return [each.cast(pa.float64()).to_numpy(zero_copy_only=False) for each in numbers]
