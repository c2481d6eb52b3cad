"""Labelled rows from simulated runs, for a classifier of the user's own."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.checks import InputError, Range, plain
from shepherdabm.core.kinds import KINDS, UNFAMILIAR, Weights
from shepherdabm.core.parameters import SEEDS
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.herding import ShepherdModel
from shepherdabm.recognition import Recogniser
from shepherdabm.recognition.fitted import Fitted, fill
from shepherdabm.training.rows import (
    FIRST_SEED,
    chosen_features,
    classified_rows,
    true_kinds,
    untrained_recogniser,
)
from shepherdabm.workers.local import in_parallel, read_workers


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """A row for each sheep and window in which the observer would ask its classifier.

    Attributes:
        X: The features, by name. The index is `run`, `frame` and `sheep`.
        y: The true types.
        groups: The run of each row. Rows of one run are alike, so keep them in one fold.
        runs: A row for each run, with its parameters and seed.
        missing: What stands in `X` for an undefined feature.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series
    runs: pd.DataFrame
    missing: float
    _untrained: Recogniser

    def __repr__(self) -> str:
        n_rows, n_features = self.X.shape
        return f"Dataset({n_rows:,} rows of {n_features} features, from {len(self.runs):,} runs)"

    def recogniser(self, classifier: Any) -> Recogniser:
        """For `recogniser=`, from a classifier or Pipeline fitted to `y` on any columns of `X`."""
        untrained = self._untrained
        labels = (*untrained.kinds, UNFAMILIAR)
        fitted = Fitted.checked(classifier, list(self.X.columns), labels, self.missing)
        markers = tuple(name for name in untrained.markers if name in fitted.features)
        return replace(untrained, sheep=fitted, markers=markers)


def make_dataset(
    parameters: Mapping[str, Any],
    *,
    n_runs: int = 10,
    first_seed: int = FIRST_SEED,
    markers: Any = None,
    features: str = "all",
    missing: float = 0.0,
    workers: int | None = None,
    progress: bool = True,
) -> Dataset:
    """Simulate runs, and label the observer's features with the true types.

    Args:
        parameters: The model's keywords, each with one value or a list, as for `batch`.
        n_runs: Runs of each combination. No two runs share a seed.
        first_seed: That of the first run. The default is far from the seeds that you would test on.
        markers: Your own, which become the last columns.
        features: "all" that the built-in recogniser reads, or the "markers" alone.
        missing: Stands for an undefined feature. Give NaN if your classifier handles it.
        workers: Processes, by default one for each core. With 1, the runs are made in this one.
        progress: Show a progress bar.
    """
    if not isinstance(parameters, Mapping):
        raise InputError("parameters must be a dict, such as {'scenario': ['S1', 'S2']}")
    for name in map(plain, parameters):
        if name in ("recogniser", "observed", "run_seed", "seed", "rng"):
            raise InputError(f"a data set takes no {name}; its seeds start at first_seed")
    if not isinstance(missing, Real) or np.isinf(missing):
        raise InputError(f"missing must be a number or NaN, not {missing!r}")
    workers = read_workers(workers)
    n_runs = Range(1, 100_000, whole=True).check("n_runs", n_runs)
    first_seed = SEEDS.check("first_seed", first_seed)
    sweep = Sweep(dict(parameters) | ({"markers": markers} if markers else {}), n_runs, progress)
    sweep.check_size()
    untrained = _untrained(sweep)
    names = chosen_features(untrained, features)

    # Runs on one seed would share their starts and their noise, and so leak between folds.
    seeds = range(first_seed, first_seed + len(sweep))
    cases = [
        sweep.options(run) | {"run_seed": seed, "observed": False} for run, seed in enumerate(seeds)
    ]
    job = partial(_rows, untrained=untrained, names=names, missing=missing)
    parts = in_parallel(job, cases, "watching sheep", progress, workers)
    if not any(len(kinds) for _, kinds in parts):
        raise InputError("no sheep was seen to react to a dog in these runs; raise max_steps")
    rows, kinds = (
        pd.concat(dict(enumerate(each)), names=["run"]) for each in zip(*parts, strict=True)
    )
    groups = pd.Series(rows.index.get_level_values("run"), rows.index)
    runs = pd.DataFrame(map(sweep.row, range(len(sweep)))).assign(seed=seeds)
    return Dataset(rows, kinds, groups, runs, float(missing), untrained)


def _untrained(sweep: Sweep) -> Recogniser:
    known: dict[str, Weights] = dict(KINDS)
    for each in sweep.types:
        if known.setdefault(each.kind, each.weights) != each.weights:
            raise InputError(f"two types with different weights are called {each.kind}; rename one")
    window, *others = sweep.shown.get("window", [Settings.window])
    return untrained_recogniser(sweep.types, None if others else window, sweep.markers)


def _rows(
    options: dict[str, Any], untrained: Recogniser, names: tuple[str, ...], missing: float
) -> tuple[pd.DataFrame, pd.Series]:
    model = ShepherdModel(**options)
    model.run_model(progress=False)
    settings = replace(model.observer.settings, recogniser=untrained)
    features, frames, sheep = classified_rows(model.tracks, settings, names)
    kinds = true_kinds(model.truth.as_known_to(untrained.kinds), frames, sheep)
    index = pd.MultiIndex.from_arrays([frames, sheep], names=["frame", "sheep"])
    table = pd.DataFrame(fill(features, missing), index, names)
    return table, pd.Series(kinds, index, dtype=object, name="kind")
