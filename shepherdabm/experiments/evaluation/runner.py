"""`evaluate`: share out the trials, and average their results."""

from collections import Counter, defaultdict
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.checks import Range
from shepherdabm.core.kinds import SCENARIOS
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.evaluation.measures import MEASURES
from shepherdabm.experiments.evaluation.trials import OTHER_MIXES, STRANGERS, Result, trial
from shepherdabm.recognition import load_recogniser
from shepherdabm.workers.local import in_parallel

FIRST_SEED = 1000


class Evaluation(NamedTuple):
    table: pd.DataFrame
    confusions: dict[str, pd.DataFrame]  # counts of rows: true labels down, recognised across


def evaluate(
    n_seeds: int = 10, *, progress: bool = True, first_seed: int = FIRST_SEED, **settings: Any
) -> Evaluation:
    """Score full runs of every scenario. An abstention or NaN is wrong, except in "labels given"."""
    load_recogniser(settings.get("recogniser")).check_window(
        Settings(**settings).in_frames(None).window
    )
    n_seeds = Range(1, 1000, whole=True).check("seeds", n_seeds)
    flocks = [*SCENARIOS, *OTHER_MIXES, *STRANGERS]
    cases = [
        (flock, first_seed + len(flocks) * n + i, n)
        for n in range(n_seeds)
        for i, flock in enumerate(flocks)
    ]
    rows, pairs = [], defaultdict[str, Counter](Counter)
    trials = in_parallel(partial(trial, settings=settings), cases, "evaluating", progress)
    for (flock, *_), (results, seen) in zip(cases, trials, strict=True):
        rows += [(flock, *result) for result in results]
        for name, counts in seen.items():
            pairs[name] += counts

    runs = pd.DataFrame(rows, columns=["flock", *Result._fields])
    table = []
    for measure, (words, better) in MEASURES.items():
        own = runs[runs["measure"] == measure]
        by_flock = (
            own.groupby("flock")["value"].mean().dropna().sort_values(ascending=better == "higher")
        )
        worst = (by_flock.index[0], by_flock.iloc[0]) if len(by_flock) else ("", np.nan)
        table.append((words, better, own["value"].mean(), *worst, own["scored"].mean()))
    columns = ["measure", "better", "result", "worst flock", "worst", "scored"]
    confusions = {name: _matrix(counts) for name, counts in pairs.items() if counts}
    return Evaluation(pd.DataFrame(table, columns=columns), confusions)


def _matrix(pairs: Counter) -> pd.DataFrame:
    counts = pd.Series(pairs).unstack(fill_value=0)
    rows, columns = (
        sorted(labels, key=lambda label: (len(label), label)) for labels in counts.axes
    )
    return counts.loc[rows, columns]
