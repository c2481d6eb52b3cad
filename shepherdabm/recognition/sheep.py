"""Gathers the evidence on each sheep, window by window."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, chunks
from shepherdabm.core.world import World
from shepherdabm.recognition.evidence import Evidence
from shepherdabm.recognition.fit import Fit
from shepherdabm.recognition.lengths import Lengths
from shepherdabm.recognition.neighbours import likely_counts
from shepherdabm.recognition.responses import Responses
from shepherdabm.recognition.steps import SLACK, Steps, as_types, read_steps, shows_types
from shepherdabm.recognition.stretches import FitTest
from shepherdabm.recognition.traits import Estimate, Traits

BLOCK = 5  # steps between updates, however far apart the windows are
STEPS_AT_ONCE = 13_000  # of all the sheep together, each of which takes a kilobyte
FEWEST_UPSETS = 3  # in the flock, before the neighbour count is doubted
LOOK_BACK = 150  # frames, in which a better one is sought


class Reading:
    """What the steps show if one World is assumed."""

    def __init__(self, n_sheep: int, kinds: Array, world: World) -> None:
        self.kinds, self.world, self.n_neighbours = kinds, world, world.neighbours(n_sheep)
        self.responses, self.traits = Responses(n_sheep, kinds, world), Traits(n_sheep, world)
        self.test = FitTest(self.traits, len(kinds), world)

    def follow(self, steps: Steps, stops: list[int], exact: Array) -> Iterator[None]:
        """Take in the steps up to each of B stops, and pause there. `exact` is (B, N)."""
        shown = np.logical_or.reduce(steps.reacted | steps.stood, axis=1).tolist()
        blocks = [
            [block for block in _blocks(*ends) if any(shown[block.start : block.stop])]
            for ends in pairwise([0, *stops])
        ]
        counts = [*map(len, blocks)]
        updates = self._updates(steps, [*chain(*blocks)], exact.repeat(counts, axis=0))
        for count in counts:
            for _ in range(count):
                next(updates)
            yield

    def _updates(self, steps: Steps, ranges: list[range], exact: Array) -> Iterator[Any]:
        """A block at a time. Each part first does what it can for many blocks at once. Then they take
        turns in this order, as the test of fit reads the traits, and may restart them."""
        for some in chunks(len(ranges), STEPS_AT_ONCE // (BLOCK * exact.shape[1])):
            blocks = steps.in_blocks(ranges[some])
            typed = as_types(blocks, self.kinds, self.world)
            tested = exact[some] & ~blocks.incomplete.any(axis=1, keepdims=True)
            yield from zip(
                self.responses.follow(blocks, typed),
                self.traits.follow(blocks, tested),
                self.test.follow(blocks, typed, exact[some]),
                strict=True,
            )


def _blocks(start: int, stop: int) -> list[range]:
    return [range(at, min(at + BLOCK, stop)) for at in range(start, stop, BLOCK)]


class SheepReader:
    """Follows one run. It may be fed a window at a time or many, with the same result."""

    def __init__(self, n_sheep: int, kinds: Array, world: World | None) -> None:
        self._n_sheep, self._kinds = n_sheep, kinds
        self._reading, self._lengths = Reading(n_sheep, kinds, world or World()), Lengths(n_sheep)
        self._counts = np.zeros((2, 1, n_sheep), int)  # of reacting steps, and of crowded ones
        self._start = 2  # the frame of the next step, which needs one before it
        # The frame from which each sheep's steps show nothing, as when it is penned.
        self._out_from = np.full(n_sheep, np.inf if shows_types(world) else 0)
        self._doubt_at, self._patience = FEWEST_UPSETS, FEWEST_UPSETS

    def see(self, sheep: Array, dogs: Array, ends: Array) -> Evidence:
        """Take in the steps since the last window, from the run's (T, N) and (T, D) points. `ends`
        is one past each new window's last frame."""
        first, last = self._start, ends[-1]
        self._find_penned(sheep[first - 2 : last], first - 2)
        steps, latest = self._steps(sheep, dogs, first, last, self._reading.world), ends - first - 1
        recording = self._lengths.see(steps, latest)
        flags = np.array([steps.reacted, steps.forces[:, 2] != 0])
        counts = self._counts + flags.cumsum(axis=1)[:, latest]
        n_new = counts[0] - np.concatenate([self._counts[0], counts[0, :-1]])
        self._counts, exact = counts[:, -1:], recording.exact

        states: list[tuple[Any, ...]] = []
        while len(states) < len(ends):
            reading, rest = self._reading, slice(len(states), None)
            if states:  # the neighbour count has changed
                steps = self._steps(sheep, dogs, self._start, last, reading.world)
            for _ in reading.follow(steps, (ends[rest] - self._start).tolist(), exact[rest]):
                self._start = ends[len(states)]
                if reading.test.n_upsets >= self._doubt_at:
                    self._recount(sheep, dogs, exact[len(states)])
                now = self._reading
                states.append(
                    (now.n_neighbours, now.responses.sums, now.traits.estimate, now.test.state)
                )
                if now is not reading:
                    break

        n_neighbours, sums, estimates, tests = zip(*states, strict=True)
        estimate = Estimate._make(map(_stack, zip(*estimates, strict=True)))
        fit = self._fit(estimate, *map(_stack, zip(*tests, strict=True)))
        found = np.array(n_neighbours), _stack(sums), estimate, fit
        return Evidence(counts[0], n_new, counts[1], *found, recording, self._reading.world.metre)

    def _fit(self, estimate: Estimate, *state: Array) -> Fit:
        n_held, n_crowded, n_broken, n_breaks, n_stood, allowed = state
        as_fast = np.abs(estimate.speed[..., :1] - self._kinds[:, 3]) <= SLACK
        explained = allowed.any(axis=-1) | estimate.settled
        return Fit(n_held, n_crowded, n_broken, n_breaks, n_stood, allowed & as_fast, explained)

    def _find_penned(self, sheep: Array, first: int) -> None:
        inside = self._reading.world.in_pen(sheep)
        if inside.any():
            entry = np.where(inside.any(axis=0), first + inside.argmax(axis=0), np.inf)
            self._out_from = np.minimum(self._out_from, entry)

    def _free(self, sheep: Array, start: int, stop: int) -> Array:
        return (np.arange(start, stop)[:, None] < self._out_from) & ~np.isnan(sheep[start:stop])

    def _steps(self, sheep: Array, dogs: Array, start: int, stop: int, world: World) -> Steps:
        """Into these frames."""
        free = self._free(sheep, start - 1, stop - 1)
        return read_steps(sheep[start - 2 : stop], dogs[start - 1 : stop - 1], free, world)

    def _recount(self, sheep: Array, dogs: Array, exact: Array) -> None:
        """Go over to another neighbour count, if it mends most of the breaks in the latest steps."""
        start, stop, world = max(self._start - LOOK_BACK, 2), self._start, self._reading.world
        self._patience += self._patience // 2
        self._doubt_at = self._reading.test.n_upsets + self._patience
        if self._n_sheep < 3:
            return

        def read(world: World, steps: Steps) -> Reading:
            reading = Reading(self._n_sheep, self._kinds, world)
            next(reading.follow(steps, [stop - start], exact[None]))
            return reading

        steps = self._steps(sheep, dogs, start, stop, world)
        flock = np.where(self._free(sheep, start - 1, stop), sheep[start - 1 : stop], np.nan)
        present = min(self._reading.n_neighbours, self._n_sheep - 1)
        others = sorted(likely_counts(flock, steps, self._kinds, world) - {present})
        n_upsets = read(world, steps).test.n_upsets if others else 0
        for count in others:
            other = replace(world, n_neighbours=count)
            new = read(other, self._steps(sheep, dogs, start, stop, other))
            if 2 * new.test.n_upsets + FEWEST_UPSETS <= n_upsets:
                self._reading, self._doubt_at = new, new.test.n_upsets + FEWEST_UPSETS
                return


def _stack(states: tuple[Array, ...]) -> Array:
    """B arrays with the sheep last, as (B, N, ...) with their other axes reversed."""
    return np.array(states).swapaxes(1, -1)
