"""Planners that know more and less than the observer does, to measure what recognition buys."""

import numpy as np

from shepherdabm.core.kinds import KINDS, Weights
from shepherdabm.herding import Planner
from shepherdabm.herding.dog import DOG_TYPES


class PlannerToldTruth(Planner):
    """Reads the true weights, as no fair dog may."""

    def assumed_weights(self) -> Weights:
        return Weights(*(each[~self.model.state.penned] for each in self.model.weights))


class PlannerAssumingClassic(Planner):
    """Takes every sheep for a classic one."""

    def assumed_weights(self) -> Weights:
        n_free = np.count_nonzero(~self.model.state.penned)
        return Weights(*(np.full(n_free, weight) for weight in KINDS["A7"]))


# They are controls, and are not offered by name.
del DOG_TYPES[PlannerToldTruth.__name__], DOG_TYPES[PlannerAssumingClassic.__name__]
