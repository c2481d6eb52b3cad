"""Leaders, lead scores and chance levels: each claim beside animals that have no tie."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from scipy.stats import false_discovery_control

from shepherdabm import InputError, Tracks, observe, plots
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.settings import Settings
from shepherdabm.plots.axes import blank
from shepherdabm.recognition.chance import chance_levels
from shepherdabm.recognition.lead_scores import lead_scores
from shepherdabm.recognition.leaders import find_leaders, for_false_discoveries


def drift(rng, shape, memory=0.9, size=0.2):
    return lfilter([1], [1, -memory], rng.normal(0, size, shape), axis=0)


def walk(heading, speed=1):
    return (speed * np.exp(1j * heading)).cumsum(axis=0)


def jitter(rng, shape, size):
    return rng.normal(0, size, shape) + 1j * rng.normal(0, size, shape)


def spells(rng, shape, share):
    level = drift(rng, shape, 0.95)
    return level < np.quantile(level, share)


HEADINGS = {
    "persistent": drift,
    "random walk": lambda rng, shape: drift(rng, shape, 1),
    "persistent turns": lambda rng, shape: drift(rng, shape, 0.9, 0.02).cumsum(axis=0),
    "smoothed": lambda rng, shape: lfilter(np.hanning(30) / 15, 1, drift(rng, shape), axis=0),
}
UNRELATED = {
    name: lambda rng, shape, heading=heading: walk(heading(rng, shape))
    for name, heading in HEADINGS.items()
} | {
    "straight": lambda rng, shape: walk(np.zeros(shape)) + jitter(rng, shape, 0.05),
    "standing": lambda rng, shape: walk(drift(rng, shape), ~spells(rng, shape, 0.4)),
    "standing together, with jitter": lambda rng, shape: (
        walk(drift(rng, shape), ~spells(rng, (shape[0], 1), 0.4)) + jitter(rng, shape, 0.03)
    ),
    "gaps": lambda rng, shape: np.where(
        spells(rng, shape, 0.1) | spells(rng, (shape[0], 1), 0.1), np.nan, walk(drift(rng, shape))
    ),
}


def planted(rng, shape, heading=drift, followers=(1,), lag=5, noise=0.3):
    """Animal 0 leads its followers, and the rest go their own ways."""
    own = heading(rng, (shape[0] + lag, shape[1]))
    now = own[lag:].copy()
    now[:, followers] = own[:-lag, :1] + rng.normal(0, noise, (shape[0], len(followers)))
    return walk(now)


def report_of(points, **options):
    return observe(Tracks(to_xy(points), **options))


def test_who_leads_whom():
    heading = np.random.default_rng(0).normal(0, 0.4, 306).cumsum()
    xy = to_xy(walk(np.column_stack([heading[3:-3], heading[6:], heading[:-6]])))
    report = observe(Tracks(xy[:, :2], xy[:, 2], dt=0.5, ids=["middle", "first"]))
    leaders = report.leaders()
    assert list(leaders) == ["leader", "follower", "lag", "correlation", "p_value"]
    assert leaders[["leader", "follower", "lag"]].to_numpy().tolist() == [
        ["middle", "dog", 1.5],
        ["first", "middle", 1.5],
        ["first", "dog", 3],
    ]
    assert_allclose(leaders["correlation"], 1, rtol=1e-5)
    assert (leaders["p_value"] < 1e-6).all()
    assert report.lead_scores().sort_values("score")["animal"].tolist() == [
        "dog",
        "middle",
        "first",
    ]
    with pytest.raises(InputError, match="max_lag"):
        report.leaders(max_lag=0)


def test_p_values_are_adjusted_as_scipy_adjusts_them():
    p_values = np.append(np.random.default_rng(0).random(40) ** 4, [1, 1, 0.01, 0.01, 0])
    assert_allclose(for_false_discoveries(p_values), false_discovery_control(p_values))


def test_animals_that_walk_straight_have_no_leader():
    xy = np.random.default_rng(0).normal(0, 0.05, (80, 6, 2))
    xy[..., 0] += np.arange(80)[:, None] + 3 * np.arange(6)
    assert observe(Tracks(xy)).leaders().empty


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[] if name == "smoothed" else pytest.mark.slow)
        for name in UNRELATED
    ],
)
def test_unrelated_animals_seldom_have_a_leader(name):
    rng, shapes = np.random.default_rng(0), [(30, 15), (200, 3), (200, 15), (1000, 8)] * 15
    listed = [len(find_leaders(UNRELATED[name](rng, shape).T, 20).lag) > 0 for shape in shapes]
    assert np.mean(listed) <= 0.05


def test_animals_that_turn_together_seldom_have_a_leader():
    rng = np.random.default_rng(0)
    flocks = (walk(drift(rng, (500, 1)) + rng.normal(0, 0.2, (500, 8))) for _ in range(20))
    assert np.mean([len(find_leaders(flock.T, 20).lag) > 0 for flock in flocks]) <= 0.05


@pytest.mark.parametrize("name", ["persistent", "random walk", "persistent turns"])
def test_a_planted_leader_is_found_with_its_lag(name):
    rng = np.random.default_rng(0)
    found = [find_leaders(planted(rng, (1000, 15), HEADINGS[name]).T, 20) for _ in range(10)]
    assert np.mean([(0, 1, 5) in zip(*each[:3], strict=True) for each in found]) >= 0.9


def test_a_leader_is_found_through_gaps_and_noise():
    rng = np.random.default_rng(0)
    points = planted(rng, (1000, 6)) + jitter(rng, (1000, 6), 0.1)
    points[spells(rng, points.shape, 0.15)] = np.nan
    assert np.array_equal(find_leaders(points.T, 20)[:3], [[0], [1], [5]])


def test_memory_does_not_grow_with_the_lag():
    points, peaks = planted(np.random.default_rng(0), (900, 60), followers=range(1, 60)), []
    for max_lag in (10, 200):
        tracemalloc.start()
        assert len(find_leaders(points.T, max_lag).lag) >= 59
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_a_leader_has_the_highest_score():
    points = planted(np.random.default_rng(0), (1000, 8), followers=range(1, 8))
    scores = report_of(points).lead_scores()
    assert scores["low"][0] > 0 > scores["score"][1:].max()
    backwards = report_of(points[::-1]).lead_scores()
    assert backwards["high"][0] < 0


@pytest.mark.parametrize("name", UNRELATED)
def test_the_intervals_of_unrelated_animals_hold_zero(name):
    rng = np.random.default_rng(0)
    scores = [lead_scores(UNRELATED[name](rng, (n, 15)).T, 20) for n in [60, 300, 1000] * 10]
    _, low, high = np.concatenate(scores, axis=1)
    assert np.mean((low > 0) | (high < 0)) <= 0.1 and np.isfinite(low).mean() > 0.9


def test_a_flock_that_follows_one_is_above_chance():
    rng = np.random.default_rng(0)
    led = report_of(planted(rng, (400, 6), followers=range(1, 6), lag=1, noise=0.1))
    chance = led.chance().set_index("marker")
    row = chance.loc["net_transfer"]
    assert row["verdict"] == "above chance" and row["observed"] > row["high"] > row["chance"] > 0
    assert chance.loc["dog_transfer", "verdict"] == "not tested"
    assert chance.loc["flow_share_mean", "observed"] == pytest.approx(
        led.markers["flow_share_mean"].mean()
    )
    unrelated = report_of(walk(drift(rng, (400, 6)))).chance().dropna()
    assert unrelated["verdict"].tolist() == ["at chance"] * 5
    assert unrelated["observed"].between(unrelated["low"], unrelated["high"]).all()


def test_a_dog_is_beyond_chance_only_if_the_sheep_turn_with_it():
    rng = np.random.default_rng(0)
    points = planted(rng, (400, 6), followers=range(1, 5), lag=1, noise=0.1)
    own, other = (
        report_of(points[:, 1:5], dog=to_xy(points[:, at])).chance().set_index("marker")
        for at in (0, 5)
    )
    assert own.loc["dog_transfer", "p_value"] <= 0.05
    assert other.loc["dog_transfer", "verdict"] == "at chance"


@pytest.mark.slow
def test_unrelated_animals_are_seldom_beyond_chance():
    rng, settings = np.random.default_rng(0), Settings(overlap=0)
    apart = [name for name in UNRELATED if "together" not in name]  # resting together is a tie
    flocks = [UNRELATED[name](rng, (160, 4)) for name in apart * 10]
    found = [chance_levels(flock[:, :-1], flock[:, -1], settings, 0).p_value for flock in flocks]
    assert np.mean(np.any(np.less_equal(found, 0.05), axis=1)) <= 0.1
    assert np.isfinite(found).mean() > 0.9


def test_chance_is_seeded():
    report = report_of(walk(drift(np.random.default_rng(0), (80, 3))))
    assert report.chance().equals(report.chance())
    assert not report.chance().equals(report.chance(seed=1))


@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (30, 1), (100, 3)])
@pytest.mark.parametrize("value", [0, np.nan])
def test_animals_that_never_move_give_no_findings(shape, value):
    report = report_of(np.full(shape, value, complex))
    assert report.leaders().empty and report.lead_scores()["score"].isna().all()
    assert set(report.chance()["verdict"]) == {"not tested"}


def test_the_figures_of_a_large_flock_name_ids():
    points = planted(np.random.default_rng(0), (400, 60), followers=range(1, 60), noise=0.1)
    ids = [f"ewe{99 - at}" for at in range(60)]
    report = report_of(points[:, ::-1].copy(), ids=ids)
    for plot in (plots.plot_leaders, plots.plot_lead_scores):
        labels = [label.get_text() for label in plot(report, blank((5, 5))).get_yticklabels()]
        assert labels[0] == ids[-1] and set(labels) <= set(ids)


@pytest.mark.parametrize("followers", [(), (1,)])
def test_the_command_says_what_it_found(command, tmp_path, followers):
    points = planted(np.random.default_rng(0), (300, 4), followers=followers, noise=0.1)
    np.save(tmp_path / "flock.npy", to_xy(points))
    status, output, _ = command("observe", tmp_path / "flock.npy", "--out", tmp_path / "out")
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert status == 0
    assert ("No leader was found" in output) == ("No leader was found" in page) == (not followers)
    assert ("0 leads 1 by 5 frames" in output) == bool(followers)
    assert "at chance" in page and "a ranking, which exists in any flock" in page
    tables = [tmp_path / f"out/{name}.csv" for name in ("leaders", "lead_scores", "chance")]
    assert [len(pd.read_csv(table)) for table in tables] == [len(followers), 4, 6]


def test_why_says_that_attention_is_a_ranking():
    report = report_of(walk(drift(np.random.default_rng(0), (40, 5))))
    assert 0 < report.attention[-1].sum() < 5
    for sheep in range(5):
        assert "a ranking, which exists in any flock" in report.why("attention", sheep=sheep)
