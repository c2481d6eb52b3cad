"""`read_tracks`: from whatever a researcher has to Tracks."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.arrays import Array, to_xy
from shepherdabm.checks import InputError, count
from shepherdabm.reading import Reading
from shepherdabm.recordings import cleaning, units
from shepherdabm.recordings.clock import on_one_clock
from shepherdabm.recordings.columns import Long, check_one_animal, to_long
from shepherdabm.recordings.dates import spell_time
from shepherdabm.recordings.files import load
from shepherdabm.recordings.roles import choose_animals, find_animals
from shepherdabm.recordings.sources import source_files
from shepherdabm.recordings.times import read_moment, to_seconds
from shepherdabm.settings import Settings
from shepherdabm.storage.saved import SavedRun, is_saved_run, load_run
from shepherdabm.tracks import MAX_COORDINATE, Tracks

__all__ = ["open_run", "read_tracks", "source_files"]

SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".npy")


def read_tracks(source: Any, **options: Any) -> Tracks:
    """Read a recording. `tracks.notes` says what was read, dropped, filled and assumed.

    Args:
        source: A file, a list of files, a folder, a saved run, a DataFrame, or a
            (frames, animals, 2) array.
        **options: Any field of `shepherdabm.reading.Reading`, such as `dog`, `goal` or `fps`.
    """
    return _open(source, Reading.named(options)).tracks


def open_run(source: Any, **options: Any) -> SavedRun:
    """A saved run, or a recording in the form of one. Options may be the observer's settings too."""
    settings = Settings.take(options)
    run = _open(source, Reading.named(options))
    return SavedRun(
        run.tracks, dict(vars(Settings.named(run.settings | settings))), run.truth, run.recipe
    )


def _open(source: Any, reading: Reading) -> SavedRun:
    several = isinstance(source, list | tuple) and all(
        isinstance(each, str | PathLike | pd.DataFrame) for each in source
    )
    sources = [
        Path(each) if isinstance(each, str | PathLike) else each
        for each in (source if several else [source])
    ]
    paths = [each for each in sources if isinstance(each, Path)]
    for path in filter(is_saved_run, paths):
        if reading != Reading() or any(
            path.parent != other.parent or other.is_dir() for other in paths if other != path
        ):
            raise InputError(f"{path.name} is a saved run, which is read alone and with no options")
        return load_run(path)
    if len(paths) == len(sources) == 1 and paths[0].is_dir():
        files = [path for path in sorted(paths[0].glob("[!.]*")) if path.suffix.lower() in SUFFIXES]
        sources = [path for path in files if not path.name.lower().startswith(("readme", "licen"))]
    if not sources:
        raise InputError(f"there are no files to read ({', '.join(SUFFIXES)})")

    notes: list[str] = []
    names = [each.stem if isinstance(each, Path) else str(at) for at, each in enumerate(sources)]
    names = names if len(set(names)) == len(names) else [str(each) for each in sources]
    parts = [_long(each, name, reading, notes) for each, name in zip(sources, names, strict=True)]
    if len(parts) > 1 and _share_one_id(parts):  # as trackers do that number each file from one
        parts = [
            part._replace(rows=part.rows.assign(id=name))
            for part, name in zip(parts, names, strict=True)
        ]
    if len({part.degrees for part in parts}) > 1:
        raise InputError("some files have longitude and latitude, and others x and y")
    return SavedRun(_tracks(parts, reading, notes), {})


def _share_one_id(parts: list[Long]) -> bool:
    """Whether every file calls its one animal the same, at times that overlap."""
    ids = {str(name) for part in parts for name in part.rows["id"].dropna().unique()[:2]}
    first, second = (part.rows["time"] for part in parts[:2])
    return len(ids) == 1 and max(first.min(), second.min()) < min(first.max(), second.max())


def _long(source: Any, name: str, reading: Reading, notes: list[str]) -> Long:
    """One source's rows with their times as numbers."""
    try:
        data = load(source, reading, notes) if isinstance(source, Path) else source
        long = to_long(
            data if isinstance(data, pd.DataFrame) else _from_array(data), name, reading, notes
        )
        seconds, dated = to_seconds(long.rows, reading, notes)
        check_one_animal(long._replace(rows=long.rows.assign(time=seconds)))
    except InputError as error:
        raise (
            InputError(f"cannot read {source.name}: {error}") if isinstance(source, Path) else error
        ) from None
    unit = "s" if dated or reading.fps or reading.time_format else long.time_unit
    if long.counts_frames or (reading.fps and not dated and not np.any(seconds % 1 > 0)):
        unit = unit or units.FRAME
        seconds = seconds / (reading.fps or 1)
        notes += ["Time is counted in frames (see --fps)."] * (not reading.fps and not dated)
    return long._replace(rows=long.rows.assign(time=seconds), dated=dated, time_unit=unit)


def _from_array(data: Any) -> pd.DataFrame:
    xy = Tracks(data).sheep  # which checks its shape
    time, animal = np.divmod(np.arange(xy.size // 2), xy.shape[1])
    return pd.DataFrame(
        {"frame": time, "id": animal, "x": xy[..., 0].ravel(), "y": xy[..., 1].ravel()}
    )


def _tracks(parts: list[Long], reading: Reading, notes: list[str]) -> Tracks:
    rows, dated = pd.concat([part.rows for part in parts], ignore_index=True), parts[0].dated
    animal, ids, roles = find_animals(rows)
    point = np.empty(len(rows), complex)
    point.real, point.imag = rows["x"], rows["y"]
    point, goal, projected = _in_metres(point, parts[0].degrees, reading, notes)
    samples, placed = (
        cleaning.Samples(animal, rows["time"].to_numpy(), point),
        np.abs(point) <= MAX_COORDINATE,
    )
    point[~placed] = np.nan

    usable = (animal >= 0) & ~np.isnan(samples.time)
    if n_lost := np.count_nonzero(placed & (animal < 0)):
        notes.append(f"Dropped {count(n_lost, 'row')} with no id.")
    for name, within in (("start", np.greater_equal), ("end", np.less_equal)):
        if getattr(reading, name) is not None and (animal >= 0).any():
            usable &= within(
                samples.time, read_moment(name, reading, np.fmin.reduce(samples.time), dated)
            )
    seen = np.bincount(animal[usable & placed], minlength=len(ids)) > 0
    if not seen.any():
        limits = " between start and end" * bool(reading.start or reading.end)
        raise InputError(" ".join([f"there is no row with a time and a position{limits}.", *notes]))

    chosen, has_dog = choose_animals([*map(str, ids)], roles, seen, reading, notes)
    ids, place = [ids[at] for at in chosen], np.full(len(ids) + 1, -1, np.int16)
    place[chosen] = range(len(chosen))
    samples = samples._replace(animal=place.take(animal))
    samples = samples.keep(usable & (samples.animal >= 0))
    times = cleaning.distinct(samples.time)
    samples = cleaning.without_repeats(cleaning.in_order(*samples), ids, dated, notes)
    cleaning.check_together(samples, ids, dated)
    samples, times = cleaning.without_strays(samples, times, dated, notes)
    start, dt, points = on_one_clock(samples, times, ids, reading, dated, notes)

    n_sheep = len(ids) - has_dog
    company = f"a dog ({ids[-1]})" if has_dog else "no dog (see --dog)"
    length_unit = "m" if projected else units.shared(part.length_unit for part in parts)
    time_unit = units.shared(part.time_unit for part in parts)
    apart = f"{dt:.6g}" if time_unit in (None, units.FRAME) else f"{dt:.6g} {time_unit}"
    read = (
        f"Read {count(len(rows), 'row')} as {n_sheep:,} sheep and {company}, in "
        f"{count(len(points), 'frame')} {apart} apart, from {spell_time(start, dated)}."
    )
    notes += ["Times are seconds since 1970. A timestamp with no zone is taken as UTC."] * dated
    notes += units.unstated(length_unit, time_unit)
    sheep, dog = to_xy(points[:, :n_sheep].copy()), to_xy(points[:, -1].copy()) if has_dog else None
    return Tracks(
        sheep,
        dog,
        goal,
        dt,
        ids[:n_sheep],
        start,
        notes=(read, *dict.fromkeys(notes)),
        length_unit=length_unit,
        time_unit=time_unit,
    )


def _in_metres(
    point: Array, degrees: bool, reading: Reading, notes: list[str]
) -> tuple[Array, Any, bool]:
    """The points and the goal, projected if they are longitude and latitude, and whether so."""
    if reading.coordinates == "degrees" or (degrees and reading.coordinates is None):
        point[point == 0] = np.nan  # what a receiver writes when it has no fix
    sample = point[:: len(point) // 1000 + 1]
    sample = sample[np.isfinite(sample)] if np.isfinite(sample).any() else point[np.isfinite(point)]
    if not len(sample):
        return point, None, False
    sample = to_xy(sample)
    middle = np.quantile(sample, 0.5, axis=0, method="lower")
    possible = abs(middle[0]) <= 360 and abs(middle[1]) <= 90
    if reading.coordinates is not None:
        degrees = reading.coordinates == "degrees"
    elif (
        not degrees
        and possible
        and 0 < np.median(np.abs(sample - middle)) < min(0.2, np.abs(middle).max() / 200)
    ):
        raise InputError(
            "x and y look like longitude and latitude; say which with --coordinates degrees or plane"
        )
    if not degrees:
        return point, reading.goal, False
    if not possible:
        raise InputError(
            f"{middle[0]:g}, {middle[1]:g} is no longitude and latitude; see --coordinates plane"
        )

    from pyproj import Proj  # slow to import, and most recordings do not need it

    project = Proj(proj="ortho", lon_0=middle[0], lat_0=middle[1], ellps="WGS84")
    notes.append(
        f"Projected longitude and latitude to metres east and north of {middle[0]:.6f}, {middle[1]:.6f}."
    )
    point.real, point.imag = project(point.real, point.imag)
    return point, reading.goal and project(*reading.goal), True
