"""The one answer to "what was known then"."""

from functools import cached_property
from math import isnan, nan

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import SITUATIONS, TRAITS, UNKNOWN
from shepherdabm.observation.analysis import Analysis
from shepherdabm.recognition import attention_points, interaction_shares
from shepherdabm.recognition.scenarios import SCENARIO_LABELS


class Moment:
    """What the observer knew at one frame, from the frames up to it.

    Arrays have a row for each sheep, in the order of the tracks, and are in the tracks' units.
    What needs a window is "unknown" or NaN until the first is complete.
    """

    def __init__(self, analysis: Analysis, frame: int, eta: float) -> None:
        self.analysis, self.frame, self.eta = analysis, frame, eta
        self.window = analysis.settings.window_at(frame)  # the latest whole one, or -1

    def __repr__(self) -> str:
        return (
            f"Moment(frame={self.frame}, situation={self.situation!r}, "
            f"scenario={self.scenario!r}, mixed={self.mixed}, kinds={self.kinds})"
        )

    @property
    def situation(self) -> str:
        return SITUATIONS[self.analysis.of_frame("situation", self.frame)]

    @property
    def free(self) -> Array:
        """(N,) present and not penned."""
        return self.analysis.of_frame("free", self.frame)

    @property
    def kinds(self) -> list[str]:
        """Each sheep's type, "unknown" or "unfamiliar"."""
        labels = self.analysis.recogniser.labels
        return [labels[code] for code in self._codes.tolist()]

    @property
    def confidence(self) -> Array:
        """(N,) the probability of that label, and NaN for "unknown"."""
        return self.analysis.recogniser.confidence(self.probabilities, self._codes)

    @property
    def probabilities(self) -> Array:
        """(N, K + 1) of each known type, and last of "unfamiliar"."""
        return self._of_window("probabilities", len(self.analysis.recogniser.kinds) + 1)

    @property
    def traits(self) -> Array:
        """(N, 2, 4) cohesion, separation, dog repulsion and speed, then their standard errors."""
        return self._of_window("traits", 2, len(TRAITS)) / [1, 1, 1, self.analysis.dt]

    @property
    def markers(self) -> Array:
        """(N, 42), M1 first, with a further column for each of the user's own."""
        if self.window < 0:
            return np.full((self.analysis.n_sheep, len(self.analysis.markers)), np.nan)
        return self.analysis.marker_values(self.window)

    @cached_property
    def shares(self) -> Array:
        """(N,) of the flock's interaction."""
        if self.window < 0:
            return np.full(self.analysis.n_sheep, np.nan)
        return interaction_shares(self.analysis.markers_at(self.window))

    @property
    def attention(self) -> Array:
        """(N,) true for the attention points."""
        return attention_points(self.shares, self.eta)

    @property
    def scenario(self) -> str:
        if self.window < 0:
            return UNKNOWN
        return SCENARIO_LABELS[self.analysis.flock_at(self.window).scenario[0]]

    @property
    def mixed(self) -> bool | None:
        """None if it cannot be told."""
        mixed = self.analysis.flock_at(self.window).mixed[0] if self.window >= 0 else nan
        return None if isnan(mixed) else bool(mixed)

    @property
    def _codes(self) -> Array:
        return self.analysis.kinds_at(self.window)

    def _of_window(self, name: str, *shape: int) -> Array:
        if self.window < 0:
            return np.full((self.analysis.n_sheep, *shape), np.nan)
        return self.analysis.of_window(name, self.window)
