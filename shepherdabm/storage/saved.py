"""Saved runs: a folder, or a zip of one, from which a run can be read back and repeated."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.csv

from shepherdabm.checks import InputError
from shepherdabm.kinds import SITUATIONS, TRAITS, Weights
from shepherdabm.observation import Report, observe
from shepherdabm.observation.report import TABLES
from shepherdabm.recognition.recogniser import UNSAVED, Recogniser, load_recogniser
from shepherdabm.storage.tables import write_table
from shepherdabm.storage.writing import filling
from shepherdabm.tracks import Tracks
from shepherdabm.truth import Change, Truth
from shepherdabm.world import World

FORMAT = 1
RECORD, RECOGNISER = "run.json", "recogniser.json"
EXTRA_TABLES = ("truth", "truth_sheep", "leaders", "lead_scores", "chance")
RESULTS = {"report.html", *(f"{name}.csv" for name in (*TABLES, *EXTRA_TABLES))}
MAX_UNZIPPED = 4 * 10**9  # bytes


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


@contextmanager
def saving(folder: Path) -> Iterator[Path]:
    """`filling`, after which no table of an earlier run stands beside the new one."""
    earlier = RESULTS if (folder / RECORD).exists() else set()
    with filling(folder) as scratch:
        yield scratch
        stale = earlier - {path.name for path in scratch.iterdir()}
    for name in stale:
        (folder / name).unlink(missing_ok=True)


def write_run(run: SavedRun, report: Report | None, folder: Path) -> None:
    """Write the record, the tracks, the truth and the Report's tables."""
    tracks, truth = run.tracks, run.truth
    settings = dict(run.settings)
    if settings["recogniser"] is not None:
        recogniser = report.recogniser if report else load_recogniser(settings["recogniser"])
        settings["recogniser"] = RECOGNISER if recogniser.is_plain else UNSAVED
        if recogniser.is_plain:
            recogniser.save(folder / RECOGNISER)
    record = {
        "format": FORMAT,
        "shepherdabm": version("shepherdabm"),
        "recipe": run.recipe,
        "settings": settings,
        "world": tracks.world and vars(tracks.world),
        "tracks": {
            "frames": tracks.n_frames,
            "has_dog": tracks.dog is not None,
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
        },
    }  # fmt: skip
    for name, table in (run_tables(run) | (report.tables if report else {})).items():
        write_table(table, folder / f"{name}.csv")
    (folder / RECORD).write_text(json.dumps(record, indent=1, default=str), encoding="utf-8")


def run_tables(run: SavedRun) -> dict[str, pd.DataFrame]:
    """The tracks as a long table and, for a simulated run, the truth."""
    tracks, truth = run.tracks, run.truth
    xy, ids = tracks.sheep, tracks.names
    roles = ["sheep"] * tracks.n_sheep + ["dog"]
    if tracks.dog is not None:
        xy = np.concatenate([xy, tracks.dog[:, None]], axis=1)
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
        tables["truth"] = {
            "frame": np.arange(tracks.n_frames),
            "situation": truth.situations,
            "aim_x": truth.aims[:, 0],
            "aim_y": truth.aims[:, 1],
        }
        tables["truth_sheep"] = _weights_table(truth)
    return {name: pd.DataFrame(columns) for name, columns in tables.items()}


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
    return path.name == RECORD or path.suffix.lower() == ".zip" or (path / RECORD).exists()


def load_run(path: str | Path) -> SavedRun:
    """Read a saved run from its folder, or from the zip that the page gives."""
    path = Path(path)
    try:
        with ExitStack() as stack:
            if path.name == RECORD or not path.is_file():
                return _read(path.parent if path.name == RECORD else path)
            archive = stack.enter_context(zipfile.ZipFile(path))
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNZIPPED:
                raise InputError(f"it unpacks to more than {MAX_UNZIPPED:,} bytes")
            records = [name for name in archive.namelist() if Path(name).name == RECORD]
            return _read(zipfile.Path(archive, "".join(records[:1]).removesuffix(RECORD)))
    except (ValueError, TypeError, LookupError, OSError, zipfile.BadZipFile) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"cannot read {path.name} as a saved run: {cause}") from None


def _read(folder: Any) -> SavedRun:
    if not (folder / RECORD).exists():
        raise InputError(f"there is no {RECORD} in it")
    record = json.loads((folder / RECORD).read_bytes())
    if record["format"] != FORMAT:
        raise InputError(f"it has format {record['format']!r}, and this version reads {FORMAT}")
    about = record["tracks"] | {"notes": tuple(map(str, record["tracks"]["notes"]))}
    about |= record.get("units", {})  # which the first release did not write
    n_frames, n_sheep, has_dog = about.pop("frames"), len(about["ids"]), about.pop("has_dog")

    def table(name: str, columns: list[str], n_rows: int) -> pd.DataFrame:
        options = pyarrow.csv.ConvertOptions(include_columns=columns, column_types={"id": "string"})
        with (folder / name).open("rb") as file:
            content = file.read()
        if not content.endswith(b"\n"):
            raise InputError(f"{name} has been cut short")
        lines = pyarrow.csv.ParseOptions(newlines_in_values=True)
        found = pyarrow.csv.read_csv(pyarrow.py_buffer(content), None, lines, options).to_pandas()
        if len(found) != n_rows:
            raise InputError(f"{name} has {len(found):,} rows, and should have {n_rows:,}")
        return found

    rows = table("tracks.csv", ["time", "id", "x", "y"], n_frames * (n_sheep + has_dog))
    xy = rows[["x", "y"]].to_numpy(float).reshape(n_frames, -1, 2)
    world = record["world"] and World(**record["world"])
    tracks = Tracks(xy[:, :n_sheep], xy[:, -1] if has_dog else None, **about, world=world)
    codes, names = pd.factorize(rows["id"])
    in_order = [name.lstrip("'") for name in names] == [name.lstrip("'") for name in tracks.names]
    if not (
        in_order
        and rows["time"].is_monotonic_increasing
        and (codes == np.arange(len(codes)) % len(names)).all()
    ):
        raise InputError(
            "the rows of tracks.csv have been reordered; it can still be read as a recording"
        )

    truth = None
    if hidden := record["truth"]:
        rows = table("truth.csv", ["situation", "aim_x", "aim_y"], n_frames)
        truth = Truth(
            situation_codes=np.array([*map(SITUATIONS.index, rows["situation"])], np.int8),
            aims=rows[["aim_x", "aim_y"]].to_numpy(float),
            birth_kinds=tuple(np.array(hidden["birth_kinds"], str).reshape(n_sheep).tolist()),
            birth_weights=np.array(hidden["birth_weights"], float).reshape(n_sheep, len(TRAITS)),
            own_rule=tuple(hidden["own_rule"]),
            known={kind: Weights(*weights) for kind, weights in hidden["known"].items()},
            changes=tuple(Change(**change).checked(n_sheep) for change in hidden["changes"]),
        )
    settings = dict(record["settings"])
    if settings["recogniser"] not in (None, UNSAVED):  # only ever the run's own copy
        settings["recogniser"] = Recogniser.from_json((folder / RECOGNISER).read_bytes())
    return SavedRun(tracks, settings, truth, record["recipe"])
