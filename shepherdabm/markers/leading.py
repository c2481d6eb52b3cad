"""Who leads whom, by the delay at which two animals' headings match best (Nagy et al. 2010)."""

import numpy as np

from shepherdabm.arrays import EPS, Array, chunks, divide, to_xy

MAX_ANIMALS = 500
WEAKEST_MATCH = 0.3
FEWEST_STEPS = 10  # in which both move


def best_lags(sheep: Array, dog: Array, max_lag: int) -> tuple[Array, Array]:
    """For each two of the sheep and then the dog: by how many frames the first one's heading comes
    before the second's, and the mean cosine between them at that lag."""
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
    # Lags in the order 0, 1, -1, 2, ..., so that the shortest wins a tie.
    match = np.stack([ahead, ahead.mT], axis=1).reshape(-1, n_animals, n_animals)[1:]
    best = match.argmax(axis=0)
    return np.where(best % 2, (best + 1) // 2, -best // 2), match.max(axis=0)
