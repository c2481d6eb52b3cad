"""Marks a Report against the truth."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from shepherdabm.arrays import EPS, Array
from shepherdabm.kinds import COLLECTING, DRIVING
from shepherdabm.observation import Report
from shepherdabm.recognition.scenarios import NO_SCENARIO, scenario_counts
from shepherdabm.tracks import Tracks
from shepherdabm.truth import Truth
from shepherdabm.world import World

WARM_UP = 50  # reacting steps, from which a sheep's type is scored
SCORES = ("situation_accuracy", "type_accuracy", "scenario_accuracy")


def reacting_steps(sheep: Array, dog: Array, world: World) -> Array:
    """For (T, N) points: the sheep moved into this frame while it sensed the dog, clear of the fence."""
    clear = world.clear_of_fence(sheep)
    senses = np.abs(sheep - dog[:, None]) < world.sensing_radius
    reacted = np.zeros(sheep.shape, bool)
    reacted[1:] = (np.abs(sheep[1:] - sheep[:-1]) > EPS) & senses[:-1] & clear[:-1] & clear[1:]
    return reacted


def reacted(tracks: Tracks) -> Array:
    assert tracks.world is not None
    return reacting_steps(*tracks.points()[:2], tracks.world)


def mean(values: Any) -> float:
    """NaN if there are none."""
    return float(np.mean(values)) if np.size(values) else np.nan


def balanced_accuracy(found: Array, true: Array) -> float:
    """Of collecting against driving: the mean recall of those of the two that occur."""
    return mean(
        np.array([mean(found[true == mode] == mode) for mode in {COLLECTING, DRIVING} & set(true)])
    )


class Marks:
    """A Report beside the truth, window by window. `tracks` are the true ones, without noise."""

    def __init__(self, report: Report, truth: Truth, tracks: Tracks | None = None) -> None:
        self.report, self.truth = report, truth
        self.found = np.array(report.recogniser.labels)[report.kinds]  # (windows, sheep)
        self.true = truth.kinds_at(report.window_ends)
        self.right = self.found == self.true
        self.n_reacted = reacted(tracks or report.tracks).cumsum(axis=0)  # (frames, sheep)
        self.scored = self.n_reacted[report.window_ends] >= WARM_UP
        self.flock_scored = self.scored.all(axis=1)

    @cached_property
    def true_scenarios(self) -> Array:
        kinds = tuple(self.report.recogniser.kinds)
        known = scenario_counts(kinds, self.true.shape[1])
        counts = (Counter[str](row) for row in self.true.tolist())
        keys = ((*(count[kind] for kind in kinds), count["unfamiliar"]) for count in counts)
        return np.array([known.get(key, NO_SCENARIO) for key in keys], object)

    def scores(self) -> dict[str, float]:
        """Shares that are right. A share of nothing is NaN."""
        situations = self.report.findings.situation == self.truth.situation_codes
        scenarios = self.report.scenarios["scenario"].to_numpy() == self.true_scenarios
        shares = situations, self.right[self.scored], scenarios[self.flock_scored]
        return dict(zip(SCORES, map(mean, shares), strict=True))
