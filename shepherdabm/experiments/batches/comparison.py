"""Paired differences, by seed, between the values of one parameter."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.experiments.batches.intervals import mean, ratio_of_means, success_difference
from shepherdabm.experiments.batches.sweep import Sweep

POOLED = "all"


def read_outcomes(folder: Path, sweep: Sweep) -> pd.DataFrame:
    """Each run's seed, success, steps and limit, in order. A failed run has NaN in two."""
    runs = pd.read_csv(folder / "runs.csv", usecols=["run", "seed", "success", "steps"])
    runs = runs.set_index("run").sort_index().astype({"success": float, "steps": float})
    return runs.assign(limit=np.repeat(sweep.step_limits, len(sweep.seeds)))


def differences(runs: pd.DataFrame, baseline: pd.DataFrame) -> dict[str, float]:
    """Of outcomes that are paired row by row. A pair with a failed run is only counted."""
    ran = runs["steps"].notna().to_numpy() & baseline["steps"].notna().to_numpy()
    seeds = runs["seed"].to_numpy()[ran]
    success, steps, limits = (
        np.array([runs[name], baseline[name]])[:, ran] for name in ("success", "steps", "limit")
    )
    finished = success.all(axis=0)
    ours, theirs = np.minimum(steps, limits.min(axis=0))  # beyond the lower limit, one is unseen
    return (
        {"pairs": len(seeds), "failed": len(ran) - len(seeds)}
        | success_difference(success[0], success[1], seeds).named("success_difference")
        | {"both_finished": int(finished.sum())}
        | mean((steps[0] - steps[1])[finished], seeds[finished]).named("finished_steps_difference")
        | mean(ours - theirs, seeds).named("restricted_steps_difference")
        | ratio_of_means(ours, theirs, seeds).named("restricted_steps_ratio")
    )


def compared(sweep: Sweep) -> str | None:
    """`dog` if it is swept, or else the parameter that is, if there is only one."""
    swept = _swept(sweep)
    if "dog" in swept:
        return "dog"
    return swept[0] if len(swept) == 1 else None


def compare(folder: Path, sweep: Sweep) -> pd.DataFrame | None:
    """Each value against the first: for each combination of the other parameters, and pooled."""
    if (name := compared(sweep)) is None:
        return None
    outcomes, values = read_outcomes(folder, sweep), sweep.shown[name]
    others = [other for other in _swept(sweep) if other != name]
    runs = np.arange(len(sweep)).reshape(*sweep.shape, -1)
    runs = np.moveaxis(runs, list(sweep.shown).index(name), 0)
    runs = runs.reshape(len(values), -1, len(sweep.seeds))  # (value, combination, seed)

    places: list[tuple[Any, Any]] = [*enumerate(product(*map(sweep.shown.__getitem__, others)))]
    if others:
        places.append((slice(None), [POOLED] * len(others)))
    return pd.DataFrame(
        dict(zip(others, labels, strict=True))
        | {name: values[at], "against": values[0]}
        | differences(*(outcomes.iloc[runs[side, place].ravel()] for side in (at, 0)))
        for place, labels in places
        for at in range(1, len(values))
    )


def _swept(sweep: Sweep) -> list[str]:
    return [name for name, values in sweep.shown.items() if len(values) > 1]
