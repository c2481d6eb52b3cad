"""The built-in dogs besides Strömbom's. They have its body, and only aim differently."""

from functools import cached_property

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import Weights
from shepherdabm.core.parameters import STEP_BACK
from shepherdabm.herding.dog import Dog
from shepherdabm.tactics import Plan, Planning, Style, Task, behind_furthest, mode_of


class Furthest(Dog):
    """Stands behind the sheep that is furthest from the goal. It knows no types."""

    def aim(self, flock: Array) -> tuple[str, complex]:
        free = np.ones(len(flock), bool)
        aims = behind_furthest(flock, free, self.team, self.goal, self.world, Style())
        return mode_of(flock, self.flock_radius), aims.item(self.index)


class Planner(Dog):
    """Runs the flock forward in its head under several plays, and picks what ends soonest.

    In a team the first Planner thinks for all.
    """

    def aim(self, flock: Array) -> tuple[str, complex]:
        if self._captain is self:
            task = Task(self.world, self.goal, self.speed, self.noise, self.when_near == STEP_BACK)
            self._aims = self._planning.aims(flock, self.team, task, self.assumed_weights)
        return mode_of(flock, self.flock_radius), self._captain._aims.item(self.index)

    def assumed_weights(self) -> Weights:
        """Of the free sheep, in its trial runs."""
        return self.belief.likely_weights()

    @property
    def plan(self) -> Plan | None:
        """What it intends, once it has had time to think."""
        return self._captain._planning.plan

    @cached_property
    def _captain(self) -> "Planner":
        return next(dog for dog in self.model.dogs if isinstance(dog, Planner))

    @cached_property
    def _planning(self) -> Planning:
        return Planning()
