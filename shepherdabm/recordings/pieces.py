"""One source, read far enough to see whom it holds, before it is known to be a whole recording."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.building import to_tracks
from shepherdabm.recordings.formats import Table
from shepherdabm.recordings.joining import joined, load_all
from shepherdabm.recordings.resampling import resampled
from shepherdabm.recordings.roles import find_animals
from shepherdabm.recordings.runs import run_names
from shepherdabm.recordings.sources import holds_a_run, named_sources
from shepherdabm.storage.saved import SavedRun, load_run


@dataclass(frozen=True, eq=False)
class Piece:
    """What a source gives if it is read alone."""

    name: str
    result: Tracks | InputError
    roles: dict[str, str] = field(default_factory=dict)  # by id; empty if it cannot be read
    dates: tuple[float, float] | None = None  # the first and last, if its times are dates


def read_pieces(name: str, source: Any, reading: Reading, together: bool) -> list[Piece]:
    """One piece, or one for each run that a table numbers.

    The tables of a zip or a workbook are pieces too if each holds the flock, unless they are known
    to belong `together`.
    """
    try:
        if (tracks := _ready_made(source, reading)) is not None:
            return [Piece(name, tracks, dict.fromkeys(map(str, tracks.ids), "sheep"))]
        notes: list[str] = []
        tables = load_all(named_sources(source), reading, notes)
    except InputError as error:
        return [Piece(name, error)]
    if len(tables) > 1 and not together:
        each = [_by_run(f"{name}/{table.name}", [table], reading, notes) for table in tables]
        flocks = [piece.roles.keys() for pieces in each for piece in pieces if piece.roles]
        if len(flocks) > 1 and all(len(flock & flocks[0]) > 1 for flock in flocks):
            return [piece for pieces in each for piece in pieces]
    return _by_run(name, tables, reading, notes)


def _by_run(name: str, tables: list[Table], reading: Reading, notes: list[str]) -> list[Piece]:
    runs = dict.fromkeys(run for table in tables for run in run_names(table.cells, reading))
    if reading.run is not None or len(runs) < 2:
        return [_piece(name, tables, reading, notes.copy())]
    return [
        _piece(f"{name}/{run}", tables, replace(reading, run=run), notes.copy()) for run in runs
    ]


def _ready_made(source: Any, reading: Reading) -> Tracks | None:
    if isinstance(source, Path) and holds_a_run(source):
        source = load_run(source)
    tracks = source.tracks if isinstance(source, SavedRun) else source
    if not isinstance(tracks, Tracks):
        return None
    if replace(reading, resample=None) != Reading():
        raise InputError("a saved run or Tracks takes none of the reader's options but resample")
    return tracks if reading.resample is None else resampled(tracks, reading.resample)


def _piece(name: str, tables: list[Table], reading: Reading, notes: list[str]) -> Piece:
    try:
        long = joined(tables, reading, notes)
        _, ids, kinds = find_animals(long.rows)
    except InputError as error:
        return Piece(name, error)
    roles = dict(zip(map(str, ids), kinds, strict=True))
    # A study's dogs, and the animals to leave out, need not all be in each of its recordings.
    dogs = [dog for dog in reading.dog if dog in roles]
    exclude = [animal for animal in reading.exclude if animal in roles]
    result: Tracks | InputError
    try:
        result = to_tracks(long, replace(reading, dog=dogs or reading.dog, exclude=exclude), notes)
    except InputError as error:
        result = error
    time = long.rows["time"]
    dates = (time.min(), time.max()) if long.dated else None
    return Piece(name, result, roles | dict.fromkeys(dogs, "dog"), dates)
