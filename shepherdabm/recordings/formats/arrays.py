"""Arrays of shape (frames, animals, 2)."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.clock import MAX_POSITIONS


def read(path: Path) -> pd.DataFrame:
    """Its header is read first, so that an array that is too large is never loaded."""
    with path.open("rb") as file:
        major, _ = np.lib.format.read_magic(file)
        if major == 1:
            shape, _, kind = np.lib.format.read_array_header_1_0(file)
        else:
            shape, _, kind = np.lib.format.read_array_header_2_0(file)
    if kind.kind not in "fiu":
        raise InputError(f"it must hold plain numbers, not {kind}")
    check_count(np.prod(shape, dtype=float) // 2)
    return as_table(np.load(path))


def as_table(array: Any) -> pd.DataFrame:
    xy = Tracks(array).sheep  # which checks its shape
    frame, animal = np.divmod(np.arange(xy.size // 2), xy.shape[1])
    columns = {"frame": frame, "id": animal, "x": xy[..., 0].ravel(), "y": xy[..., 1].ravel()}
    table = pd.DataFrame(columns, copy=False)
    table.attrs["is_array"] = True
    return table


def check_count(n_positions: float) -> None:
    if n_positions > MAX_POSITIONS:
        raise InputError(
            f"it has {n_positions:,.0f} positions, and the limit is {MAX_POSITIONS:,}; "
            "save a part of it, or fewer of its frames"
        )
