"""Who matters: interaction shares and attention points (the paper's Algorithm 2)."""

import numpy as np

from shepherdabm.core.arrays import EPS, Array, divide

INTERACTION = np.array([15, 23, 24, 31, 33, 35, 37, 39]) - 1


def interaction_shares(markers: Array) -> Array:
    """(..., N) shares, summing to 1, from (..., N, 42) markers.

    NaN for an absent sheep, and for all if none interacts.
    """
    sizes = np.fmax(np.abs(markers[..., INTERACTION]), 0)
    totals = sizes.sum(axis=-2, keepdims=True)
    shares = (sizes / np.where(totals > EPS, totals, np.inf)).sum(axis=-1)
    shares = divide(shares, shares.sum(axis=-1, keepdims=True))
    shares[np.isnan(markers[..., 0])] = np.nan
    return shares


def attention_points(shares: Array, eta: float) -> Array:
    """Scores the fewest sheep whose (..., N) shares reach η. Of equals, the first is taken."""
    order = np.argsort(-shares.round(12), axis=-1, kind="stable")
    ranked = np.take_along_axis(shares, order, axis=-1)
    needed = (ranked.cumsum(axis=-1) - ranked < eta * (1 - EPS)) & (ranked > 0)
    points = np.empty(shares.shape, bool)
    np.put_along_axis(points, order, needed, axis=-1)
    return points
