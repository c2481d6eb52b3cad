"""What the lengths of the steps say about the recording.

In the model a sheep's steps are all of one length, whatever steers it. Uneven steps are therefore
the recording's doing, and the pattern tells noise from frames that were dropped or smoothed.
"""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.recognition.steps import Steps

EVEN = 0.003  # of its length: a step that differs less from the one before is as long
MOST_UNEVEN = 0.2  # share of a sheep's steps, if its positions are exact
FEWEST_UNEVEN = 40  # steps of the flock, before their pattern shows
# Noise leaves both measures of the pattern below zero.
CUT_CORNERS = 0.1  # correlation of unevenness with turning: a step across a bend is short
DRIFT = 0.05  # how much more often than not a length is nearer the last than the one before it


class Recording(NamedTuple):
    """At each of T times, from the steps so far."""

    uneven: Array  # (T, N) share of each sheep's steps
    resampled: Array  # (T,) they are uneven as in tracks that were thinned out or smoothed
    noisy: Array  # (T,) they are uneven as in tracks with noise

    @property
    def exact(self) -> Array:
        """(T, N) the sheep's positions are as it made them, or as good as."""
        return (self.uneven <= MOST_UNEVEN) & ~self.resampled[:, None]


class Lengths:
    """Follows the steps of N sheep."""

    def __init__(self, n_sheep: int) -> None:
        self._counts = np.zeros((2, 1, n_sheep), int)  # of steps, and of uneven ones
        self._pattern = np.zeros(7)
        self._last_change = np.zeros(n_sheep)

    def see(self, steps: Steps, latest: Array) -> Recording:
        """As of each of the `latest` steps, of which the last is the last of all."""
        uneven = np.abs(steps.change) > EVEN * steps.length
        counts = np.array([steps.reacted, uneven]).cumsum(axis=1)[:, latest] + self._counts
        before, self._last_change = self._last_change, steps.change[-1]
        self._counts = counts[:, -1:]
        shares = counts[1] / np.maximum(counts[0], 1)
        if not shares.any():  # as in the model's own tracks
            return Recording(shares, *np.zeros((2, len(latest)), bool))

        pattern = self._pattern + _terms(steps, uneven, before).cumsum(axis=0)[latest]
        self._pattern = pattern[-1]
        count = np.maximum(pattern[:, 0], 1)
        size, turn, size_squared, turn_squared, product, drift = pattern[:, 1:].T / count
        spread = np.sqrt(np.abs((size_squared - size**2) * (turn_squared - turn**2)) + EPS)
        cuts_corners = (product - size * turn) / spread
        excess = np.maximum(cuts_corners - CUT_CORNERS, drift - DRIFT) * np.sqrt(count)
        shown = count >= FEWEST_UNEVEN
        return Recording(shares, shown & (excess > 1), shown & (excess <= 1))


def _terms(steps: Steps, uneven: Array, last_change: Array) -> Array:
    """(T, 7) sums over the flock's uneven steps that follow another reacting step."""
    before = np.vstack([last_change, steps.change[:-1]])
    frame, _ = at = np.nonzero(uneven & (before != 0))
    change = steps.change[at]
    size, turn = np.log(np.abs(change)), -steps.forces[:, 0].real[at]
    drift = np.sign(np.abs(change + before[at]) - np.abs(change))
    terms = np.ones(len(frame)), size, turn, size**2, turn**2, size * turn, drift
    return np.array([np.bincount(frame, term, len(uneven)) for term in terms]).T
