"""What one step of a dog shows of its aim.

The observer works out where a dog would run to collect and where to drive, and compares the step
with both. It is never told how far a sheep must stray: it learns that, for each dog, from the
steps that leave no doubt.
"""

from cmath import phase
from math import inf, log, pi, sqrt, tanh
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.geometry import Ground
from shepherdabm.dynamics.forces import collecting_point, driving_point

CUES = (
    *(f"run against {way}" for way in ("collecting", "driving", "backing", "centre", "drift")),
    *(f"centre against {way}" for way in ("drift", "goal", "stray")),
    *(f"stray over {length}" for length in ("distance", "spread", "packing")),
    *("nearest", "purposeful", "unfenced", "leaning"),
)
ODD = 0.7  # radians off both of Strömbom's aims, which is more than his dog's noise explains
CLEAR = 0.5  # radians by which a step must favour one aim to show the dog's mind
# What it showed is kept twice: coarsely for a short time, and finely for long.
HABITS = ("lately left", "lately fetched", "ever left", "ever fetched")
SHARPNESS, FADE = (5, 30), (1e-3, 3e-5)  # the latter in log distance a frame


class DogStep(NamedTuple):
    """The dog's run from one frame to the next. The sheep are measured from where it started."""

    start: complex
    run: complex
    clear: bool  # it ended clear of the walls
    n_free: float
    nearest: complex
    centre: complex
    stray: complex  # the sheep that is furthest from the centre
    spread: float  # the mean distance from there
    drift: complex  # the sum of the sheep's steps


def dog_steps(sheep: Array, dog: Array, free: Array, ground: Ground) -> list[DogStep]:
    """The T steps between (T + 1, N) and (T + 1,) points. Only `free` sheep count."""
    start, run, free = dog[:-1], dog[1:] - dog[:-1], free[:-1]
    away, steps = sheep[:-1] - start[:, None], sheep[1:] - sheep[:-1]
    flock = np.where(free, away, 0)
    total, drift, count = np.add.reduce(
        [flock, np.where(free & ~np.isnan(steps), steps, 0), free], 2
    )
    count, frames = count.real, np.arange(len(run))
    share = np.maximum(count, 1)
    centre = total / share
    outward = np.abs(flock - centre[:, None]) * free
    nearest = flock[frames, np.where(free, np.abs(flock), inf).argmin(axis=1)]
    stray = flock[frames, np.where(free, outward, -1).argmax(axis=1)]
    spread = np.add.reduce(outward, axis=1) / share
    columns = start, run, ground.clear(start + run), count, nearest, centre, stray, spread, drift
    return [*map(DogStep, *[column.tolist() for column in columns])]


class Shown(NamedTuple):
    """By one step."""

    cues: list[float]  # in the order of CUES
    strayed: float  # the log distance of the stray from the centre
    leaning: float  # radians by which the step plainly favours collecting
    odd: bool | None  # it is for neither of Strömbom's aims; None if it is no free choice


NOTHING = Shown([0.0] * len(CUES), 0.0, 0.0, None)


def read_cues(step: DogStep, goal: complex | None, spacing: float, ground: Ground) -> Shown:
    """`spacing` is r_a."""
    start, run, clear, n_free, nearest, centre, stray, spread, drift = step
    collect, drive = collecting_point(centre, stray, spacing), centre
    if goal is not None:
        drive = driving_point(centre + start, goal, n_free, spacing, ground) - start
    from_run = [_angle(run, way) for way in (collect, drive, -nearest, centre, drift)]
    from_centre = [_angle(centre, way) for way in (drift, centre - drive, centre - stray)]
    angles = [*map(sqrt, from_run + from_centre)]  # on a scale that is finest near zero
    purposeful = abs(run) > EPS and angles[2] > 0.1  # not merely backing away
    unfenced = purposeful and clear

    least = spacing / 4
    strayed = log(abs(stray - centre) + least)
    cues = [
        *angles,
        strayed - log(abs(centre) + least),
        strayed - log(spread + least),
        strayed - log(spacing * sqrt(n_free) + least),
        log(1 + abs(nearest) / spacing),
        purposeful,
        unfenced,
        purposeful * (angles[1] - angles[0]),
    ]
    if not unfenced:
        return Shown(cues, strayed, 0.0, None)
    odd = min(from_run[:2]) > ODD and all(  # unless it is on its way round a wall
        abs(phase((ground.towards(start, start + aim) - start) / run)) > ODD
        for aim in (collect, drive)
    )
    # With no goal the driving point is a guess, and no step is beyond doubt.
    return Shown(cues, strayed, 0.0 if goal is None else from_run[1] - from_run[0], odd)


def _angle(one: complex, other: complex) -> float:
    """A direction that is undefined is at right angles to all."""
    turn = one.conjugate() * other
    return abs(phase(turn)) if abs(turn) > EPS else pi / 2


class Habit:
    """The furthest stray that a dog has plainly left alone, and the nearest that it has fetched."""

    def __init__(self, sharpness: float, fade: float) -> None:
        self.sharpness, self.fade = sharpness, fade
        self.left, self.fetched = -inf, inf

    def compare(self, strayed: float, leaning: float) -> tuple[float, float]:
        """How far a stray is past the one and short of the other. Then it learns from the step."""
        past, short = strayed - self.left, self.fetched - strayed
        self.left -= self.fade
        self.fetched += self.fade
        if leaning < -CLEAR:
            self.left = max(self.left, strayed)
        elif leaning > CLEAR:
            self.fetched = min(self.fetched, strayed)
        return tanh(self.sharpness * past), tanh(self.sharpness * short)
