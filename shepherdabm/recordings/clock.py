"""Puts every animal's samples on one regular clock."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, stretches
from shepherdabm.core.checks import InputError, count
from shepherdabm.core.reading import Reading
from shepherdabm.recordings.cleaning import Samples, find_jumps, without_stuck
from shepherdabm.recordings.dates import spell_time

MAX_POSITIONS = 20_000_000
MAX_EMPTINESS = 100  # positions on the clock for each one in the file
SHORT_GAP = 5  # sampling intervals


class Clock(NamedTuple):
    start: float
    dt: float
    points: Array  # (frames, animals)


def on_one_clock(
    samples: Samples, times: Array, ids: list[str], reading: Reading, dated: bool, notes: list[str]
) -> Clock:
    """`times` are the samples' distinct times."""
    interval, span = samples.interval, times[-1] - times[0]
    if regular := _regular(times, interval):
        ticks, interval = regular
        exact, span = times[0] + interval * ticks, interval * ticks[-1]
        if np.abs(exact - times).max() > 0.001 * interval:  # undo the file's rounding
            samples = samples._replace(time=exact[times.searchsorted(samples.time)])
    dt = reading.resample or (1 / reading.fps if reading.fps else interval)
    n_frames = np.floor(span / dt + 0.01) + 1
    if n_frames * len(ids) > min(MAX_POSITIONS, max(MAX_EMPTINESS * len(samples.time), 100_000)):
        at = np.diff(times).argmax()
        raise InputError(
            f"{len(samples.time):,} rows would make {n_frames:,.0f} frames of {dt:g}, which is too "
            f"many or too empty; the longest gap is from {spell_time(times[at], dated)} to "
            f"{spell_time(times[at + 1], dated)}. "
            "Pick a part with --start and --end, or fewer frames with --resample"
        )
    if not regular or abs(dt / interval - 1) > 1e-6:
        notes.append(
            f"Interpolated samples about {interval:.4g} apart onto one clock with frames "
            f"{dt:.4g} apart (see --resample)."
        )

    samples = samples.keep(~np.isnan(samples.point))
    limit, n_filled, jumped = reading.max_speed or samples.speed_limit, 0, []
    points = np.full((len(ids), int(n_frames)), complex(np.nan, np.nan))
    for some in stretches(samples.animal[:, None]):
        animal, time, point = samples.animal[some.start], samples.time[some], samples.point[some]
        jumps = find_jumps(time, point, limit, sudden_only=reading.max_speed is None)
        point = without_stuck(point, jumps)
        jumped += [(ids[animal], moment) for moment in time[jumps]]
        # An animal that is sampled more slowly than the rest has no gap on that account.
        own = np.sort(np.diff(time[:999]))[(min(len(time), 999) - 2) // 2] if len(time) > 2 else 0
        usual = max(own, interval) if len(time) > 4 else min(max(own, interval), 10 * interval)
        longest = (
            SHORT_GAP * usual if reading.max_gap is None else max(reading.max_gap, 1.5 * usual)
        )
        n_filled += _fill(
            points[animal], (time - times[0]) / dt, point, jumps, usual / dt, longest / dt
        )
    if jumped:
        notes.append(
            f"Left the animal absent over {count(len(jumped), 'impossible jump')}, first "
            f"{jumped[0][0]} at {spell_time(jumped[0][1], dated)} (see --max-speed)."
        )
    if n_filled:
        notes.append(f"Filled {count(n_filled, 'position')} in short gaps (see --max-gap).")
    if n_absent := np.count_nonzero(np.isnan(points)):
        notes.append(
            f"{n_absent:,} of {points.size:,} positions are missing: the animal is absent there."
        )
    return Clock(float(times[0]), dt, points.T)


def _regular(times: Array, interval: float) -> tuple[Array, float] | None:
    """If the times are ticks of one clock, perhaps rounded: each one's tick, and the interval."""
    gaps = np.diff(times)
    single = gaps[np.abs(gaps / interval - 1) < 0.45]
    ticks = np.append(0, np.rint(gaps / (single.mean() if len(single) else interval)).cumsum())
    if len(times) == 1 or (np.diff(ticks) == 0).any():
        return (ticks, interval) if len(times) == 1 else None
    dt = (times[-1] - times[0]) / ticks[-1]
    error = np.abs(times - times[0] - ticks * dt).max()
    whole = (
        unit
        for unit in (1, 0.1, 0.01, 0.001)
        if np.allclose(gaps / unit, np.rint(gaps / unit), 0, 0.01)
    )
    rounded_to = next(whole, 0)
    if max(error, abs(dt - interval)) > max(
        0.01 * dt, rounded_to * 1.01 * (rounded_to < 0.45 * dt)
    ):
        return None
    short = float(f"{dt:.6g}")  # 0.1, not 0.09999999999
    return ticks, short if abs(short - dt) * ticks[-1] < 1e-4 * dt else dt


def _fill(
    frames: Array, places: Array, points: Array, jumps: Array, usual: float, longest: float
) -> int:
    """Write one animal's samples, at fractional frames, into its row. Returns how many were gaps."""
    nearest = np.rint(places)
    places = np.where(np.abs(places - nearest) < 0.01 * min(usual, 1), nearest, places)
    wanted = np.arange(np.ceil(places[0]), min(np.floor(places[-1]) + 1, len(frames)))
    if np.array_equal(wanted, places) and not jumps.any():
        frames[int(wanted[0]) : int(wanted[-1]) + 1] = points
        return 0
    after = places.searchsorted(wanted)
    exact, gap = places[after] == wanted, places[after] - places[after - 1]
    known = exact | ((gap <= longest * 1.001) & ~jumps[after])
    # The frame after a jump is left empty, so that no window holds both sides of it.
    stretch = jumps.cumsum()[after]
    known[1:] &= stretch[1:] == stretch[:-1]
    frames[wanted[known].astype(int)] = np.interp(wanted[known], places, points)
    return int((known & ~exact & (gap > 1.5 * usual)).sum())
