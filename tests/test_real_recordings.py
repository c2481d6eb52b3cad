"""Other people's recordings, which are not part of the project. docs/recordings.md credits them."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from shepherdabm import InputError, World, observe, read_tracks
from shepherdabm.kinds import KINDS, TRAITS

FOLDER = Path(
    os.environ.get("SHEPHERDABM_RECORDINGS", Path(__file__).parents[2] / "shared/recordings")
)
pytestmark = pytest.mark.skipif(
    not FOLDER.exists(), reason="set SHEPHERDABM_RECORDINGS to the real recordings"
)


@pytest.fixture(scope="module")
def drives():
    return {path.name: read_tracks(path) for path in (FOLDER / "sheep_drives").iterdir()}


def test_the_drives_match_their_published_measures(drives):
    driving = []
    for row in pd.read_csv(FOLDER / "sheep_drives_expected.csv").itertuples():
        tracks = drives[row.file]
        assert (tracks.sheep.shape, tracks.dt) == ((row.frames, 14, 2), 0.1)
        flock = observe(tracks).flock
        means = flock[1:][["spread", "polarisation", "elongation"]].mean()
        assert_allclose(means, [row.cohesion, row.polarisation, row.elongation], rtol=1e-3)
        driving.extend(flock["situation"] == "driving")
    assert np.mean(driving) >= 0.9


@pytest.mark.parametrize("world", [None, World(), World(fence=None, pen=None)])
def test_real_sheep_are_not_the_models_types(drives, world):
    rows = pd.concat(observe(tracks, world).sheep for tracks in drives.values())
    assert rows["kind"].isin(KINDS).mean() <= 0.05
    assert rows[list(TRAITS)].isna().all(axis=None)


def test_goat_collars():
    tracks = read_tracks(FOLDER / "goat_collars")
    assert (tracks.sheep.shape, tracks.dt, tracks.dog) == ((3600, 8, 2), 1, None)
    assert np.nanmax(np.abs(tracks.sheep)) < 1000 and np.isnan(tracks.sheep).mean() < 0.001
    for fault in ("25:00:34", "1 repeated row", "impossible jump", "Filled"):
        assert fault in " ".join(tracks.notes)


def test_fish():
    raw, tracks = np.load(FOLDER / "fish_100.npy"), read_tracks(FOLDER / "fish_100.npy", fps=32)
    assert_allclose(tracks.sheep[~np.isnan(raw)], raw[~np.isnan(raw)])
    assert observe(tracks).markers["speed_mean"].notna().mean() > 0.8


def test_boids_that_wrap_around():
    speeds = observe(read_tracks(FOLDER / "mesa_boids.csv")).markers["speed_mean"].dropna()
    assert len(speeds) > 300
    assert speeds.median() == pytest.approx(1) and speeds.max() < 1.5


def test_animals_that_never_meet():
    with pytest.raises(InputError, match="never overlap in time"):
        read_tracks(FOLDER / "movebank_two_animals.csv")
