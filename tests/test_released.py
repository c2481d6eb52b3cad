"""What users stored with release 0.1.0 opens, whole. `tests/released` is that release's output."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import InputError, batch, load_run, observe, repeat_run, save_run
from shepherdabm.experiments.study import run_study
from shepherdabm.experiments.study.data import Plan
from shepherdabm.markers import MARKER_NAMES

RELEASED = Path(__file__).with_name("released")
SWEEP = "batch --scenario S5 S7 --n-sheep 6 --seeds 3 --max-steps 120 --keep tracks"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_saved_run():
    saved, rows = load_run(RELEASED / "run"), pd.read_csv(RELEASED / "run/tracks.csv")
    assert_allclose(saved.tracks.dog, rows.query("role == 'dog'")[["x", "y"]])
    assert saved.tracks.sheep.shape == (261, 6, 2)
    assert (saved.recipe["run_seed"], saved.settings["eta"], saved.world.fence) == (41, 0.7, 250)
    assert_array_equal(saved.truth.situations, pd.read_csv(RELEASED / "run/truth.csv")["situation"])
    assert [change.value for change in saved.truth.changes] == [1.9, 2, 0.7]
    names = list(MARKER_NAMES)
    assert_allclose(
        saved.report().markers[names], pd.read_csv(RELEASED / "run/markers.csv")[names], atol=1e-9
    )


@pytest.mark.parametrize("name", ["run", "run_with_recogniser.zip"])
def test_a_released_seed_gives_the_same_run(name):
    saved = load_run(RELEASED / name)
    model = repeat_run(saved)
    assert_array_equal(model.tracks.sheep, saved.tracks.sheep)
    assert_array_equal(model.tracks.dog, saved.tracks.dog)


def test_a_recogniser_still_knows_its_own_type(simulate):
    model = simulate(400, scenario="timid(2.5, 1, 2.5, 1):1, A1:1", layout="open_field")
    found = observe(model.tracks, recogniser=RELEASED / "recogniser.json").sheep["kind"][-20:]
    assert np.mean(found.to_numpy() == model.truth.birth_kinds) >= 0.9
    assert "timid" not in set(model.observer.report().sheep["kind"])


def test_a_run_that_holds_its_recogniser():
    assert "timid" in set(load_run(RELEASED / "run_with_recogniser.zip").report().sheep["kind"])


def test_a_saved_run_is_told_from_the_users_files(simulate, tmp_path):
    folder = shutil.copytree(RELEASED / "run", tmp_path / "run")
    (folder / "leaders.csv").write_text("mine")
    shutil.copy(RELEASED / "recogniser.json", folder)
    save_run(simulate(3, observed=False), folder, overwrite=True)
    assert load_run(folder).tracks.n_frames == 4
    new = {"run.json", "tracks.csv", "truth.csv", "truth_sheep.csv"}
    assert {path.name for path in folder.iterdir()} == new | {"leaders.csv", "recogniser.json"}

    folder = shutil.copytree(RELEASED / "run", tmp_path / "other")
    (folder / "truth.csv").write_text("frame,situation\n")
    with pytest.raises(InputError, match=r"truth\.csv is not an earlier result"):
        save_run(simulate(3), folder, overwrite=True)


def test_a_finished_sweep_opens_untouched(command, tmp_path, caplog):
    folder = shutil.copytree(RELEASED / "sweep", tmp_path / "sweep")
    before = contents(folder)
    assert command(*SWEEP.split(), "--out", folder)[0] == 0
    assert "made by shepherdabm 0.1.0" in caplog.text
    parameters = {"scenario": ["S5", "S7"], "n_sheep": 6, "max_steps": 120}
    result = batch(parameters, seeds=3, keep="tracks", out=folder)
    assert result.runs["share_collecting"].tolist()[:3] == [0.5, 0.55, 0.65]
    released = pd.read_csv(folder / "summary.csv")
    pd.testing.assert_frame_equal(result.summary, released, check_dtype=False)
    assert "seeds has changed" in command(*SWEEP.split(), "--seeds", 4, "--out", folder)[2]
    assert contents(folder) == before


def test_a_sweep_of_defaults_and_recognisers_opens(tmp_path):
    folder = shutil.copytree(RELEASED / "sweep_with_defaults", tmp_path / "sweep")
    parameters = {"dog": None, "n_neighbours": [None, 2], "n_sheep": 4, "max_steps": 25}
    parameters["recogniser"] = [None, RELEASED / "recogniser.json"]
    summary = batch(parameters, seeds=1, out=folder).summary
    assert summary["n_neighbours"].tolist() == ["default", "default", 2, 2]
    assert summary["recogniser"].tolist() == ["default", "sha256:6d1c7b4ec833"] * 2
    assert summary["steps"].tolist() == [25] * 4


def test_an_unfinished_sweep_is_refused(command, tmp_path):
    folder = shutil.copytree(RELEASED / "sweep", tmp_path / "sweep")
    (folder / "runs.csv").write_bytes((folder / "runs.csv").read_bytes()[:-20])
    before = contents(folder)
    status, _, errors = command(*SWEEP.split(), "--out", folder)
    assert status == 2 and "was begun with shepherdabm 0.1.0" in errors
    assert contents(folder) == before


def test_a_study_opens_only_if_it_is_finished(tmp_path):
    folder = shutil.copytree(RELEASED / "study", tmp_path / "study")
    plan = Plan(180, 1, 1, 2, (40,), (0.1, 0.53, 1), 1)
    with pytest.raises(InputError, match=r"was begun with shepherdabm 0\.1\.0"):
        run_study(folder, plan)
    (folder / "report.html").write_text("stands for the report, which is too large to keep")
    before = contents(folder)
    assert run_study(folder, plan) == folder / "report.html"
    assert contents(folder) == before
