"""What the steps show of each sheep, as tables and as a classifier's features."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.markers import MARKER_NAMES, MARKERS
from shepherdabm.recognition.fit import STILL, Fit
from shepherdabm.recognition.lengths import Recording
from shepherdabm.recognition.responses import (
    COUNT,
    LENGTH,
    MEMORIES,
    N_GENERAL,
    RECENT,
    response_markers,
    response_names,
)
from shepherdabm.recognition.traits import Estimate, trait_marker_names

POOLED = [RECENT, len(MEMORIES) - 1]  # the memories that are also read for the flock as a whole
FEWEST_STEPS = 3  # of reacting, before anything is said of a sheep's type
LENGTH_POWERS = np.array([{"m": 1, "m²": 2}.get(each.unit.split("/")[0], 0) for each in MARKERS])
CHECKS = np.dtype(  # what is kept of the evidence, for scores and reasons
    [(name, np.int32) for name in ("n_reacted", "n_crowded", "n_held", "n_broken", "n_stood")]
    + [("n_neighbours", np.int16), ("step_length", np.float32), ("uneven", np.float32)]
    + [(name, bool) for name in ("fits_a_type", "follows_rule", "exact", "resampled")]
)


class Evidence(NamedTuple):
    """On N sheep, at the end of each of B windows."""

    n_reacted: Array  # (B, N) steps so far
    n_new: Array  # (B, N) those of them since the window before
    n_crowded: Array  # (B, N) those of them that were taken with a neighbour too close
    n_neighbours: Array  # (B,) the count that the steps were read with
    sums: Array  # (B, N, memories, S) see `Responses`
    estimate: Estimate  # whether or not it holds
    fit: Fit
    recording: Recording
    metre: float  # in the tracks' unit; `traits` and `checks` are in that, and the rest in metres

    @property
    def fresh(self) -> Array:
        """(B, N) there is something new to say of its type."""
        return (self.n_new > 0) & (self.n_reacted >= FEWEST_STEPS)

    @property
    def traits(self) -> Array:
        """(B, N, 2, 4) the estimates that hold, and NaN for the rest."""
        exact, fit = self.recording.exact, self.fit
        holds = exact & fit.follows_rule & (fit.n_stood == 0) & (fit.n_held >= FEWEST_STEPS)
        holds &= np.where(fit.fits_a_type, fit.trust > 0.97, fit.confirmed)
        traits = self.estimate.measured()
        traits[~holds] = np.nan
        traits[exact & (fit.n_stood >= STILL), :, 3] = 0
        traits[..., 3] *= self.metre
        return traits

    @property
    def checks(self) -> Array:
        """(B, N) records of CHECKS."""
        fit, recording = self.fit, self.recording
        checks = np.empty(self.n_reacted.shape, CHECKS)
        for name in ("n_held", "n_broken", "n_stood", "fits_a_type", "follows_rule"):
            checks[name] = getattr(fit, name)
        checks["n_reacted"], checks["n_crowded"] = self.n_reacted, self.n_crowded
        checks["n_neighbours"] = self.n_neighbours[:, None]
        checks["step_length"] = self._recent(slice(LENGTH, LENGTH + 1))[..., 0] * self.metre
        checks["uneven"], checks["exact"] = recording.uneven, recording.exact
        checks["resampled"] = recording.resampled[:, None]
        return checks

    def steerable(self, n_kinds: int) -> Array:
        """(B, N, K) share of the recent reacting steps whose direction each type could take."""
        return 1 - self._recent(slice(N_GENERAL, N_GENERAL + n_kinds))

    def features(self, markers: Array, asked: Array, kinds: Array, window: int) -> Array:
        """A row for each of (B, N) `asked` sheep: its 42 `markers`, which are given in such rows, its
        response markers, those of the flock as a whole, and the sizes of the flock and the window."""
        at, n_rows = asked.nonzero(), len(markers)
        own = response_markers(self.sums[at]).reshape(n_rows, -1)
        flock = response_markers(self.sums.mean(axis=1)[:, POOLED]).reshape(len(asked), -1)
        traits = Estimate._make(each[at] for each in self.estimate).markers(kinds)
        sizes = np.full((n_rows, 2), np.log([asked.shape[1], window]))
        parts = markers / self.metre**LENGTH_POWERS, own, traits, flock[at[0]], sizes
        return np.concatenate(parts, axis=1)

    def _recent(self, columns: slice) -> Array:
        return self.sums[:, :, RECENT, columns] / (self.sums[:, :, RECENT, COUNT, None] + EPS)


def sheep_feature_names(kinds: list[str]) -> list[str]:
    """Of the columns of `Evidence.features`. New ones go last: files of format 1 count on this order."""
    own = [name for memory in range(len(MEMORIES)) for name in response_names(kinds, memory)]
    flock = [f"flock {name}" for memory in POOLED for name in response_names(kinds, memory)]
    return [*MARKER_NAMES, *own, *trait_marker_names(kinds), *flock, "n_sheep", "window"]
