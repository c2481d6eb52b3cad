"""The World from positions alone, beside tracks for which the answer must be None."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import lfilter

from shepherdabm import InputError, ShepherdModel, Tracks, load_run, observe, read_tracks
from shepherdabm.core.arrays import to_xy
from shepherdabm.core.kinds import SCENARIOS
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import by_rank, directions
from shepherdabm.experiments.sheep_controls import EXTRA_FORCES, with_extra
from shepherdabm.recognition.worlds import fit_world

SHARED = Path(
    os.environ.get("SHEPHERDABM_RECORDINGS", Path(__file__).parents[2] / "shared/recordings")
)
ODD = {"separation_radius": 2.37, "sensing_radius": 58.3}  # so that no default or round number fits


def run(max_steps=500, run_seed=7, **options):
    model = ShepherdModel(max_steps=max_steps, run_seed=run_seed, observed=False, **options)
    model.run_model()
    return model


def elsewhere(tracks, scale=1.0):
    """Mirrored, turned and moved, with no world and no goal."""
    sheep, dogs, _ = tracks.points()
    moved = [to_xy(scale * (each.conj() * np.exp(0.7j) + 4000 - 900j)) for each in (sheep, dogs)]
    return Tracks(*moved, dt=0.2)


def share_right(model, report):
    return (np.array(report.recogniser.labels)[report.kinds[-1]] == model.truth.birth_kinds).mean()


def assert_recovers(model, scale=1.0, least=0.9):
    tracks, true = elsewhere(model.tracks, scale), model.world
    world, reason = fit_world([tracks])
    assert world, reason
    assert world.n_neighbours == true.n_neighbours
    assert world.separation_radius == pytest.approx(scale * true.separation_radius, rel=0.03)
    assert world.sensing_radius == pytest.approx(scale * true.sensing_radius, rel=0.03)
    report = observe(tracks, world=world)
    assert share_right(model, report) >= least
    return world, report


def assert_none(tracks, cause):
    world, reason = fit_world([tracks])
    assert world is None
    assert cause in reason


@pytest.fixture(scope="module")
def stock():
    return run()


def test_forces_by_rank_are_the_models():
    flock = np.random.default_rng(0).normal(0, 3, (15, 2)) @ [1, 1j]
    flock[-1] = flock[np.abs(flock[:-1] - flock[0]).argsort()[4]]  # a tie, as in a corner
    forces = directions(flock, np.zeros(1, complex), World(n_neighbours=4))
    distance, pulls, pushes = by_rank(np.append(flock[1:] - flock[0], np.nan))
    assert forces.from_neighbours[0]
    assert pulls[4] == pytest.approx(forces.to_neighbours[0])
    assert pushes[(distance < 2).sum()] == pytest.approx(forces.from_neighbours[0])


@pytest.mark.parametrize(
    "options",
    [
        {"scenario": "S2", "n_neighbours": 7, "noise": 0.15},
        {"n_sheep": 12, "n_dogs": 2, "inertia": 0.9, "layout": "open_field"},
    ],
)
def test_other_constants_are_found(options):
    model = run(**ODD, **options)
    world, _ = assert_recovers(model)
    assert (world.inertia, world.noise) == pytest.approx((model.inertia, model.noise), abs=0.015)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_every_scenario(scenario):
    """Half of these nomads have hardly met the dog, and no World gives those a type."""
    model = run(scenario=scenario, **ODD)
    least = share_right(model, observe(model.tracks)) if scenario in ("S3", "S9") else 0.9
    assert least > 0.4
    assert_recovers(model, least=least)


def test_a_whole_run_past_walls_into_the_pen():
    model = run(3000, scenario="S5", layout="gate")
    assert model.succeeded
    world, report = assert_recovers(model)
    inside = world.in_pen(report.tracks.points()[0])
    assert (inside == model.world.in_pen(model.tracks.points()[0]))[:-1].all()
    unaware = observe(report.tracks, world=replace(world, step_tolerance=None))
    broken = [each.findings.checks["n_broken"][-1].sum() for each in (report, unaware)]
    assert broken[0] <= 1 < 10 < broken[1]


def test_another_unit_of_length(stock):
    world, report = assert_recovers(stock, scale=100)
    assert world.metre == pytest.approx(100)
    speeds = report.findings.traits[-1, :, 0, 3]
    assert speeds == pytest.approx(100 * stock.truth.birth_weights[:, 3])


def test_fast_sheep_are_not_another_unit():
    world, _ = fit_world([run(300, scenario="fast(1.05, 2, 1, 1.2)").tracks])
    assert world.metre == 1


def test_the_tracks_own_world_is_not_read(stock):
    misled = replace(stock.tracks, world=World(n_neighbours=3, sensing_radius=9), goal=(99, 99))
    assert fit_world([misled]) == fit_world([replace(misled, world=None, goal=None)])


def test_radii_that_do_not_show_are_not_claimed(stock):
    world, reason = fit_world([run(sensing_radius=900, separation_radius=1e-4).tracks])
    assert world.n_neighbours == 12
    assert "sensing radius known only to be over" in reason
    assert "no push between sheep" in reason
    assert "taken as" not in fit_world([stock.tracks]).reason


def test_recordings_must_share_their_constants(stock):
    assert fit_world([stock.tracks, run(n_sheep=10).tracks]).world.neighbours(10) == 6
    for other in ({"n_neighbours": 5}, {"sensing_radius": 80}):
        assert fit_world([stock.tracks, run(**other).tracks]).world is None


@pytest.mark.parametrize("force", EXTRA_FORCES)
def test_an_extra_force_is_another_rule(force):
    assert_none(run(400, scenario=with_extra(EXTRA_FORCES[force])).tracks, "explains the steps of")


def test_spoilt_tracks(stock):
    tracks, rng = stock.tracks, np.random.default_rng(0)
    noisy = tracks.with_positions(lambda xy: xy + rng.normal(0, 0.05, xy.shape))
    assert_none(noisy, "as long as the one before")
    assert_none(tracks.with_positions(lambda xy: xy[::2]), "as long as the one before")
    assert_none(Tracks(tracks.sheep), "no dog")
    assert_none(Tracks(tracks.sheep[:, :1], tracks.dog), "two tracked sheep")
    assert_none(tracks.with_positions(lambda xy: xy[60:105]), "too few steps")
    assert_none(tracks.with_positions(lambda xy: xy[:1]), "too few steps")
    assert_none(tracks.with_positions(np.zeros_like), "hardly any steps")
    assert fit_world([Tracks(tracks.sheep, run(run_seed=8).tracks.dog)]).world is None
    assert fit_world([tracks.with_positions(lambda xy: xy.round(3))]).world.n_neighbours == 12


def test_a_sheep_that_is_lost_has_not_been_penned(stock):
    sheep = stock.tracks.sheep.copy()
    sheep[350:, 3] = np.nan
    assert fit_world([replace(stock.tracks, sheep=sheep)]).world.pen is None


@pytest.mark.parametrize("turn", [0.2, 3])
def test_random_walkers_with_even_steps(stock, turn):
    turns = np.random.default_rng(0).normal(0, turn, (501, 20))
    walkers = 125 + 125j + np.exp(1j * lfilter([1], [1, -0.99], turns, axis=0)).cumsum(axis=0)
    assert fit_world([Tracks(to_xy(walkers), stock.tracks.dog)]).world is None


@pytest.mark.skipif(not SHARED.exists(), reason="the shared recordings are not on this machine")
def test_real_animals():
    drive = read_tracks(SHARED / "sheep_drives" / "trial1_drive1.csv")
    assert_none(drive, "as long as the one before")


@pytest.mark.parametrize("given", [[], "tracks.csv", [None]])
def test_bad_input(given):
    with pytest.raises(InputError, match="fit_world"):
        fit_world(given)


def test_the_command(command, tmp_path):
    command("run", "--seed", 7, "--max-steps", 300, "--unobserved", "--out", tmp_path / "run")
    file = tmp_path / "run" / "tracks.csv"
    options = "--assume-world", "fitted", "--window", 150  # too long a window to test for chance
    status, out, _ = command("observe", file, *options, "--out", tmp_path / "a")
    assert status == 0
    assert "12 neighbours" in out
    assert "whole recording" in out
    assert load_run(tmp_path / "a").world.step_tolerance

    short = tmp_path / "short.csv"
    short.write_text("".join(file.read_text().splitlines(keepends=True)[: 1 + 21 * 30]))
    status, out, _ = command("observe", short, "--assume-world", "fitted")
    assert status == 0
    assert "No World was found" in out
    assert "without a World" in out


@pytest.mark.slow
def test_a_flock_that_is_pressed_into_a_corner_is_not_penned():
    constants = {"separation_radius": 2.7075, "sensing_radius": 83.278, "noise": 0.2143}
    model = run(1200, 7100, scenario="S1", **constants)
    assert (model.tracks.sheep[-20:] == 250).all(axis=(0, 2)).any()
    world, _ = assert_recovers(model)
    assert world.pen is None


def test_one_usual_radius_does_not_outweigh_known_speeds():
    """At 4/3 of a unit to the metre, these would be slower sheep with the usual sensing radius."""
    model = run(300, scenario="S5", separation_radius=2.37, sensing_radius=65 * 4 / 3)
    assert fit_world([model.tracks]).world.metre == 1
