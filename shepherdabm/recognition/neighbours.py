"""The neighbour count that explains the steps best."""

import numpy as np

from shepherdabm.core.arrays import CACHE, EPS, Array, chunks
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import Steps, force_weights

MOST_WITNESSES = 30  # sheep, of those that reacted most


def likely_counts(flock: Array, steps: Steps, kinds: Array, world: World) -> set[int]:
    """The count that leaves least force across the steps if each sheep may have any weights, and
    the one that does so if each must be one of (K, 4) types.

    The steps start from the first T of (T + 1, N) frames, in which sheep out of play are NaN.
    """
    n_steps, n_sheep = steps.reacted.shape
    n_reacted = steps.reacted.sum(axis=0)
    lean = np.abs(steps.forces.imag).sum(axis=(0, 1))  # breaks ties, so that order cannot matter
    witnesses = np.lexsort((lean, n_reacted))[-MOST_WITNESSES:]
    moments = np.zeros((len(witnesses), n_sheep - 1, 4, 4))
    for some in chunks(n_steps, CACHE // (len(witnesses) * n_sheep)):
        start, end = flock[:-1][some], flock[1:][some]
        offset = start[:, None] - start[:, witnesses, None]  # (T, witnesses, N)
        offset = np.take_along_axis(offset, np.abs(offset).argsort()[..., 1:], axis=-1)
        step = np.nan_to_num(end - start)[:, witnesses] * steps.reacted[some, witnesses]
        pulls = np.sign(np.nan_to_num(offset).cumsum(axis=-1) * step.conj()[..., None])
        across = steps.forces[some].mT[:, witnesses, None].imag.repeat(n_sheep - 1, axis=2)
        across[..., 1] = pulls.imag
        moments += across.transpose(1, 2, 3, 0) @ across.transpose(1, 2, 0, 3)
    # Cohesion and dog repulsion add up to one, and inertia is free: otherwise the least force
    # across the steps is no force at all.
    precision = np.linalg.inv(moments + 0.01 * np.eye(4))
    free = 1 / precision[..., 1::2, 1::2].sum(axis=(-2, -1))
    weights = force_weights(kinds, world)
    typed = np.vecdot(weights @ moments, weights).min(axis=-1)
    return {int((n_reacted[witnesses] @ np.log(left + EPS)).argmin()) + 1 for left in (free, typed)}
