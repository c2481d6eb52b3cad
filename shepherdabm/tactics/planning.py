"""Choosing a play by trying them all, a little at each step so that nothing pauses."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS, Weights
from shepherdabm.dynamics import State
from shepherdabm.tactics.outlook import FEW, estimate_steps
from shepherdabm.tactics.trials import PLAYS, Task

HOLD, HORIZON = 48, 152  # steps of a trial run that are by its play, and in all
AT_A_TIME = 8  # of them in each real step
PERIOD = 1 + HORIZON // AT_A_TIME  # steps from one plan to the next
MEMORY = 0.5  # weight of the earlier trial runs, since one alone is mostly luck
IMPATIENCE = 1 / 3000  # what each step with no better outlook counts against leaving the rule
FORGETTING = 400  # steps, after which a setback is accepted
MOST_SHEEP = 100  # while more are free, trial runs would take too long


class Plan(NamedTuple):
    """What the dogs intend, and how its trial run went."""

    play: int  # a place in PLAYS
    steps_left: float
    sheep: Array  # (T, N) the paths of the sheep that were free
    dogs: Array  # (T, D)

    @property
    def name(self) -> str:
        return PLAYS[self.play].name


class Planning:
    """Follows one run, and always has a play ready. Its first is the plain rule."""

    def __init__(self) -> None:
        self.plan: Plan | None = None
        self._rng = np.random.default_rng(0)  # its own luck, which has nothing to do with the run's
        self._trial: list[tuple[State, Array]] = []  # so far, of all the plays side by side
        self._weights = KINDS["A7"]
        self._costs = np.zeros(len(PLAYS))
        self._least_left, self._stalled = np.inf, 0

    @property
    def play(self) -> int:
        return self.plan.play if self.plan else 0

    def aims(self, flock: Array, dogs: Array, task: Task, weights: Callable[[], Weights]) -> Array:
        """Think for one step, and say where each dog should head. `weights` is asked once a plan."""
        state = State(flock, 0 * flock, np.zeros(len(flock), bool), dogs)
        if self._trial:
            self._go_on(task)
        elif len(flock) <= MOST_SHEEP:
            self._begin(state, weights(), task)
        return task.aims(state, self.play)

    def _begin(self, now: State, weights: Weights, task: Task) -> None:
        """The trial runs start from where the flock should be by the time that they are done."""
        self._weights = Weights(*np.array(weights, complex))
        alone, playing = State(*(part[None] for part in now)), np.array([self.play])
        *_, (state, home) = task.run(alone, self._weights, playing, PERIOD, self._rng)
        copies = State(*(part.repeat(len(PLAYS), axis=0) for part in state))
        self._trial = [(copies, home.repeat(len(PLAYS)))]

    def _go_on(self, task: Task) -> None:
        plays = np.arange(len(PLAYS)) * (len(self._trial) <= HOLD)
        self._trial += task.run(self._trial[-1][0], self._weights, plays, AT_A_TIME, self._rng)
        if len(self._trial) <= HORIZON:
            return
        states, home = zip(*self._trial, strict=True)
        out = ~np.logical_or.accumulate(home)
        left = out.sum(axis=0) + out[-1] * estimate_steps(states[-1], self._weights, task)
        play = self._choose(left)
        paths = zip(*((each.sheep[play], each.dogs[play]) for each in states), strict=True)
        self.plan, self._trial = Plan(play, float(left[play]), *map(np.array, paths)), []

    def _choose(self, left: Array) -> int:
        """A play that only ever promises gives way to the rule, which gets there in the end."""
        self._costs = MEMORY * self._costs + (1 - MEMORY) * np.log(np.maximum(left, 0) + FEW)
        self._stalled += PERIOD
        if left.min() < self._least_left or self._stalled > FORGETTING:
            self._least_left, self._stalled = left.min(), 0
        return int((self._costs + IMPATIENCE * self._stalled * (np.arange(len(left)) > 0)).argmin())
