"""The flock's shape in each frame, as Jadhav et al. (2024) measure it."""

import numpy as np

from shepherdabm.core.arrays import CACHE, EPS, Array, chunks, divide, frames_between

SHAPE = ("spread", "polarisation", "elongation")


def flock_shapes(sheep: Array) -> Array:
    """`flock_shape` in every frame of a run's (T, N) points."""
    shapes = np.empty((len(sheep), len(SHAPE)))
    for some in chunks(len(sheep), CACHE // 4 // sheep.shape[1]):
        before = frames_between(sheep, some.start - 1, some.stop - 1)
        shapes[some] = flock_shape(before, sheep[some])
    return shapes


def flock_shape(before: Array, now: Array) -> Array:
    """(T, 3) spread, polarisation and elongation of (T, N) points, given those a frame earlier.

    Spread is the mean distance to the centre. Polarisation is the length of the mean unit
    step, in which a standing sheep counts as zero. Elongation is the flock's extent along the
    motion of its centre, over its extent across. Missing sheep are left out, and what is
    undefined (the last two, if nobody moves) is NaN.
    """
    present = ~np.isnan(now)
    count = present.sum(axis=1)
    centre = np.where(present, now, 0).sum(axis=1) / np.maximum(count, 1)
    offset = now - centre[:, None]
    spread = divide(np.where(present, np.abs(offset), 0).sum(axis=1), count)

    step = now - before
    moved, followed = np.abs(step) > EPS, (~np.isnan(step)).sum(axis=1)
    step = np.where(moved, step, 0)
    polarisation = divide(np.abs(np.sign(step).sum(axis=1)), followed * moved.any(axis=1))

    drift = step.sum(axis=1)
    turned = offset * np.sign(drift * (np.abs(drift) > EPS * count)).conj()[:, None]
    along, across = (
        np.fmax.reduce(part, axis=1) - np.fmin.reduce(part, axis=1)
        for part in (turned.real, turned.imag)
    )
    return np.array([spread, polarisation, divide(along, across * (across > EPS))]).T
