"""`read_tracks`: from whatever a researcher has to Tracks."""

from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import InputError, count
from shepherdabm.core.reading import METRES, NO_WRAP, SECONDS, Reading
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import MAX_COORDINATE, Tracks
from shepherdabm.recordings import cleaning, degrees, units
from shepherdabm.recordings.cleaning import Samples
from shepherdabm.recordings.clock import on_one_clock
from shepherdabm.recordings.columns import Long, to_long
from shepherdabm.recordings.dates import spell_time
from shepherdabm.recordings.formats import Table, load
from shepherdabm.recordings.roles import choose_animals, find_animals
from shepherdabm.recordings.sources import TABLES, holds_a_run, named_sources, source_files
from shepherdabm.recordings.times import read_moment
from shepherdabm.recordings.wrapping import unwrapped
from shepherdabm.storage.saved import SavedRun, load_run

__all__ = ["open_run", "read_tracks", "source_files"]


def read_tracks(
    source: Any,
    *,
    time_column: Any = None,
    date_column: Any = None,
    id_column: Any = None,
    x_column: Any = None,
    y_column: Any = None,
    role_column: Any = None,
    run_column: Any = None,
    run: Any = None,
    sheet: Any = None,
    body_part: Any = None,
    min_likelihood: float | None = None,
    dog: Any = None,
    exclude: Any = None,
    goal: Any = None,
    coordinates: str | None = None,
    wrap: Any = None,
    length_unit: str | None = None,
    time_unit: str | None = None,
    date_order: str | None = None,
    time_format: Any = None,
    decimal: str | None = None,
    fps: float | None = None,
    resample: float | None = None,
    start: Any = None,
    end: Any = None,
    max_gap: float | None = None,
    max_speed: float | None = None,
) -> Tracks:
    """Read a recording. `tracks.notes` says what was read, dropped, filled and assumed.

    `source` is a file, a pattern such as "*.csv", a list of those, a folder, a saved run, a
    DataFrame, or a (frames, animals, 2) array. The keywords are described in `Reading`, and by
    `shepherdabm observe --help`.
    """
    return _open(source, Reading(**Reading.take(dict(locals())))).tracks


def open_run(source: Any, **options: Any) -> SavedRun:
    """A saved run, or a recording in the form of one. Options may be the observer's settings too."""
    settings = Settings.take(options)
    run = _open(source, Reading.named(options))
    return SavedRun(
        run.tracks, dict(vars(Settings.named(run.settings | settings))), run.truth, run.recipe
    )


def _open(source: Any, reading: Reading) -> SavedRun:
    sources = named_sources(source)
    paths = [each for each in sources if isinstance(each, Path)]
    for path in filter(holds_a_run, paths):
        if reading != Reading() or any(
            path.parent != other.parent or other.is_dir() for other in paths if other != path
        ):
            raise InputError(f"{path.name} is a saved run, which is read alone and with no options")
        return load_run(path)

    notes: list[str] = []
    tables = load_all(sources, reading, notes)
    return SavedRun(cleaned(joined(tables, reading, notes), reading, notes), {})


def load_all(sources: list[Any], reading: Reading, notes: list[str]) -> list[Table]:
    """The tables of one recording's files, DataFrames or arrays."""
    tables = [
        table for at, each in enumerate(sources) for table in load(each, str(at), reading, notes)
    ]
    if not tables:
        raise InputError(f"there are no files to read ({', '.join(TABLES)})")
    if reading.sheet is not None and not any(table.sheet for table in tables):
        raise InputError("--sheet is for workbooks, and there is none")
    return tables


def joined(tables: list[Table], reading: Reading, notes: list[str]) -> Long:
    """All tables as one long one."""
    names = _distinct_names(tables)
    parts = [_long(table, name, reading, notes) for table, name in zip(tables, names, strict=True)]
    if len({part.degrees for part in parts}) > 1:
        raise InputError("some files have longitude and latitude, and others x and y")
    rows = [part.rows for part in parts]
    if len(rows) > 1 and _share_one_id(rows):  # as trackers do that number each file from one
        rows = [own.assign(id=name) for own, name in zip(rows, names, strict=True)]
    return parts[0]._replace(
        rows=pd.concat(rows, ignore_index=True),
        length_unit=units.shared((part.length_unit for part in parts), METRES, "length"),
        time_unit=units.shared((part.time_unit for part in parts), SECONDS, "time"),
    )


def _distinct_names(tables: list[Table]) -> list[str]:
    """Files of one name are told apart by their folders. Sheets of one name are one animal's."""
    uses = Counter(table.name for table in tables)
    return [
        str(table.path)
        if table.path and uses[table.name] > 1 and table.name != table.sheet
        else table.name
        for table in tables
    ]


def _long(table: Table, name: str, reading: Reading, notes: list[str]) -> Long:
    try:
        return to_long(table.cells, name, reading, notes)
    except InputError as error:
        if table.path is None:
            raise
        raise InputError(f"cannot read {table.path.name}: {error}") from None


def _share_one_id(tables: list[pd.DataFrame]) -> bool:
    """Whether every file calls its one animal the same, at times that overlap."""
    ids = {str(name) for rows in tables for name in rows["id"].dropna().unique()[:2]}
    first, second = (rows["time"] for rows in tables[:2])
    return len(ids) == 1 and max(first.min(), second.min()) < min(first.max(), second.max())


def cleaned(long: Long, reading: Reading, notes: list[str]) -> Tracks:
    """The one path by which every recording is cleaned and put on a clock."""
    reading, dated = units.converted(reading, long.length_unit, long.time_unit), long.dated
    point, goal = long.rows["point"].to_numpy(complex, copy=True), reading.goal
    if long.degrees:
        goal = degrees.project(point, goal, notes)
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
