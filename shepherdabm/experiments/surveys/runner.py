"""`survey`: from many recordings to tidy tables."""

from typing import Any

import loky
import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.reading import POSITIVE, Reading
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.surveys.groups import Grouping, groups_of
from shepherdabm.experiments.surveys.job import TAKEN, Job, Measured
from shepherdabm.experiments.surveys.repeatability import repeatability
from shepherdabm.experiments.surveys.result import Survey
from shepherdabm.markers.own import read_markers
from shepherdabm.observation.rule_fit import usual_horizon
from shepherdabm.recognition import load_recogniser
from shepherdabm.recognition.rules import RULE_TRAITS
from shepherdabm.recordings.many import Recordings, read_recordings
from shepherdabm.recordings.wording import listed
from shepherdabm.workers.local import as_finished, read_workers

WORTH_SHARING = 600_000  # positions; fewer are measured before worker processes could start
OVERHEAD = 5_000  # positions that take as long as a recording's fixed work


def survey(
    source: Any,
    *,
    group: Grouping | None = None,
    horizon: float | None = None,
    files: str | None = None,
    workers: int | None = None,
    progress: bool = True,
    window: int | str = Settings.window,
    overlap: float = Settings.overlap,
    eta: float = Settings.eta,
    estimator: str = Settings.estimator,
    body_radius: float = Settings.body_radius,
    recogniser: Any = None,
    markers: Any = None,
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
) -> Survey:
    """Measure every animal in every recording, and how repeatable each measure is.

    Args:
        source: A folder, a pattern, or a list of files and folders, in which a recording is a
            file, a folder of collar files or a saved run. Or a list of Tracks, DataFrames or
            arrays. Or a dict from each recording's name to any of those.
        group: Which recordings belong together, as those of one day do: a regular expression to
            find in their names, such as "trial[0-9]+", or a dict or a function of the name.
        horizon: How far ahead `fit_rule` predicts, in the recordings' time. By default 1, or a
            frame if that is longer.
        files: "together" or "apart", where it is unclear whether files are one recording.
        workers: Processes, by default one for each core if there is enough to do.
        progress: Show progress, if it is slow.

    The other keywords are those of `observe`, from `window`, and of `read_tracks`, from
    `time_column`.
    """
    given = dict(locals())
    settings, reading = Settings.take(given), Reading(**Reading.take(given))
    _check(Settings(**settings))
    if horizon is not None:
        horizon = POSITIVE.check("horizon", horizon)
    workers = read_workers(workers)

    found = read_recordings(source, reading, files, progress)
    groups = None if group is None else groups_of(found.tracks, group)
    job = Job(settings, horizon or usual_horizon(found.tracks.values()))
    measured = _measure(found, job, workers, progress)
    found.notes += _shared_notes(measured)

    recordings = found.table.join(pd.DataFrame(each.flock for each in measured.values()))
    recordings["notes"] = recordings.pop("notes")  # the long column goes last
    parts = {name: each.animals for name, each in measured.items()}
    animals = pd.concat(parts, names=["recording"]).reset_index()
    if groups:
        for table in (recordings, animals):
            table.insert(1, "group", table["recording"].map(groups))
    measures = [*RULE_TRAITS, *(name for name in animals.columns if name not in TAKEN)]
    return Survey(
        recordings,
        animals,
        repeatability(animals, measures),
        found.failure_table,
        tuple(found.remarks),
        tuple(dict.fromkeys(found.files)),
    )


def _check(settings: Settings) -> None:
    """Refuse at once what every recording would refuse."""
    load_recogniser(settings.recogniser)
    for marker in read_markers(settings.markers):
        if marker.name in TAKEN:
            raise InputError(f"a marker cannot be called {marker.name}, which is a survey's column")


def _measure(
    found: Recordings, job: Job, workers: int | None, progress: bool
) -> dict[str, Measured]:
    """In the recordings' order. Those that fail are left out."""
    cases = list(found.tracks.items())
    if workers is None:
        size = sum(OVERHEAD + tracks.n_frames * tracks.n_sheep for _, tracks in cases)
        workers = loky.cpu_count() if size >= WORTH_SHARING else 1
    workers = min(workers, len(cases))
    results = (
        as_finished(job, cases, workers) if workers > 1 else ((case, job(case)) for case in cases)
    )
    measured = {}
    bar = progress_bar("surveying", results, shown=progress, total=len(cases), unit="recording")
    for (name, _), result in bar:
        if isinstance(result, Measured):
            measured[name] = result
        else:
            found.leave_out(name, result)
    found.check_some_left()
    return {name: measured[name] for name in found.tracks}


def _shared_notes(measured: dict[str, Measured]) -> list[str]:
    """Each note once, with the recordings that it is about."""
    about: dict[str, list[str]] = {}
    for name, each in measured.items():
        for note in each.notes:
            about.setdefault(note, []).append(name)
    return [f"{listed(names)}: {note}" for note, names in about.items()]
