"""A sheep's place in the flock, as seen from the dog: M7 to M10."""

from functools import lru_cache
from math import ceil, sqrt

import numpy as np

from shepherdabm.core.arrays import (
    CACHE,
    EPS,
    Array,
    chunks,
    divide,
    mean_and_variance,
    to_xy,
)
from shepherdabm.markers.windows import Values, Windows

WEDGE = 128  # sheep whose lines of sight are checked together in a large flock
WEDGES_FROM = 200  # sheep; in a smaller flock it is quicker to check every pair


class Exposures:
    """Situation awareness and predation risk in (T, N) and (T, D) points. Windows that overlap
    share each frame's work."""

    def __init__(self, sheep: Array, dogs: Array, body_radius: float) -> None:
        self._sheep, self._dogs, self._radius = sheep, dogs, body_radius + EPS
        self._by_dog: dict[int, Array] = {}

    def over(self, windows: Windows) -> Values:
        """Each sheep's, with its nearest dog."""
        if not windows.n_dogs:
            return {}
        found = np.empty((4, windows.size))
        for dog in set(windows.nearest_dog[windows.place < windows.n_sheep].tolist()):
            awareness, risk = map(windows.cut, self._in_frames(dog))
            values = *mean_and_variance(awareness), *mean_and_variance(risk)
            np.copyto(found, values, where=windows.nearest_dog == dog)
        return dict(zip((7, 8, 9, 10), found, strict=True))

    def _in_frames(self, dog: int) -> Array:
        """(2, T, N + 1 + D), which are zero for the centre and the dogs."""
        if dog not in self._by_dog:
            n_frames, n_sheep = self._sheep.shape
            from_dog = self._sheep - self._dogs[:, dog, None]
            centre = from_dog.sum(axis=1, keepdims=True) / n_sheep
            found = self._by_dog[dog] = np.zeros((2, n_frames, n_sheep + 1 + self._dogs.shape[1]))
            blockers, crowd = _blockers_and_crowds(from_dog, self._radius)
            found[0, :, :n_sheep] = _situation_awareness(from_dog, centre, blockers)
            found[1, :, :n_sheep] = _predation_risk(from_dog, crowd)
        return self._by_dog[dog]


def _situation_awareness(sheep: Array, centre: Array, blockers: Array) -> Array:
    """For (T, N) sheep and a (T, 1) centre, all measured from the dog."""
    to_centre, centre_to_dog = np.abs(sheep - centre), np.abs(centre)
    divisor = to_centre * centre_to_dog * (np.minimum(to_centre, centre_to_dog) > EPS)
    obstruction = blockers * np.abs(sheep) ** 2
    return divide(divisor, divisor + obstruction, otherwise=1)


def _predation_risk(sheep: Array, crowd: Array) -> Array:
    n_sheep = sheep.shape[1]
    n_bins = ceil(sqrt(n_sheep))
    distance = np.abs(sheep)
    beyond_nearest = distance - distance.min(axis=1, keepdims=True)
    depth = beyond_nearest.max(axis=1, keepdims=True)
    bins = beyond_nearest * (n_bins / np.where(depth > EPS, depth, np.inf))
    order = np.maximum(np.ceil(bins - EPS), 1)  # O
    return n_sheep / (order * crowd)


def _blockers_and_crowds(sheep: Array, radius: float) -> Array:
    """(2, T, N). Θ: how many others stand between each sheep and the dog, which is at the origin.
    And Ω + 1: the sheep within `radius` of each, itself included."""
    n_frames, n_sheep = sheep.shape
    counts = np.empty((2, *sheep.shape))
    if n_sheep < WEDGES_FROM:
        for some in chunks(n_frames, CACHE // 2 // n_sheep**2):
            counts[:, some] = _count_about(sheep[some], sheep[some], radius)
        return counts
    for frame, points in enumerate(sheep):
        counts[:, frame] = _count_by_wedges(points.tobytes(), radius)
    return counts


@lru_cache(maxsize=100)  # a live run comes a window at a time, and most of its frames come again
def _count_by_wedges(frame: bytes, radius: float) -> Array:
    """Seen from the dog, a sheep covers only a narrow angle, so few can matter to any one wedge."""
    points = np.frombuffer(frame, complex)
    bearing, distance = np.angle(points), np.abs(points)
    covered = np.where(distance > radius, np.arcsin(radius / np.maximum(distance, radius)), np.pi)
    order, counts = np.argsort(bearing), np.empty((2, len(points)))
    for some in chunks(len(points), WEDGE):
        wedge = order[some]
        left, right = bearing[wedge[0]], bearing[wedge[-1]]
        opposite = np.abs(np.abs(bearing - (left + right) / 2) - np.pi)  # π less the angle between
        near = opposite + covered >= np.pi - (right - left) / 2 - EPS
        counts[:, wedge] = _count_about(points[wedge], points[near], radius)
    return counts


def _count_about(sheep: Array, others: Array, radius: float) -> tuple[Array, Array]:
    """For each of (..., n) sheep: how many of (..., k) others block it, and how many crowd it."""
    distance = np.abs(sheep)
    sight = np.sign(sheep) + (distance == 0)
    places = np.ones((*others.shape, 3))
    places[..., :2] = to_xy(others)
    # Each other's place from each sheep, (..., k, n): along its line from the dog, and across it.
    along = places @ np.stack([sight.real, sight.imag, -distance], axis=-2)
    across = places[..., :2] @ np.stack([-sight.imag, sight.real], axis=-2)
    squares = np.square(across, out=across)
    blocks = squares <= radius**2
    blocks &= along < -EPS
    blocks &= along > (EPS - distance)[..., None, :]
    squares += np.square(along, out=along)
    return _count(blocks), _count(squares <= radius**2)


def _count(flags: Array) -> Array:
    """Sum (..., k, n) flags over k."""
    return np.add.reduce(flags.view(np.uint8), axis=-2, dtype=np.min_scalar_type(flags.shape[-2]))
