"""Each animal's samples in order of time, without copies, strays or impossible jumps."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError, count
from shepherdabm.recordings.times import spell_time

FAR_OFF = 10_000  # sampling intervals between a stray time and the rest
JUMP, SUDDEN = 25, 8  # times the flock's upper quartile of speed, and the animal's speed around it


class Samples(NamedTuple):
    """Sorted by animal, then by time."""

    animal: Array
    time: Array
    point: Array  # complex, and NaN where the position is missing

    def keep(self, wanted: Array) -> "Samples":
        return self if wanted.all() else Samples(*(values[wanted] for values in self))

    @property
    def follows(self) -> Array:
        """For each sample but the first: whether it is the same animal's as the one before."""
        return self.animal[1:] == self.animal[:-1]

    @property
    def interval(self) -> float:
        """The usual time between an animal's samples."""
        gaps = np.diff(self.time)[self.follows]
        return _quantile(gaps[gaps > 0], 0.5, otherwise=1)


def in_order(animal: Array, time: Array, point: Array) -> Samples:
    order = np.argsort(animal.astype(np.int16), kind="stable")
    samples = Samples(animal[order], time[order], point[order])
    if (samples.follows & (np.diff(samples.time) < 0)).any():
        order = np.lexsort((samples.time, samples.animal))
        return Samples(*(values[order] for values in samples))
    return samples


def without_repeats(samples: Samples, ids: list[str], dated: bool, notes: list[str]) -> Samples:
    """Copies go. Different positions at one time cannot both be right, so neither is used."""
    repeats = np.append(False, samples.follows & (np.diff(samples.time) == 0))
    if not repeats.any():
        return samples
    starts = np.flatnonzero(~repeats)
    low, high = (extreme.reduceat(samples.point, starts) for extreme in (np.fmin, np.fmax))
    clashes, unique = (low != high) & ~np.isnan(low), samples.keep(~repeats)
    if n_clashes := int(clashes.sum()):
        at = clashes.argmax()
        example = f"{ids[unique.animal[at]]} at {spell_time(unique.time[at], dated)}"
        if n_clashes > max(0.2 * len(starts), 1) or len(starts) == 1:
            raise InputError(
                f"an animal has two positions at one time, {n_clashes:,} times, first {example}; "
                "name the column of animals with --id-column or a finer time with "
                "--time-column, and observe separate recordings one at a time"
            )
        notes.append(
            f"Dropped {count(n_clashes, 'time')} with two different positions, first {example}."
        )
    if n_copies := int(repeats.sum()) - n_clashes:
        notes.append(f"Dropped {count(n_copies, 'repeated row')}.")
    return unique._replace(point=np.where(clashes, np.nan, low))


def check_together(samples: Samples, ids: list[str], dated: bool) -> None:
    starts = np.flatnonzero(np.append(True, ~samples.follows))
    first, last = samples.time[starts], samples.time[np.append(starts[1:], 0) - 1]
    order = np.argsort(first)
    if len(order) > 1 and (first[order[1:]] > last[order[:-1]]).all():
        spans = (
            f"{ids[samples.animal[starts[i]]]} from {spell_time(first[i], dated)} "
            f"to {spell_time(last[i], dated)}"
            for i in order[:3]
        )
        raise InputError(
            f"the animals never overlap in time, so they are no flock: {'; '.join(spans)}"
        )


def without_strays(samples: Samples, dated: bool, notes: list[str]) -> Samples:
    """Drop the odd time that lies far from all the rest."""
    far = FAR_OFF * samples.interval
    if np.ptp(samples.time) <= far:
        return samples
    times = distinct(samples.time)
    group = np.append(0, np.cumsum(np.diff(times) > far))
    sizes = np.bincount(group)
    strays = times[((sizes <= 2) & (sizes < sizes.max()))[group]]
    if not len(strays):
        return samples
    dropped = np.isin(samples.time, strays)
    listed = ", ".join(spell_time(time, dated) for time in strays[:3])
    notes.append(
        f"Dropped {count(dropped.sum(), 'row')} whose time is far from all others: {listed}."
    )
    return samples.keep(~dropped)


def find_jumps(samples: Samples, max_speed: float | None) -> Array:
    """For samples with no position missing: which were reached by an impossible jump.

    With no `max_speed`, a jump is far faster both than the flock and than the same animal just
    before and after, so that a real sprint, which lasts, is none.
    """
    follows = samples.follows
    speed = np.abs(np.diff(samples.point)) / np.where(follows, np.diff(samples.time), np.inf)
    jumps = speed > (max_speed or JUMP * _quantile(speed[speed > 0], 0.7, otherwise=np.inf))
    if max_speed is None and jumps.any():
        around = np.median(sliding_window_view(np.pad(speed, 3), 7)[jumps], axis=1)
        jumps[jumps] = speed[jumps] > SUDDEN * around
    return np.append(False, jumps)


def distinct(times: Array) -> Array:
    ordered = np.sort(times)
    return ordered[np.append(True, ordered[1:] > ordered[:-1])]


def _quantile(values: Array, share: float, otherwise: float) -> float:
    """Of a sample. It is one of the values."""
    sample = (
        values[np.random.default_rng(0).integers(len(values), size=20_000)]
        if len(values) > 20_000
        else values
    )
    return float(np.quantile(sample, share, method="lower")) if len(values) else otherwise
