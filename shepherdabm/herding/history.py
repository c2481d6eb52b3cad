"""What a model keeps of its run: every position, what the dogs meant, and every change."""

import gc
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray
from shepherdabm.core.checks import Choice, InputError
from shepherdabm.core.truth import Change

COLLECT_EVERY = 50_000_000  # bytes


class Positions:
    """Every frame so far, which is all that the observer is given."""

    def __init__(self, n_sheep: int, n_dogs: int) -> None:
        self._sheep = GrowingArray((n_sheep,), complex)
        self._dogs = GrowingArray((n_dogs,), complex)
        self.latest: list[tuple[Array, Array]] = []  # frames that are not in the arrays yet
        # A Mesa model refers to itself, so only the garbage collector frees a finished run. That
        # counts objects, not bytes, and would let a batch fill gigabytes before it looked.
        if GrowingArray.allocated > COLLECT_EVERY:
            GrowingArray.allocated = 0
            gc.collect()

    def arrays(self) -> tuple[Array, Array]:
        """(T, N) sheep and (T, D) dogs."""
        if self.latest:
            sheep, dogs = map(np.concatenate, zip(*self.latest, strict=True))
            self._sheep.extend(sheep.reshape(len(self.latest), -1))
            self._dogs.extend(dogs.reshape(len(self.latest), -1))
            self.latest.clear()
        return self._sheep.array, self._dogs.array


class Intentions:
    """Each dog's situation, mode and aim in every frame so far."""

    def __init__(self, n_dogs: int) -> None:
        self.situations = GrowingArray((n_dogs,), np.int8)
        self.modes, self.aims = GrowingArray((n_dogs,), np.int32), GrowingArray((n_dogs,), complex)
        self.mode_codes: dict[str, int] = {}
        self.latest: list[tuple[int, str, complex]] = []  # by frame and dog; not in the arrays yet
        self._shape = -1, n_dogs

    def file_latest(self) -> None:
        if self.latest:
            situations, modes, aims = zip(*self.latest, strict=True)
            for mode in dict.fromkeys(modes):
                self.mode_codes.setdefault(mode, len(self.mode_codes))
            self.situations.extend(np.reshape(situations, self._shape))
            self.modes.extend(np.reshape([*map(self.mode_codes.get, modes)], self._shape))
            self.aims.extend(np.reshape(aims, self._shape))
            self.latest.clear()


class ChangeLog:
    """Parameters that were set during the run, and those that are still to be."""

    def __init__(self) -> None:
        self.tick = 0
        self.from_outside = False  # the model is between steps, so no agent's own code is running
        self.changes: list[Change] = []
        self.script: list[Change] = []  # the changes that a repeat must make itself
        self.waiting: deque[Change] = deque()
        self._agents: dict[int | str, Any] = {}

    def add(self, target: int | str, name: str, value: Any) -> None:
        self.changes.append(change := Change(self.tick, target, name, value))
        if self.from_outside:
            self.script.append(change)

    def schedule(self, changes: Iterable[Change], agents: Iterable[Any]) -> None:
        """Each change waits for its step, and is then made to the agent whose label it has."""
        self.waiting = deque(sorted([*self.waiting, *changes], key=lambda change: change.step))
        self._agents = {agent.label: agent for agent in agents}
        self.make_due()

    def make_due(self) -> None:
        while self.waiting and self.waiting[0].step <= self.tick:
            _, target, name, value = self.waiting.popleft()
            if (agent := self._agents.get(target)) is None:
                raise InputError(f"a change is for {target}, which this run does not have")
            setattr(agent, Choice(agent.parameters).check(f"a parameter of {target}", name), value)
