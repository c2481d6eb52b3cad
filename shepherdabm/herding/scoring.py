"""Scores a Report against the truth, as far as the truth can be known from positions."""

from collections import Counter
from functools import cached_property
from typing import Any

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.kinds import COLLECTING, DRIVING, TRAITS, UNFAMILIAR, UNKNOWN, UNSEEN
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Truth
from shepherdabm.core.world import World
from shepherdabm.observation import Report
from shepherdabm.recognition.recogniser import twins
from shepherdabm.recognition.scenarios import NO_SCENARIO, scenario_counts
from shepherdabm.recognition.steps import in_reach

WARM_UP = 50  # reacting steps, from which a sheep's type is scored
FEWEST_CROWDED = 10  # of them, if its label hangs on its separation
SCORES = ("situation_accuracy", "type_accuracy", "scenario_accuracy")
ERRORS = tuple(f"{trait}_error" for trait in TRAITS)


def reacting_steps(sheep: Array, dogs: Array, world: World) -> Array:
    """For (T, N) and (T, D) points: the sheep moved into this frame while it sensed a dog, and
    was clear of every wall."""
    start, end, ground = sheep[:-1], sheep[1:], world.ground
    reacted = np.zeros(sheep.shape, bool)
    reacted[1:] = (np.abs(end - start) > EPS) & in_reach(start, dogs[:-1], world)
    reacted[1:] &= ground.clear(start) & ground.unhindered(start, end)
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


def situation_accuracy(found: Array, true: Array) -> float:
    """Over the frames in which the dogs' modes count as some situation."""
    return mean((found == true)[true != UNSEEN])


def can_be_known(truth: Truth, frames: Array, n_reacted: Array, n_crowded: Array) -> Array:
    """(frames, N). Only crowding shows a sheep's separation, so only crowding tells a type from
    its twin, or shows that a sheep is none of the types."""
    has_twin = twins(np.array(list(truth.known.values()))).sum(axis=1) > 1
    hangs = np.isin(truth.kinds_at(frames), [*np.array(list(truth.known))[has_twin], UNFAMILIAR])
    return (n_reacted >= WARM_UP) & (~hangs | (n_crowded >= FEWEST_CROWDED))


class Scores:
    """A Report beside the truth, window by window. `tracks` are the true ones, without noise."""

    def __init__(self, report: Report, truth: Truth, tracks: Tracks | None = None) -> None:
        truth, ends = truth.as_known_to(report.recogniser.kinds), report.window_ends
        self.report, self.truth = report, truth
        self.found = np.array(report.recogniser.labels)[report.kinds]  # (windows, sheep)
        self.true, self.right = truth.kinds_at(ends), truth.accepts(self.found, ends)
        self.n_reacted = reacted(tracks or report.tracks).cumsum(axis=0)  # (frames, sheep)
        self.n_crowded = report.findings.checks["n_crowded"]  # (windows, sheep)
        self.scored = can_be_known(truth, ends, self.n_reacted[ends], self.n_crowded)
        self.flock_scored = self.scored.all(axis=1)

    @cached_property
    def true_scenarios(self) -> Array:
        """By the labels that are right, and by the truth for the rest."""
        kinds = tuple(self.report.recogniser.kinds)
        known = scenario_counts(kinds, self.true.shape[1])
        labels = np.where(self.right & (self.found != UNKNOWN), self.found, self.true)
        counts = (Counter[str](row) for row in labels.tolist())
        keys = ((*(count[kind] for kind in kinds), count[UNFAMILIAR]) for count in counts)
        return np.array([known.get(key, NO_SCENARIO) for key in keys], object)

    def shares(self) -> dict[str, float]:
        """Shares that are right. A share of nothing is NaN."""
        situations = situation_accuracy(self.report.findings.situation, self.truth.situation_codes)
        scenarios = self.report.scenarios["scenario"].to_numpy() == self.true_scenarios
        shares = situations, self.right[self.scored], scenarios[self.flock_scored]
        return dict(zip(SCORES, map(mean, shares), strict=True))


def trait_errors(report: Report, truth: Truth) -> dict[str, float]:
    """Each trait's mean absolute error in the last window, over the sheep for which it is given."""
    true = truth.weights_at(report.window_ends[-1:])
    errors = np.abs(report.findings.traits[-1:, :, 0] - true).reshape(-1, len(TRAITS)).T
    return {name: mean(each[~np.isnan(each)]) for name, each in zip(ERRORS, errors, strict=True)}
