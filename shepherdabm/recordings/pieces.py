"""One source, read far enough to see whom it holds, before it is known to be a whole recording."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from shepherdabm.core.checks import InputError
from shepherdabm.core.reading import Reading
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.columns import Long
from shepherdabm.recordings.reader import cleaned, joined, load_all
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


def read_pieces(name: str, source: Any, reading: Reading) -> Iterator[Piece]:
    """One piece, or one for each run of a table that numbers several."""
    try:
        if (tracks := _ready_made(source, reading)) is not None:
            yield Piece(name, tracks, dict.fromkeys(map(str, tracks.ids), "sheep"))
            return
        notes: list[str] = []
        tables = load_all(named_sources(source), reading, notes)
        runs = dict.fromkeys(run for table in tables for run in run_names(table.cells, reading))
    except InputError as error:
        yield Piece(name, error)
        return
    parts = {name: reading}
    if reading.run is None and len(runs) > 1:
        parts = {f"{name}/{run}": replace(reading, run=run) for run in runs}
    for part, options in parts.items():
        own_notes = notes.copy()
        try:
            yield _piece(part, joined(tables, options, own_notes), options, own_notes)
        except InputError as error:
            yield Piece(part, error)


def _ready_made(source: Any, reading: Reading) -> Tracks | None:
    if isinstance(source, Path) and holds_a_run(source):
        source = load_run(source)
    tracks = source.tracks if isinstance(source, SavedRun) else source
    if not isinstance(tracks, Tracks):
        return None
    if replace(reading, resample=None) != Reading():
        raise InputError("a saved run or Tracks takes none of the reader's options but resample")
    return tracks if reading.resample is None else resampled(tracks, reading.resample)


def _piece(name: str, long: Long, reading: Reading, notes: list[str]) -> Piece:
    _, ids, kinds = find_animals(long.rows)
    roles = dict(zip(map(str, ids), kinds, strict=True))
    # A study's dogs, and the animals to leave out, need not all be in each of its recordings.
    dogs = [dog for dog in reading.dog if dog in roles]
    exclude = [animal for animal in reading.exclude if animal in roles]
    result: Tracks | InputError
    try:
        result = cleaned(long, replace(reading, dog=dogs or reading.dog, exclude=exclude), notes)
    except InputError as error:
        result = error
    time = long.rows["time"]
    dates = (time.min(), time.max()) if long.dated else None
    return Piece(name, result, roles | dict.fromkeys(dogs, "dog"), dates)
