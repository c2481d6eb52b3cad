"""What users stored with release 0.1.0 opens, whole. `tests/released` is that release's output."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import load_run, observe, repeat_run
from shepherdabm.markers import MARKER_NAMES

RELEASED = Path(__file__).with_name("released")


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
