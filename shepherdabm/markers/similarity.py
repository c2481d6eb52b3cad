"""How alike two sheep's headings are: M15, M16, M24 and M25."""

from functools import lru_cache

import numpy as np

from shepherdabm.core.arrays import CACHE, Array, chunks
from shepherdabm.markers.windows import Values, Windows


def similarity(windows: Windows) -> Values:
    n_pairs, n_steps, lag_limit = windows.moving_pairs.shape[1], windows.n_steps, windows.lag_limit
    # Padded by the lag limit, so that no lag wraps around.
    spectrum = np.fft.fft(windows.direction.T, n_steps + lag_limit)
    per_pair = np.empty((2, 2, n_pairs))  # the same for both ends
    for some in chunks(n_pairs, CACHE // 4 // (lag_limit + 1)):
        i, j = windows.moving_pairs[:, some]
        per_pair[0, :, some] = _peak_correlation(spectrum, i, j, lag_limit)
        a, b = windows.heading.take(i, axis=1), windows.heading.take(j, axis=1)
        per_pair[1, :, some] = time_warp(a, b, lag_limit) / n_steps
    mean, variance = windows.over_partners(per_pair)
    return {15: mean[0], 16: variance[0], 24: mean[1], 25: variance[1]}


def _peak_correlation(spectrum: Array, i: Array, j: Array, lag_limit: int) -> Array:
    """The largest mean cosine between two heading series, over the lags."""
    product = spectrum.conj().take(i, axis=0)
    product *= spectrum.take(j, axis=0)
    return (_to_lags(spectrum.shape[1], lag_limit) @ product.view(float).T).max(axis=0)


@lru_cache(maxsize=8)
def _to_lags(size: int, lag_limit: int) -> Array:
    """The inverse Fourier transform, cut to the real part at the lags wanted, as a mean."""
    lags = np.arange(-lag_limit, lag_limit + 1)[:, None]
    overlap = size - lag_limit - np.abs(lags)
    return (np.exp(-2j * np.pi * lags * np.arange(size) / size) / (size * overlap)).view(float)


def time_warp(a: Array, b: Array, band: int) -> Array:
    """Dynamic time warping of the (L, P) angles in `a` against those in `b`, within a band.

    The cells (i, j) with equal i + j do not depend on one another, so each such anti-diagonal is
    filled at once, for all pairs. Only the last two are kept. A cell's row is (i - j + band) // 2
    + 1, in which it replaces the cell (i - 1, j - 1); the outer rows stay infinite.
    """
    n_steps, n_pairs = a.shape
    b = b[::-1].copy()  # j falls as i rises
    totals = np.full((2, band + 3, n_pairs), np.inf)
    totals[band % 2, band // 2 + 1] = 0
    near_way, far_way = np.empty((2, band + 1, n_pairs))
    for side, rows, above, left, i, j, size in _anti_diagonals(n_steps, band):
        cost, around = near_way[size], far_way[size]
        np.subtract(a[i], b[j], cost)
        np.abs(cost, cost)
        np.subtract(2 * np.pi, cost, around)
        np.minimum(cost, around, out=cost)
        total, last = totals[side, rows], totals[1 - side]
        np.minimum(total, last[above], out=total)
        np.minimum(total, last[left], out=total)
        total += cost
    return totals[band % 2, band // 2 + 1]


@lru_cache(maxsize=8)
def _anti_diagonals(
    n_steps: int, band: int
) -> list[tuple[int, slice, slice, slice, slice, slice, slice]]:
    """For each anti-diagonal, the slices that `time_warp` reads and writes."""
    plan = []
    for diagonal in range(2 * n_steps - 1):
        first = max(0, diagonal - n_steps + 1, (diagonal - band + 1) // 2)
        count = min(diagonal, n_steps - 1, (diagonal + band) // 2) - first + 1
        row, side = divmod(2 * first - diagonal + band + 2, 2)
        starts = row, row + side - 1, row + side, first, n_steps - 1 - diagonal + first, 0
        rows, above, left, i, j, size = (slice(start, start + count) for start in starts)
        plan.append((side, rows, above, left, i, j, size))
    return plan
