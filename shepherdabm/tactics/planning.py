"""Choosing a play by trying them all, a little at each step so that nothing pauses."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import Weights
from shepherdabm.dynamics import State
from shepherdabm.tactics.outlook import FEW, estimate_steps
from shepherdabm.tactics.trials import PLAYS, Task

PERIOD = 20  # steps from one plan to the next
HOLD, HORIZON = 48, 160  # steps of a trial run that are by its play, and in all
MEMORY = 0.5  # weight of the earlier trial runs, since one alone is mostly luck
IMPATIENCE = 1 / 3000  # what each step with no better outlook counts against leaving the rule
FORGETTING = 400  # steps, after which a setback is accepted
MOST_SHEEP = 100  # while more are free, trial runs would take too long


class Plan(NamedTuple):
    """What the dogs intend, and how its trial run went."""

    play: int  # a place in PLAYS
    steps_left: float
    sheep: Array  # (HORIZON, N) the paths of the sheep that were free
    dogs: Array  # (HORIZON, D)

    @property
    def name(self) -> str:
        return PLAYS[self.play].name


class Planning:
    """Follows one run, and always has a play ready. Its first is the plain rule."""

    def __init__(self) -> None:
        self.plan: Plan | None = None
        self._rng = np.random.default_rng(0)  # its own luck, which has nothing to do with the run's
        self._thoughts: Iterator[bool] = iter(())
        self._costs = np.zeros(len(PLAYS))
        self._least_left, self._stalled = np.inf, 0

    @property
    def play(self) -> int:
        return self.plan.play if self.plan else 0

    def aims(self, flock: Array, dogs: Array, task: Task, weights: Callable[[], Weights]) -> Array:
        """Think for one step, and say where each dog should head. `weights` is asked once a plan."""
        state = State(flock, 0 * flock, np.zeros(len(flock), bool), dogs)
        for _ in range((PERIOD + HORIZON) // PERIOD if len(flock) <= MOST_SHEEP else 0):
            if not next(self._thoughts, False):
                self._thoughts = self._think(state, Weights(*np.array(weights(), complex)), task)
        return task.aims(state, self.play)

    def _think(self, now: State, weights: Weights, task: Task) -> Iterator[bool]:
        """Make the plan that starts PERIOD steps from now. It yields after each imagined step."""
        state, plays = State(*(part[None] for part in now)), np.arange(len(PLAYS))
        trial = []
        for played, n_steps in (([self.play], PERIOD), (plays, HOLD), (0 * plays, HORIZON - HOLD)):
            state = State(*(np.resize(part, (len(played), part.shape[-1])) for part in state))
            for moment in task.run(state, weights, np.array(played), n_steps, self._rng):
                trial.append(moment)
                yield True
            state, _ = trial[-1]
        states, home = zip(*trial[PERIOD:], strict=True)
        out = ~np.logical_or.accumulate(home)
        left = out.sum(axis=0) + out[-1] * estimate_steps(state, weights, task)
        play = self._choose(left)
        paths = zip(*((each.sheep[play], each.dogs[play]) for each in states), strict=True)
        self.plan = Plan(play, float(left[play]), *map(np.array, paths))

    def _choose(self, left: Array) -> int:
        """A play that only ever promises gives way to the rule, which gets there in the end."""
        self._costs = MEMORY * self._costs + (1 - MEMORY) * np.log(np.maximum(left, 0) + FEW)
        self._stalled += PERIOD
        if left.min() < self._least_left or self._stalled > FORGETTING:
            self._least_left, self._stalled = left.min(), 0
        return int((self._costs + IMPATIENCE * self._stalled * (np.arange(len(left)) > 0)).argmin())
