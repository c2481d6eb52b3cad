"""Leaders and chance levels on other people's recordings, which docs/recordings.md credits."""

import numpy as np
import pytest
from scipy import stats

from shepherdabm import Tracks, observe, read_tracks
from shepherdabm.recognition.leaders import find_leaders


def strangers(rng, drives, n_frames):
    """(T, N) points: one sheep from each drive that is long enough."""
    flocks = [tracks.points()[0] for tracks in drives.values() if tracks.n_frames >= n_frames]
    return np.column_stack([flock[:n_frames, rng.integers(14)] for flock in flocks])


@pytest.mark.parametrize("n_frames", [50, 120, 300])
def test_sheep_of_different_drives_have_no_leader(drives, n_frames):
    rng = np.random.default_rng(0)
    found = [find_leaders(strangers(rng, drives, n_frames).T, 20) for _ in range(40)]
    assert np.mean([len(each.lag) > 0 for each in found]) <= 0.05


def test_a_real_sheep_leads_its_own_delayed_path(drives):
    points = strangers(np.random.default_rng(0), drives, 300)
    found = find_leaders(np.column_stack([points[4:], points[:-4, 0]]).T, 20)
    assert np.array_equal(found[:3], [[0], [points.shape[1]], [4]])


def test_lead_scores_go_with_being_in_front(drives):
    scores, fronts = [], []
    for tracks in drives.values():
        sheep = tracks.points()[0]
        centre = sheep.mean(axis=1, keepdims=True)
        ahead = (sheep - centre)[1:] * np.sign(np.diff(centre, axis=0)).conj()
        fronts.extend(stats.zscore(ahead.real.mean(axis=0)))
        scores.extend(stats.zscore(observe(Tracks(tracks.sheep)).lead_scores()["score"]))
    assert stats.pearsonr(scores, fronts).statistic > 0.3
    assert abs(stats.pearsonr(scores, np.roll(fronts, 5)).statistic) < 0.2  # another sheep's place


def test_the_dog_of_another_drive_is_at_chance_and_the_flock_is_not(drives):
    sheep, other = drives["trial2_drive1"].sheep, drives["trial4_drive3"].dog
    chance = observe(Tracks(sheep, other[: len(sheep)])).chance().set_index("marker")
    assert chance.loc["dog_transfer", "observed"] > 0.1
    assert chance.loc["dog_transfer", "verdict"] == "at chance"
    assert chance.loc["synchronicity_mean", "verdict"] == "above chance"


def test_the_units_are_those_that_the_files_state(drives, real):
    assert read_tracks(real / "goat_collars").units == ("m", "s")
    assert drives["trial1_drive1"].units == ("length unit", "time unit")
