"""What the observer tells a dog."""

from dataclasses import dataclass
from statistics import median

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS, Weights
from shepherdabm.observation import Moment

DECIMALS = 6  # so that how often the observer is read, which moves its last digits, moves no dog


@dataclass(frozen=True)
class Belief:
    """Arrays with a value for each free sheep, in the order of the flock that `aim` is handed.

    Attributes:
        ids: Their places in the tracks.
        kinds: A type, "unknown" or "unfamiliar".
        confidence: The probability of that label, and NaN for "unknown".
        weights: `cohesion`, `separation`, `dog_repulsion` and `speed` as estimated, and NaN where
            they have not been measured.
    """

    ids: Array
    kinds: Array
    confidence: Array
    weights: Weights

    @classmethod
    def at(cls, moment: Moment, ids: Array) -> "Belief":
        weights = Weights(*moment.traits[ids, 0].round(DECIMALS).T)
        kinds = np.array(moment.kinds)[ids]
        return cls(ids, kinds, moment.confidence[ids].round(DECIMALS), weights)

    def likely_weights(self) -> Weights:
        """With no NaN: what was measured, or else its type's, the flock's median, or the classic."""
        typical = np.array([KINDS.get(kind, [np.nan] * 4) for kind in self.kinds.tolist()]).T
        weights = np.where(np.isnan(self.weights), typical, self.weights)
        for row, missing, classic in zip(weights, np.isnan(weights), KINDS["A7"], strict=True):
            row[missing] = median(row[~missing].tolist() or [classic])
        return Weights(*weights)
