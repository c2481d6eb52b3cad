"""A long table as Tracks."""

from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import InputError, count
from shepherdabm.core.reading import NO_WRAP, SECONDS, Reading
from shepherdabm.core.tracks import MAX_COORDINATE, Tracks
from shepherdabm.recordings import cleaning, degrees, units
from shepherdabm.recordings.cleaning import Samples
from shepherdabm.recordings.clock import on_one_clock
from shepherdabm.recordings.columns import Long
from shepherdabm.recordings.dates import spell_time
from shepherdabm.recordings.roles import choose_animals, find_animals
from shepherdabm.recordings.times import read_moment
from shepherdabm.recordings.wrapping import unwrapped


def to_tracks(long: Long, reading: Reading, notes: list[str]) -> Tracks:
    """The one path by which every recording is cleaned and put on a clock."""
    reading, dated = units.converted(reading, long.length_unit, long.time_unit), long.dated
    point, goal, origin = long.rows["point"].to_numpy(complex, copy=True), reading.goal, None
    if long.degrees:
        origin, goal = degrees.project(point, goal, notes)
    point[~(np.abs(point) <= MAX_COORDINATE)] = np.nan

    samples, ids, n_dogs = _wanted(long, point, reading, notes)
    times = cleaning.distinct(samples.time)
    samples = cleaning.without_repeats(cleaning.in_order(*samples), ids, dated, notes)
    if long.length_unit is None and reading.coordinates is None:
        degrees.check_plane(samples)
    cleaning.check_together(samples, ids, dated)
    samples, times = cleaning.without_strays(samples, times, dated, notes)
    could_be_simulated = not (dated or long.degrees)
    if reading.wrap != NO_WRAP and (reading.wrap or could_be_simulated):
        samples = unwrapped(samples, reading.wrap, notes)
    start, dt, points = on_one_clock(samples, times, ids, reading, dated, notes)

    if dated:
        notes.append("Times are seconds since 1970. A timestamp with no zone is taken as UTC.")
    length_unit, time_unit = units.describe(long.length_unit, long.time_unit, notes)
    n_sheep = len(ids) - n_dogs
    dogs = f"{'a dog' if n_dogs == 1 else f'{n_dogs} dogs'} ({', '.join(map(str, ids[n_sheep:]))})"
    company = dogs if n_dogs else "no dog (see --dog)"
    apart = f"{dt:.6g} s" if time_unit == "s" else f"{dt:.6g}"
    summary = (
        f"Read {count(len(long.rows), 'row')} as {n_sheep:,} sheep and {company}, in "
        f"{count(len(points), 'frame')} {apart} apart, from {spell_time(start, dated)}."
    )
    return Tracks(
        to_xy(points[:, :n_sheep].copy()),
        to_xy(points[:, n_sheep:].copy()) if n_dogs else None,
        goal,
        dt,
        ids[:n_sheep],
        start,
        dog_ids=ids[n_sheep:] if n_dogs > 1 else None,
        notes=(summary, *dict.fromkeys(notes)),
        length_unit=length_unit,
        time_unit=time_unit,
        origin=origin,
    )


def _wanted(
    long: Long, point: Array, reading: Reading, notes: list[str]
) -> tuple[Samples, list[Any], int]:
    """The rows to use, the ids of the sheep and then of the dogs, and how many are dogs."""
    animal, ids, roles = find_animals(long.rows)
    time, placed = long.rows["time"].to_numpy(float), ~np.isnan(point)
    if n_lost := np.count_nonzero(placed & (animal < 0)):
        notes.append(f"Dropped {count(n_lost, 'row')} with no id.")
    usable = (animal >= 0) & ~np.isnan(time)
    for name, within in (("start", np.greater_equal), ("end", np.less_equal)):
        if getattr(reading, name) is not None and usable.any():
            unit = SECONDS.get(long.time_unit or "", 1)
            usable &= within(time, read_moment(name, reading, np.nanmin(time), unit, long.dated))
    seen = np.bincount(animal[usable & placed], minlength=len(ids)) > 0
    if not seen.any():
        limits = "" if reading.start is reading.end is None else " between start and end"
        raise InputError(" ".join([f"there is no row with a time and a position{limits}.", *notes]))

    chosen, n_dogs = choose_animals([*map(str, ids)], roles, seen, reading, notes)
    place = np.full(len(ids) + 1, -1, np.int16)
    place[chosen] = range(len(chosen))
    animal = place.take(animal)
    usable &= animal >= 0
    if not long.is_array and (n_empty := np.count_nonzero(usable & ~placed)):
        notes.append(f"Passed over {count(n_empty, 'row')} with no position.")
        usable &= placed
    return Samples(animal, time, point).keep(usable), [ids[at] for at in chosen], n_dogs
