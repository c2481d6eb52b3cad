"""The study's runs, and the rows that classifiers see."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import EPS, Array, divide
from shepherdabm.core.kinds import SCENARIOS
from shepherdabm.core.tracks import Tracks
from shepherdabm.herding import ShepherdModel
from shepherdabm.observation import Report, observe

FIRST_SEED = 2000
Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Plan:
    """How much work to do."""

    n_steps: int  # at which a run is cut
    n_unseen: int  # further runs of each scenario, for testing only
    n_trials: int  # of each Bayesian search
    n_folds: int
    flock_sizes: tuple[int, ...]  # of the success map
    neighbour_shares: tuple[float, ...]
    n_map_seeds: int


FULL = Plan(
    1000, 3, 20, 10, (20, 40, 60, 80, 100, 120, 140), (0.05, 0.1, 0.2, 0.3, 0.4, 0.53, 0.75, 1), 10
)
QUICK = Plan(260, 1, 3, 3, (20, 40, 60), (0.1, 0.53, 1), 2)


class Run(NamedTuple):
    scenario: str
    repeat: int  # 0 is the paper's one run of the scenario; the rest are unseen
    tracks: Tracks
    kinds: Array


class Dataset(NamedTuple):
    features: Array
    labels: Array
    built_in: Array  # what the built-in recogniser says of each row
    unseen: Array  # true for the rows of unseen runs


@cache
def runs(plan: Plan) -> list[Run]:
    made: list[Run] = []
    for repeat in range(1 + plan.n_unseen):
        for scenario in SCENARIOS:
            model = ShepherdModel(
                scenario=scenario,
                run_seed=FIRST_SEED + len(made),
                max_steps=plan.n_steps,
                observed=False,
            )
            model.run_model(progress=False)
            made.append(Run(scenario, repeat, model.tracks, np.array(model.truth.birth_kinds)))
    return made


def rows(plan: Plan, window: int = 20, overlap: float = 0.75) -> dict[str, Dataset]:
    """For each of the three tasks: "type", "scenario" and "mixed"."""
    parts = [_rows(run, observe(run.tracks, window=window, overlap=overlap)) for run in runs(plan)]
    return {
        task: Dataset(*map(np.concatenate, zip(*(part[task] for part in parts), strict=True)))
        for task in parts[0]
    }


def _rows(run: Run, report: Report) -> dict[str, Dataset]:
    markers, flocks = report.frame_markers, report.scenarios
    vectors, n_windows = flock_vectors(markers), len(markers)
    mixed = flocks["mixed"].astype(object).map(str)
    tasks = {
        "type": (
            markers.reshape(-1, markers.shape[-1]),
            np.tile(run.kinds, n_windows),
            report.sheep["kind"],
        ),
        "scenario": (vectors, [run.scenario] * n_windows, flocks["scenario"]),
        "mixed": (vectors, [str(len(set(run.kinds)) > 1)] * n_windows, mixed),
    }
    return {
        task: Dataset(
            features.astype(np.float32),
            np.array(labels),
            said.to_numpy(str),
            np.full(len(said), run.repeat > 0),
        )
        for task, (features, labels, said) in tasks.items()
    }


def flock_vectors(markers: Array) -> Array:
    """(B, N, 42) markers as each one's mean, median, deviation, skewness and extremes over the sheep."""
    count = (~np.isnan(markers)).sum(axis=1)
    mean = divide(np.nansum(markers, axis=1), count)
    second, third = (
        divide(np.nansum((markers - mean[:, None]) ** power, axis=1), count) for power in (2, 3)
    )
    median = np.ma.median(np.ma.masked_invalid(markers), axis=1).filled(np.nan)
    skewness = divide(third, second**1.5 * (second > EPS**2))
    extremes = np.fmin.reduce(markers, axis=1), np.fmax.reduce(markers, axis=1)
    return np.hstack([mean, median, np.sqrt(second), skewness, *extremes])
