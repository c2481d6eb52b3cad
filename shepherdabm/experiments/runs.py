"""Saving a model's run, and repeating a saved one."""

from pathlib import Path

import numpy as np

from shepherdabm.core.checks import InputError
from shepherdabm.core.progress import progress_bar
from shepherdabm.herding import ShepherdModel
from shepherdabm.storage.saved import RunFolder, SavedRun, load_run, recogniser_files


def snapshot(model: ShepherdModel) -> SavedRun:
    """The run so far."""
    return SavedRun(model.tracks, dict(vars(model.observer.settings)), model.truth, model.recipe)


def save_run(model: ShepherdModel, folder: str | Path, *, overwrite: bool = False) -> None:
    """Write the run so far, with its Report if it is observed, into a new or empty folder."""
    run = snapshot(model)
    output = RunFolder(Path(folder), overwrite, recogniser_files(run.settings))
    output.check_run(run, model.observed)
    output.save(run, model.observer.report() if model.observed else None)


def restart(saved: SavedRun, *, observed: bool = True) -> ShepherdModel:
    """A model at the start of a saved run, which will make the same changes on its way."""
    if saved.recipe is None or saved.truth is None:
        raise InputError("these tracks were not simulated, so they cannot be repeated")
    model = ShepherdModel(**saved.recipe, **saved.settings, observed=observed)
    model.schedule_changes(saved.truth.script)
    return model


def check_repeat(model: ShepherdModel, saved: SavedRun) -> None:
    """Herding is chaotic, so a last digit that differs soon gives another run."""
    ours, theirs = model.tracks.sheep, saved.tracks.sheep
    if not np.array_equal(ours, theirs):
        raise InputError(
            "the repeat differs from the saved tracks: its rules or files have changed, or "
            "this machine rounds differently from the one that made it"
        )


def repeat_run(saved: SavedRun | str | Path) -> ShepherdModel:
    """Run a saved run again, up to the step at which it was saved."""
    saved = saved if isinstance(saved, SavedRun) else load_run(saved)
    model = restart(saved)
    for _ in progress_bar("herding", range(saved.tracks.n_frames - 1), unit="step"):
        model.step()
    check_repeat(model, saved)
    return model
