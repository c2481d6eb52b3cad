"""Headings compared at a delay, for every two animals (Nagy et al. 2010)."""

from collections.abc import Sequence

import numpy as np

from shepherdabm.core.arrays import EPS, Array, divide

FEWEST_STEPS = 10  # in which both move

Paths = Sequence[Array]  # (T,) points for each of N animals; as views, they copy no tracks


def headings(paths: Paths) -> Array:
    """(N, T - 1) unit steps of the paths: zero where an animal stands or is missing."""
    found = np.zeros((len(paths), len(paths[0]) - 1), np.complex64)
    for heading, path in zip(found, paths, strict=True):
        step = np.diff(path)
        heading[:] = np.sign(np.where(np.abs(step) > EPS, step, 0))
    return found


def lagged_products(series: Array, lag: int) -> Array:
    """(N, N) sums over time of one of (N, T) series times another, `lag` steps later."""
    return series[:, : series.shape[1] - lag] @ series[:, lag:].T


def best_lags(paths: Paths, max_lag: int) -> tuple[Array, Array]:
    """For each two animals: the lag, of either sign, at which the second one's heading
    best matches the first one's, and the mean cosine between them there."""
    heading = headings(paths)
    xy = heading.view(np.float32)  # (N, 2 (T - 1)), so that a product of rows is a sum of cosines
    moves = (heading != 0).astype(np.float32)
    best, peak = np.zeros((len(xy), len(xy)), int), np.full((len(xy), len(xy)), -np.inf)
    for lag in range(max_lag + 1):
        counts = lagged_products(moves, lag)
        ahead = divide(lagged_products(xy, 2 * lag), counts * (counts >= FEWEST_STEPS), -1)
        for signed, match in ((lag, ahead), (-lag, ahead.T)):
            best[match > peak] = signed
            np.maximum(peak, match, out=peak)
    return best, np.minimum(peak, 1)
