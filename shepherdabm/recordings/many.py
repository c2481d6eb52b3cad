"""Many recordings, in one set of units and at one sampling rate."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import isclose
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.checks import Choice, InputError, count
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.reading import Reading
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.pieces import Piece, read_pieces
from shepherdabm.recordings.resampling import resampled
from shepherdabm.recordings.sources import TABLES, named_sources, source_files
from shepherdabm.recordings.splitting import APART, TOGETHER, Splitter
from shepherdabm.recordings.wording import listed, printable


@dataclass(eq=False)
class Recordings:
    """Those that could be read, and why the others could not. All are by name."""

    tracks: dict[str, Tracks] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    recorded_dt: dict[str, float] = field(default_factory=dict)  # before they were brought to one
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)  # every one that was opened

    def leave_out(self, name: str, cause: object) -> None:
        self.tracks.pop(name, None)
        self.failures[name] = " ".join(str(cause).split())

    def check_some_left(self) -> None:
        if not self.tracks:
            name, cause = next(iter(self.failures.items()))
            n = len(self.failures)
            raise InputError(
                cause if n == 1 else f"none of the {n:,} recordings can be used; {name}: {cause}"
            )

    @property
    def remarks(self) -> list[str]:
        """What was left out, assumed and changed, in lines that are safe to print."""
        lines = [f"Left out {name}: {cause}" for name, cause in sorted(self.failures.items())]
        lines += self.notes
        if len(self.tracks) == 1:  # those of many are in the table
            lines += next(iter(self.tracks.values())).notes
        return [*map(printable, lines)]

    @property
    def table(self) -> pd.DataFrame:
        """A row for each recording."""
        return pd.DataFrame(
            {
                "recording": name,
                "n_animals": tracks.n_sheep,
                "n_dogs": tracks.n_dogs,
                "n_frames": tracks.n_frames,
                "start": float(tracks.start),
                "duration": (tracks.n_frames - 1) * tracks.dt,
                "dt": tracks.dt,
                "recorded_dt": self.recorded_dt[name],
                "length_unit": tracks.units.length,
                "time_unit": tracks.units.time,
                "notes": " ".join(tracks.notes),
            }
            for name, tracks in self.tracks.items()
        )

    @property
    def failure_table(self) -> pd.DataFrame:
        rows = sorted(self.failures.items())
        return pd.DataFrame(rows, columns=["recording", "cause"], dtype="str")


def read_recordings(
    source: Any, reading: Reading, files: str | None = None, progress: bool = True
) -> Recordings:
    """Read each recording of a source, which is as `survey` describes it."""
    files = None if files is None else Choice((TOGETHER, APART)).check("files", files)
    found = Recordings()
    with progress_bar("reading", shown=progress, unit="file") as bar:

        def read(name: str, source: Any) -> list[Piece]:
            bar.update()
            found.files += [path for path in _paths(source) for path in source_files(path)]
            is_one_file = isinstance(source, Path) and source.is_file()
            return read_pieces(name, source, reading, files == TOGETHER or not is_one_file)

        splitter = Splitter(read, files)
        pieces = list(_pieces(source, splitter))
    if not pieces:
        raise InputError(f"there are no recordings to read ({', '.join(TABLES)}, or saved runs)")
    found.notes += dict.fromkeys(splitter.notes)
    for piece in pieces:
        if piece.name in found.tracks or piece.name in found.failures:
            raise InputError(f"two recordings are called {piece.name}; rename one")
        if isinstance(piece.result, Tracks):
            found.tracks[piece.name] = piece.result
        else:
            found.leave_out(piece.name, piece.result)
    found.check_some_left()
    for option in ("dog", "exclude"):
        for animal in getattr(reading, option):
            if not any(animal in piece.roles for piece in pieces):
                raise InputError(f"{option} names {animal!r}, which is in no recording")
    _without_copies(found)
    _in_one_unit(found)
    _at_one_rate(found)
    return found


def _paths(source: Any) -> list[Path]:
    given = source if isinstance(source, list | tuple) else [source]
    return [
        Path(each) for each in given if isinstance(each, str | PathLike) and Path(each).exists()
    ]


def _pieces(source: Any, splitter: Splitter) -> Iterator[Piece]:
    given = list(source) if isinstance(source, list | tuple) else [source]
    if isinstance(source, Mapping):
        named = {str(name): each for name, each in source.items()}
    elif given and all(isinstance(each, str | PathLike) for each in given):
        yield from splitter.split(named_sources(given))
        return
    else:
        width = len(str(len(given)))
        named = {f"recording{at:0{width}}": each for at, each in enumerate(given, start=1)}
    for name, each in named.items():
        yield from splitter.read(name, Path(each) if isinstance(each, str) else each)


def _without_copies(found: Recordings) -> None:
    """A recording that is counted twice would agree with itself perfectly."""
    originals: dict[bytes, str] = {}
    for name, tracks in list(found.tracks.items()):
        digest = hashlib.sha256(np.nan_to_num(tracks.sheep).tobytes()).digest()
        if (original := originals.setdefault(digest, name)) != name:
            found.leave_out(name, f"it is a copy of {original}")


def _in_one_unit(found: Recordings) -> None:
    """The reader has converted all that it can, so what still differs cannot be compared."""
    for what, unit_of in (("length", _length_unit), ("time", _time_unit)):
        units = {name: unit_of(tracks) for name, tracks in found.tracks.items()}
        usual = Counter(units.values()).most_common(1)[0][0]
        example = next(name for name, unit in units.items() if unit == usual)
        for name, unit in units.items():
            if unit != usual:
                own, theirs = (each or "no stated unit" for each in (unit, usual))
                found.leave_out(
                    name,
                    f"its {what}s are in {own}, and those of {example} in {theirs} "
                    f"(see --{what}-unit)",
                )
        if usual is None and len(found.tracks) > 1:
            found.notes.append(
                f"No unit of {what} is stated; all recordings are taken to share one "
                f"(see --{what}-unit)."
            )


def _length_unit(tracks: Tracks) -> str | None:
    return tracks.units.length if tracks.world else tracks.length_unit


def _time_unit(tracks: Tracks) -> str | None:
    return tracks.units.time if tracks.world else tracks.time_unit


def _at_one_rate(found: Recordings) -> None:
    """Markers depend on the rate. The slowest is the one that all can have without invention."""
    found.recorded_dt = {name: tracks.dt for name, tracks in found.tracks.items()}
    slowest, dt = max(found.recorded_dt.items(), key=lambda each: each[1])
    faster = [name for name, own in found.recorded_dt.items() if not isclose(own, dt, rel_tol=1e-6)]
    for name in faster:
        found.tracks[name] = resampled(found.tracks[name], dt)
    if faster:
        step = f"{dt:.6g} {_time_unit(found.tracks[slowest]) or ''}".strip()
        found.notes.append(
            f"The sampling rates differ. Brought {count(len(faster), 'recording')} "
            f"({listed(faster)}) to the slowest, that of {slowest}: a frame every {step} "
            "(see --resample)."
        )
