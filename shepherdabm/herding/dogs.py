"""The built-in dogs besides Strömbom's. They have its body, and only aim differently."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, Range
from shepherdabm.core.kinds import Weights
from shepherdabm.core.parameters import STEP_BACK
from shepherdabm.core.world import COORDINATE
from shepherdabm.herding.dog import Dog
from shepherdabm.tactics import Plan, Planning, Style, Task, behind_furthest, mode_of


class Furthest(Dog):
    """Stands behind the sheep that is furthest from the goal. It knows no types."""

    _asked: tuple[bytes, bytes] | None = None
    _aims: Array

    def aim(self, flock: Array) -> tuple[str, complex]:
        # The aims of the whole team come at once, so dogs that ask the same question share them.
        team, first = self.team, self._first
        if first._asked != (asked := (np.asarray(flock).tobytes(), team.tobytes())):
            free = np.ones(len(flock), bool)
            first._aims = behind_furthest(flock, free, team, self.goal, self.world, Style())
            first._asked = asked
        return mode_of(flock, self.flock_radius), first._aims.item(self.index)

    @cached_property
    def _first(self) -> "Furthest":
        return next(dog for dog in self.model.dogs if isinstance(dog, Furthest))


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


class ByHand(Dog):
    """Runs to wherever it was last sent, as by the pointer on the page.

    Its aim is a parameter, so each order is a logged change, and the run repeats like any other.

    Attributes:
        aim_x, aim_y: Where it is to run, in metres.
        waits: It stays about its start instead, as it does until it is first sent.
    """

    parameters: ClassVar[dict[str, Range | Choice]] = {
        "aim_x": COORDINATE,
        "aim_y": COORDINATE,
        "waits": Choice((True, False)),
    }
    aim_x = aim_y = 0.0
    waits = True

    def __init__(self, model: Any, point: complex) -> None:
        super().__init__(model, point)
        self._start = point

    def send_to(self, x: float, y: float) -> None:
        """Only what differs from its last order is logged."""
        order = {"aim_x": COORDINATE.check("x", x), "aim_y": COORDINATE.check("y", y)}
        for name, value in (order | {"waits": False}).items():
            if getattr(self, name) != value:
                setattr(self, name, value)

    def aim(self, flock: Array) -> tuple[str, complex]:
        return ("idle", self._start) if self.waits else ("sent", complex(self.aim_x, self.aim_y))


STEERING = ByHand.parameters.keys() - Dog.parameters.keys()  # changes too many to list or to mark
