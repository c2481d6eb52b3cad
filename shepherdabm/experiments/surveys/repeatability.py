"""Whether the same animals stand out from one recording to the next."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from scipy import stats

from shepherdabm.core.checks import InputError
from shepherdabm.experiments.surveys.intraclass import Intraclass, intraclass

CIRCULAR = ("heading_mean",)
COLUMNS = ["measure", "across", *Intraclass._fields, "n_animals", "n_repeats"]


def repeatability(
    animals: pd.DataFrame, measures: Sequence[str], circular: Collection[str] = CIRCULAR
) -> pd.DataFrame:
    """A row for each measure across recordings and, if there is a `group` column, across groups.

    `animals` has a row for each `recording` and `animal`. A `circular` measure is an angle in
    radians. `p_adjusted` allows for trying all the measures.
    """
    for name in ("recording", "animal", *measures):
        if name not in animals:
            raise InputError(f"the table has no column {name!r}")
    if animals.duplicated(["recording", "animal"]).any():
        raise InputError("the table has several rows for one recording and animal")
    rows = []
    for measure in measures:
        values = animals.pivot(index="recording", columns="animal", values=measure).astype(float)
        values = values.where(np.isfinite(values))
        if measure in circular:
            values = _sideways(values)
        levels = {"recordings": values}
        if "group" in animals:
            groups = animals.groupby("recording")["group"].first()
            levels["groups"] = _group_means(values, groups)
        for across, table in levels.items():
            present = table.notna()
            counts = (present.sum() > 1).sum(), (present.sum(axis=1) > 1).sum()
            rows.append([measure, across, *intraclass(table.to_numpy()), *counts])
    found = pd.DataFrame(rows, columns=COLUMNS)
    tested = found.dropna(subset="p_value").groupby("across")["p_value"]
    adjusted = tested.transform(stats.false_discovery_control).astype(float)
    found.insert(COLUMNS.index("p_value") + 1, "p_adjusted", adjusted)
    return found.sort_values("across", ascending=False, kind="stable", ignore_index=True)


def _sideways(angles: pd.DataFrame) -> pd.DataFrame:
    """The sine of the angle from the recording's mean direction, which has no seam at ±π."""
    mean = np.arctan2(np.sin(angles).sum(axis=1), np.cos(angles).sum(axis=1))
    return np.sin(angles.sub(mean, axis=0)).round(12)


def _group_means(values: pd.DataFrame, groups: pd.Series) -> pd.DataFrame:
    """Each animal's mean difference from its flock, so that missing a fast drive is not slowness."""
    values = values[values.count(axis=1) > 1]
    # The overall level is kept, as the size beside which a difference is only rounding.
    return values.sub(values.mean(axis=1), axis=0).groupby(groups).mean() + values.mean(axis=None)
