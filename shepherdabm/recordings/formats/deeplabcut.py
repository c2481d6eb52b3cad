"""DeepLabCut's tables, whose header has a row each for scorer, individuals, bodyparts and coords."""

import csv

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
    table = table.set_axis(levels["bodyparts"].astype("str") + "_" + levels["coords"], axis=1)
    owners = levels.get("individuals", pd.Series("", levels.index))
    names = owners.unique().tolist()
    if LANDMARKS in names and len(names) > 1:
        names.remove(LANDMARKS)
        notes.append(f"Left out the points of {LANDMARKS!r}, which belong to no animal.")
    animals = {name: table.loc[:, (owners == name).to_numpy()] for name in names}
    return pd.concat(animals, names=["individual", "frame"]).reset_index()
