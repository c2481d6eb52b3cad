"""One run of a batch. It touches no disk, so it can be sent anywhere."""

import traceback
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import mesa
import numpy as np

from shepherdabm.core.arrays import divide
from shepherdabm.core.kinds import COLLECTING
from shepherdabm.experiments.runs import snapshot
from shepherdabm.herding import ShepherdModel
from shepherdabm.herding.scoring import ERRORS, SCORES, trait_errors
from shepherdabm.markers import OwnMarker
from shepherdabm.storage.saved import as_parquet, kept_files

RENAMED = {"succeeded": "success", "tick": "steps"}
MEASURES = ("share_collecting", "dog_distance", "sheep_distance", "distance_to_goal")
TRACEBACK = "traceback.txt"


class Outcome(NamedTuple):
    values: dict[str, Any]
    files: dict[str, bytes]


def columns(
    model: type[ShepherdModel], observed: bool, markers: Sequence[OwnMarker] = ()
) -> list[str]:
    """Of an outcome's values, a subclass's own reporters included."""
    reported = [RENAMED.get(name, name) for name in model.model_reporters if name != "run_seed"]
    scores = [*SCORES, *ERRORS] if observed else []
    return [
        *dict.fromkeys(
            ["success", "steps", *reported, *MEASURES, *scores, *marker_columns(markers), "error"]
        )
    ]


def marker_columns(markers: Sequence[OwnMarker]) -> list[str]:
    """Each holds the mean of one of the user's own markers, over a run's windows and sheep."""
    return [f"mean_{marker.name}" for marker in markers]


def failure(error: BaseException) -> Outcome:
    values = {"outcome": "error", "error": f"{type(error).__name__}: {error}"}
    trace = "".join(traceback.format_exception(error))
    return Outcome(values, {TRACEBACK: trace.encode(errors="backslashreplace")})


def run_once(
    options: dict[str, Any], model: type[ShepherdModel] = ShepherdModel, keep: Collection[str] = ()
) -> Outcome:
    """Run to the end on Mesa's batch runner. An exception is a result too."""
    built: list[ShepherdModel] = []

    def build(rng: None = None) -> ShepherdModel:
        built.append(model(**options))
        return built[0]

    try:
        # The model stops itself. Mesa's own limit would cut most runs short at 1,000 steps.
        row, *_ = mesa.batch_run(build, {}, max_steps=10**9, display_progress=False)
        values = {RENAMED.get(name, name): value for name, value in row.items()}
        return Outcome(values | _measure(built[0]), _files(built[0], keep))
    except Exception as error:
        return failure(error)


def _measure(model: ShepherdModel) -> dict[str, float]:
    sheep, dogs, goal = model.tracks.points()
    values = (
        np.mean(model.truth.situation_codes[1:] == COLLECTING),
        np.abs(np.diff(dogs, axis=0)).sum() / dogs.shape[1],
        np.abs(np.diff(sheep, axis=0)).sum() / sheep.shape[1],
        np.abs(sheep[-1] - goal).mean(),
    )
    errors = trait_errors(model.observer.report(), model.truth) if model.observed else {}
    return dict(zip(MEASURES, map(float, values), strict=True)) | errors | _marker_means(model)


def _marker_means(model: ShepherdModel) -> dict[str, float]:
    if not (model.markers and model.observed):
        return {}
    values = model.observer.analysis.own_markers.reshape(-1, len(model.markers))
    means = divide(np.nansum(values, axis=0), (~np.isnan(values)).sum(axis=0))
    return dict(zip(marker_columns(model.markers), means.tolist(), strict=True))


def _files(model: ShepherdModel, keep: Collection[str]) -> dict[str, bytes]:
    report = model.observer.report() if keep and model.observed else None
    files = as_parquet(report.tables) if report and "tables" in keep else {}
    return files | (kept_files(snapshot(model), report) if "tracks" in keep else {})
