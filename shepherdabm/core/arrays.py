"""Small array tools.

Inside the package a point or a direction is one complex number, x + iy. Its length is
`np.abs`, its unit vector is `np.sign` (zero for zero), and `a.conj() * b` holds the dot product
of a and b in its real part and their cross product in its imaginary part.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

EPS = 1e-9  # lengths and angles this close are equal, so that rounding flips no result
TINY = 1e-300  # guards a division whose result is then unused or zero
CACHE = 1 << 18  # elements in a working array that still fits the processor's last cache

# glibc gives large arrays back to the system as they are freed, and the next ones must then be paged
# in afresh, which can take a quarter of the time. It stops once it has seen one this large freed.
np.empty(30 * 2**20, np.uint8)


def to_complex(xy: Any) -> Array:
    """(..., 2) coordinates as (...) points."""
    return np.ascontiguousarray(xy, dtype=float).view(complex)[..., 0]


def to_xy(points: Array) -> Array:
    """(...) points as (..., 2) coordinates, sharing their memory."""
    return points[..., None].view(float)


def wrap(angle: Array) -> Array:
    """Map angles to [-π, π). An exact reversal is always -π."""
    turns = angle * (0.5 / np.pi)
    turns += 0.5 + EPS / (2 * np.pi)
    np.floor(turns, out=turns)
    turns *= -2 * np.pi
    turns += angle
    return turns


def divide(top: Any, bottom: Array, otherwise: float = np.nan) -> Array:
    """`top / bottom`, and `otherwise` where `bottom` is not positive."""
    defined = bottom > 0
    return np.where(defined, top / np.where(defined, bottom, 1), otherwise)


def mean_and_variance(values: Array) -> tuple[Array, Array]:
    """Over the first axis, in a third of the time that `mean` and `var` take on small arrays."""
    mean = np.add.reduce(values) / len(values)
    deviation = values - mean
    deviation *= deviation
    return mean, np.add.reduce(deviation) / len(values)


def softmax(scores: Array) -> Array:
    """Log odds along the last axis as probabilities."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def carry_forward(values: Array, fresh: Array, before: Array) -> Array:
    """For (T, N, ...) values, the latest at which (T, N) `fresh` held, or else `before`."""
    latest = np.maximum.accumulate(fresh * np.arange(1, len(values) + 1)[:, None])
    return np.concatenate([before[None], values])[latest, np.arange(values.shape[1])]


def frames_between(points: Array, start: int, stop: int) -> Array:
    """`points[start:stop]`, in which frames before the first are missing."""
    if start >= 0:
        return points[start:stop]
    return np.concatenate([np.full((-start, *points.shape[1:]), np.nan), points[:stop]])


def chunks(count: int, size: int) -> Iterator[slice]:
    """Cut `range(count)` into slices of `size`, or of one if `size` is less."""
    size = max(size, 1)
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def stretches(rows: Array) -> Iterator[slice]:
    """The runs of equal consecutive rows of a 2-D array."""
    cuts = np.flatnonzero((rows[1:] != rows[:-1]).any(axis=1)) + 1
    return (slice(*ends) for ends in pairwise([0, *cuts.tolist(), len(rows)]) if len(rows))


class GrowingArray:
    """An array that grows at its end. Rows once written or filled never change, so views are safe."""

    allocated = 0  # bytes that all of them have taken, since whoever watches that last cleared it

    def __init__(self, shape: tuple[int, ...] = (), dtype: Any = float) -> None:
        self._store = np.empty((0, *shape), dtype)
        self._count = 0

    def __len__(self) -> int:
        return self._count

    def reserve(self, count: int) -> None:
        """Make room for `count` rows in all."""
        if count > len(self._store):
            size = max(count, 2 * len(self._store))
            store = np.zeros((size, *self._store.shape[1:]), self._store.dtype)
            GrowingArray.allocated += store.nbytes
            store[: self._count] = self._store[: self._count]
            self._store = store

    def append(self, row: Any) -> None:
        if self._count == len(self._store):
            self.reserve(self._count + 1)
        self._store[self._count] = row
        self._count += 1

    def extend(self, rows: Any) -> None:
        self.reserve(self._count + len(rows))
        self._store[self._count : self._count + len(rows)] = rows
        self._count += len(rows)

    def grow_to(self, count: int) -> None:
        """Add rows of zeros, to be filled later."""
        self.reserve(count)
        self._count = max(self._count, count)

    def fill(self, places: Array, rows: Any) -> None:
        self._store[places] = rows

    @property
    def array(self) -> Array:
        """The rows so far, read-only."""
        view = self._store[: self._count]
        view.flags.writeable = False
        return view
