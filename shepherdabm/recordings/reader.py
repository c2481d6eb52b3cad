"""`read_tracks`: from whatever a researcher has to Tracks."""

from pathlib import Path
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import stopwatch
from shepherdabm.core.reading import Reading
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.building import to_tracks
from shepherdabm.recordings.joining import joined, load_all
from shepherdabm.recordings.sources import holds_a_run, named_sources
from shepherdabm.storage.saved import SavedRun, load_run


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
    progress: bool = True,
) -> Tracks:
    """Read a recording. `tracks.notes` says what was read, dropped, filled and assumed.

    `source` is a file, a pattern such as "*.csv", a list of those, a folder, a saved run, a
    DataFrame, or a (frames, animals, 2) array. The keywords are described in `Reading`, and by
    `shepherdabm observe --help`. With `progress`, a slow reading shows the time so far.
    """
    return _open(source, Reading(**Reading.take(dict(locals()))), progress).tracks


def open_run(source: Any, **options: Any) -> SavedRun:
    """A saved run, or a recording in the form of one. Options may be the observer's settings too."""
    settings = Settings.take(options)
    run = _open(source, Reading.named(options), progress=True)
    return SavedRun(
        run.tracks, dict(vars(Settings.named(run.settings | settings))), run.truth, run.recipe
    )


def _open(source: Any, reading: Reading, progress: bool) -> SavedRun:
    sources = named_sources(source)
    paths = [each for each in sources if isinstance(each, Path)]
    for path in filter(holds_a_run, paths):
        if reading != Reading() or any(
            path.parent != other.parent or other.is_dir() for other in paths if other != path
        ):
            raise InputError(f"{path.name} is a saved run, which is read alone and with no options")
        return load_run(path)

    notes: list[str] = []
    with stopwatch("reading", shown=progress):
        long = joined(load_all(sources, reading, notes), reading, notes)
        return SavedRun(to_tracks(long, reading, notes), {})
