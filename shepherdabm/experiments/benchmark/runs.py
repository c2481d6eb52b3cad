"""Which runs a benchmark consists of: a sweep for each part and dog."""

from collections.abc import Mapping, Sequence
from math import ceil, prod
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.experiments.batches.comparison import read_outcomes
from shepherdabm.experiments.batches.orders import Order, completed
from shepherdabm.experiments.batches.sweep import Sweep
from shepherdabm.experiments.benchmark.parts import PARTS, SEEDS, Part
from shepherdabm.experiments.benchmark.planners import PlannerAssumingClassic, PlannerToldTruth
from shepherdabm.herding import Dog, Furthest, Planner

CONTROLS = (PlannerToldTruth, PlannerAssumingClassic)


class Plan(NamedTuple):
    """What was asked for."""

    parts: Sequence[str]
    dogs: Sequence[type[Dog]]
    seeds: int
    first_seed: int
    max_steps: int | None

    def n_seeds(self, name: str) -> dict[type[Dog], int]:
        """For each dog that runs in a part."""
        part, usual = PARTS[name], dict[type[Dog], int]()
        if name in self.parts:
            usual = {dog: part.seeds for dog in self.dogs if dog is not Dog or part.with_stroembom}
            usual[Furthest] = part.furthest_seeds
        if "recognition" in self.parts and part.recognition_seeds:
            usual |= {Planner: part.seeds} | dict.fromkeys(CONTROLS, part.recognition_seeds)
        return {dog: ceil(n * self.seeds / SEEDS) for dog, n in usual.items()}


class Staggered(Sweep):
    """Deals the seeds out to the combinations in turn, so that pooled runs are independent.

    A combination's first seeds are the same however many it has, so any two dogs can be paired.
    """

    def __init__(self, parameters: Mapping[str, Any], seeds: range, paired: str | None) -> None:
        super().__init__(parameters, seeds)
        shape = [1 if name == paired else len(values) for name, values in self.values.items()]
        self._n_turns = prod(shape)
        self._turns = np.broadcast_to(np.arange(self._n_turns).reshape(shape), self.shape)

    def seed(self, run: int) -> int:
        combination, place = divmod(run, len(self.seeds))
        return self.seeds[0] + place * self._n_turns + self._turns.item(combination)

    @property
    def plan(self) -> dict[str, Any]:
        return super().plan | {"seeds_dealt_to": self._n_turns}


def run_parts(plan: Plan, folder: Path, workers: int | None, progress: bool) -> pd.DataFrame:
    """A row for each run. Those that the folder already has are not run again."""
    orders = [
        (name, Order(_sweep(plan, part, dog, n), folder / dog.__name__ / name, part.model))
        for name, part in PARTS.items()
        for dog, n in plan.n_seeds(name).items()
    ]
    with completed([order for _, order in orders], workers, None, progress):
        tables = [_rows(name, order) for name, order in orders]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _sweep(plan: Plan, part: Part, dog: type[Dog], n_seeds: int) -> Sweep:
    parameters = {"n_dogs": 1, **part.parameters, "dog": dog, "observed": False}
    if plan.max_steps:
        parameters["max_steps"] = plan.max_steps
    return Staggered(parameters, range(plan.first_seed, plan.first_seed + n_seeds), part.paired)


def _rows(part: str, order: Order) -> pd.DataFrame:
    given = pd.DataFrame(map(order.sweep.row, range(len(order.sweep)))).assign(part=part)
    shown = ["part", "dog", "layout", "scenario", "n_sheep", "n_dogs"]
    return given[shown].join(read_outcomes(order.folder, order.sweep))
