"""Whether animals differ in a trait, and each one's difference, pooled toward the flock."""

from typing import NamedTuple

import numpy as np
from scipy import special  # scipy.stats would slow the start of every command

from shepherdabm.core.arrays import TINY, Array, divide, softmax
from shepherdabm.recognition.rules.responses import Estimate

FEWEST_ANIMALS = 3  # to judge the spread among them; fewer are not pooled
LEAST_ERROR = 1e-12
UNBOUNDED = 1e6  # a spread, in errors, that says nothing of any one animal
MISFIT = 0.15  # of the spread: no true rule has the fitted form, and more data do not mend that
Z = special.ndtri(0.975)


class Pooled(NamedTuple):
    """For one trait.

    Attributes:
        mean, spread: The mean and standard deviation of the animals' true excess.
        difference, margin: (N,) each animal's difference from that, and half its 95% interval.
        p_value: Of the animals all being alike.
    """

    mean: float
    spread: float
    difference: Array
    margin: Array
    p_value: float = np.nan


def margin(estimate: Estimate) -> Array:
    """Half the width of a 95% interval."""
    return special.stdtrit(estimate.freedom, 0.975) * np.sqrt(estimate.variance)


def pool(excess: Estimate, correlations: Array) -> list[Pooled]:
    """The normal hierarchical model of each trait, with flat priors on its mean and spread.

    An animal's errors in its traits are correlated, as are its own velocity and its neighbours'.
    So each trait is pooled alone, and then again less the error that the others point to.
    """
    shown = np.isfinite(excess.value)
    n_shown = shown.sum(axis=0)
    # An excess is measured from the flock's mean, which takes up a part of its error.
    errors = np.maximum(margin(excess) / Z * np.sqrt(divide(n_shown, n_shown - 1, 1)), LEAST_ERROR)
    alone = [_pool(*trait) for trait in zip(excess.value.T, errors.T, strict=True)]
    surprises = np.nan_to_num((excess.value - [each.mean for each in alone]) / errors)
    spreads = np.where(shown, np.array([each.spread for each in alone]) / errors, UNBOUNDED)
    totals = correlations + np.minimum(spreads, UNBOUNDED)[..., None] ** 2 * np.eye(len(alone))
    pooled = []
    for trait, rows in enumerate(shown.T):
        others = np.delete(np.arange(len(alone)), trait)
        ties = correlations[:, trait, others]
        slopes = np.linalg.solve(totals[:, others][..., others], ties[..., None])[..., 0]
        values, doubts = excess.value[:, trait], errors[:, trait]
        again = _pool(
            values - doubts * np.vecdot(slopes, surprises[:, others]),
            doubts * np.sqrt(np.maximum(1 - np.vecdot(slopes, ties), LEAST_ERROR)),
        )
        p_value = _alike(values[rows], doubts[rows], excess.freedom[rows, trait])
        pooled.append(again._replace(p_value=p_value))
    return pooled


def _pool(values: Array, errors: Array) -> Pooled:
    shown = np.isfinite(values)
    difference, variance = np.full((2, len(shown)), np.nan)
    values, errors = values[shown], errors[shown]
    if len(values) >= FEWEST_ANIMALS:
        mean, spread, difference[shown], variance[shown] = _posterior(values, errors)
    else:
        mean, spread = (values.mean() if len(values) else 0.0), np.inf
        difference[shown] = values - mean
        variance[shown] = (errors**2).sum() / 4 if len(values) == 2 else 0
    return Pooled(mean, spread, difference, Z * np.sqrt(variance))


def _alike(values: Array, errors: Array, freedom: Array) -> float:
    """The p value of Cochran's Q, with each t turned into the normal deviate that is as unlikely."""
    if len(values) < 2:
        return np.nan
    centre = np.average(values, weights=errors**-2)
    t = np.abs(values - centre) / errors * special.stdtrit(freedom, 0.975) / Z
    deviates = special.ndtri(np.maximum(special.stdtr(freedom, -t), TINY))
    return special.chdtrc(len(values) - 1, (deviates**2).sum())


def _posterior(values: Array, errors: Array) -> tuple[float, float, Array, Array]:
    """The animals' mean and spread, and the mean and variance of each one's difference from it."""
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
    variance = belief @ (variances + (differences - difference) ** 2 + (MISFIT * spreads) ** 2)
    return belief @ animals.mean(axis=1), np.sqrt(belief @ spreads[:, 0] ** 2), difference, variance
