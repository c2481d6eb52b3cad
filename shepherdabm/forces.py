"""Which way each force points, and where a dog aims: written once, for herd and observer.

Points are complex numbers (see `arrays`). A flock is (..., m): the free sheep of one frame or
of many, with none missing.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.arrays import CACHE, TINY, Array, chunks, to_xy

TREE_FROM = 160  # sheep; in a smaller flock it is quicker to measure every pair


class Forces(NamedTuple):
    """Unit directions for each sheep, zero where the force does not act."""

    to_neighbours: Array  # C
    from_neighbours: Array  # R
    from_dog: Array  # S
    senses_dog: Array


def directions(
    flock: Array, dog: Any, n_neighbours: int, separation_radius: float, sensing_radius: float
) -> Forces:
    """The forces on a (..., m) flock from itself and from a dog that broadcasts against it."""
    n_neighbours = min(n_neighbours, flock.shape[-1] - 1)
    pull, push = _pull_and_push(flock, n_neighbours, separation_radius)
    away = flock - dog
    senses = np.abs(away) < sensing_radius
    return Forces(np.sign(pull * senses), np.sign(push), np.sign(away * senses), senses)


def collecting_point(centre: Any, stray: Any, separation_radius: float) -> Any:
    """Just beyond the stray, as seen from the flock's centre."""
    outward = stray - centre
    return stray + separation_radius * outward / (abs(outward) + TINY)


def driving_point(centre: Any, goal: Any, n_free: Any, separation_radius: float) -> Any:
    """Behind the flock, as seen from the goal."""
    behind = centre - goal
    return centre + separation_radius * n_free**0.5 * behind / (abs(behind) + TINY)


def _pull_and_push(flock: Array, n_neighbours: int, radius: float) -> tuple[Array, Array]:
    """Sums of the offsets to the nearest neighbours, and of unit offsets from the close ones."""
    m = flock.shape[-1]
    if flock.size * m <= CACHE and m < TREE_FROM:
        return _by_distances(flock, flock, n_neighbours, radius)
    frames = flock.reshape(-1, m)
    sums = np.empty((2, *frames.shape), complex)
    if m >= TREE_FROM and n_neighbours * 12 < m:
        for frame, points in enumerate(frames):
            sums[:, frame] = _by_tree(points, n_neighbours, radius)
    else:
        for some in chunks(len(frames), CACHE // m**2):
            for rows in chunks(m, CACHE // m):
                own = frames[some, rows]
                sums[:, some, rows] = _by_distances(own, frames[some], n_neighbours, radius)
    return sums[0].reshape(flock.shape), sums[1].reshape(flock.shape)


def _by_distances(
    own: Array, flock: Array, n_neighbours: int, radius: float
) -> tuple[Array, Array]:
    offset = flock[..., None, :] - own[..., None]  # (..., own, other); zero from oneself
    distance = np.abs(offset)
    ordered = distance.copy()
    ordered.sort()
    nearest = distance <= ordered[..., n_neighbours, None]
    closeness = (distance < radius) / (-TINY - distance)
    return np.vecdot(nearest, offset), np.vecdot(closeness, offset)


def _by_tree(flock: Array, n_neighbours: int, radius: float) -> tuple[Array, Array]:
    tree = KDTree(to_xy(flock), balanced_tree=False, compact_nodes=False)
    _, nearest = tree.query(tree.data, n_neighbours + 1)
    pull = (flock[nearest.reshape(len(flock), -1)] - flock[:, None]).sum(axis=1)
    i, j = tree.query_pairs(np.nextafter(radius, 0), output_type="ndarray").T
    apart = np.sign(flock[i] - flock[j])
    push = np.zeros_like(flock)
    np.add.at(push, i, apart)
    np.subtract.at(push, j, apart)
    return pull, push
