"""DeepLabCut's tables, whose header has a row each for scorer, individuals, bodyparts and coords."""

import csv

import numpy as np
import pandas as pd

LEVELS = ("individuals", "bodyparts", "coords")
LANDMARKS = "single"  # its name for the points that belong to no animal


def find_header(lines: list[str]) -> tuple[int, str, pd.MultiIndex] | None:
    """If these first lines hold such a header: its last line's number, its separator and its names."""
    for separator in ",;\t":
        levels = {}
        for n_lines, line in enumerate(lines, start=1):
            if line.lstrip('" ').lower().startswith(LEVELS):
                level, *names = (
                    cell.strip() for cell in next(csv.reader([line], delimiter=separator))
                )
                levels[level.lower()] = names
            if "bodyparts" in levels and "coords" in levels:
                return n_lines, separator, pd.MultiIndex.from_frame(pd.DataFrame(levels))
    return None


def by_individual(table: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A row for each frame and individual, with columns such as nose_x and nose_likelihood."""
    levels = table.columns.to_frame(index=False)
    parts = levels["bodyparts"].astype("str") + "_" + levels["coords"]
    owners = levels.get("individuals", pd.Series("", levels.index))
    names = owners.unique().tolist()
    if LANDMARKS in names and len(names) > 1:
        names.remove(LANDMARKS)
        notes.append(f"Left out the points of {LANDMARKS!r}, which belong to no animal.")
    columns = parts[owners.isin(names)].unique()
    table = table.set_axis(pd.MultiIndex.from_arrays([owners, parts]), axis=1)
    table = table.loc[:, ~table.columns.duplicated()]
    cells = table.reindex(columns=pd.MultiIndex.from_product([names, columns])).to_numpy()
    rows = pd.DataFrame(cells.reshape(-1, len(columns)), columns=columns).infer_objects()
    rows.insert(0, "individual", pd.Index(names).take(np.tile(range(len(names)), len(table))))
    rows.insert(1, "frame", table.index.repeat(len(names)))
    return rows
