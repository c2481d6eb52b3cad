"""Means with 95% confidence intervals, for each combination of a sweep."""

from pathlib import Path

import numpy as np
import pandas as pd
import scipy  # whose slow modules load on first use, and so never in a worker

from shepherdabm.experiments.batches.intervals import wilson
from shepherdabm.experiments.batches.job import MEASURES, marker_columns
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.herding.scoring import ERRORS, SCORES

CHUNK = 20_000  # rows read at a time, so that memory stays flat


def summarise(runs: Path, sweep: Sweep) -> pd.DataFrame:
    """Wilson's interval for success and Student's for the rest. Failed runs are only counted."""
    present = pd.read_csv(runs, nrows=0).columns  # which depend on the release that wrote it
    own = marker_columns(sweep.markers)
    names = [
        name for name in ("success", "steps", *MEASURES, *SCORES, *ERRORS, *own) if name in present
    ]
    sums = pd.DataFrame()
    with pd.read_csv(runs, usecols=["run", *names], chunksize=CHUNK) as reader:
        for chunk in reader:
            values = chunk[names].astype(float)
            powers = pd.concat({0: values.notna(), 1: values, 2: values**2}, axis=1)
            part = powers.groupby(chunk["run"] // len(sweep.seeds)).sum()
            sums = part if sums.empty else sums.add(part, fill_value=0)

    table = pd.DataFrame([sweep.row(at * len(sweep.seeds)) for at in sums.index]).drop(
        columns=["run", "seed"]
    )
    table["runs"] = sums[0, "steps"].astype(int)
    table["failed"] = len(sweep.seeds) - table["runs"]
    for name in names:
        n = sums[0, name].where(sums[0, name] > 0)
        mean = table[name] = sums[1, name] / n
        if name == "success":
            low, high = np.transpose([*map(wilson, sums[1, name], sums[0, name])])
        else:
            spare = (n - 1).where(n > 1)
            error = np.sqrt((sums[2, name] / n - mean**2).clip(0) / spare)
            low, high = (mean + error * end for end in scipy.stats.t.interval(0.95, spare))
        ceiling = 1 if name in ("success", "share_collecting", *SCORES) else np.inf
        floor = -np.inf if name in own else 0
        table[f"{name}_low"], table[f"{name}_high"] = np.clip([low, high], floor, ceiling)
    return table
