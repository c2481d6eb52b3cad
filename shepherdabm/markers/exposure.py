"""A sheep's place in the flock, as seen from the dog: M7 to M10."""

from math import ceil, sqrt

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import (
    CACHE,
    EPS,
    Array,
    chunks,
    divide,
    mean_and_variance,
    to_xy,
    wrap,
)
from shepherdabm.dynamics.neighbours import TREE_FROM
from shepherdabm.markers.windows import Values, Windows

WEDGE = 96  # sheep whose lines of sight are checked together in a large flock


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
            (n_frames, n_sheep), from_dog = (
                self._sheep.shape,
                self._sheep - self._dogs[:, dog, None],
            )
            centre = from_dog.sum(axis=1, keepdims=True) / n_sheep
            found = self._by_dog[dog] = np.zeros((2, n_frames, n_sheep + 1 + self._dogs.shape[1]))
            found[0, :, :n_sheep] = _situation_awareness(from_dog, centre, self._radius)
            found[1, :, :n_sheep] = _predation_risk(from_dog, self._radius)
        return self._by_dog[dog]


def _situation_awareness(sheep: Array, centre: Array, radius: float) -> Array:
    """For (T, N) sheep and a (T, 1) centre, all measured from the dog."""
    to_centre, centre_to_dog = np.abs(sheep - centre), np.abs(centre)
    divisor = to_centre * centre_to_dog * (np.minimum(to_centre, centre_to_dog) > EPS)
    obstruction = _blockers(sheep, radius) * np.abs(sheep) ** 2
    return divide(divisor, divisor + obstruction, otherwise=1)


def _predation_risk(sheep: Array, radius: float) -> Array:
    n_sheep = sheep.shape[1]
    n_bins = ceil(sqrt(n_sheep))
    distance = np.abs(sheep)
    beyond_nearest = distance - distance.min(axis=1, keepdims=True)
    depth = beyond_nearest.max(axis=1, keepdims=True)
    bins = beyond_nearest * (n_bins / np.where(depth > EPS, depth, np.inf))
    order = np.maximum(np.ceil(bins - EPS), 1)  # O
    return n_sheep / (order * _crowd(sheep, radius))


def _crowd(sheep: Array, radius: float) -> Array:
    """Ω + 1: the sheep within `radius` of each, itself included."""
    n_frames, n_sheep = sheep.shape
    count = np.empty(sheep.shape)
    if n_sheep < TREE_FROM:
        for some in chunks(n_frames, CACHE // 2 // n_sheep**2):
            count[some] = _count(np.abs(sheep[some, :, None] - sheep[some, None]) <= radius)
    else:
        for frame, points in enumerate(to_xy(sheep)):
            tree = KDTree(points, balanced_tree=False, compact_nodes=False)
            pairs = tree.query_pairs(radius, output_type="ndarray")
            count[frame] = 1 + np.bincount(pairs.ravel(), minlength=n_sheep)
    return count


def _blockers(sheep: Array, radius: float) -> Array:
    """Θ: how many others stand between each sheep and the dog, which is at the origin."""
    n_frames, n_sheep = sheep.shape
    count = np.empty(sheep.shape)
    if n_sheep < TREE_FROM:
        for some in chunks(n_frames, CACHE // 2 // n_sheep**2):
            count[some] = _in_the_way(sheep[some], sheep[some], radius)
        return count
    # Seen from the dog, a sheep hides only a narrow angle, so few can block any one wedge.
    for points, counts in zip(sheep, count, strict=True):
        bearing = np.angle(points)
        hidden = np.arcsin(radius / np.maximum(np.abs(points), radius))
        order = np.argsort(bearing)
        for some in chunks(n_sheep, WEDGE):
            wedge = order[some]
            left, right = bearing[wedge[0]], bearing[wedge[-1]]
            outside = np.abs(wrap(bearing - (left + right) / 2)) - (right - left) / 2
            counts[wedge] = _in_the_way(points[wedge], points[outside <= hidden + EPS], radius)
    return count


def _in_the_way(sheep: Array, others: Array, radius: float) -> Array:
    """For each of (..., n) sheep, how many of (..., k) others are on its line to the origin."""
    sight = np.sign(sheep)
    others_xy = to_xy(others)
    along = others_xy @ to_xy(sight).mT  # (..., k, n)
    across = others_xy @ to_xy(1j * sight).mT
    blocks = np.abs(across, out=across) <= radius
    blocks &= along > EPS
    blocks &= along < np.abs(sheep)[..., None, :] - EPS
    return _count(blocks)


def _count(flags: Array) -> Array:
    """Sum (..., k, n) flags over k."""
    return np.einsum("...kn->...n", flags.view(np.uint8), dtype=np.min_scalar_type(flags.shape[-2]))
