"""What the markers of transfer and influence would be if the animals were unrelated.

They are estimated from a few steps, and so are far from zero by chance alone. Here each animal's
window is swapped for its own from another time, which keeps how it moves and breaks its ties.
"""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array, chunks, divide
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.settings import Settings
from shepherdabm.markers.flow import flow
from shepherdabm.markers.kernel import POSITIONS_PER_PASS
from shepherdabm.markers.transfer import transfer
from shepherdabm.markers.windows import N_PARTNERS, Windows

TESTED = np.array([21, 23, 27, 32, 33, 35])  # the markers' numbers
OF_THE_DOG = TESTED == 27
NET = np.isin(TESTED, [23, 32])  # what one sheep gives another takes, so their size is tested
LEVEL = 0.05  # the chance that unrelated animals have any marker outside its range
N_SHIFTS = 99
FEWEST_WINDOWS = 3  # lengths of a window in the run, for there to be other times to swap in
# Limits on the work for each shift.
MOST_POSITIONS = {"binned": 2000, "kraskov": 400}  # in a window
MOST_SAMPLES = {"binned": 400_000, "kraskov": 10_000}  # steps, over all links and windows


class Chance(NamedTuple):
    """A value for each of TESTED, which is NaN if it cannot be tested."""

    observed: Array
    chance: Array
    low: Array
    high: Array
    p_value: Array  # two-sided, and adjusted for all of the markers

    @property
    def verdicts(self) -> Array:
        beyond = np.where(self.observed > self.chance, "above chance", "below chance")
        tested = np.where(self.p_value <= LEVEL, beyond, "at chance")
        return np.where(np.isnan(self.p_value), "not tested", tested)


def chance_levels(sheep: Array, dogs: Array, settings: Settings, seed: int) -> Chance:
    """Test the run's mean of each marker, for (T, N) and (T, D) points."""
    if len(sheep) < FEWEST_WINDOWS * settings.window:
        return _compare(np.full((1 + N_SHIFTS, len(TESTED)), np.nan))
    central = _central(sheep, max(MOST_POSITIONS[settings.estimator] // settings.window, 5))
    points = np.column_stack([sheep[:, central], dogs])
    usable = [_usable_starts(path, settings.window) for path in points.T]
    shifts = np.random.default_rng(seed).random((1 + N_SHIFTS, len(usable)))  # shares of the run
    shifts[0] = 0  # what was observed

    total, count = np.zeros((2, len(shifts), len(central), len(TESTED)))
    starts = _sample(usable[: len(central)], len(points), settings)
    for start in progress_bar("testing against chance", starts, unit="window"):
        values = _shifted_markers(points, len(central), start, usable, shifts, settings)
        total += np.nan_to_num(values)
        count += ~np.isnan(values)
    # A sheep's sum over the windows, so that net markers count only if they keep their sign.
    total = np.where(NET, np.abs(total), total)
    return _compare(divide(total.sum(axis=1), count.sum(axis=1)))


def _central(sheep: Array, most: int) -> Array:
    """The places of the sheep that keep nearest to the flock's centre."""
    some = sheep[:: len(sheep) // 100 + 1]
    seen = ~np.isnan(some)
    centre = np.nansum(some, axis=1) / np.maximum(seen.sum(axis=1), 1)
    distance = divide(np.nansum(np.abs(some - centre[:, None]), axis=0), seen.sum(axis=0))
    return np.sort(np.argsort(distance, kind="stable")[:most])


def _usable_starts(path: Array, length: int) -> Array:
    """The first frames of the windows in which one animal is present and moves."""
    step = np.abs(np.diff(path))
    so_far = np.pad(np.array([np.isnan(step), step > EPS]).cumsum(axis=1), [(0, 0), (1, 0)])
    n_missing, n_moves = so_far[:, length - 1 :] - so_far[:, : 1 - length]
    return np.flatnonzero((n_missing == 0) & (n_moves > 0))


def _sample(usable: list[Array], n_frames: int, settings: Settings) -> Array:
    """The starts of the observer's windows in which a sheep moves, thinned evenly if need be."""
    starts = np.arange(settings.n_windows(n_frames)) * settings.stride
    starts = starts[np.isin(starts, np.concatenate(usable))]
    n_links = len(usable) * (min(len(usable), N_PARTNERS) + 3)  # with the centre and the dog
    most = MOST_SAMPLES[settings.estimator] // (max(n_links, 100) * settings.window)
    return starts[:: -(-len(starts) // max(most, 1)) or 1]


def _shifted_markers(
    points: Array, n_sheep: int, start: int, usable: list[Array], shifts: Array, settings: Settings
) -> Array:
    """(shifts, N, TESTED) markers of one window of (T, N + D) points, the dogs last.

    An animal moves around the circle of its own usable windows, so no window holds a seam, and
    whoever was absent or still stays so. It is put where it really was, among the same partners.
    """
    starts = np.full(shifts.shape, start)
    for animal, own in enumerate(usable):
        place = own.searchsorted(start)
        if start in own[place : place + 1]:
            starts[:, animal] = own[(place + (shifts[:, animal] * len(own)).astype(int)) % len(own)]
    paths = points[starts[:, None] + np.arange(settings.window)[:, None], np.arange(len(usable))]
    homes = paths.mean(axis=1, keepdims=True)
    paths[1:] += homes[0] - homes[1:]  # (shifts, W, N + D)

    values, there = np.full((len(shifts), n_sheep, len(TESTED)), np.nan), ~np.isnan(homes[0, 0])
    present = np.flatnonzero(there[:n_sheep])
    sheep, dogs = paths[..., present], paths[..., n_sheep:][..., there[n_sheep:]]
    values[:, present] = _markers(sheep, dogs, settings.estimator, TESTED)
    if not np.isnan(values[0, :, OF_THE_DOG]).all():  # it is tested against the flock as it was
        flock = np.broadcast_to(sheep[0], sheep.shape)
        found = _markers(flock, dogs, settings.estimator, TESTED[OF_THE_DOG])
        values[:, present] = np.where(OF_THE_DOG, found, values[:, present])
    return values


def _markers(sheep: Array, dogs: Array, estimator: str, numbers: Array) -> Array:
    """(B, N, numbers) markers of (B, W, N) and (B, W, D) points."""
    n_windows, length, n_sheep = sheep.shape
    values = np.empty((n_windows, n_sheep, len(numbers)))
    for some in chunks(n_windows, POSITIONS_PER_PASS // (n_sheep * length)):
        frames = sheep[some].reshape(-1, n_sheep)
        team = dogs[some].reshape(len(frames), dogs.shape[-1])
        windows = Windows(frames, team, np.arange(0, len(frames), length), length)
        found = transfer(windows, estimator)
        if not found.keys() >= set(numbers):
            found |= flow(windows)
        bodies = np.column_stack([found[number] for number in numbers])
        values[some] = bodies.reshape(windows.n_windows, -1, len(numbers))[:, :n_sheep]
    return values


def _compare(means: Array) -> Chance:
    """The first of (1 + shifts, TESTED) means against the rest.

    Each is measured against the furthest that any marker strays in a shift (Westfall and Young's
    method), so trying several markers adds no false findings.
    """
    centre, spread = means.mean(axis=0), means.std(axis=0)
    tested = spread > EPS
    strays = divide(np.abs(means - centre), spread * tested, otherwise=0)
    furthest = strays[1:].max(axis=1)
    p_value = (1 + (furthest[:, None] >= strays[0]).sum(axis=0)) / len(means)
    reach = spread * np.sort(furthest)[-int(LEVEL * len(means))]
    levels = np.where(
        tested, [means[1:].mean(axis=0), centre - reach, centre + reach, p_value], np.nan
    )
    return Chance(means[0], *levels)
