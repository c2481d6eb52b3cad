"""Saved runs: a folder, or a zip of one, from which a run can be read back and repeated."""

import json
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import stopwatch
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Truth
from shepherdabm.core.world import World
from shepherdabm.files.outputs import MAX_RECORD, OutputFolder, Record
from shepherdabm.files.tables import write_table
from shepherdabm.files.writing import is_interrupted
from shepherdabm.markers import MARKERS
from shepherdabm.observation import Report, observe
from shepherdabm.observation.report import TABLES
from shepherdabm.recognition.recogniser import MAX_BYTES, UNSAVED, Recogniser, load_recogniser
from shepherdabm.storage.bundles import Read, open_bundle
from shepherdabm.storage.first_sweeps import first_sweep, run_record
from shepherdabm.storage.marker_values import marker_words, saved_markers
from shepherdabm.storage.saved_tracks import saved_tracks, tracks_record, tracks_table
from shepherdabm.storage.saved_truth import saved_truth, truth_record, truth_tables
from shepherdabm.storage.tables import read_table

FORMAT = 2
RECORD, RECOGNISER = "run.json", "recogniser.json"
MAX_ROW = 1000  # bytes in a row of a table, besides its id
MAX_NUMBER = 30  # bytes
# Format 1 lists no files, so they are told by how they begin.
OPENINGS = {
    "tracks.csv": b'"time","id","role","x","y"\n',
    "truth.csv": b'"frame","situation","aim_x","aim_y"\n',
    "truth_sheep.csv": b'"frame","sheep","born_as","kind",',
    "flock.csv": b'"frame","time","situation","spread",',
    "markers.csv": b'"frame","time","sheep","net_speed",',
    "sheep.csv": b'"frame","time","sheep","kind","confidence",',
    "scenarios.csv": b'"frame","time","scenario","mixed",',
    "events.csv": b'"frame","time","event","sheep",',
    "leaders.csv": b'"leader","follower","lag","correlation"\n',
    "report.html": b'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport"',
    RECOGNISER: b'{"format":1,"kinds":',
}
# What a file that is cut short, garbled or of another kind raises on its way in.
DAMAGE = (
    *(ValueError, TypeError, LookupError, AttributeError, OverflowError, RuntimeError),
    *(OSError, EOFError, zipfile.BadZipFile, zlib.error),
)


@dataclass(frozen=True, eq=False)
class SavedRun:
    """A run as it was saved. Only a simulated one has a truth and a recipe."""

    tracks: Tracks
    settings: dict[str, Any]  # the observer's, to pass to `observe`
    truth: Truth | None = None
    recipe: dict[str, Any] | None = None  # parameters and seed, to pass to `ShepherdModel`

    @property
    def world(self) -> World | None:
        return self.tracks.world

    def report(self) -> Report:
        """Observe it again, with the settings that it was saved with."""
        return observe(self.tracks, **self.settings)


class RunFolder(OutputFolder):
    """Where a run is saved."""

    def __init__(self, path: Path, overwrite: bool = False, inputs: Collection[Path] = ()) -> None:
        super().__init__(path, RECORD, overwrite, inputs)

    def check_run(self, run: SavedRun, observed: bool, extras: Collection[str] = ()) -> None:
        """Refuse what saving the run would refuse, before it is finished or observed."""
        tables = ["tracks", *(TABLES if observed else ())]
        if run.truth is not None:
            tables += ["truth", "truth_sheep"]
        names = [*extras, *(f"{name}.csv" for name in tables)]
        if run.settings["recogniser"] is not None:
            names.append(RECOGNISER)
        self.check(names)

    def save(self, run: SavedRun, report: Report | None) -> None:
        """Write the record, the tracks, the truth and the Report's tables."""
        with self.saving(run, report):
            pass

    @contextmanager
    def saving(self, run: SavedRun, report: Report | None) -> Iterator[Path]:
        """`save`, with a scratch folder for further files of the same result."""
        settings, files = _plain_settings(run, report)
        with stopwatch("saving"), self.writing(_record(run, settings)) as scratch:
            for name, content in files.items():
                (scratch / name).write_bytes(content)
            for name, table in (run_tables(run) | (report.tables if report else {})).items():
                write_table(table, scratch / f"{name}.csv")
            yield scratch

    def own_files(self, record: Record) -> set[str]:
        if "shepherdabm" not in record or record["format"] > FORMAT:
            return set()
        if record["format"] > 1:
            return super().own_files(record)
        names = {name for name in OPENINGS if _begins_with(self.path / name, OPENINGS[name])}
        if not record.get("truth"):
            names -= {"truth.csv", "truth_sheep.csv"}
        if record.get("settings", {}).get("recogniser") != RECOGNISER:
            names -= {RECOGNISER}
        return names | {RECORD}


def _begins_with(path: Path, opening: bytes) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2 * len(opening)).replace(b"\r\n", b"\n").startswith(opening)


def recogniser_files(settings: dict[str, Any]) -> list[Path]:
    """The file, if any, that the observer's settings have it read."""
    given = settings.get("recogniser")
    return [Path(given)] if isinstance(given, str | Path) else []


def kept_files(run: SavedRun, report: Report | None) -> dict[str, bytes]:
    """A run as a batch keeps it, with Parquet for CSV. The record comes last."""
    settings, files = _plain_settings(run, report)
    own = {"markers": report.markers} if report and settings["markers"] else {}
    record = json.dumps(_record(run, settings) | {"tables": "parquet"}, indent=1, default=str)
    return files | as_parquet(run_tables(run) | own) | {RECORD: record.encode()}


def as_parquet(tables: dict[str, pd.DataFrame]) -> dict[str, bytes]:
    return {f"{name}.parquet": table.to_parquet(index=False) for name, table in tables.items()}


def _plain_settings(run: SavedRun, report: Report | None) -> tuple[Record, dict[str, bytes]]:
    """The settings as plain data, and the files that they name. Only a Report has markers' values."""
    own = report.settings.markers if report else None
    settings, files = run.settings | {"markers": marker_words(own) if own else None}, {}
    if settings["recogniser"] is not None:
        recogniser = report.recogniser if report else load_recogniser(settings["recogniser"])
        settings["recogniser"] = RECOGNISER if recogniser.is_plain else UNSAVED
        if recogniser.is_plain:
            files[RECOGNISER] = recogniser.to_json().encode()
    return settings, files


def _record(run: SavedRun, settings: Record) -> Record:
    return (
        {"format": FORMAT, "shepherdabm": version("shepherdabm")}
        | {"recipe": run.recipe, "settings": settings}
        | tracks_record(run.tracks)
        | {"truth": run.truth and truth_record(run.truth)}
    )


def run_tables(run: SavedRun) -> dict[str, pd.DataFrame]:
    """The tracks as a long table and, for a simulated run, the truth."""
    return {"tracks": tracks_table(run.tracks)} | (truth_tables(run.truth) if run.truth else {})


def is_saved_run(path: Path) -> bool:
    is_folder = (path / RECORD).exists() or is_interrupted(path) or bool(first_sweep(path))
    return is_folder or path.name == RECORD or path.suffix.lower() == ".zip"


def load_run(path: str | Path) -> SavedRun:
    """Read a saved run from its folder, the zip that the page gives, or a batch's runs/RUN."""
    path = Path(path)
    try:
        with stopwatch("loading"), open_bundle(path, RECORD) as read:
            if not (path / RECORD).exists():
                if sweep := first_sweep(path):
                    return _read(run_record(path, sweep), read)
                if (path / "sweep.json").exists() or (path / "flock.parquet").exists():
                    raise InputError("a batch has one in each runs/RUN, if it had --keep tracks")
            text = read(RECORD, MAX_RECORD)
            run = _read(json.loads(text), read)
            if read(RECORD, MAX_RECORD) != text:
                raise InputError("it was replaced while it was being read")
            return run
    except DAMAGE as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"cannot read {path.name} as a saved run: {cause}") from None


def _from_format_1(record: Record) -> Record:
    """It has one dog at most and no units, and does not say who made a change."""
    tracks, truth = dict(record["tracks"]), record["truth"]
    tracks["n_dogs"] = int(tracks.pop("has_dog"))
    truth = truth and {"script": truth["changes"]} | truth
    return record | {"tracks": tracks, "units": {}, "truth": truth}


def _read(record: Record, read: Read) -> SavedRun:
    if record["format"] not in range(1, FORMAT + 1):
        raise InputError(f"it has format {record['format']!r}; this version reads 1 to {FORMAT}")
    if record["format"] == 1:
        record = _from_format_1(record)
    about, suffix = record["tracks"], "parquet" if record.get("tables") == "parquet" else "csv"
    row_bytes = MAX_ROW * max(about["n_dogs"], 1) + 4 * max(len(str(name)) for name in about["ids"])

    def table(name: str, columns: list[str], n_rows: int) -> pd.DataFrame:
        types = {each: "string" if each.startswith(("id", "mode")) else None for each in columns}
        return read_table(read, f"{name}.{suffix}", types, n_rows, row_bytes)

    tracks = saved_tracks(record, table, suffix)
    truth = saved_truth(record, table, tracks) if record["truth"] else None
    settings = dict(record["settings"])
    if settings["recogniser"] not in (None, UNSAVED):  # only ever the run's own copy
        settings["recogniser"] = Recogniser.from_json(read(RECOGNISER, MAX_BYTES))
    if words := settings.get("markers"):
        windows = Settings(window=settings["window"], overlap=settings["overlap"]).in_frames(tracks)
        n_rows = windows.n_windows(tracks.n_frames) * tracks.n_sheep
        row_bytes += MAX_NUMBER * len(MARKERS) + 4 * MAX_NUMBER * len(words)
        numbers = {each["name"]: "double" for each in words}
        values = read_table(read, f"markers.{suffix}", numbers, n_rows, row_bytes)
        settings["markers"] = saved_markers(words, values, tracks, windows)
    return SavedRun(tracks, settings, truth, record["recipe"])
