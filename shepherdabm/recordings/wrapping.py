"""Simulated worlds whose edges join, so that an agent leaves on one side and enters on the other."""

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.recordings.cleaning import Samples

LONGEST_STEP = 0.3  # of the world's width, for steps to be told from wraps


def unwrapped(samples: Samples, size: list[float] | None, notes: list[str]) -> Samples:
    """`size` is the world's width and height. If it is None, the tracks must show them."""
    axes = (samples.point.real, samples.point.imag)
    widths = size or [_width(values, samples) for values in axes]
    if not any(widths):
        return samples
    x, y = (_unwrap(values, samples, width) for values, width in zip(axes, widths, strict=True))
    shown = " and ".join(
        f"{width:g} in {axis}" for width, axis in zip(widths, "xy", strict=True) if width
    )
    apart = any(_drift_apart(*each, samples.time) for each in zip((x, y), widths, strict=True))
    # No one plane holds agents that part and meet again around the world, so their wraps are cut.
    if (
        apart
        and size is None
        and min(filter(None, widths)) > 2 * samples.interval * samples.speed_limit
    ):
        notes.append(f"The world wraps every {shown}, and each wrap is a jump (see --wrap).")
        return samples
    notes.append(f"Unwrapped the tracks of a world that wraps every {shown} (see --wrap).")
    if apart:
        notes.append("The animals drift over a whole world apart, so their distances are too long.")
    return samples._replace(point=x + 1j * y)


def _width(values: Array, samples: Samples) -> float:
    """The world's size along one axis, or 0 unless every long step is from edge to edge."""
    extent, steps = np.fmax.reduce(values) - np.fmin.reduce(values), np.diff(values)
    long = np.abs(steps) > LONGEST_STEP * extent
    if not (long & samples.follows).any():
        return 0
    next_frame = samples.follows & (np.diff(samples.time) < 1.5 * samples.interval)
    leaps, ordinary = np.flatnonzero(long & next_frame), ~long & next_frame & ~np.isnan(steps)
    if not len(leaps) or not ordinary.any():
        return 0
    stride = np.abs(steps[ordinary]).max()
    if np.abs(steps[leaps]).min() < max(extent - 2 * stride, 3.5 * stride):
        return 0
    crosses_all = np.nanmax(np.diff(np.sort(values))) < LONGEST_STEP * extent
    if not crosses_all and len(np.unique(samples.animal[leaps])) < 2:
        return 0

    # An agent that wraps was heading out, and its step over the edge is like those beside it.
    padded = np.pad(np.where(ordinary, steps, 0), 1)
    counts = np.pad(ordinary, 1).astype(int)
    beside = (padded[leaps] + padded[leaps + 2]) / (counts[leaps] + counts[leaps + 2]).clip(1)
    outward = -np.sign(steps[leaps]) * beside
    if outward.mean() <= 0.25 * np.abs(outward).mean():
        return 0
    guesses = np.abs(steps[leaps]) + outward
    guess, on_a_grid = float(np.median(guesses)), not np.any(values % 1 > 0)
    width = max(round(guess), extent + 1 if on_a_grid else np.ceil(extent))
    doubt = 0.25 * outward.mean() + 2 * guesses.std() / np.sqrt(len(guesses))
    if abs(width - guess) > doubt and width - extent > (1 if on_a_grid else 0.01 * width):
        raise InputError(
            f"the world seems to wrap about every {guess:.4g}; give its size with "
            "--wrap WIDTH,HEIGHT, or --wrap none"
        )
    return float(width)


def _unwrap(values: Array, samples: Samples, width: float) -> Array:
    """Each track runs on past the edge, and starts at its image nearest to the flock."""
    if not width:
        return values
    known, found = ~np.isnan(values), values.copy()
    animal, time, along = samples.animal[known], samples.time[known], values[known]
    turns = np.exp(2j * np.pi * along / width)
    unbroken = np.unwrap(along, period=width)
    starts = np.flatnonzero(np.append(True, np.diff(animal) != 0))
    moments, moment = np.unique(time, return_inverse=True)
    sums = np.bincount(moment, turns.real) + 1j * np.bincount(moment, turns.imag)
    centre = np.unwrap(np.angle(sums)) * width / (2 * np.pi)
    centre += width * np.rint((along[time == moments[0]][0] - centre[0]) / width)
    laps = np.rint((centre[moment[starts]] - unbroken[starts]) / width)
    found[known] = unbroken + width * laps.repeat(np.diff([*starts, len(along)]))
    return found


def _drift_apart(values: Array, width: float, time: Array) -> bool:
    by_time = pd.Series(values).groupby(time)
    return bool(width and ((by_time.max() - by_time.min()) > width).any())
