"""Information flow between headings (Liang 2014, 2015; Bai 2017): M33 to M40."""

import numpy as np

from shepherdabm.core.arrays import CACHE, TINY, chunks
from shepherdabm.markers.windows import Values, Windows

NEGLIGIBLE = 1e-12


def flow(windows: Windows) -> Values:
    """Fit turn = f + α·own heading + β·partner's heading, for both ends of every pair.

    The part of the turn that a sheep's own heading explains is taken out first, once per sheep.
    Each pair then needs only three sums, and a perfect fit leaves no rounding error behind.
    """
    n = len(windows.turn)
    heading = windows.turn.cumsum(axis=0) - windows.turn  # unwrapped; its origin drops out
    heading -= heading.sum(axis=0) / n
    turn = windows.turn - windows.turn.sum(axis=0) / n
    variance = np.vecdot(heading.T, heading.T) / n
    own_slope = np.vecdot(turn.T, heading.T) / n / np.maximum(variance, NEGLIGIBLE)
    rest = turn - own_slope * heading
    rest_variance = np.vecdot(rest.T, rest.T) / n

    pairs = windows.moving_pairs  # (2, P); reversed, it gives each end's partner
    covariance, rest_covariance = np.empty(pairs.shape[1]), np.empty(pairs.shape)
    for some in chunks(pairs.shape[1], CACHE // 2 // n):
        partner = heading.take(pairs[::-1, some], axis=1)  # (n, 2, P)
        covariance[some] = np.einsum("tp,tp->p", partner[:, 0], partner[:, 1]) / n
        own_rest = rest.take(pairs[:, some], axis=1)
        rest_covariance[:, some] = np.einsum("tep,tep->ep", own_rest, partner) / n

    own_variance = variance[pairs]
    product = own_variance[0] * own_variance[1]
    determinant = product - covariance**2
    fits = (own_variance.min(axis=0) > NEGLIGIBLE) & (determinant > 1e-9 * product)
    beta = rest_covariance * own_variance / np.where(fits, determinant, np.inf)
    own_variance = np.maximum(own_variance, NEGLIGIBLE)
    rate = beta * covariance / own_variance  # T
    alpha = own_slope[pairs] - rate
    noise = np.maximum(rest_variance[pairs] - beta * rest_covariance, 0) / (2 * own_variance)  # Z

    size = np.abs(rate)
    both = size + noise + TINY
    per_pair = np.array([size / both, rate / (both + np.abs(alpha)), alpha, noise])
    mean, spread = windows.over_partners(per_pair, fits & (both > NEGLIGIBLE))
    return dict(zip((33, 35, 37, 39, 34, 36, 38, 40), (*mean, *spread), strict=True))
