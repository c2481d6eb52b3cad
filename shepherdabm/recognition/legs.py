"""A run cut into legs, and how the dog and the sheep moved in each.

A leg lasts until the dog or the flock has gone a set distance. So it means the same at any
sampling rate, and jitter that is smaller than that distance makes no legs.
"""

from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, TINY, Array
from shepherdabm.core.geometry import Ground
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import driving_point

PATIENCE = 4  # times the usual duration, after which a leg ends because everyone has stalled
ROOM = 7  # lengths of a leg that a jostling flock takes up against a fence
STEADY = 8  # frames on end for which a sheep runs or rests, to show that it is not just strolling
APART = 3  # lengths of a leg from any other, at which a sheep is not being jostled
# What a herding dog may be making for. With no goal, the last two are the centre.
TARGETS = (
    "the flock's centre",
    "the nearest sheep",
    "the sheep furthest from the centre",
    "the sheep furthest from the goal",
    "the point behind the flock",
)


class Leg(NamedTuple):
    start: int  # frames, as the cutter counts them
    end: int
    stalled: bool
    gap_before: float  # from the dog to the nearest sheep
    gap: float
    run: complex  # the dog's displacement
    drift: complex  # that of the sheep near it: each weighs as its distance to the power of -4
    flight: complex  # the same, turned so that straight away from the dog is 1
    retreat: complex  # the flock's centre's displacement, turned likewise
    radius: float  # from the flock's centre to the furthest sheep
    headway: list[float]  # how much nearer the dog's own move took it to each of TARGETS
    closed: list[float]  # how much nearer it got, given that they moved too
    detour: bool  # a wall stands between it and the centre, or the sheep furthest from there
    unheeded: bool  # by the world's r_s, a sheep grazes within its reach or runs beyond it
    blocked: bool  # the world has a wall so close to the nearest sheep that it cannot give way


class LegCutter:
    """Follows one run. It may be fed a frame at a time or many, with the same result."""

    def __init__(
        self, length: float, goal: complex | None, world: World | None, alone: bool
    ) -> None:
        """`alone` says that there is no other dog for sheep to run from."""
        self.length, self.goal, self.world, self.alone = length, goal, world, alone
        self.ground = world.ground if world else Ground()
        self._usual = 1 / PATIENCE  # frames in a leg; the first is one step
        self._start: tuple[int, complex, complex] | None = None  # frame, dog, centre
        self._sheep = np.empty(0, complex)  # at that frame
        self._dog: complex | None = None  # in the latest frame
        self._rested: Array | bool = False  # for each sheep, through the leg before
        self._lately = np.empty((0, 0), complex), np.empty(0, complex)  # the last STEADY frames

    def cut(self, frames: list[int], sheep: Array, dog: Array) -> list[Leg]:
        """The legs that end in these frames, each of which has a dog and some of (T, N) sheep."""
        present = ~np.isnan(sheep)
        centres = np.add.reduce(sheep, axis=1, where=present) / np.add.reduce(present, axis=1)
        if self._start is None:
            self._start, self._sheep = (frames[0], dog.item(0), centres.item(0)), sheep[:1]
            self._lately = np.full((STEADY, sheep.shape[1]), np.nan), np.full(STEADY, np.nan)
        corners, rows, stalled = [self._start], [], []
        for row, now in enumerate(zip(frames, dog.tolist(), centres.tolist(), strict=True)):
            then = corners[-1]
            duration, run, drift = now[0] - then[0], abs(now[1] - then[1]), abs(now[2] - then[2])
            moved = max(run, drift) >= self.length - EPS
            if moved or duration >= PATIENCE * self._usual:
                if now[1] != self._dog:  # or a dog that stops would be given ever longer
                    self._usual += (duration - self._usual) / 3
                corners.append(now)
                rows.append(row)
                stalled.append(not moved)
            self._dog = now[1]
        lately = np.concatenate([self._lately[0], sheep]), np.concatenate([self._lately[1], dog])
        self._lately = lately[0][-STEADY:], lately[1][-STEADY:]
        if not rows:
            return []
        flocks = np.concatenate([self._sheep, sheep.take(rows, axis=0)])
        self._start, self._sheep = corners[-1], flocks[-1:]
        ends, dogs = [frame for frame, _, _ in corners], np.array([dog for _, dog, _ in corners])
        distance = np.fmin(np.abs(flocks - dogs[:, None]), np.inf)  # missing sheep are far away
        nearest = np.arange(len(dogs)), distance.argmin(axis=1)
        unheeded = blocked = [False] * len(rows)
        if self.world is not None:
            senses = distance < self.world.sensing_radius
            unheeded = self._is_grazing(flocks, senses).tolist()
            if self.alone and np.count_nonzero(senses[1:]) < senses[1:].size - 1:
                unheeded = (unheeded | self._is_chased(*lately, rows, self.world)).tolist()
            blocked = (~self.ground.clear(flocks[nearest][1:], ROOM * self.length)).tolist()
        gaps = distance[nearest].tolist()
        measures = *self._measure(flocks, dogs), unheeded, blocked
        return [*map(Leg, ends, ends[1:], stalled, gaps, gaps[1:], *measures)]

    def _is_chased(self, sheep: Array, dog: Array, rows: list[int], world: World) -> Array:
        """In each of these rows: out of this dog's reach one sheep runs, though another rests. The
        points begin STEADY frames before the first row."""
        chased = np.zeros(len(rows), bool)
        beyond = np.where(np.abs(sheep - dog[:, None]) > world.sensing_radius, sheep, np.nan)
        steps = np.abs(beyond[1:] - beyond[:-1])[np.add.outer(rows, np.arange(STEADY))]
        runs = np.minimum.reduce(steps, axis=1) > 0
        for leg in np.logical_or.reduce(runs, axis=1).nonzero()[0]:
            if (steps[leg] == 0).all(axis=0).any():
                flock = sheep[rows[leg] + STEADY]
                near = np.abs(flock[runs[leg], None] - flock) < APART * self.length
                chased[leg] = (near.sum(axis=1) == 1).any()
        return chased

    def _is_grazing(self, sheep: Array, senses: Array) -> Array:
        """A sheep counts when it moves after a rest, which shows that it was not simply lame."""
        still = sheep[:-1] == sheep[1:]
        if not (np.count_nonzero(still & senses[1:]) or np.count_nonzero(self._rested)):
            return np.zeros(len(still), bool)
        senses = senses & self.ground.clear(sheep)
        watched, rests = senses[:-1] & senses[1:], np.empty(sheep.shape, bool)
        rests[0], rests[1:] = self._rested, watched & still
        self._rested = rests[-1]
        return (rests[:-1] & watched & ~still).any(axis=1)

    def _measure(self, sheep: Array, dog: Array) -> list[list[Any]]:
        """From `run` to `detour`, given the (L + 1, N) and (L + 1,) points around L legs."""
        run, steps = dog[1:] - dog[:-1], sheep[1:] - sheep[:-1]
        # Everything is seen from halfway through the leg, so that jitter favours no direction.
        halfway, missing = dog[:-1] + run / 2, np.isnan(steps)
        flock, both = sheep[:-1] + steps / 2 - halfway[:, None], ~missing  # there at both ends
        flock[missing] = steps[missing] = 0
        weights, away = both / np.square(np.square(np.abs(flock) + EPS)), np.sign(flock)
        near_steps = steps * weights
        terms = [both, weights, flock, steps, away, near_steps, away.conj() * near_steps]
        sums = np.add.reduce(np.array(terms), axis=2)
        count = np.maximum(sums[0].real, 1)
        centre, centre_step = sums[2:4] / count
        drift, flight = sums[5:] / (sums[1].real + TINY)
        retreat = centre_step * np.sign(sums[4]).conj()

        outward = np.abs(flock - centre[:, None]) * both
        ranked = [weights, outward]
        targets, moves = np.array([[centre], [centre_step]]).repeat(len(TARGETS), axis=1)
        if self.goal is not None:
            ranked.append(np.abs(flock - (self.goal - halfway)[:, None]) * both)
            behind = driving_point(centre + halfway, self.goal, count, self.length, self.ground)
            targets[-1] = behind - halfway
        picked = np.arange(len(run)), np.array(ranked).argmax(axis=2)
        targets[1 : 1 + len(ranked)], moves[1 : 1 + len(ranked)] = flock[picked], steps[picked]
        half, apart = run / 2, (run - moves) / 2
        headway = np.abs(targets + half) - np.abs(targets - half)
        closed = np.abs(targets + apart) - np.abs(targets - apart)
        measures = run, drift, flight, retreat, np.maximum.reduce(outward, 1), headway.T, closed.T
        detour = self._is_walled_off(halfway, halfway + targets[:3:2])
        return [*(values.tolist() for values in measures), detour]

    def _is_walled_off(self, dog: Array, targets: Array) -> list[bool]:
        """For each of (L,) points: the way to one of its (2, L) targets is not straight."""
        legs, towards = zip(dog.tolist(), *targets.tolist(), strict=True), self.ground.towards
        return [towards(start, a) != a or towards(start, b) != b for start, a, b in legs]
