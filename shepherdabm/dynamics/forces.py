"""Which way each force points, and where a dog aims: written once, for herd and observer.

Points are complex numbers (see `arrays`). A flock is (..., N): one frame or many.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import CACHE, TINY, Array, chunks, to_xy
from shepherdabm.core.geometry import Ground
from shepherdabm.core.world import World

BERTH = 5  # times r_a: how far a flock is driven wide of a corner
TREE_FROM = 160  # sheep; in a smaller flock it is quicker to measure every pair
_NEARLY_ZERO = np.array(-TINY)


class Forces(NamedTuple):
    """Unit directions for each sheep, zero where the force does not act."""

    to_neighbours: Array  # C
    from_neighbours: Array  # R
    from_dog: Array  # S
    senses_dog: Array


def directions(flock: Array, dogs: Array, world: World, out_of_play: Array | None = None) -> Forces:
    """The forces on a (..., N) flock from itself and from (..., D) dogs, which may be missing.

    Sheep that are out of play, because they are penned or missing, neither feel nor exert any.
    """
    n_neighbours, radius = world.neighbours(flock.shape[-1]), world.arrays.separation_radius
    if dogs.shape[-1] == 1:  # the same as below, in a third of the time
        away = flock - dogs
        senses = abs(away) < world.arrays.sensing_radius
    else:
        each = flock[..., None] - dogs[..., None, :]
        near = np.abs(each) < world.sensing_radius
        away, senses = np.sign(np.where(near, each, 0)).sum(axis=-1), near.any(axis=-1)

    if out_of_play is None or not np.count_nonzero(out_of_play):
        pull, push = _pull_and_push(flock, n_neighbours, radius)
    else:
        pull, push = np.zeros(flock.shape, complex), np.zeros(flock.shape, complex)
        for free in _with_as_many(in_play := ~out_of_play):
            pull[free], push[free] = _pull_and_push(flock[free], n_neighbours, radius)
        senses &= in_play
    aloof = ~senses
    pull[aloof] = away[aloof] = 0j
    return Forces(np.sign(pull), np.sign(push), np.sign(away), senses)


def by_rank(offsets: Array) -> tuple[Array, Array, Array]:
    """For (..., M) offsets from a sheep to the others, NaN if out of play: their distances in
    order, and (..., M + 1) C and R if the nearest 0, 1, 2 and so on are the ones that count."""
    ordered = np.take_along_axis(offsets, np.abs(offsets).argsort(), axis=-1)
    distance = np.where(np.isnan(ordered), np.inf, np.abs(ordered))
    ordered = np.insert(np.nan_to_num(ordered), 0, 0, axis=-1)
    pulls, pushes = ordered.cumsum(axis=-1), -np.sign(ordered).cumsum(axis=-1)
    for rank in range(distance.shape[-1] - 1, 0, -1):  # sheep on one spot count together
        tied = distance[..., rank - 1] == distance[..., rank]
        np.copyto(pulls[..., rank], pulls[..., rank + 1], where=tied)
    return distance, np.sign(pulls), np.sign(pushes)


def collecting_point(centre: Any, stray: Any, separation_radius: float) -> Any:
    """Just beyond the stray, as seen from the flock's centre."""
    outward = stray - centre
    return stray + separation_radius * outward / (abs(outward) + TINY)


def driving_point(
    centre: Any, goal: complex, n_free: Any, separation_radius: float, ground: Ground
) -> Any:
    """Behind the flock, as seen from the next bend of its shortest way to the goal."""
    behind = centre - ground.towards(centre, goal, BERTH * separation_radius)
    return centre + separation_radius * n_free**0.5 * behind / (abs(behind) + TINY)


def _with_as_many(free: Array) -> list[Any]:
    """Indices that gather flocks with equally many free sheep into one array.

    Leaving the others out, where giving them no weight would be simpler, keeps every sum the same
    to the last bit in any batch.
    """
    if free.ndim == 1:
        return [free] if np.count_nonzero(free) else []
    counts = free.sum(axis=-1, keepdims=True)
    return [
        tuple(places.reshape(-1, count) for places in np.nonzero(free & (counts == count)))
        for count in np.unique(counts[counts > 0])
    ]


def _pull_and_push(flock: Array, n_neighbours: int, radius: Array) -> tuple[Array, Array]:
    """Sums of the offsets to the nearest neighbours, and of unit offsets from the close ones."""
    m = flock.shape[-1]
    n_neighbours = min(n_neighbours, m - 1)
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
    own: Array, flock: Array, n_neighbours: int, radius: Array
) -> tuple[Array, Array]:
    offset = flock[..., None, :] - own[..., None]  # (..., own, other); zero from oneself
    distance = abs(offset)
    ordered = distance.copy()
    ordered.sort()
    nearest = distance <= ordered[..., n_neighbours, None]
    pull, close = np.vecdot(nearest, offset), distance < radius
    if np.count_nonzero(close) == own.size:  # each is close only to itself
        return pull, np.zeros(own.shape, complex)
    return pull, np.vecdot(close / (_NEARLY_ZERO - distance), offset)


def _by_tree(flock: Array, n_neighbours: int, radius: Array) -> tuple[Array, Array]:
    tree = KDTree(to_xy(flock), balanced_tree=False, compact_nodes=False)
    _, nearest = tree.query(tree.data, n_neighbours + 1)
    pull = (flock[nearest.reshape(len(flock), -1)] - flock[:, None]).sum(axis=1)
    i, j = tree.query_pairs(np.nextafter(radius, 0), output_type="ndarray").T
    apart = np.sign(flock[i] - flock[j])
    push = np.zeros_like(flock)
    np.add.at(push, i, apart)
    np.subtract.at(push, j, apart)
    return pull, push
