"""How far each animal's heading runs ahead of the rest's, pooled over all of its pairs."""

from typing import NamedTuple

import numpy as np
from scipy import special

from shepherdabm.core.arrays import EPS, Array, divide
from shepherdabm.core.progress import stopwatch
from shepherdabm.markers.leading import Paths, headings

CONFIDENCE = 0.95
MOST_BLOCKS = 20
LAGS_PER_BLOCK = 2.5  # a block's least length, so that one block says little of the next


class LeadScores(NamedTuple):
    """A value for each animal, which is NaN if it moves too seldom with the others."""

    score: Array
    low: Array
    high: Array


def lead_scores(paths: Paths, max_lag: int) -> LeadScores:
    """The mean cosine between an animal's heading and the others' later ones,
    less that with their earlier ones. A lag's weight falls evenly to nothing after `max_lag`."""
    n_frames = len(paths[0])
    max_lag = min(max_lag, (n_frames - 1) // 4)
    if not max_lag:
        return LeadScores(*np.full((3, len(paths)), np.nan))
    n_blocks = int(np.clip(n_frames / (LAGS_PER_BLOCK * max_lag), 2, MOST_BLOCKS))
    with stopwatch("scoring leads"):
        heading = headings(paths)
        ahead, behind = _matches(heading, max_lag, n_blocks)
        n_pairs = _matches(heading != 0, max_lag, n_blocks).mean(axis=0)  # in which both move
    lead, total = ahead - behind, n_pairs.sum(axis=1)  # (N, blocks) and (N,)
    score = divide(lead.sum(axis=1), total)

    # Neighbouring frames are alike, so the error comes from how much the blocks disagree.
    n_used = (n_pairs > EPS).sum(axis=1)
    misses = np.square(lead - score[:, None] * n_pairs).sum(axis=1)
    error = divide(np.sqrt(divide(misses * n_used, n_used - 1)), total)
    reach = error * special.stdtrit(n_used - 1, (1 + CONFIDENCE) / 2)  # Student's t
    return LeadScores(score, score - reach, score + reach)


def _matches(series: Array, max_lag: int, n_blocks: int) -> Array:
    """(2, N, blocks) sums of (N, T) series: each one's recent past times the others' present, and
    its present times their recent past."""
    weights = np.arange(max_lag, 0, -1) / (max_lag * (max_lag + 1) / 2)

    def recent(values: Array) -> Array:
        return np.convolve(values, np.append(0, weights))[: len(values)]

    flock = series.sum(axis=0, dtype=complex)
    starts = np.arange(n_blocks) * series.shape[1] // n_blocks
    flock_before, sums = recent(flock), np.empty((2, len(series), n_blocks))
    for animal, own in enumerate(series):
        before = recent(own)
        products = before * (flock - own).conj(), own * (flock_before - before).conj()
        sums[:, animal] = np.add.reduceat(np.real(products), starts, axis=1)
    return sums
