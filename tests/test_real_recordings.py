"""Other people's recordings, which are not part of the project. docs/recordings.md credits them."""

from dataclasses import replace
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from shepherdabm import InputError, World, observe, read_tracks
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.kinds import KINDS, SITUATIONS, TRAITS
from shepherdabm.experiments.dog_controls import jitter
from shepherdabm.recognition import TeamReader, load_recogniser


def test_the_drives_match_their_published_measures(drives, real):
    for row in pd.read_csv(real / "sheep_drives_expected.csv").itertuples():
        tracks = drives[Path(row.file).stem]
        assert (tracks.sheep.shape, tracks.dt) == ((row.frames, 14, 2), 0.1)
        flock = observe(tracks).flock
        means = flock[1:][["spread", "polarisation", "elongation"]].mean()
        assert_allclose(means, [row.cohesion, row.polarisation, row.elongation], rtol=1e-3)


def false_dogs(dog, centre, rng):
    """Tracks at 10 Hz that start where the real dog does."""
    n_frames = len(dog)
    yield "standing", np.full(n_frames, dog[0])
    yield "leaving", dog[0] + 0.1 * np.arange(n_frames) * np.sign(dog[0] - centre)
    for _ in range(5):
        for size in (0.05, 0.3, 1, 2):
            yield f"white jitter of {size}", dog[0] + jitter(rng, n_frames, size, 0)
            yield f"drift of {size}", dog[0] + jitter(rng, n_frames, size, np.exp(-1 / 30))
    for _ in range(20):
        headings = rng.uniform(0, 2 * np.pi) + rng.normal(0, 0.2, n_frames).cumsum()
        yield "random walker", dog[0] + 0.15 * np.exp(1j * headings).cumsum()


def pairings(drives):
    """Each flock with its own dog, with false ones, and with that of every other drive."""
    rng = np.random.default_rng(0)
    every = (drives[name].points() for name in sorted(drives))
    points = [(sheep, dogs[:, 0]) for sheep, dogs, _ in every]
    for sheep, dog in points:
        yield "real", sheep, dog
        for name, false in false_dogs(dog, sheep[0].mean(), rng):
            yield name, sheep, false
    for (sheep, dog), (_, other) in permutations(points, 2):
        sheep, other = sheep[: len(other)], other[: len(dog)]
        yield "another drive's", sheep, other
        yield "another drive's, moved", sheep, other - other[0] + dog[0]


def situation_shares(drives, every=1, scale=1, **known):
    """For each kind of dog, the share of each situation after the first 5 s."""
    rows, classifier, template = [], load_recogniser().of_situations, next(iter(drives.values()))
    for name, sheep, dog in pairings(drives):
        sheep, dog = scale * sheep[::every], scale * dog[::every]
        tracks = replace(template, sheep=to_xy(sheep), dog=to_xy(dog), dt=0.1 * every, **known)
        codes = TeamReader(tracks, 2, classifier).see(sheep, dog[:, None]).situation
        rows += [(name, SITUATIONS[code]) for code in codes[50 // every - 1 :]]
    shares = pd.crosstab(*map(pd.Series, zip(*rows, strict=True)), normalize="index")
    return shares.reindex(columns=SITUATIONS, fill_value=0)


@pytest.mark.parametrize(
    "view",
    [
        {},
        *(
            pytest.param(view, marks=pytest.mark.slow)
            for view in (
                {"every": 5},
                {"every": 10},
                {"scale": 0.1},
                {"scale": 3},
                {"world": World(fence=None, pen=None), "goal": (200, 0)},
            )
        ),
    ],
    ids=str,
)
def test_only_the_real_dog_herds(drives, view):
    shares = situation_shares(drives, **view)
    herding = shares["collecting"] + shares["driving"]
    assert herding["real"] >= 0.9 and shares["idle"]["real"] <= 0.02
    assert herding.drop("real").max() <= 0.05
    assert shares["idle"][["standing", "leaving"]].min() >= 0.95


def test_a_real_dog_is_driving_and_one_that_lies_down_is_idle(drives):
    real = [observe(tracks).flock["situation"][50:] for tracks in drives.values()]
    assert (pd.concat(real) == "driving").mean() >= 0.9
    stopped = []
    for tracks in (tracks for tracks in drives.values() if tracks.n_frames > 250):
        dog = tracks.dog[np.minimum(np.arange(tracks.n_frames), 150)]
        left_behind = np.linalg.norm(tracks.sheep - dog[:, None], axis=2).min(axis=1) > 10
        left_behind[:200] = False
        stopped.extend(observe(replace(tracks, dog=dog)).flock["situation"][left_behind])
    assert len(stopped) > 400 and np.mean(np.array(stopped) == "idle") >= 0.95


@pytest.mark.parametrize("world", [None, World(), World(fence=None, pen=None)])
def test_real_sheep_are_not_the_models_types(drives, world):
    rows = pd.concat(observe(tracks, world).sheep for tracks in drives.values())
    assert rows["kind"].isin(KINDS).mean() <= 0.05
    assert rows[list(TRAITS)].isna().all(axis=None)


def test_goat_collars(real):
    tracks = read_tracks(real / "goat_collars")
    assert (tracks.sheep.shape, tracks.dt, tracks.dog) == ((3600, 8, 2), 1, None)
    assert np.nanmax(np.abs(tracks.sheep)) < 1000 and np.isnan(tracks.sheep).mean() < 0.001
    for fault in ("25:00:34", "1 repeated row", "impossible jump", "Filled"):
        assert fault in " ".join(tracks.notes)


def test_fish(real):
    raw, tracks = np.load(real / "fish_100.npy"), read_tracks(real / "fish_100.npy", fps=32)
    assert_allclose(tracks.sheep[~np.isnan(raw)], raw[~np.isnan(raw)])
    assert observe(tracks).markers["speed_mean"].notna().mean() > 0.8


def test_boids_that_wrap_around(real):
    speeds = observe(read_tracks(real / "mesa_boids.csv")).markers["speed_mean"].dropna()
    assert len(speeds) > 300
    assert speeds.median() == pytest.approx(1) and speeds.max() < 1.5


def test_animals_that_never_meet(real):
    with pytest.raises(InputError, match="never overlap in time"):
        read_tracks(real / "movebank_two_animals.csv")
