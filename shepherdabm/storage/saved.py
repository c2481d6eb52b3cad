"""Saved runs: a folder, or a zip of one, from which a run can be read back and repeated."""

import json
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.kinds import SITUATIONS, TRAITS, Weights
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Change, Truth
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
        with self.writing(_record(run, settings)) as scratch:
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


def _record(run: SavedRun, settings: dict[str, Any]) -> Record:
    tracks, truth = run.tracks, run.truth
    return {
        "format": FORMAT,
        "shepherdabm": version("shepherdabm"),
        "recipe": run.recipe,
        "settings": settings,
        "world": tracks.world and asdict(tracks.world),
        "tracks": {
            "frames": tracks.n_frames,
            "n_dogs": tracks.n_dogs,
            "dog_ids": tracks.dog_ids,
            "goal": None if tracks.goal is None else tracks.goal.tolist(),
            "dt": tracks.dt,
            "start": tracks.start,
            "ids": tracks.ids,
            "notes": tracks.notes,
        },
        "units": {"length_unit": tracks.length_unit, "time_unit": tracks.time_unit},
        "truth": truth and {
            "birth_kinds": truth.birth_kinds,
            "birth_weights": truth.birth_weights.tolist(),
            "own_rule": truth.own_rule,
            "known": dict(truth.known),
            "changes": [change._asdict() for change in truth.changes],
            "script": [change._asdict() for change in truth.script],
        },
    }  # fmt: skip


def run_tables(run: SavedRun) -> dict[str, pd.DataFrame]:
    """The tracks as a long table and, for a simulated run, the truth."""
    tracks, truth = run.tracks, run.truth
    xy, ids = np.concatenate([tracks.sheep, tracks.dogs], axis=1), tracks.names
    roles = ["sheep"] * tracks.n_sheep + ["dog"] * tracks.n_dogs
    animal = np.tile(np.arange(len(ids)), tracks.n_frames)
    tables = {
        "tracks": {
            "time": tracks.times.repeat(len(ids)),
            "id": pd.array(ids, dtype="str").take(animal),
            "role": pd.array(roles, dtype="str").take(animal),
            "x": xy[..., 0].ravel(),
            "y": xy[..., 1].ravel(),
        }
    }
    if truth is not None:
        tables["truth"] = {"frame": np.arange(tracks.n_frames), "situation": truth.situations}
        for dog, (names, modes) in enumerate(
            zip(_dog_columns(tracks.n_dogs), truth.modes.T, strict=True)
        ):
            tables["truth"] |= dict(zip(names, (*truth.dog_aims[:, dog].T, modes), strict=True))
        tables["truth_sheep"] = _weights_table(truth)
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


def _dog_columns(n_dogs: int) -> list[list[str]]:
    """Those of each dog in truth.csv."""
    endings = ["", *(f"_{number}" for number in range(2, n_dogs + 1))]
    return [[name + ending for name in ("aim_x", "aim_y", "mode")] for ending in endings]


def _weights_table(truth: Truth) -> dict[str, Any]:
    """A row for each sheep at birth, and one whenever its weights change."""
    rows = {(0, sheep) for sheep in range(len(truth.birth_kinds))}
    rows |= {(step + 1, sheep) for step, sheep, *_ in truth.changes if isinstance(sheep, int)}
    frame, sheep = np.array(sorted(row for row in rows if row[0] < len(truth.situation_codes))).T
    frames, which = np.unique(frame, return_inverse=True)
    columns = {"frame": frame, "sheep": sheep, "born_as": np.array(truth.birth_kinds)[sheep]}
    columns["kind"] = truth.kinds_at(frames)[which, sheep]
    return columns | dict(zip(TRAITS, truth.weights_at(frames)[which, sheep].T, strict=True))


def is_saved_run(path: Path) -> bool:
    is_folder = (path / RECORD).exists() or is_interrupted(path) or bool(first_sweep(path))
    return is_folder or path.name == RECORD or path.suffix.lower() == ".zip"


def load_run(path: str | Path) -> SavedRun:
    """Read a saved run from its folder, the zip that the page gives, or a batch's runs/RUN."""
    path = Path(path)
    try:
        with open_bundle(path, RECORD) as read:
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
    about = (
        record["tracks"] | record["units"] | {"notes": tuple(map(str, record["tracks"]["notes"]))}
    )
    n_frames, n_sheep, n_dogs = about.pop("frames"), len(about["ids"]), about.pop("n_dogs")
    row_bytes = MAX_ROW * max(n_dogs, 1) + 4 * max(len(str(name)) for name in about["ids"])

    suffix = "parquet" if record.get("tables") == "parquet" else "csv"

    def table(name: str, columns: list[str], n_rows: int) -> pd.DataFrame:
        types = {each: "string" if each.startswith(("id", "mode")) else None for each in columns}
        return read_table(read, f"{name}.{suffix}", types, n_rows, row_bytes)

    rows = table("tracks", ["time", "id", "x", "y"], n_frames * (n_sheep + n_dogs))
    xy = rows[["x", "y"]].to_numpy(float).reshape(n_frames, -1, 2)
    world = record["world"] and World(**record["world"])
    tracks = Tracks(xy[:, :n_sheep], xy[:, n_sheep:], **about, world=world)
    codes, names = pd.factorize(rows["id"])
    in_order = [name.lstrip("'") for name in names] == [name.lstrip("'") for name in tracks.names]
    if not (
        in_order
        and rows["time"].is_monotonic_increasing
        and (codes == np.arange(len(codes)) % len(names)).all()
    ):
        raise InputError(
            f"the rows of tracks.{suffix} have been reordered; it can still be read as a recording"
        )

    truth = None
    if hidden := record["truth"]:
        x, y, mode = map(list, zip(*_dog_columns(n_dogs), strict=True))
        mode = ["situation"] if record["format"] == 1 else mode  # it has no modes of their own
        rows = table("truth", [*dict.fromkeys(["situation", *x, *y, *mode])], n_frames)
        mode_codes, mode_names = pd.factorize(rows[mode].to_numpy(object).ravel())
        truth = Truth(
            situation_codes=np.array([*map(SITUATIONS.index, rows["situation"])], np.int8),
            dog_aims=np.stack([rows[x].to_numpy(float), rows[y].to_numpy(float)], axis=-1),
            mode_codes=mode_codes.reshape(n_frames, n_dogs),
            mode_names=tuple(mode_names),
            birth_kinds=tuple(np.array(hidden["birth_kinds"], str).reshape(n_sheep).tolist()),
            birth_weights=np.array(hidden["birth_weights"], float).reshape(n_sheep, len(TRAITS)),
            own_rule=tuple(hidden["own_rule"]),
            known={kind: Weights(*weights) for kind, weights in hidden["known"].items()},
            changes=tuple(Change(**change).checked(n_sheep) for change in hidden["changes"]),
            script=tuple(Change(**change).checked(n_sheep) for change in hidden["script"]),
        )
    settings = dict(record["settings"])
    if settings["recogniser"] not in (None, UNSAVED):  # only ever the run's own copy
        settings["recogniser"] = Recogniser.from_json(read(RECOGNISER, MAX_BYTES))
    if words := settings.get("markers"):
        windows = Settings(window=settings["window"], overlap=settings["overlap"]).in_frames(tracks)
        columns, n_rows = [each["name"] for each in words], windows.n_windows(n_frames) * n_sheep
        row_bytes += MAX_NUMBER * len(MARKERS) + 4 * MAX_NUMBER * len(words)
        numbers = dict.fromkeys(columns, "double")
        values = read_table(read, f"markers.{suffix}", numbers, n_rows, row_bytes)
        settings["markers"] = saved_markers(words, values, tracks, windows)
    return SavedRun(tracks, settings, truth, record["recipe"])
