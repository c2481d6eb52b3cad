"""Whether animals differ in a trait, and each one's difference, pooled toward the flock."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from shepherdabm.core.arrays import TINY, Array, softmax
from shepherdabm.recognition.rules.responses import Estimate

FEWEST_ANIMALS = 3  # to judge the spread among them; fewer are not pooled
Z = stats.norm.ppf(0.975)


class Pooled(NamedTuple):
    """For one trait.

    Attributes:
        mean: The animals' mean excess.
        difference, margin: (N,) each animal's difference from that, and half its 95% interval.
        p_value: Of the animals all being alike.
    """

    mean: float
    difference: Array
    margin: Array
    p_value: float


def margin(estimate: Estimate) -> Array:
    """Half the width of a 95% interval."""
    return stats.t.ppf(0.975, estimate.freedom) * np.sqrt(estimate.variance)


def pool(excess: Estimate) -> Pooled:
    """The normal hierarchical model, with flat priors on the animals' mean and their spread."""
    shown = np.isfinite(excess.value)
    difference, margins = np.full((2, len(shown)), np.nan)
    if shown.sum() < 2:
        return Pooled(0.0, np.where(shown, 0, np.nan), np.where(shown, 0, np.nan), np.nan)
    known = Estimate(*(part[shown] for part in excess))
    values, errors = known.value, np.maximum(margin(known) / Z, 1e-9 * np.abs(known.value).max())
    errors = np.maximum(errors, TINY**0.25)
    if len(values) < FEWEST_ANIMALS:
        mean = values.mean()
        difference[shown], margins[shown] = values - mean, Z * errors.mean()
    else:
        mean, difference[shown], variance = _posterior(values, errors)
        margins[shown] = Z * np.sqrt(variance)
    # Cochran's Q, with each t turned into the normal deviate that is as unlikely
    centre = np.average(values, weights=errors**-2)
    t = np.abs(values - centre) / errors * stats.t.ppf(0.975, known.freedom) / Z
    q = (stats.norm.isf(np.maximum(stats.t.sf(t, known.freedom), TINY)) ** 2).sum()
    return Pooled(mean, difference, margins, stats.chi2.sf(q, len(values) - 1))


def _posterior(values: Array, errors: Array) -> tuple[float, Array, Array]:
    """The animals' mean, and the mean and variance of each one's difference from it."""
    typical, n_animals = np.median(errors), len(values)
    spreads = np.geomspace(typical / 50, 5 * max(typical, values.std()), 200)[:, None]
    weights = 1 / (errors**2 + spreads**2)  # (spreads, N)
    precision = weights.sum(axis=1, keepdims=True)
    centre = (weights * values).sum(axis=1, keepdims=True) / precision
    misfit = (weights * (values - centre) ** 2 - np.log(weights)).sum(axis=1, keepdims=True)
    belief = softmax((np.log(spreads) - (misfit + np.log(precision)) / 2)[:, 0])

    kept = weights * spreads**2
    animals = centre + kept * (values - centre)
    differences = animals - animals.mean(axis=1, keepdims=True)
    own = kept * errors**2
    variances = (
        own * (1 - 2 / n_animals)
        + own.mean(axis=1, keepdims=True) / n_animals
        + (kept - kept.mean(axis=1, keepdims=True)) ** 2 / precision
    )
    difference = belief @ differences
    variance = belief @ (variances + (differences - difference) ** 2)
    return belief @ animals.mean(axis=1), difference, variance
