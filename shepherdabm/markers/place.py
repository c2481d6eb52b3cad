"""A sheep's place in the flock: M7 to M10 and M17 to M20."""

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


def exposure(windows: Windows, body_radius: float) -> Values:
    """Situation awareness and predation risk, each sheep's with its nearest dog. Windows that
    overlap share each frame's work."""
    n_sheep, found = windows.n_sheep, np.empty((4, windows.size))
    for dog in set(windows.nearest_dog[windows.place < n_sheep].tolist()):
        from_dog = windows.frames - windows.frames[:, n_sheep + 1 + dog, None]
        sheep, centre = from_dog[:, :n_sheep], from_dog[:, n_sheep, None]
        awareness, risk = np.zeros((2, *from_dog.shape))
        awareness[:, :n_sheep] = _situation_awareness(sheep, centre, body_radius + EPS)
        risk[:, :n_sheep] = _predation_risk(sheep, body_radius + EPS)
        values = *mean_and_variance(windows.cut(awareness)), *mean_and_variance(windows.cut(risk))
        np.copyto(found, values, where=windows.nearest_dog == dog)
    return dict(zip((7, 8, 9, 10), found, strict=True))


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
    return np.einsum("...kn->...n", flags.astype(np.int16))
