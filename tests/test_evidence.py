"""The observer names a type or a weight only if the tracks show it. Each claim has a control."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

from shepherdabm import Sheep, World, batch, observe
from shepherdabm.core.kinds import KINDS, TRAITS
from shepherdabm.experiments.sheep_controls import EXTRA_FORCES, muddled, with_extra
from shepherdabm.herding.scoring import Scores

TRAITS = list(TRAITS)
# "scattering" is left to the evaluation: for a lone sheep it is merely less cohesion.
FORCES = {name: force for name, force in EXTRA_FORCES.items() if name != "scattering"} | {
    "windblown": lambda senses: 1j,
    "fading": lambda senses: (
        senses.from_dog * (4 * np.exp(-abs(senses.position - senses.dog) / 30) - 2)
    ),
    "stubborn": lambda senses: senses.heading,
}


def claims(rows):
    return (rows["kind"].isin(KINDS) | rows[TRAITS].notna().any(axis=1)).mean()


@pytest.fixture(scope="module")
def stock(simulate):
    return simulate(600, scenario="S2", layout="open_field", observed=False)


@pytest.mark.parametrize("name", FORCES)
def test_an_extra_force_gets_no_type_and_no_weights(simulate, name):
    model = simulate(650, scenario={with_extra(FORCES[name]): 1, "A7": 2}, layout="open_field")
    report = model.observer.report()
    rows = report.sheep.query("n_reacted >= 200")
    theirs = rows["sheep"].isin([sheep.index for sheep in model.sheep if sheep.kind == "Extra"])
    assert theirs.sum() > 100
    assert claims(rows[theirs]) <= 0.05
    assert (rows[theirs]["kind"] == "unfamiliar").mean() > 0.7
    assert (rows[~theirs]["kind"] == "A7").mean() > 0.95
    assert "left the bounds" in report.why("kind", sheep=rows[theirs]["sheep"].iloc[-1])


def test_a_flock_that_all_misfits_may_be_the_recordings_fault(simulate):
    options = {"layout": "open_field", "max_steps": 400}
    report = simulate(400, scenario=with_extra(FORCES["aligning"]), **options).observer.report()
    assert set(report.sheep.query("n_reacted >= 200")["kind"]) == {"unknown"}
    assert "untracked sheep or a wrong World" in report.why("kind", sheep=0)
    report = simulate(400, scenario=with_extra(FORCES["aligning"], 0), **options).observer.report()
    assert claims(report.sheep.query("n_reacted >= 200")) == 1


def test_a_bad_stretch_does_not_spoil_the_rest(simulate):
    model = simulate(900, scenario=with_extra(muddled, 1), layout="open_field", n_sheep=40)
    report = model.observer.report()
    assert (report.findings.checks["n_broken"][-1] > 0).mean() > 0.3
    weights = report.sheep.tail(40)[TRAITS]
    assert weights.notna().all(axis=1).mean() >= 0.8
    assert not ((weights / model.truth.birth_weights - 1).abs() > 0.25).any(axis=None)


@pytest.mark.parametrize(
    "camera",
    [
        lambda xy: xy[::2],
        lambda xy: xy[::3],
        lambda xy: gaussian_filter1d(xy, 0.5, axis=0),
        lambda xy: uniform_filter1d(xy, 5, axis=0),
    ],
)
def test_resampled_tracks_are_unknown_with_the_reason(stock, camera):
    report = observe(stock.tracks.with_positions(camera))
    assert (report.sheep["kind"] == "unknown").mean() > 0.98
    assert "unfamiliar" not in set(report.sheep["kind"])
    assert "subsampled or smoothed" in report.why("kind", sheep=0)


@pytest.mark.parametrize("decimals", [1, 2, 3])
def test_rounded_tracks_are_not_taken_for_resampled_ones(stock, decimals):
    report = observe(stock.tracks.with_positions(lambda xy: xy.round(decimals)))
    scores = Scores(report, stock.truth, stock.tracks)
    assert scores.right[scores.scored].mean() > 0.93
    assert report.sheep.tail(20)["dog_repulsion"].notna().any() == (decimals == 3)


def test_half_the_flock_untracked(stock):
    tracks, true = stock.tracks, np.array(stock.truth.birth_kinds)
    gaps = np.where(np.arange(20)[:, None] < 10, tracks.sheep, np.nan)
    world = replace(stock.world, n_neighbours=None)
    for view, cause in [
        (replace(tracks, sheep=gaps), "10 of 20 sheep are untracked"),
        (replace(tracks, sheep=gaps[:, :10], ids=None, world=world), "untracked sheep"),
    ]:
        report = observe(view)
        sure = report.sheep.query("confidence >= 0.9")
        assert_array_equal(sure["kind"], true[sure["sheep"]])
        assert report.sheep[TRAITS].isna().all(axis=None)
        assert cause in report.why("kind", sheep=0)


@pytest.mark.parametrize("count", [3, 10, 11, 12, 13, 14])
def test_the_right_neighbour_count_is_found(stock, count):
    report = observe(stock.tracks, replace(stock.world, n_neighbours=count))
    sure = report.sheep.query("confidence >= 0.9")
    assert (sure["kind"] == np.array(stock.truth.birth_kinds)[sure["sheep"]]).mean() > 0.99
    errors = report.sheep.tail(20)[TRAITS] / stock.truth.birth_weights - 1
    assert errors.abs().fillna(1).median().max() < 0.05
    assert ("fit 12 neighbours, not" in report.why("kind", sheep=0)) == (count != 12)


def test_finding_the_count_depends_on_no_later_frame_and_no_order(stock):
    tracks = replace(stock.tracks, world=replace(stock.world, n_neighbours=9))
    whole, early = observe(tracks), observe(tracks.with_positions(lambda xy: xy[:133]))
    pd.testing.assert_frame_equal(early.sheep, whole.sheep.query("frame < 133"), atol=1e-9)
    backward = observe(replace(tracks, sheep=tracks.sheep[:, ::-1]))
    assert_array_equal(backward.kinds[:, ::-1], whole.kinds)


@pytest.mark.parametrize("kind", ["A5", "A7"])
def test_twins_are_not_told_apart_until_they_are_crowded(simulate, kind):
    report = simulate(600, scenario=f"{kind}:1").observer.report()
    checks = report.findings.checks.ravel()
    early = report.sheep[(checks["n_crowded"] == 0) & (checks["n_reacted"] >= 30)]
    assert len(early) > 100 and set(early["kind"]) == {"unknown"}
    assert_allclose(early["p_A5"], early["p_A7"])
    frame, sheep = early[["frame", "sheep"]].iloc[-1]
    assert "one of two, dispersed swarmer (A5) or classic (A7)" in report.why(
        "kind", frame, sheep=sheep
    )
    assert report.scenarios.set_index("frame")["mixed"][early["frame"].iloc[0]] is pd.NA
    assert set(report.sheep[checks["n_crowded"] >= 15]["kind"]) == {kind}


def test_a_sheep_that_is_stopped(simulate):
    model = simulate(250, scenario="S5", layout="open_field")
    model.sheep[0].speed = 0
    for _ in range(10):
        model.step()
    report = model.observer.report()
    rows = report.sheep.tail(20)
    assert rows["kind"].tolist() == ["unfamiliar"] + ["A7"] * 19
    assert_allclose(rows[TRAITS].iloc[0], [np.nan, np.nan, np.nan, 0])
    assert "stood still for 9 steps" in report.why("kind", sheep=0)


def test_sheep_that_graze_or_are_cornered_have_not_been_stopped(simulate):
    report = simulate(1500, scenario="S9").observer.report()
    assert set(report.sheep["speed"].dropna().round(6)) == {1}
    assert World().ground.cornered(np.array([250j, 250j + 1, 0])).tolist() == [True, False, True]


def test_the_figures_in_a_reason_are_the_tracks_own(herded):
    sheep, dog = herded.tracks.points()[0], herded.tracks.points()[1][:, 0]
    own, moved = sheep[:, 5], np.abs(np.diff(sheep[:, 5])) > 0
    reacted = moved[1:] & moved[:-1] & (np.abs(own - dog) < 65)[1:-1]
    crowded = (np.abs(sheep - own[:, None]) < 2).sum(axis=1)[1:-1] > 1
    reason = herded.observer.report().why("kind", 299, sheep=5)
    figures = re.search(r"for (\d+) steps, (\d+) of them crowded, lately at ([\d.]+) m", reason)
    expected = reacted[:298].sum(), (reacted & crowded)[:298].sum(), herded.sheep[5].speed
    assert tuple(map(float, figures.groups())) == expected


def test_a_sheep_near_a_type_may_be_called_that_type(simulate):
    class Odd(Sheep):
        steer = staticmethod(lambda senses, weights: senses.from_dog)

    labels = np.array([["A7"], ["A3"], ["unfamiliar"], ["unknown"]])
    for options, right in [
        ({"scenario": "S5"}, [1, 0, 0, 0]),
        ({"scenario": "S5", "A7_dog_repulsion": 1.1}, [1, 0, 1, 0]),
        ({"scenario": "S5", "A7_dog_repulsion": 1.5}, [0, 0, 1, 0]),
        ({"scenario": Odd}, [0, 0, 1, 1]),
    ]:
        truth = simulate(0, n_sheep=1, **options).truth
        assert truth.as_known_to(KINDS).accepts(labels, np.zeros(4, int)).ravel().tolist() == right


def test_sweeping_a_weight(tmp_path):
    sweep = {"scenario": "S5", "layout": "open_field", "dog": None}
    result = batch(
        sweep | {"A7_dog_repulsion": [0.9, 1, 1.1, 1.4]}, seeds=1, out=tmp_path, keep="tables"
    )
    runs = result.runs
    assert runs["type_accuracy"].min() > 0.9 and set(runs["dog"]) == {"Dog"}
    assert runs["dog_repulsion_error"].between(0.001, 0.08).all()
    for run in range(4):
        mixed = pd.read_parquet(tmp_path / f"runs/{run}/scenarios.parquet")["mixed"]
        assert mixed.fillna(False).mean() < 0.03


@pytest.mark.parametrize("mix", ["A5:1, A7:1", "A7:1, keen(1.05, 2, 1.5, 1):1"])
def test_a_flock_of_two_like_types_is_mixed(simulate, mix):
    assert simulate(450, scenario=mix, layout="open_field").observer.labels().mixed is True
