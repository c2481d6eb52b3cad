"""Who leads whom, beyond what unrelated animals would show by chance."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy  # which loads scipy.stats, a slow import, only when it is used

from shepherdabm.core.arrays import Array, divide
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
    lag, match = best_lags([paths[animal] for animal in tied.tolist()], max_lag)
    pairs = np.nonzero((p_value <= LEVEL) & (lag > 0) & (match >= WEAKEST_MATCH))
    return Leaders(tied[pairs[0]], tied[pairs[1]], lag[pairs], match[pairs], p_value[pairs])


def _p_values(paths: Paths, max_lag: int) -> Array:
    """(N, N) for the row's swerves coming before the column's, against their being unrelated."""
    pairs = ~np.eye(len(paths), dtype=bool)
    strongest, n_tries = np.full(pairs.shape, -np.inf), 0
    # Where positions are noisy, a slow turn shows only in longer steps.
    for stride in (2**power for power in range(max_lag.bit_length())):
        for z in _z_scores(swerves([path[::stride] for path in paths]), max_lag // stride):
            # Animals that turn together match both ways round, and neither leads.
            np.maximum(strongest, z - np.maximum(z.T, 0), out=strongest)
            n_tries += 1
    p_value = np.ones(pairs.shape)
    if n_tries and pairs.any():
        two_sided = 2 * scipy.stats.norm.sf(strongest[pairs])  # which leaves room for a poor fit
        at_any_lag = np.minimum(n_tries * two_sided, 1)
        p_value[pairs] = scipy.stats.false_discovery_control(at_any_lag)
    return p_value


def _z_scores(swerve: Array, max_lag: int) -> Iterator[Array]:
    """(N, N) for each lag in turn, so that memory does not grow with the lags.

    Between unrelated animals a product of swerves is as likely negative as positive, so their sum
    over the root of their sum of squares is at most normal, however the sizes come and go.
    """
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
