"""A sheep's distances to its partners: M17 to M20."""

import numpy as np

from shepherdabm.core.arrays import CACHE, chunks, divide, mean_and_variance
from shepherdabm.markers.windows import Values, Windows


def distances(windows: Windows) -> Values:
    """Distance to partners, over all frames and partners."""
    per_pair = np.empty((4, 2, windows.pairs.shape[1]))  # the same for both ends
    for some in chunks(windows.pairs.shape[1], CACHE // 2 // len(windows.position)):
        i, j = windows.pairs[:, some]
        apart = np.abs(windows.position.take(i, axis=1) - windows.position.take(j, axis=1))
        summary = *mean_and_variance(apart), apart.max(axis=0), apart.min(axis=0)
        per_pair[:, :, some] = np.array(summary)[:, None]
    mean, variance, furthest, nearest = per_pair.reshape(4, -1)

    owner = windows.pairs.ravel()
    share = divide(1.0, np.bincount(owner, minlength=windows.size))
    m: Values = {17: np.bincount(owner, mean, windows.size) * share}
    m[18] = np.bincount(owner, variance + (mean - m[17][owner]) ** 2, windows.size) * share
    m[19], m[20] = np.full((2, windows.size), np.nan)
    np.fmax.at(m[19], owner, furthest)
    np.fmin.at(m[20], owner, nearest)
    return m
