"""Estimates with 95% intervals. Values that share a seed are not taken to be independent."""

from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import scipy  # whose slow modules load on first use, and so never in a worker

from shepherdabm.core.arrays import Array

Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    """NaN where there is too little to go on."""

    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def named(self, name: str) -> dict[str, float]:
        """As three columns of a table."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@cache
def wilson(n_successes: float, n_runs: float) -> tuple[float, float]:
    if not n_runs:
        return np.nan, np.nan
    return scipy.stats.binomtest(int(n_successes), int(n_runs)).proportion_ci(method="wilson")


@cache
def tango(gained: float, lost: float, n_pairs: int) -> Estimate:
    """A difference of paired proportions, from the shares of pairs that differ each way.

    Tango's score interval keeps its width when no pair differs, where Wald's has none.
    """
    difference = gained - lost

    def score(supposed: float) -> float:
        slope = supposed * (2 - difference) - gained - lost
        root = np.sqrt(max(slope**2 + 8 * lost * supposed * (1 - supposed), 0))
        likeliest_lost = (root - slope) / 4
        variance = (2 * likeliest_lost + supposed * (1 - supposed)) / n_pairs
        return abs(difference - supposed) / np.sqrt(max(variance, 1e-300))

    low, high = (
        scipy.optimize.brentq(lambda supposed: score(supposed) - Z, difference, end)
        if difference != end
        else end
        for end in (-1.0, 1.0)
    )
    return Estimate(difference, low, high)


def success_difference(ours: Array, theirs: Array, seeds: Array) -> Estimate:
    """A seed counts once however many pairs it has, which can only widen the interval."""
    if not len(seeds):
        return Estimate()
    return tango(np.mean(ours > theirs), np.mean(ours < theirs), len(np.unique(seeds)))


def mean(values: Array, seeds: Array) -> Estimate:
    """Student's interval, with the errors of one seed's values added up first."""
    if not len(seeds):
        return Estimate()
    centre = values.mean()
    errors = np.bincount(np.unique(seeds, return_inverse=True)[1], values - centre)
    if (n_seeds := len(errors)) < 2:
        return Estimate(centre)
    error = np.sqrt((errors**2).sum() * n_seeds / (n_seeds - 1)) / len(values)
    half = error * scipy.stats.t.ppf(0.975, n_seeds - 1)
    return Estimate(centre, centre - half, centre + half)


def ratio_of_means(ours: Array, theirs: Array, seeds: Array) -> Estimate:
    """Of positive, paired values, by the delta method on its logarithm."""
    if not len(seeds):
        return Estimate()
    ratio = ours.mean() / theirs.mean()
    _, low, high = mean(ours / ours.mean() - theirs / theirs.mean(), seeds)
    return Estimate(ratio, ratio * np.exp(low), ratio * np.exp(high))
