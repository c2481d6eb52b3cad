"""The neighbour count and the separation radius, each found in turn with the other held."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.recognition.worlds.bounds import Bounds
from shepherdabm.recognition.worlds.sample import Sample
from shepherdabm.recognition.worlds.weights import fit_weights, log_density, rough_weights

AS_LIKELY = 5.0  # log odds within which the steps do not tell two values apart
CROWDED = np.r_[0.001, 0.004, 0.015, 0.05:1:0.1, 0.99]  # shares of steps, for first radii
MOST_CLOSE = 24  # neighbours within r_a
FIRST_COUNTS, ROUNDS = 30, 5
NO_COHESION, NO_SEPARATION = 0.03, 0.1  # of all four weights


class Neighbourhood(NamedTuple):
    n_neighbours: int | None  # None is the model's share of each flock, where flocks differ in size
    as_likely: tuple[int, int]  # the least and greatest counts that the steps allow
    separation: Bounds
    forces: Array  # (W, K, 4)
    weights: Array  # (W, 4) in units of the noise


def fit_neighbourhood(sample: Sample, usual: Array) -> Neighbourhood:
    """`usual` is the model's default count for each witness."""
    counts, radius = _first_guess(sample, usual)
    for _ in range(ROUNDS):
        forces, before = sample.forces(counts, radius), (counts, radius)
        weights = fit_weights(forces, sample.taken)
        counts, as_likely = _best_counts(sample, forces, weights, counts, usual)
        forces = sample.forces(counts, radius)
        separation = _best_radius(sample, forces, _with_a_push(weights, forces))
        radius = separation.value
        if (counts == before[0]).all() and radius == before[1]:
            break
    if np.median(weights[:, 1] / weights.sum(axis=1)) < NO_COHESION:
        counts, as_likely = np.zeros_like(counts), (0, 0)
    forces = sample.forces(counts, radius)
    count = None if np.ptp(counts) else int(counts[0])
    return Neighbourhood(count, as_likely, separation, forces, fit_weights(forces, sample.taken))


def _first_guess(sample: Sample, usual: Array) -> tuple[Array, float]:
    n_steps, most = sample.taken.sum(axis=1), sample.distance.shape[-1]
    nearest = sample.distance[..., 0]
    radii = np.quantile(nearest[np.isfinite(nearest)], CROWDED)
    tried = np.unique(np.r_[1 : min(most, 8) + 1, np.linspace(1, most, FIRST_COUNTS)].astype(int))
    choices = [usual, *(np.full_like(usual, count) for count in tried)]

    def misfit(forces: Array) -> float:
        return n_steps @ rough_weights(forces)[1]

    counts = usual
    for _ in range(2):
        radius = min(radii, key=lambda radius: misfit(sample.forces(counts, radius)))
        forces, misfits = sample.forces(counts, radius), []
        for choice in choices:
            forces[..., 1] = sample.pulls[np.arange(len(choice)), :, choice]
            misfits.append(misfit(forces))
        counts = choices[np.argmin(misfits)]
    return counts, radius


def _best_counts(
    sample: Sample, forces: Array, weights: Array, counts: Array, usual: Array
) -> tuple[Array, tuple[int, int]]:
    """Among those near the present ones."""
    most, witnesses = sample.distance.shape[-1], np.arange(len(counts))
    rest = np.vecdot(weights[:, None] * (1, 0, 1, 1), forces)
    reach = max(most // FIRST_COUNTS, 8)
    tried = np.arange(max(counts[0] - reach, 1), min(counts[0] + reach, most) + 1)
    choices = [usual, *(np.full_like(usual, count) for count in tried)]
    pulls = (weights[:, 1, None] * sample.pulls[witnesses, :, each] for each in choices)
    scores = np.array([log_density(rest + pull)[sample.taken].sum() for pull in pulls])
    best = choices[scores.argmax()]
    close = np.append(tried[scores[1:] > scores.max() - AS_LIKELY], best[0])
    return best, (int(close.min()), int(close.max()))


def _with_a_push(weights: Array, forces: Array) -> Array:
    """If the sheep within the present radius hardly push apart, it is too wide, and weights with
    no separation would make any other look as good."""
    n_crowded = np.count_nonzero(forces[..., 2], axis=1)
    if n_crowded @ (weights[:, 2] / weights.sum(axis=1)) >= NO_SEPARATION * n_crowded.sum():
        return weights
    weights = weights.copy()
    weights[:, 2] = weights[:, 1] + weights[:, 3]
    return weights


def _best_radius(sample: Sample, forces: Array, weights: Array) -> Bounds:
    """As the radius grows past each distance, one more neighbour pushes in one step."""
    rest = np.vecdot(weights[:, None] * (1, 1, 0, 1), forces)[..., None]
    pushes = weights[:, 2, None, None] * sample.pushes[..., : MOST_CLOSE + 1]
    gains, distance = np.diff(log_density(rest + pushes)), sample.distance[..., :MOST_CLOSE]
    known = np.isfinite(distance) & (distance > 0)
    order = distance[known].argsort()
    edges = np.r_[0, distance[known][order], np.inf]
    scores = np.r_[0, gains[known][order].cumsum()]
    close = np.flatnonzero(scores > scores.max() - AS_LIKELY)
    return Bounds(edges[close[0]], edges[close[-1] + 1])
