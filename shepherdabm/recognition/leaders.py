"""Who leads whom, beyond what unrelated animals would show by chance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import special

from shepherdabm.core.arrays import Array, divide
from shepherdabm.core.progress import progress_bar, stopwatch
from shepherdabm.markers.leading import Paths, best_lags, lagged_products
from shepherdabm.recognition.swerves import swerves

MAX_SHEEP = 500
LEVEL = 0.05  # the false discovery rate
WEAKEST_MATCH = 0.3
MEMORY = 200  # steps over which swerves are checked for persistence
NONE_FOUND = "No leader was found: no animal's turns foretell another's more than chance allows."


class Leaders(NamedTuple):
    """A value for each pair that is found."""

    leader: Array  # places among the animals
    follower: Array
    lag: Array  # frames
    correlation: Array  # the mean cosine between their headings at that lag
    p_value: Array  # adjusted for all the lags and pairs that were tried


def find_leaders(paths: Paths, max_lag: int) -> Leaders:
    """The pairs of animals in which one's swerves foretell the other's, and the other's
    heading best matches the one's of some time earlier."""
    max_lag = min(max_lag, (len(paths[0]) - 1) // 4)
    p_value = _p_values(paths, max_lag)
    tied = np.flatnonzero(((p_value <= LEVEL) | (p_value.T <= LEVEL)).any(axis=0))
    if not len(tied):
        return Leaders(tied, tied, tied, np.empty(0), np.empty(0))
    p_value = p_value[np.ix_(tied, tied)]
    with stopwatch("matching headings"):
        lag, match = best_lags([paths[animal] for animal in tied.tolist()], max_lag)
    pairs = np.nonzero((p_value <= LEVEL) & (lag > 0) & (match >= WEAKEST_MATCH))
    return Leaders(tied[pairs[0]], tied[pairs[1]], lag[pairs], match[pairs], p_value[pairs])


def _p_values(paths: Paths, max_lag: int) -> Array:
    """(N, N) for the row's swerves coming before the column's, against their being unrelated."""
    pairs = ~np.eye(len(paths), dtype=bool)
    # Where positions are noisy, a slow turn shows only in longer steps.
    strides = [2**power for power in range(max_lag.bit_length())]
    tries = (z for stride in strides for z in _z_scores(paths, stride, max_lag // stride))
    n_tries = sum(max_lag // stride for stride in strides)
    strongest = np.full(pairs.shape, -np.inf)
    for z in progress_bar("comparing turns", tries, total=n_tries, unit="lag"):
        # Animals that turn together match both ways round, and neither leads.
        np.maximum(strongest, z - np.maximum(z.T, 0), out=strongest)
    p_value = np.ones(pairs.shape)
    if n_tries:
        two_sided = 2 * special.ndtr(-strongest[pairs])  # which leaves room for a poor fit
        p_value[pairs] = for_false_discoveries(np.minimum(n_tries * two_sided, 1))
    return p_value


def for_false_discoveries(p_values: Array) -> Array:
    """Benjamini and Hochberg's adjustment. Importing SciPy's takes longer than most searches."""
    falling = p_values.argsort()[::-1]
    scaled = p_values[falling] * len(falling) / np.arange(len(falling), 0, -1)
    return np.minimum.accumulate(scaled)[falling.argsort()]


def _z_scores(paths: Paths, stride: int, max_lag: int) -> Iterator[Array]:
    """(N, N) for each lag in turn, in strides, so that memory does not grow with the lags.

    Between unrelated animals a product of swerves is as likely negative as positive, so their sum
    over the root of their sum of squares is at most normal, however the sizes come and go.
    """
    swerve = swerves([path[::stride] for path in paths])
    squares, inflation = swerve**2, _inflation(swerve)
    for lag in range(1, max_lag + 1):
        error = np.sqrt(lagged_products(squares, lag) * inflation)
        yield divide(lagged_products(swerve, lag), error, otherwise=0)


def _inflation(swerve: Array) -> Array:
    """(N, N) Bartlett's factor, by which any persistence left in both widens a sum's variance."""
    n_lags = min(swerve.shape[1] // 4, MEMORY)
    own = np.column_stack(
        [
            np.vecdot(swerve[:, : swerve.shape[1] - lag], swerve[:, lag:])
            for lag in range(n_lags + 1)
        ]
    )
    persistence = divide(own[:, 1:], own[:, :1], otherwise=0)
    return np.maximum(1 + 2 * persistence @ persistence.T, 1)
