"""DeepLabCut's tables, whose header has a row each for scorer, individuals, bodyparts and coords."""

import re

import pandas as pd

HEADER = re.compile(
    r'"?scorer"?([,;\t]).*[\r\n]+("?individuals.*[\r\n]+)?"?bodyparts.*[\r\n]+"?coords'
)
LANDMARKS = "single"  # its name for the points that belong to no animal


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
