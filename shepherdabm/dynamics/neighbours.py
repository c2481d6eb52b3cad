"""The forces between sheep, found in whichever way is quickest for the flock's size."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import EPS, TINY, Array, chunks, to_xy
from shepherdabm.dynamics.quick import any_of

FEW = 32  # sheep, for whom a call to NumPy costs more than the sums that it does
PARTITION_FROM = 64  # sheep; in a smaller flock it is quicker to sort each one's distances
TREE_FROM = 160  # sheep; in a smaller flock it is quicker to measure every pair
PAIRS = 80_000  # measured at a time, which fit in the cache
_NEARLY_ZERO = np.array(-TINY)


def pull_and_push(
    flock: Array, drawn: Array, n_neighbours: int, radius: Array, all_pushes: bool = True
) -> tuple[Array, Array]:
    """C and R of (..., N) sheep. For those that are not `drawn`, C may be left as zero, and
    without `all_pushes` R too."""
    m = flock.shape[-1]
    if n_neighbours >= m:
        n_neighbours = m - 1
    if m <= FEW and flock.ndim == 1:
        return _of_a_few(flock, drawn, n_neighbours, radius)
    if flock.size == m <= FEW:  # a batch of one
        pull, push = _of_a_few(flock.ravel(), drawn, n_neighbours, radius)
        return pull.reshape(flock.shape), push.reshape(flock.shape)
    if m < TREE_FROM and flock.size * m <= PAIRS:
        return _by_distances(flock, flock, drawn, n_neighbours, radius)
    frames, drawn = flock.reshape(-1, m), drawn.reshape(-1, m)
    found = np.zeros((2, *frames.shape), complex)
    if m >= TREE_FROM and n_neighbours * 12 < m:
        for frame, points in enumerate(frames):
            found[:, frame] = _by_tree(points, drawn[frame], n_neighbours, radius)
    elif m < TREE_FROM and all_pushes:
        for some in chunks(len(frames), PAIRS // m**2):
            block = frames[some]
            found[:, some] = _by_distances(block, block, drawn[some], n_neighbours, radius)
    else:
        found[:, drawn] = _of_some(frames, drawn, True, n_neighbours, radius)
        if all_pushes:
            pushed = _crowded(frames, radius) & ~drawn
            found[:, pushed] = _of_some(frames, pushed, False, n_neighbours, radius)
    return found[0].reshape(flock.shape), found[1].reshape(flock.shape)


def _of_some(frames: Array, chosen: Array, drawn: bool, n_neighbours: int, radius: Array) -> Array:
    """(2, K) C and R of the K `chosen` of (T, N) sheep."""
    frame, own = chosen.nonzero()[0], frames[chosen][:, None]
    found, flags = np.empty((2, *own.shape), complex), np.full(own.shape, drawn)
    with np.errstate():  # which also restores the buffer's size
        np.setbufsize(128)  # or NumPy copies rows to fill its buffer, in thrice the time
        for some in chunks(len(own), PAIRS // frames.shape[1]):
            others = frames if len(frames) == 1 else frames[frame[some]]
            found[:, some] = _by_distances(own[some], others, flags[some], n_neighbours, radius)
    return found[..., 0]


def _crowded(frames: Array, radius: Array) -> Array:
    crowded = np.zeros(frames.shape, bool)
    for flags, flock in zip(crowded, frames, strict=True):
        flags[_tree(flock).query_pairs(radius + EPS, output_type="ndarray")] = True
    return crowded


def _by_distances(
    own: Array, flock: Array, drawn: Array, n_neighbours: int, radius: Array
) -> tuple[Array, Array]:
    offset = flock[..., None, :] - own[..., None]  # (..., own, other); zero from oneself
    distance = abs(offset)
    pull = np.zeros(own.shape, complex)
    if any_of(drawn):
        ordered, reach = distance[drawn], np.zeros(own.shape)
        if flock.shape[-1] < PARTITION_FROM:
            ordered.sort()
        else:
            ordered.partition(n_neighbours)
        reach[drawn] = ordered[:, n_neighbours]
        pull = np.vecdot(distance <= reach[..., None], offset)

    close, weights = np.flatnonzero(distance < radius), np.zeros(offset.shape, complex)
    weights.put(close, 1 / (_NEARLY_ZERO - distance.take(close)))
    return np.sign(pull), np.sign(np.vecdot(weights, offset))


def _of_a_few(flock: Array, drawn: Array, n_neighbours: int, radius: Array) -> tuple[Array, Array]:
    """The sums of `_by_distances`, to the last bit, with no call that must broadcast or convert."""
    own, other = _pairs(len(flock))
    offset = flock[other] - flock[own]
    distance = abs(offset)
    if any_of(drawn):
        ordered = distance.copy()
        ordered.sort()
        nearest = distance <= ordered[:, n_neighbours][own]
        pull = np.sign(np.vecdot(nearest.astype(complex), offset))
    else:
        pull = np.zeros(len(flock), complex)

    close = distance < radius
    if close.tobytes().count(True) == len(flock):  # each is close only to itself
        return pull, np.zeros(len(flock), complex)
    weights = close.astype(float) / (_NEARLY_ZERO - distance)
    return pull, np.sign(np.vecdot(weights.astype(complex), offset))


@cache
def _pairs(n_sheep: int) -> tuple[Array, ...]:
    return tuple(np.indices((n_sheep, n_sheep)))


def _by_tree(flock: Array, drawn: Array, n_neighbours: int, radius: Array) -> tuple[Array, Array]:
    tree = _tree(flock)
    pull, push = np.zeros((2, len(flock)), complex)
    _, nearest = tree.query(tree.data[drawn], n_neighbours + 1)
    pull[drawn] = (flock[nearest.reshape(-1, n_neighbours + 1)] - flock[drawn, None]).sum(axis=1)
    i, j = tree.query_pairs(np.nextafter(radius, 0), output_type="ndarray").T
    apart = np.sign(flock[i] - flock[j])
    np.add.at(push, i, apart)
    np.subtract.at(push, j, apart)
    return np.sign(pull), np.sign(push)


def _tree(flock: Array) -> KDTree:
    return KDTree(to_xy(flock), balanced_tree=False, compact_nodes=False)
