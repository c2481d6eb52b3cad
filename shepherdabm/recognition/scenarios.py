"""The flock's scenario, from the probabilities of each sheep's type.

A scenario fixes how many sheep there are of each type. It scores by how much belief must be given
up to count that many, so a doubtful sheep costs little and a certain one of the wrong type a lot.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, divide, softmax
from shepherdabm.core.kinds import SCENARIOS, UNKNOWN, share_out

NO_SCENARIO = "none"
SCENARIO_LABELS = (*SCENARIOS, NO_SCENARIO, UNKNOWN)
OTHER_MIX = np.log(0.02)  # prior odds of the likeliest other mix, against any one scenario
SUREST = 1e-5  # no sheep's type is taken to be more certain than one minus this


class FlockLabels(NamedTuple):
    """For each of B windows."""

    scenario: Array  # places in SCENARIO_LABELS
    confidence: Array  # NaN where the scenario is unknown
    mixed: Array  # 1, 0, or NaN where it cannot be told


def recognise_flocks(
    probabilities: Array, kinds: tuple[str, ...], traits: Array | None = None
) -> FlockLabels:
    """From (B, N, K + 1) probabilities, NaN before any evidence, with "unfamiliar" last, and
    the (B, N, 2, 4) traits that were measured."""
    _, n_sheep, n_classes = probabilities.shape
    unseen = np.isnan(probabilities[..., 0])
    belief = np.minimum(np.maximum(probabilities, SUREST), 1 - SUREST)
    odds = np.log(belief / (1 - belief))
    odds[unseen] = 0
    # cost[b, n, k]: the log probability given up by calling just the n likeliest sheep type k.
    cost = np.zeros((len(odds), n_sheep + 1, n_classes))
    np.cumsum(np.sort(-odds, axis=1), axis=1, out=cost[:, 1:])
    cost -= cost.min(axis=1, keepdims=True)

    counts, is_mixed, shown_as = _flocks(kinds, n_sheep)
    scores = np.full((len(odds), len(counts) + 1), OTHER_MIX)
    # A sheep that moves between two types is paid for under both.
    scores[:, :-1] = cost[:, counts, np.arange(n_classes)].sum(axis=-1) / -2
    chances = softmax(scores)
    scenarios = chances @ shown_as
    confidence, mixed = scenarios.max(axis=1), chances @ is_mixed

    enough = 2 * (probabilities.max(axis=-1) > 0.6).sum(axis=1) >= n_sheep
    sure = enough & (confidence > 0.6)
    # Unfamiliar sheep may or may not be alike.
    told = enough & (np.abs(mixed - 0.5) > 0.1) & (chances[:, -2] < 0.5)
    if traits is not None and told.any():  # like sheep between two types can get different labels
        told &= (mixed < 0.5) | ~_look_alike(traits, unseen)
    return FlockLabels(
        np.where(sure, scenarios.argmax(axis=1), SCENARIO_LABELS.index(UNKNOWN)),
        np.where(sure, confidence, np.nan),
        np.where(told, mixed > 0.5, np.nan),
    )


def _look_alike(traits: Array, unseen: Array) -> Array:
    """(B,) all sheep with a label have been measured, and none stands out from the flock's mean."""
    values, errors = traits[:, :, 0], traits[:, :, 1] + 0.01
    weight = np.fmax(1 / np.square(errors), 0)  # `fmax` takes NaN for 0, and no trait is negative
    mean = divide(np.fmax(values * weight, 0).sum(axis=1), weight.sum(axis=1))
    stands_out = (np.abs(values - mean[:, None]) > 4 * errors).any(axis=(1, 2))
    return (unseen | ~np.isnan(values[..., 3])).all(axis=1) & ~stands_out


@lru_cache
def scenario_counts(kinds: tuple[str, ...], n_sheep: int) -> dict[tuple[int, ...], str]:
    """Each scenario by its count of each type and, last, of unfamiliar sheep.

    In a very small flock two can have the same counts, and the one with fewer types stands.
    """
    shared = {name: share_out(shares, n_sheep) for name, shares in SCENARIOS.items()}
    by_size = sorted(shared, key=lambda name: -len(SCENARIOS[name]))
    return {(*(shared[name].get(kind, 0) for kind in kinds), 0): name for name in by_size}


@lru_cache
def _flocks(kinds: tuple[str, ...], n_sheep: int) -> tuple[Array, Array, Array]:
    """The flocks that are told apart: the scenarios, then those of one other type, the last of
    which is all unfamiliar. Gives their counts; and for them and for "any other mix", whether each
    is mixed and which label it has."""
    names = dict(scenario_counts(kinds, n_sheep))
    for counts in (n_sheep * np.eye(len(kinds) + 1, dtype=int)).tolist():
        names.setdefault(tuple(counts), NO_SCENARIO)
    counts = np.array(list(names))
    labels = np.array([*names.values(), NO_SCENARIO])
    is_mixed = np.append(counts.max(axis=1) < n_sheep, n_sheep > 1)
    return counts, is_mixed * 1.0, (labels[:, None] == SCENARIO_LABELS[:-1]) * 1.0
