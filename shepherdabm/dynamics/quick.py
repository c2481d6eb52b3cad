"""Stand-ins for NumPy functions whose overhead is many times the work on a small flock."""

import numpy as np

from shepherdabm.core.arrays import Array


def any_of(mask: Array) -> bool:
    return 1 in mask.tobytes()


def all_of(mask: Array) -> bool:
    return 0 not in mask.tobytes()


def pick(values: Array, places: Array) -> Array:
    """`np.take_along_axis` on the last axis, of (..., N) values at (..., K) places."""
    starts = np.arange(0, values.size, values.shape[-1])
    return values.take(starts.reshape(*values.shape[:-1], 1) + places)
