"""Which steps were whole, and who stood still: all that needs no forces."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array, to_complex
from shepherdabm.core.tracks import Tracks
from shepherdabm.recognition.lengths import EVEN
from shepherdabm.recognition.worlds.bounds import FOUND_WITHIN, Bounds, NoWorldError

FEWEST_EVEN = 0.5  # of the steps; the others may have met a wall
STRAIGHT = 0.01  # radians: a step that turns less may be sliding along a wall
GLANCE = 500_000  # steps that are enough to judge their lengths by
SCATTER = 8  # times the median change of length: the most that rounding makes
STAND = 8  # moves that one stand outweighs: a sheep may move unprompted, but never ignores a dog
BY_CHANCE = 3  # moves just beyond the dog's reach that may be grazing


class Walk(NamedTuple):
    """T steps of N sheep, from one recording."""

    sheep: Array  # (T + 1, N)
    dogs: Array  # (T + 1, D)
    to_dog: Array  # (T, N) distance to the nearest at the step's start; NaN if one is missing
    own: Array  # (N,) the length of each sheep's steps, if it took two alike
    whole: Array  # the step is as long as the sheep's own, so no wall cut it short
    paused: Array  # it stood, after a whole step, and moved again later
    stopped: Array  # it has moved for the last time


def step_tolerance(tracks: Tracks) -> float:
    """The share by which a sheep's whole steps differ in length, as positions are rounded."""
    some = tracks.sheep[:, :: 1 + tracks.n_frames * tracks.n_sheep // GLANCE]
    step = np.diff(to_complex(some), axis=0)
    length, heading = np.abs(step), np.sign(np.where(np.abs(step) > EPS, step, 0))
    turned = np.abs((heading[1:] * heading[:-1].conj()).imag) > STRAIGHT
    change = np.abs(np.diff(length, axis=0))[turned] / length[1:][turned]
    even = change <= EVEN
    if len(even) and even.mean() < FEWEST_EVEN:
        raise NoWorldError(
            f"only {even.mean():.0%} of the steps that turn are as long as the one before, "
            "whereas the model's sheep keep to one length"
        )
    return float(np.clip(SCATTER * np.median(change[even]), 1e-7, EVEN)) if len(even) else EVEN


def read_walk(tracks: Tracks, tolerance: float) -> Walk:
    sheep, dogs, _ = tracks.points()
    sheep, dogs = (each[:, ~np.isnan(each).all(axis=0)] for each in (sheep, dogs))
    to_dog = np.full(sheep[1:].shape, np.inf)
    for dog in dogs[:-1].T:
        np.minimum(to_dog, np.abs(sheep[:-1] - dog[:, None]), out=to_dog)

    length = np.abs(np.diff(sheep, axis=0))
    moved, stood = length > EPS, length <= EPS
    even = moved[1:] & (np.abs(np.diff(length, axis=0)) <= tolerance * length[1:])
    pairs = zip(length[1:].T, even.T, strict=True)
    own = np.array([np.median(each[kept]) if kept.any() else np.nan for each, kept in pairs])
    whole = np.abs(length - own) <= tolerance * own

    # After a short step it may be in a corner, where it can push and get nowhere.
    latest = np.maximum.accumulate(moved * np.arange(len(moved))[:, None])
    unhindered = np.take_along_axis(whole | ~moved, latest, axis=0)
    moves_later = np.logical_or.accumulate(moved[::-1])[::-1]
    stopped = ~moves_later & moved.any(axis=0)
    return Walk(sheep, dogs, to_dog, own, whole, stood & unhindered & moves_later, stopped)


def sensing_bounds(walks: list[Walk]) -> Bounds:
    """Within r_s a sheep always moves, and beyond it mostly stands."""
    bounds = _bounds(walks)
    for walk in walks if len(walks) > 1 else ():
        beyond = walk.to_dog > (1 + FOUND_WITHIN) * bounds.high
        beyond &= walk.to_dog < (1 + 3 * FOUND_WITHIN) * bounds.high
        if (beyond & walk.whole).sum() > 3 * STAND and not (beyond & walk.paused).any():
            raise NoWorldError("the sheep sense the dog from further in one recording than another")
    return bounds


def _bounds(walks: list[Walk]) -> Bounds:
    stands = np.concatenate([walk.to_dog[walk.paused] for walk in walks])
    moves = np.concatenate([walk.to_dog[walk.whole] for walk in walks])
    stands, moves = (np.sort(each[np.isfinite(each)]) for each in (stands, moves))
    if len(moves) <= BY_CHANCE:
        raise NoWorldError("the sheep took hardly any steps while every dog was tracked")
    limits = np.append(stands, np.inf)
    n_within = np.searchsorted(moves, limits)
    best = np.argmax(n_within - STAND * np.arange(len(limits)))
    if n_within[best] <= BY_CHANCE:
        raise NoWorldError("there is no distance from the dog within which the sheep always move")
    doubted = BY_CHANCE if best < len(stands) else 0
    return Bounds(moves[n_within[best] - 1 - doubted], limits[best])
