"""What a model keeps of its run: every position, what the dogs meant, and every change."""

import gc
from collections import deque
from collections.abc import Iterable
from typing import Any

import numpy as np

from shepherdabm.core.arrays import GrowingArray
from shepherdabm.core.truth import Change

COLLECT_EVERY = 50_000_000  # bytes


class Positions:
    """Every frame so far, which is all that the observer is given."""

    def __init__(self, n_sheep: int, n_dogs: int) -> None:
        self.sheep, self.dogs = GrowingArray((n_sheep,), complex), GrowingArray((n_dogs,), complex)
        # A Mesa model refers to itself, so only the garbage collector frees a finished run. That
        # counts objects, not bytes, and would let a batch fill gigabytes before it looked.
        if GrowingArray.allocated > COLLECT_EVERY:
            GrowingArray.allocated = 0
            gc.collect()


class Intentions:
    """The situation in every frame so far, and each dog's mode and aim."""

    def __init__(self, n_dogs: int) -> None:
        self.situations = GrowingArray((), np.int8)
        self.modes, self.aims = GrowingArray((n_dogs,), np.int32), GrowingArray((n_dogs,), complex)
        self.mode_codes: dict[str, int] = {}
        self.latest: list[tuple[int, Any, Any]] = []  # frames that are not in the arrays yet

    def file_latest(self) -> None:
        if self.latest:
            (situations, modes, aims), codes = zip(*self.latest, strict=True), self.mode_codes
            self.situations.extend(situations)
            self.modes.extend([[codes.setdefault(mode, len(codes)) for mode in m] for m in modes])
            self.aims.extend(aims)
            self.latest.clear()


class ChangeLog:
    """Parameters that were set during the run, and those that are still to be."""

    def __init__(self) -> None:
        self.tick = 0
        self.from_outside = False  # the model is between steps, so no agent's own code is running
        self.changes: list[Change] = []
        self.script: list[Change] = []  # the changes that a repeat must make itself
        self.waiting: deque[Change] = deque()

    def add(self, target: int | str, name: str, value: Any) -> None:
        self.changes.append(change := Change(self.tick, target, name, value))
        if self.from_outside:
            self.script.append(change)

    def schedule(self, changes: Iterable[Change]) -> None:
        self.waiting = deque(sorted([*self.waiting, *changes], key=lambda change: change.step))
