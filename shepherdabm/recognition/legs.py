"""A run cut into legs, and how the dog and the sheep moved in each.

A leg lasts until the dog or the flock has gone a set distance. So it means the same at any
sampling rate, and jitter that is smaller than that distance makes no legs.
"""

from typing import NamedTuple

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
    run: complex  # the dog's displacement
    drift: complex  # that of the sheep near it: each weighs as its distance to the power of -4
    flight: complex  # the same, turned so that straight away from the dog is 1
    retreat: complex  # the flock's centre's displacement, turned likewise
    gap_before: float  # from the dog to the nearest sheep
    gap: float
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
        self._beyond = np.empty((0, 0), complex)  # the last frames of sheep that are out of reach

    def cut(self, frames: list[int], sheep: Array, dog: Array) -> list[Leg]:
        """The legs that end in these frames, each of which has a dog and some of (T, N) sheep."""
        present = ~np.isnan(sheep)
        centres = np.add.reduce(sheep, axis=1, where=present) / present.sum(axis=1)
        if self._start is None:
            self._start, self._sheep = (frames[0], dog.item(0), centres.item(0)), sheep[0]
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
        chased = self._is_chased(sheep, dog, rows)
        if not rows:
            return []
        flocks = np.concatenate([self._sheep[None], sheep[rows]])
        self._start, self._sheep = corners[-1], flocks[-1]
        ends, dogs = [frame for frame, _, _ in corners], np.array([dog for _, dog, _ in corners])
        measures = *self._measure(flocks, dogs), self._is_grazing(flocks, dogs) | chased
        measures += (self._is_blocked(flocks[1:], dogs[1:]),)
        return [*map(Leg, ends, ends[1:], stalled, *(values.tolist() for values in measures))]

    def _is_blocked(self, sheep: Array, dog: Array) -> Array:
        if self.world is None:
            return np.zeros(len(dog), bool)
        away = np.nan_to_num(sheep - dog[:, None], nan=np.inf)
        nearest = away[np.arange(len(dog)), np.abs(away).argmin(axis=1)]
        return ~self.ground.clear(dog + nearest, ROOM * self.length)

    def _is_chased(self, sheep: Array, dog: Array, rows: list[int]) -> Array:
        """In each of these rows: out of this dog's reach one sheep runs, though another rests."""
        chased = np.zeros(len(rows), bool)
        if self.world is None or not self.alone:
            return chased
        beyond = np.where(np.abs(sheep - dog[:, None]) > self.world.sensing_radius, sheep, np.nan)
        before = self._beyond if len(self._beyond) else np.full((STEADY, sheep.shape[1]), np.nan)
        beyond = np.concatenate([before, beyond])
        self._beyond = beyond[-STEADY:]
        if rows:
            steps = np.abs(beyond[1:] - beyond[:-1])[np.add.outer(rows, np.arange(STEADY))]
            runs = (steps > 0).all(axis=1) & (steps == 0).all(axis=1).any(axis=1, keepdims=True)
            for leg in np.flatnonzero(runs.any(axis=1)):
                flock = sheep[rows[leg]]
                near = np.abs(flock[runs[leg], None] - flock) < APART * self.length
                chased[leg] = (near.sum(axis=1) == 1).any()
        return chased

    def _is_grazing(self, sheep: Array, dog: Array) -> Array:
        """A sheep counts when it moves after a rest, which shows that it was not simply lame."""
        if self.world is None:
            return np.zeros(len(dog) - 1, bool)
        senses = np.abs(sheep - dog[:, None]) < self.world.sensing_radius
        senses &= self.ground.clear(sheep)
        watched, still = senses[:-1] & senses[1:], sheep[:-1] == sheep[1:]
        rests = np.empty(sheep.shape, bool)
        rests[0], rests[1:] = self._rested, watched & still
        self._rested = rests[-1]
        return (rests[:-1] & watched & ~still).any(axis=1)

    def _measure(self, sheep: Array, dog: Array) -> tuple[Array, ...]:
        """From `run` to `detour`, given the (L + 1, N) and (L + 1,) points around L legs."""
        legs = np.arange(len(dog) - 1)
        gaps = np.fmin.reduce(np.abs(sheep - dog[:, None]), axis=1)
        run, steps = dog[1:] - dog[:-1], sheep[1:] - sheep[:-1]
        # Everything is seen from halfway through the leg, so that jitter favours no direction.
        halfway = dog[:-1] + run / 2
        both = ~np.isnan(steps)  # the sheep that were there at both ends
        flock = np.where(both, sheep[:-1] + steps / 2 - halfway[:, None], 0)
        steps[~both] = 0
        count = np.maximum(both.sum(axis=1), 1)
        centre, centre_step = flock.sum(axis=1) / count, steps.sum(axis=1) / count
        outward = np.abs(flock - centre[:, None]) * both
        weights = both / (np.abs(flock) + EPS) ** 4
        shares = steps * weights / (weights.sum(axis=1, keepdims=True) + TINY)

        picked = [weights.argmax(axis=1), outward.argmax(axis=1)]
        targets, moves = np.array([[centre] * len(TARGETS), [centre_step] * len(TARGETS)])
        if self.goal is not None:
            goal = self.goal - halfway
            picked.append((np.abs(flock - goal[:, None]) * both).argmax(axis=1))
            behind = driving_point(centre + halfway, self.goal, count, self.length, self.ground)
            targets[-1] = behind - halfway
        targets[1 : 1 + len(picked)] = flock[legs, picked]
        moves[1 : 1 + len(picked)] = steps[legs, picked]
        halves = np.array([[run] * len(TARGETS), run - moves]) / 2
        headway, closed = np.abs(targets + halves) - np.abs(targets - halves)

        drift, flight = shares.sum(axis=1), np.vecdot(np.sign(flock), shares)
        retreat = centre_step * np.sign(np.sign(flock).sum(axis=1)).conj()
        detour = self._is_walled_off(halfway, halfway + targets[[0, 2]])
        radius = outward.max(axis=1)
        moved = run, drift, flight, retreat
        return *moved, gaps[:-1], gaps[1:], radius, headway.T, closed.T, detour

    def _is_walled_off(self, dog: Array, targets: Array) -> Array:
        """For each of (L,) points: the way to one of its (K, L) targets is not straight."""
        legs, towards = zip(dog.tolist(), targets.T.tolist(), strict=True), self.ground.towards
        return np.array([any(towards(start, end) != end for end in ends) for start, ends in legs])
