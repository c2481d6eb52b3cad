"""Each animal's samples in order of time, without copies, strays or impossible jumps."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError, count
from shepherdabm.recordings.dates import spell_time

SAMPLE = 5000  # steps, from which the usual one is judged
FAR_OFF = 10_000  # sampling intervals between a stray time and the rest, at most
JUMP, SUDDEN = 25, 8  # times the flock's usual speed, and the animal's speed around it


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
        return _quantile(self._steps()[0], 0.5, otherwise=1)

    @property
    def usual_speed(self) -> float:
        waits, moves = self._steps()
        return _quantile(np.abs(moves) / waits, 0.7, otherwise=np.inf)

    @property
    def speed_limit(self) -> float:
        """Far above the flock's usual speeds."""
        return JUMP * self.usual_speed

    def _steps(self) -> tuple[Array, Array]:
        """The time and displacement of every step, or in a long recording of a sample of them."""
        at = _some_of(len(self.time) - 1)
        at = at[self.animal[at] == self.animal[at + 1]]
        return self.time[at + 1] - self.time[at], self.point[at + 1] - self.point[at]


def in_order(animal: Array, time: Array, point: Array) -> Samples:
    order = np.argsort(animal, kind="stable")
    samples = Samples(*(values.take(order) for values in (animal, time, point)))
    if (samples.follows & (samples.time[1:] < samples.time[:-1])).any():
        order = np.lexsort((samples.time, samples.animal))
        return Samples(*(values[order] for values in samples))
    return samples


def without_repeats(samples: Samples, ids: list[str], dated: bool, notes: list[str]) -> Samples:
    """Copies go. Different positions at one time cannot both be right, so neither is used."""
    repeats = np.append(False, samples.follows & (samples.time[1:] == samples.time[:-1]))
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
                "--time-column, and observe separate recordings one at a time (see --run and "
                "--sheet) or survey them"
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


def without_strays(
    samples: Samples, times: Array, dated: bool, notes: list[str]
) -> tuple[Samples, Array]:
    """Drop the odd time that lies far from all the rest. `times` are the distinct ones."""
    far = samples.interval * min(FAR_OFF, max(5 * len(times), 100))
    group = np.append(0, np.cumsum(np.diff(times) > far))
    sizes = np.bincount(group)
    stray = ((sizes <= 2) & (sizes < sizes.max()))[group]
    if not stray.any():
        return samples, times
    dropped = np.isin(samples.time, times[stray])
    listed = ", ".join(spell_time(time, dated) for time in times[stray][:3])
    notes.append(
        f"Dropped {count(dropped.sum(), 'row')} whose time is far from all others: {listed}."
    )
    return samples.keep(~dropped), times[~stray]


def find_jumps(time: Array, point: Array, limit: float, sudden_only: bool) -> Array:
    """For one animal's samples: which were reached faster than `limit`.

    With `sudden_only`, a jump is also far faster than the steps just before and after it, so that
    a real sprint, which lasts, is none.
    """
    speed = np.abs(np.diff(point)) / np.diff(time)
    jumps = speed > limit
    if sudden_only and jumps.any():
        around = np.median(sliding_window_view(np.pad(speed, 3), 7)[jumps], axis=1)
        jumps[jumps] = speed[jumps] > SUDDEN * around
    return np.append(False, jumps)


def without_stuck(point: Array, jumps: Array) -> Array:
    """A stretch between jumps that never moves is a code for "no fix", such as -9999."""
    if not jumps.any():
        return point
    stretch = jumps.cumsum()
    moves = np.bincount(stretch[1:], (point[1:] != point[:-1]) & ~jumps[1:], stretch[-1] + 1) > 0
    longest = np.arange(len(moves)) == np.bincount(stretch).argmax()
    return np.where((moves if moves.any() else longest)[stretch], point, np.nan)


def distinct(times: Array) -> Array:
    return np.unique(times[np.append(True, times[1:] != times[:-1])])  # most come in runs


@lru_cache(maxsize=4)
def _some_of(n_steps: int) -> Array:
    if n_steps <= SAMPLE:
        return np.arange(n_steps)
    return np.sort(np.random.default_rng(0).integers(n_steps, size=SAMPLE))


def _quantile(values: Array, share: float, otherwise: float) -> float:
    """Of those above zero. It is one of the values."""
    values = np.sort(values[values > 0])
    return float(values[int(share * (len(values) - 1))]) if len(values) else otherwise
