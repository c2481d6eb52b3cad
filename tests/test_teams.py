"""Several dogs: in the model, in the markers and before the observer."""

from dataclasses import replace

import mesa
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import Dog, InputError, ShepherdModel, load_run, observe, repeat_run, save_run
from shepherdabm.core.kinds import SITUATIONS, team_situation
from shepherdabm.herding.scoring import Scores
from shepherdabm.markers import window_markers

OF_THE_DOG = [6, 7, 8, 9, 26]  # M7 to M10, and M27


class Sentry(Dog):
    speed = 0.5

    def aim(self, flock):
        return "idle", 200 + 200j


@pytest.fixture(scope="module")
def team(simulate):
    return simulate(500, scenario="S2", layout="gate", n_dogs=3, run_seed=7)


def test_sixteen_dogs(simulate):
    model = simulate(150, n_dogs=16, layout="obstacles")
    assert model.tracks.dogs.shape == (151, 16, 2)
    assert_array_equal(model.tracks.dog, model.tracks.dogs[:, 0])
    assert_array_equal([dog.position for dog in model.dogs], model.tracks.dogs[-1])
    assert list(model.agents_by_type[Dog]) == list(model.dogs) and model.dog is model.dogs[0]
    assert isinstance(model.dog, mesa.Agent)
    assert len({dog.point for dog in model.dogs}) == 16
    assert model.observer.labels().situation in ("collecting", "driving")


def test_a_mixed_team_is_saved_and_repeated(simulate, tmp_path):
    model = simulate(20, dog=[Dog, "Sentry"], observed=False)
    model.dogs[1].speed = 0.25
    for _ in range(10):
        model.step()
    lengths = np.linalg.norm(np.diff(model.tracks.dogs[18:23], axis=0), axis=-1)
    assert_allclose(lengths.T, [[1.5] * 4, [0.5, 0.5, 0.25, 0.25]])
    assert model.truth.changes == ((20, "dog 2", "speed", 0.25),)

    save_run(model, tmp_path)
    assert_array_equal(load_run(tmp_path).truth.modes[-1], ["collecting", "idle"])
    again = repeat_run(tmp_path)
    assert [type(dog) for dog in again.dogs] == [Dog, Sentry]
    assert_array_equal(again.tracks.dogs, model.tracks.dogs)


def test_the_models_keyword_sets_every_dog():
    model = ShepherdModel(dog="Dog, Sentry", dog_speed=2)
    assert [dog.speed for dog in model.dogs] == [2, 2]
    model.dog_speed = 3
    assert [dog.speed for dog in model.dogs] == [3, 3]
    model.dogs[1].speed = 1
    assert model.dog_speed == 3


def test_a_dog_that_works_on_its_flock_in_place_disturbs_nobody(simulate):
    class Careless(Dog):
        def aim(self, flock):
            answer = super().aim(flock)
            flock -= self.point
            return answer

    careless, usual = (simulate(150, dog=[first, Dog], observed=False) for first in (Careless, Dog))
    assert_array_equal(careless.tracks.dogs, usual.tracks.dogs)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n_dogs": 0}, "n_dogs"),
        ({"n_dogs": 1.5}, "n_dogs"),
        ({"n_dogs": 10**9}, "n_dogs"),
        ({"dog": []}, "number of dogs"),
        ({"dog": "Dog, Dog", "n_dogs": 3}, "names 2 dogs, but n_dogs is 3"),
        ({"dog": "Dog, Wolf"}, "Wolf"),
    ],
)
def test_a_bad_team_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        ShepherdModel(**options)


@pytest.mark.parametrize(
    ("dogs", "situation"),
    [
        ("idle approaching driving", "driving"),
        ("driving collecting", "collecting"),
        ("driving collecting driving", "driving"),
        ("idle unknown approaching", "approaching"),
        ("idle unknown", "unknown"),
        ("idle idle", "idle"),
    ],
)
def test_a_teams_situation(dogs, situation):
    codes = np.array([[SITUATIONS.index(each) for each in dogs.split()]])
    assert SITUATIONS[team_situation(codes).item()] == situation


def test_predation_risk_is_from_the_dog_that_is_nearest_over_the_window():
    """Four sheep in a row make two bins of distance, so the risk is 4 in the nearer, else 2."""
    sheep = np.tile([[0.0, 0], [10, 0], [20, 0], [30, 0]], (10, 1, 1))
    dogs = np.tile([[-10.0, 0], [60, 0]], (10, 1, 1))  # only the last sheep is nearer the second
    assert_allclose(window_markers(sheep, dogs[:, 0])[:, 8], [4, 4, 2, 2])
    assert_allclose(window_markers(sheep, dogs)[:, 8], [4, 4, 2, 4])
    dogs[-1, 1, 0] = 31  # it is nearer the third sheep too, but not on average
    assert_allclose(window_markers(sheep, dogs)[:, 8], [4, 4, 2, 4])
    dogs[5:, 1, 0] = 31
    assert_allclose(window_markers(sheep, dogs)[:, 8], [4, 4, 4, 4])


@pytest.mark.parametrize("estimator", ["binned", "kraskov"])
def test_a_far_or_missing_dog_changes_no_marker(estimator):
    walks = np.random.default_rng(0).normal(size=(20, 10, 2)).cumsum(axis=0)
    sheep, dog, other = walks[:, :8], walks[:, 8] + 10, walks[:, 9]

    def markers(*dogs):
        return window_markers(sheep, np.stack(dogs, axis=1), (0, 0), estimator=estimator)

    alone, gapped = markers(dog), other.copy()
    gapped[3] = np.nan
    for dogs in ((dog, other + 500), (other + 500, dog), (gapped, dog)):
        assert_allclose(markers(*dogs), alone, atol=1e-12)
    assert (markers(dog, other) != alone)[:, OF_THE_DOG].any(axis=0).all()


def test_the_observer_reads_a_team_among_walls(team):
    scores = Scores(team.observer.report(), team.truth)
    assert scores.scored.mean() > 0.5 and scores.shares()["type_accuracy"] > 0.97
    errors = np.abs(scores.report.at().traits[:, 0] / team.truth.birth_weights - 1)
    assert (np.median(np.nan_to_num(errors, nan=1), axis=0) < 0.05).all()


def test_a_dog_that_is_left_out_spoils_the_reading(simulate):
    class Opposite(Dog):
        def aim(self, flock):
            return "driving", flock.mean() + 30j

    model = simulate(300, scenario="S2", dog=[Dog, Opposite])
    both, one = (
        Scores(observe(tracks), model.truth, model.tracks).right[-1].mean()
        for tracks in (model.tracks, replace(model.tracks, other_dogs=None, dog_ids=None))
    )
    assert both > 0.9 and one < 0.5


def test_steps_beside_an_obstacle_are_no_evidence(simulate):
    class Presser(Dog):
        """Holds the flock against the wall, south of the gate."""

        def aim(self, flock):
            return "driving", flock.mean() + 10 + 3j

    model = simulate(300, scenario="S2", layout="gate", dog=Presser, n_dogs=2)
    assert np.sum(np.abs(model.tracks.sheep[..., 0] - 150.5) < 0.01) > 100

    def n_broken(world):
        return observe(model.tracks, world).findings.checks["n_broken"].max(axis=0).sum()

    assert n_broken(model.world) == 0
    assert n_broken(replace(model.world, obstacles=())) > 0


def test_a_dog_that_goes_round_a_wall_is_still_herding(simulate):
    """One sheep is through the gate, and the dog leaves the rest to fetch it."""
    model = simulate(600, scenario="S1", layout="gate", run_seed=300, observed=False)
    knowing, unknowing = (
        np.mean(observe(model.tracks, world).flock["situation"] == model.truth.situations)
        for world in (model.world, replace(model.world, obstacles=()))
    )
    assert knowing > 0.8 and unknowing < knowing - 0.1


def test_the_report_at_a_frame_is_what_was_known_live():
    model = ShepherdModel(scenario="S2", layout="mid_pen", n_dogs=2, run_seed=2)
    words, numbers = ("frame", "situation", "kinds", "scenario", "mixed"), ("confidence", "traits")
    numbers += ("probabilities", "markers", "shares", "attention", "free")
    live = []
    for _ in range(160):
        now = model.observer.labels()
        live.append({name: getattr(now, name) for name in words + numbers})
        model.step()
    report = observe(model.tracks)
    for frame, known in enumerate(live):
        then = report.at(frame)
        assert [getattr(then, name) for name in words] == [known[name] for name in words]
        for name in numbers:
            assert_allclose(getattr(then, name), known[name], atol=1e-8, err_msg=name)
    assert set(live[0]["kinds"]) == {"unknown"} and "A2" in live[-1]["kinds"]
    with pytest.raises(InputError, match="frame"):
        report.at(161)
