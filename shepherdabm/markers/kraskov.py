"""Kraskov, Stögbauer and Grassberger's estimator of information (2004, algorithm 1)."""

from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma

from shepherdabm.core.arrays import EPS, Array

N_NEIGHBOURS = 4
JITTER = 1e-8


def kraskov(source: Any, target: Any, past: Any = None) -> Array:
    """Local I(source; target | past) in bits, or I(source; target) with no `past`.

    The arrays have one shape, which the result keeps. Each is standardised and given seeded
    noise of 1e-8, because ties ruin the estimate. A constant array gives zeros, and fewer than
    five samples give NaN.
    """
    shape = np.shape(source)
    columns = np.array([np.ravel(a) for a in (source, target, past) if a is not None], float)
    n_samples = columns.shape[1]
    if n_samples <= N_NEIGHBOURS:
        return np.full(shape, np.nan)
    spread = columns.std(axis=1, keepdims=True)
    if (spread <= EPS).any():
        return np.zeros(shape)
    columns = (columns - columns.mean(axis=1, keepdims=True)) / spread
    columns += np.random.default_rng(0).normal(0, JITTER, columns.shape)

    tree = KDTree(columns.T, balanced_tree=False)
    radius = np.empty(n_samples)
    in_tree_order = tree.data[tree.indices]  # near queries follow one another, which is quicker
    radius[tree.indices] = tree.query(in_tree_order, [N_NEIGHBOURS + 1], p=np.inf)[0][:, 0]
    # Shrunk by more than rounding and less than the jitter: only strictly nearer points count.
    radius -= np.minimum(1e-14 * (1 + np.abs(columns).max(axis=0)), radius / 2)
    x, y, *given = (_Axis(column, radius) for column in columns)

    # Every count includes the point itself, which is the formula's "+ 1".
    if given:
        p = given[0]
        counts = p.count_with(x), p.count_with(y), p.stop - p.start
    else:
        counts = x.stop - x.start, y.stop - y.start, np.array(n_samples)
    local = digamma(N_NEIGHBOURS) - digamma(counts[0]) - digamma(counts[1]) + digamma(counts[2])
    return local.reshape(shape) / np.log(2)


class _Axis:
    """One column in sorted order, with the span of ranks that lies within each point's radius."""

    def __init__(self, column: Array, radius: Array) -> None:
        self.order = np.argsort(column)
        self.rank = np.empty_like(self.order)
        self.rank[self.order] = np.arange(len(column))
        ordered, radius = column[self.order], radius[self.order]
        self.start = ordered.searchsorted(ordered - radius)[self.rank]
        self.stop = ordered.searchsorted(ordered + radius, "right")[self.rank]

    def count_with(self, other: "_Axis") -> Array:
        """How many points lie within each point's radius on both axes.

        This is a wavelet matrix: the other axis's ranks are sorted by one bit at a time, highest
        first, while each span follows the ranks that still share their upper bits with its
        bound. Those that fall below the bound are counted as they part from it.
        """
        ranks = other.rank[self.order]
        n_points = len(ranks)
        bounds = np.concatenate([other.stop, other.start])
        spans = np.tile([self.start, self.stop], 2)  # (2, 2n)
        below = np.zeros(2 * n_points, int)
        places = np.arange(n_points + 1)
        moved = np.zeros((2, n_points + 1), int)  # where a place goes, if its bit is 0 or 1
        for bit in reversed(range(n_points.bit_length())):
            clear = (ranks >> bit) & 1 == 0
            np.cumsum(clear, out=moved[0, 1:])
            moved[1] = moved[0, -1] + places - moved[0]
            is_set = (bounds >> bit) & 1
            width = spans[1] - spans[0]
            spans = moved.take(spans + is_set * (n_points + 1))
            below += is_set * (width - spans[1] + spans[0])
            ranks = np.concatenate([ranks.compress(clear), ranks.compress(~clear)])
        return below[:n_points] - below[n_points:]
