"""`fit_rule`, on flocks whose traits are known. benchmarks/fitting.py is the full-size proof."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import InputError, ShepherdModel, Tracks, fit_rule, read_tracks
from shepherdabm.core.arrays import to_xy
from shepherdabm.experiments import rule_controls as controls
from shepherdabm.experiments.planted import RULES, plant, record, simulate
from shepherdabm.observation import rule_fit
from shepherdabm.plots import plot_fitted_traits, plot_responses
from shepherdabm.plots.axes import blank
from shepherdabm.plots.rules import fit_page
from shepherdabm.recognition.rules import RULE_TRAITS
from shepherdabm.recognition.rules.pooling import pool
from shepherdabm.recognition.rules.responses import Estimate

FOLDER = Path(
    os.environ.get("SHEPHERDABM_RECORDINGS", Path(__file__).parents[2] / "shared/recordings")
)
FACTORS = plant(10, 0)
TRAITS = list(RULE_TRAITS)


def recorded(rule, factors, seconds, n_runs):
    runs = simulate(rule, factors, seconds, n_runs, seed=0)
    return [record(run, 5, seed) for seed, run in enumerate(runs)]


@pytest.fixture(scope="module")
def runs():
    return recorded("zones", FACTORS, 150, 4)


@pytest.fixture(scope="module")
def fit(runs):
    return fit_rule(runs[:3])


def miss(predicted, tracks):
    return np.sqrt(np.nanmean(((predicted[:-2] - tracks.sheep[2:]) ** 2).sum(axis=-1)))


def test_a_rule_of_the_fitted_form_comes_back_in_the_recordings_units():
    rng, dt = np.random.default_rng(0), 0.5
    pushes = np.linspace(0.5, 1.5, 6)
    flock, dog, velocity = np.zeros((1500, 6), complex), np.zeros(1500, complex), np.zeros(6)
    flock[0] = np.arange(6)
    for frame, here in enumerate(flock[:-1]):
        dog[frame] = here.mean() + rng.uniform(5, 15) * np.exp(2j * np.pi * rng.random())
        velocity = (
            0.4 * velocity
            + 0.2 * (velocity.sum() - velocity) / 5
            + 0.6 * np.sign(here.mean() - here)
            + pushes * np.sign(here - dog[frame])
            + rng.normal(0, 0.5, (6, 2)) @ [1, 1j]
        )
        flock[frame + 1] = here + dt * velocity
    fit = fit_rule(Tracks(to_xy(flock), to_xy(dog), dt=dt), horizon=dt)
    assert_allclose(fit.flock["value"], [0.4, 0.6, 0, 0.2, 1], atol=0.05)
    assert_allclose(fit.traits["dog_response"], pushes, atol=0.06)
    assert fit.flock["animals_differ"].tolist() == [False, False, False, False, True]


def test_the_planted_order_is_found(fit):
    for trait, planted in zip(TRAITS, FACTORS.T, strict=True):
        assert fit.traits[trait].corr(fit.traits["animal"].map(planted.item), "spearman") > 0.8
    assert "The animals differ in" in fit.summary


def test_traits_are_read_over_half_the_horizon_at_any_rate():
    (fine,) = simulate("springs", FACTORS, 60, 1, seed=1)
    fits = [fit_rule(record(fine, every, 0)) for every in (1, 5)]
    assert [(fit.horizon, fit.reaction) for fit in fits] == [(1, 0.5)] * 2
    assert_allclose(fits[0].flock["value"], fits[1].flock["value"], atol=0.05)
    assert abs(fit_rule(fine, 2).flock["value"] - fits[0].flock["value"]).max() > 0.1


def test_the_dogs_reach_is_found(fit):
    curve = fit.responses.query("trait == 'dog_response'")  # the rule's ends at 7 m
    assert curve.query("3 < distance < 6.3")["low"].min() > 0.4
    assert curve.query("distance > 9")["response"].abs().max() < 0.15


def test_identical_animals_do_not_differ_and_an_unrelated_dog_does_nothing():
    runs = recorded("springs", np.ones((10, 5)), 100, 6)
    fits = [fit_rule(run) for run in runs]
    assert not any(map(controls.shows_differences, fits))
    assert all(controls.dog_response(fit)[1] for fit in fits)
    unrelated = fit_rule(controls.with_unrelated_dogs(runs))
    assert abs(controls.dog_response(unrelated)[0]) < 0.08
    assert "No response shows" in unrelated.summary


@pytest.mark.parametrize(("scenario", "differ"), [("S5", False), ("S4", True)])
def test_the_models_sheep_differ_only_if_their_types_do(scenario, differ):
    model = ShepherdModel(scenario=scenario, n_sheep=20, rng=0)  # with stragglers
    while model.running and model.tick < 500:
        model.step()
    fit = fit_rule(model.tracks)
    assert controls.shows_differences(fit) == differ
    assert fit.world.n_neighbours == model.tracks.world.n_neighbours


def test_the_world_is_sought_once_and_only_if_it_is_read(runs, monkeypatch):
    monkeypatch.setattr(rule_fit, "fit_world", search := Mock(wraps=rule_fit.fit_world))
    fit = fit_rule(runs[0])
    assert search.call_count == 0
    assert fit.world is None and "No World was found" in fit.summary
    assert search.call_count == 1


@pytest.mark.slow
def test_the_commands_start_without_the_slow_parts_of_scipy():
    code = (
        "import sys, shepherdabm.cli.observe, shepherdabm.cli.fit;"
        "print(*{'scipy.optimize', 'scipy.special', 'scipy.stats'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "scipy.special\n"


def test_the_summary_names_only_the_units_that_are_stated(runs):
    stated, bare = (
        fit_rule(replace(runs[0], length_unit=length, time_unit=time)).summary
        for length, time in (("m", "s"), (None, None))
    )
    assert " m/s (95% interval" in stated and "own unit" not in stated
    assert "length unit" not in bare and bare.count("own unit") == 1


def test_an_animal_with_few_data_is_pooled_more():
    values = np.array([[0.3, 0.3, -0.3, -0.2, -0.1, 0, 0.1, -0.1]]).T
    variances = np.array([[0.5, *[0.02] * 7]]).T ** 2
    (pooled,) = pool(Estimate(values, variances, np.full((8, 1), 30)), np.ones((8, 1, 1)))
    unsure, sure = pooled.difference[:2] + pooled.mean
    assert 0 < unsure < 0.1 and sure == pytest.approx(0.3, abs=0.01)
    assert 3 * pooled.margin[1] < pooled.margin[0] < 2 * 0.5


def test_what_the_tracks_cannot_show_is_withheld(runs):
    def withheld(sheep, dog):
        traits = fit_rule(Tracks(sheep, dog, dt=0.5)).traits
        return [trait for trait in TRAITS if np.isnan(traits[trait][0])]

    sheep, dog = runs[0].sheep, runs[0].dog
    assert withheld(sheep, dog) == []
    assert withheld(sheep, None) == ["dog_response"]
    assert withheld(sheep[:, :1], dog) == ["cohesion", "separation", "alignment"]
    assert withheld(sheep[:20], dog[:20]) == TRAITS
    apart = sheep.copy()
    apart[:, 0] += 30
    assert "separation" in withheld(apart, dog)


def test_place_turn_scale_and_order_change_nothing(runs):
    run = runs[0]
    moved = run.with_positions(lambda xy: 100 * xy @ [[0.6, 0.8], [-0.8, 0.6]] + 7e6)
    moved = replace(moved, sheep=moved.sheep[:, ::-1], ids=run.ids[::-1])
    first, second = fit_rule(run), fit_rule(moved)
    scales = [1, 100, 100, 1, 100]
    assert_allclose(second.traits[TRAITS][::-1] / scales, first.traits[TRAITS], atol=1e-4)
    assert_allclose(second.errors["ratio"], first.errors["ratio"], atol=1e-4)


def test_animals_are_matched_by_id(runs, fit):
    last = replace(runs[2], sheep=runs[2].sheep[:, ::-1], ids=runs[2].ids[::-1])
    assert_allclose(fit_rule([*runs[:2], last]).traits[TRAITS], fit.traits[TRAITS], atol=1e-4)


def test_the_reported_error_is_that_on_new_data(runs, fit):
    fitted, alone, constant, _ = fit.errors["rmse"]
    assert fitted < 0.9 * alone < 0.9 * constant
    assert miss(fit.predict(runs[3]), runs[3]) == pytest.approx(fitted, rel=0.1)
    kept = [
        np.pad(2 * r.sheep[2:] - r.sheep[:-2], [(2, 0), (0, 0), (0, 0)], constant_values=np.nan)
        for r in runs
    ]
    assert np.mean([*map(miss, kept[:3], runs)]) == pytest.approx(constant, rel=0.01)


def test_random_walks_are_not_predicted_from_the_others():
    walks = np.random.default_rng(0).normal(size=(120, 4, 2)).cumsum(axis=0)
    fitted, alone, *_ = fit_rule(Tracks(walks)).errors["rmse"]
    assert fitted > alone > 0.97 * np.sqrt(2)


def test_predictions_use_only_the_frames_so_far(runs, fit):
    whole = fit.predict(runs[3])
    assert_array_equal(np.isnan(whole), np.isnan(runs[3].sheep))
    for n_frames in (1, 2, 40):
        start = runs[3].with_positions(lambda xy, n_frames=n_frames: xy[:n_frames])
        assert_allclose(fit.predict(start), whole[:n_frames], atol=1e-9)


def test_strangers_get_the_flocks_rule(runs, fit):
    run = runs[3]
    strangers = fit.predict(replace(run, ids=[f"new {name}" for name in run.ids]))
    assert miss(fit.predict(run), run) < miss(strangers, run) < fit.errors["rmse"][1]


def test_each_dog_pushes_and_a_missing_one_does_not(runs, fit):
    run = runs[3]
    one, none = fit.predict(run), fit.predict(replace(run, dog=None))
    assert miss(one, run) < 0.95 * miss(none, run)
    lost = np.stack([run.dog * np.nan, run.dog], axis=1)
    assert_allclose(fit.predict(replace(run, dog=lost)), one)
    twice = fit.predict(replace(run, dog=np.stack([run.dog, run.dog], axis=1)))
    assert np.nansum((twice - one) * (one - none)) > 0.5 * np.nansum((one - none) ** 2)


def test_a_multiple_of_the_rate_works_and_another_rate_is_refused(fit):
    (fine,) = simulate("zones", FACTORS, 30, 1, seed=1)
    coarse = replace(fine.with_positions(lambda xy: xy[::5]), dt=0.5)
    assert_allclose(fit.predict(fine)[::5], fit.predict(coarse))
    assert_allclose(fit_rule([fine, coarse]).errors["rmse"], fit_rule([coarse] * 2).errors["rmse"])
    with pytest.raises(InputError, match="one rate"):
        fit.predict(replace(fine, dt=0.3))


WALK = Tracks(np.arange(80.0).reshape(20, 2, 2), length_unit="m")


@pytest.mark.parametrize(
    ("tracks", "horizon", "cause"),
    [
        ([], 1, "no recordings"),
        ("drive.csv", 1, "read_tracks"),
        (WALK, 0, "horizon must be"),
        (WALK, 0.2, "at least the 1 between frames"),
        (WALK, 10**9, r"horizon of 1e\+09"),
        (Tracks(np.zeros((20, 2, 2))), 1, "no animal moves"),
        ([WALK, replace(WALK, length_unit="px")], 1, "m and px"),
        ([WALK, replace(WALK, dt=0.7)], 1, "one rate"),
        (Tracks(np.zeros((3, 1001, 2))), 1, "number of animals"),
        ([Tracks(np.zeros((1000, 100, 2)))] * 501, 1, "number of positions"),
    ],
)
def test_bad_input_is_refused_by_name(tracks, horizon, cause):
    with pytest.raises(InputError, match=cause):
        fit_rule(tracks, horizon)


def test_the_plots_and_the_page_show_the_fit(runs, fit, tmp_path):
    dog = plot_responses(fit, blank((9, 6), nrows=2, ncols=2))[1, 1]
    assert_allclose(dog.lines[-1].get_ydata(), fit.responses["response"][-8:])
    dots = plot_fitted_traits(fit, blank((9, 4), ncols=5))[4].collections[-1]
    assert_allclose(dots.get_offsets()[:, 0], fit.traits["dog_response"])
    names = [f"<b>${name}^$" for name in runs[0].ids]
    fit_page(fit_rule(replace(runs[0], dog=None, ids=names)), "Ewes").save(tmp_path / "fit.html")
    page = (tmp_path / "fit.html").read_text("utf-8")
    assert "No dog is tracked." in page and "&lt;b&gt;$0" in page


@pytest.mark.skipif(not FOLDER.exists(), reason="set SHEPHERDABM_RECORDINGS to the real recordings")
def test_a_trial_that_was_left_out_is_predicted():
    drives = {path.name: read_tracks(path) for path in sorted((FOLDER / "sheep_drives").iterdir())}
    assert (
        controls.error_ratios(
            [drive for name, drive in drives.items() if "trial2" not in name],
            [drive for name, drive in drives.items() if "trial2" in name],
        )[0]
        < 0.75
    )


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES)
def test_the_intervals_cover_the_truth(rule):
    factors = plant(14, 1)
    scores = controls.score_planted(recorded(rule, factors, 600, 12), factors)
    assert scores["covers long run"].mean() >= 0.9
    assert 0.9 <= scores["covers planted"].mean() <= 0.98
    least = dict.fromkeys(TRAITS, 0.8)
    if rule == "headings":  # its alignment needs more than 10 minutes
        least["alignment"] = 0.75
    assert (scores["rank"] >= [*least.values()]).all()


def test_the_usual_horizon_is_one_or_a_longer_frame():
    assert fit_rule(replace(WALK, dt=300)).horizon == 300
    assert fit_rule(replace(WALK, dt=0.5)).horizon == 1
    with pytest.raises(InputError, match="at least the 300 between frames"):
        fit_rule(replace(WALK, dt=300), horizon=1)
