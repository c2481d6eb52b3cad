"""The forces between sheep, found in whichever way is quickest for the flock's size."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import TINY, Array, chunks, to_xy
from shepherdabm.dynamics.masks import any_of, count_of

# Sizes of flock, from which it is quicker to...
BROADCAST_FROM = 32  # broadcast than to index
PARTITION_FROM = 64  # partition a sheep's distances than to sort them
TREE_FROM = 160  # search a tree than to measure every pair
PAIRS = 20_000  # measured at a time; for more, fresh memory would cost more than the sums
_NEARLY_ZERO = np.array(-TINY)


def pull_and_push(
    flock: Array, drawn: Array, n_neighbours: int, radius: Array
) -> tuple[Array, Array]:
    """C and R of (..., N) sheep. C may be left as zero for those that are not `drawn`."""
    m = flock.shape[-1]
    if n_neighbours >= m:
        n_neighbours = m - 1
    if flock.size * m <= PAIRS:
        return _by_distances(flock, flock, drawn, n_neighbours, radius)
    frames, drawn = flock.reshape(-1, m), drawn.reshape(-1, m)
    found = np.empty((2, *frames.shape), complex)
    if m >= TREE_FROM and n_neighbours * 12 < m:
        for frame, points in enumerate(frames):
            found[:, frame] = _by_tree(points, drawn[frame], n_neighbours, radius)
    else:
        for some in chunks(len(frames), PAIRS // m**2):
            for rows in chunks(m, PAIRS // m):
                found[:, some, rows] = _by_distances(
                    frames[some, rows], frames[some], drawn[some, rows], n_neighbours, radius
                )
    return found[0].reshape(flock.shape), found[1].reshape(flock.shape)


def _by_distances(
    own: Array, flock: Array, drawn: Array, n_neighbours: int, radius: Array
) -> tuple[Array, Array]:
    each, other = _pairs(flock.shape)
    offset = flock[other] - own[each]  # (..., own, other); zero from oneself
    distance = abs(offset)
    if any_of(drawn):
        ordered = distance.copy()
        if flock.shape[-1] < PARTITION_FROM:
            ordered.sort()
        else:
            ordered.partition(n_neighbours)
        nearest = distance <= ordered[..., n_neighbours][each]
        pull = np.sign(np.vecdot(nearest.astype(complex), offset))
    else:
        pull = np.zeros(own.shape, complex)

    close = distance < radius
    if count_of(close) == own.size:  # each is close only to itself
        return pull, np.zeros(own.shape, complex)
    weights = close.astype(float) / (_NEARLY_ZERO - distance)
    return pull, np.sign(np.vecdot(weights.astype(complex), offset))


@lru_cache
def _pairs(shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Indices that spread a flock's values down the rows, and along the columns, of its pairs."""
    if len(shape) == 1 and shape[0] < BROADCAST_FROM:
        return tuple(np.indices(shape * 2))
    return np.s_[..., None], np.s_[..., None, :]


def _by_tree(flock: Array, drawn: Array, n_neighbours: int, radius: Array) -> tuple[Array, Array]:
    tree = KDTree(to_xy(flock), balanced_tree=False, compact_nodes=False)
    pull, push = np.zeros((2, len(flock)), complex)
    _, nearest = tree.query(tree.data[drawn], n_neighbours + 1)
    pull[drawn] = (flock[nearest.reshape(-1, n_neighbours + 1)] - flock[drawn, None]).sum(axis=1)
    i, j = tree.query_pairs(np.nextafter(radius, 0), output_type="ndarray").T
    apart = np.sign(flock[i] - flock[j])
    np.add.at(push, i, apart)
    np.subtract.at(push, j, apart)
    return np.sign(pull), np.sign(push)
