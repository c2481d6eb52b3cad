"""What each animal could know at a frame, from that frame and earlier ones alone."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import Array, divide

N_NEAREST = 8
MEMORY = 3  # reactions over which a steady velocity is taken


class Paths(NamedTuple):
    """A recording: (T, N) animals, (T, D) dogs, and each animal's (N,) number in the fit."""

    flock: Array
    dogs: Array
    animals: Array


class Clock(NamedTuple):
    """A horizon of `span` steps of `dt`. A finer recording has `stride` frames to such a step."""

    span: int
    dt: float
    stride: int = 1

    @property
    def horizon(self) -> float:
        return self.span * self.dt

    @property
    def reaction(self) -> int:
        """The steps over which traits are read: half a horizon, since within a whole one they mix.

        It is not fitted, or the traits of two recordings could not be compared.
        """
        return (self.span + 1) // 2

    @property
    def lags(self) -> list[int]:
        """The numbers of steps over which velocities are taken, rising."""
        slow = (round(share * self.span) for share in (0.5, 0.75, 1, 1.5, 2, MEMORY))
        return sorted({*range(1, 7), *slow, self.reaction, MEMORY * self.reaction} - {0})


class Senses:
    """At F frames of a recording. What cannot be sensed is zero.

    Attributes:
        here: (F, N) positions, NaN where missing.
        velocities: (lags, F, N), over each of the clock's lags.
        recent, steady: (F, N) velocities over one reaction, and over `MEMORY` of them.
        course: (F, N) velocities over one horizon.
        moved: (F, N) displacements in the last reaction.
        offsets: (F, N, N_NEAREST) to the nearest others, nearest first.
        from_dogs: (F, N, D) from each dog.
        dog_velocities: (lags, F, D).
    """

    def __init__(self, paths: Paths, frames: Array, clock: Clock) -> None:
        self.here = paths.flock[frames]
        self.present = np.isfinite(self.here)
        self.velocities = _velocities(paths.flock, frames, clock)
        self.recent = self.velocities[clock.lags.index(clock.reaction)]
        self.steady = self.velocities[clock.lags.index(MEMORY * clock.reaction)]
        self.course = self.velocities[clock.lags.index(clock.span)]
        self.moved = self.recent * clock.reaction * clock.dt
        self._nearest = _nearest(self.here)
        self._found = self._nearest < self.here.size
        self.offsets = self.to_nearest(self.here)
        dogs = paths.dogs[frames]
        for lag in clock.lags[: clock.lags.index(clock.span) + 1]:  # a dog outlasts a short gap
            dogs = np.where(np.isnan(dogs), at(paths.dogs, frames - lag * clock.stride), dogs)
        self.from_dogs = or_zero(self.here[..., None] - dogs[:, None])
        self.dog_velocities = _velocities(paths.dogs, frames, clock)

    def among(self, values: Array, count: int | None) -> Array:
        """The mean of (..., F, N) values over each animal's nearest others, or over all others."""
        if count is None:
            others = self.present.sum(axis=1, keepdims=True) - 1
            return (values.sum(axis=-1, keepdims=True) - values) * divide(1, others, 0)
        flat = values.reshape(*values.shape[:-2], -1)
        shares = divide(self._found, self._found[..., :count].sum(axis=-1, keepdims=True), 0)
        total = np.zeros_like(values)
        for rank in range(count):
            total += flat.take(self._nearest[..., rank], axis=-1, mode="clip") * shares[..., rank]
        return total

    def to_nearest(self, places: Array) -> Array:
        """(F, N, N_NEAREST) offsets to the nearest others, if all stood at (F, N) places."""
        return or_zero(np.append(places, np.nan)[self._nearest] - places[..., None])

    def to_centre(self, count: int | None, lead: float = 0) -> Array:
        """(F, N) offsets to the centre of the nearest others, or of all others, once all have kept
        their velocity for `lead` reactions."""
        here = or_zero(self.here + lead * self.moved)
        return (self.among(here, count) - here) * self._found[..., 0]


def or_zero(vectors: Array) -> Array:
    """Unlike `np.nan_to_num`, this clears both parts of a vector of which one is missing."""
    return np.where(np.isnan(vectors), 0, vectors)


def at(points: Array, frames: Array) -> Array:
    """Rows of (T, N) points, which are missing before the first frame and after the last."""
    inside = (frames >= 0) & (frames < len(points))
    return np.where(inside[:, None], points[frames * inside], np.nan)


def _velocities(points: Array, frames: Array, clock: Clock) -> Array:
    """Where a lag's first position is missing, the next shorter lag stands in, or else a longer."""
    here = points[frames]
    found = np.array(
        [(here - at(points, frames - lag * clock.stride)) / (lag * clock.dt) for lag in clock.lags]
    )
    for order in (found, found[::-1]):
        for row in range(1, len(order)):
            np.copyto(order[row], order[row - 1], where=np.isnan(order[row]))
    return or_zero(found)


def _nearest(here: Array) -> Array:
    """(F, N, N_NEAREST) indices into the flattened (F, N) points, or their count for nobody."""
    nearest = np.full((here.size, N_NEAREST), here.size)
    present = np.flatnonzero(np.isfinite(here))
    if len(present):
        # One tree serves all frames, which lie further apart on a third axis than any two animals.
        points = here.ravel()[present]
        width = 2 * np.abs(points - points[0]).max() + 1
        stacked = np.column_stack([points.real, points.imag, present // here.shape[1] * 2 * width])
        tree = KDTree(stacked, balanced_tree=False)
        found = tree.query(stacked, N_NEAREST + 1, distance_upper_bound=width)[1]
        nearest[present] = np.append(present, here.size)[found[:, 1:]]
    return nearest.reshape(*here.shape, N_NEAREST)
