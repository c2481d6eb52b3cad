"""Who goes with whom: sheep with like interaction shares (the paper's Algorithm 1)."""

import numpy as np

from shepherdabm.core.arrays import CACHE, Array, chunks, divide

MAX_SHEEP = 2000  # nearly every pair gets an edge


def count_clusters(kinds: Array, n_labels: int) -> Array:
    """For (B, N) labels, the last of which is "unknown": the types recognised, and at least 2."""
    return np.maximum((kinds[..., None] == np.arange(n_labels - 1)).any(axis=1).sum(axis=1), 2)


def association_weights(shares: Array, n_clusters: Array) -> Array:
    """(N, N): in how many of B windows each two sheep fell into one cluster."""
    n_windows, n_sheep = shares.shape
    weights = np.zeros((n_sheep, n_sheep))
    for some in chunks(n_windows, CACHE // n_sheep**2):
        labels = cluster(shares[some], n_clusters[some])
        weights += (labels[:, :, None] == labels[:, None]).sum(axis=0)
    np.fill_diagonal(weights, 0)
    return weights


def association_scores(weights: Array) -> Array:
    """Each sheep's weighted degree, over the sum of all."""
    return divide(weights.sum(axis=1), np.array(weights.sum()))


def strongest_ties(weights: Array, n_each: int = 3) -> list[tuple[int, int, float]]:
    """What a picture has room for: each sheep's heaviest edges, with strengths from 0 to 1."""
    best = np.argsort(-weights, axis=1, kind="stable")[:, :n_each].tolist()
    pairs = {(min(i, j), max(i, j)) for i, row in enumerate(best) for j in row if weights[i, j]}
    sizes = [weights[pair] for pair in pairs] or [0]
    low, span = min(sizes), max(sizes) - min(sizes) + 1
    return [(i, j, float((weights[i, j] - low + 1) / span)) for i, j in sorted(pairs)]


def cluster(values: Array, n_clusters: Array) -> Array:
    """k-means on each row of (B, N) values, with its own k. NaN stays NaN.

    On a line the best clusters are runs of the sorted values, so dynamic programming finds them
    exactly: there is no seed, and the order of the sheep cannot matter.
    """
    n_rows, size = values.shape
    rows, ordered = np.arange(n_rows), np.sort(values.round(12), axis=1)
    sums = np.zeros((2, n_rows, size + 1))
    sums[:, :, 1:] = np.nan_to_num([ordered, ordered**2]).cumsum(axis=-1)
    total, squares = sums[..., None] - sums[..., None, :]  # (B, stop, start)
    length = np.arange(size + 1)[:, None] - np.arange(size + 1)
    scatter = np.where(length >= 0, squares - total**2 / np.maximum(length, 1), np.inf)

    best, starts = scatter[..., 0], []
    for _ in range(n_clusters.max() - 1):
        options = scatter + best[:, None]
        starts.append(options.argmin(axis=-1))
        best = options.min(axis=-1)

    labels, stop = values * 0, (~np.isnan(values)).sum(axis=1)
    for k, start in reversed(list(enumerate(starts, start=2))):
        stop = np.where(k <= n_clusters, start[rows, stop], stop)
        lowest = np.append(ordered, np.full((n_rows, 1), np.inf), axis=1)[rows, stop]
        labels += values.round(12) >= lowest[:, None]
    return labels
