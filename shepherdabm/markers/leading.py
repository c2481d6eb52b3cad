"""Who leads whom, by the delay at which two animals' headings match best (Nagy et al. 2010)."""

import numpy as np

from shepherdabm.arrays import EPS, Array, chunks, divide, to_xy

MAX_ANIMALS = 500
WEAKEST_MATCH = 0.3
FEWEST_STEPS = 10  # in which both move


def best_lags(sheep: Array, dog: Array, max_lag: int) -> tuple[Array, Array]:
    """For each two of the sheep and then the dog: by how many frames the first one's heading comes
    before the second's, and the mean cosine between them at that lag. The lag is 0 unless it is clear."""
    n_steps, n_animals = len(sheep) - 1, sheep.shape[1] + 1
    max_lag = min(max_lag, n_steps // 4)
    sums, counts = np.zeros((2, max_lag + 1, n_animals, n_animals))
    for some in chunks(n_steps, 200_000 // n_animals):
        frames = slice(some.start, some.stop + max_lag + 1)
        step = np.diff(np.column_stack([sheep[frames], dog[frames]]), axis=0)
        moves = np.abs(step) > EPS
        heading = to_xy(np.sign(np.where(moves, step, 0)).T.copy()).reshape(n_animals, -1)
        moves = moves.T.astype(float)
        for lag in range(min(max_lag + 1, len(step))):
            n = min(some.stop - some.start, len(step) - lag)
            sums[lag] += heading[:, : 2 * n] @ heading[:, 2 * lag : 2 * (lag + n)].T
            counts[lag] += moves[:, :n] @ moves[:, lag : lag + n].T
    ahead = divide(sums, counts * (counts >= FEWEST_STEPS), otherwise=-1).round(9)
    match = np.concatenate([ahead.mT[:0:-1], ahead])  # from the most negative lag up
    best = match.argmax(axis=0)[None]
    peak, mirrored = (np.take_along_axis(curve, best, axis=0)[0] for curve in (match, match[::-1]))
    # Animals that walk straight match at every lag. Chance then picks the peak, and shows as
    # roughness from one lag to the next.
    roughness = np.median(np.abs(np.diff(match, 2, axis=0)), axis=0) if max_lag else np.inf
    return np.where(peak - mirrored > 3 * roughness + EPS, best[0] - max_lag, 0), peak
