"""Furthest and Planner: what they do, and what they cannot see."""

import copy
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import Furthest, Layout, Planner, ShepherdModel, World, repeat_run, save_run
from shepherdabm.core.kinds import KINDS, Weights
from shepherdabm.core.layouts import as_layout, box
from shepherdabm.dynamics import State
from shepherdabm.herding import model as the_model
from shepherdabm.herding.streams import Streams
from shepherdabm.recognition.network import Scaled
from shepherdabm.tactics import PLAYS, Belief, Style, Task, behind_furthest
from shepherdabm.tactics.outlook import FEW, estimate_steps, load_outlook, steps_left
from shepherdabm.training import outlook

OPEN = World(fence=None, pen=None, goal_radius=10)


def aims(sheep, dogs, world=OPEN, goal=0j):
    sheep = np.array(sheep, complex)
    free = np.ones(sheep.shape, bool)
    return behind_furthest(sheep, free, np.array(dogs, complex), goal, world, Style())


def finish(**options):
    model = ShepherdModel(**{"run_seed": 7, "observed": False} | options)
    model.run_model()
    return model


def test_it_stands_behind_the_furthest_sheep():
    standoff = (0.443 * 65 - 0.11 * 100) * (1 + 0.2 * np.exp(-300 / 50))
    assert_allclose(aims([100, 300], [200 + 500j]), [300 + standoff])
    assert_allclose(aims([100j, 300j], [500 + 200j]), [(300 + standoff) * 1j])


def test_a_team_fans_out_and_one_dog_does_not():
    line = 200 + 1j * np.linspace(-60, 60, 7)
    first, _, last = aims(line, [400] * 3)
    assert first.imag > 50 and last.imag < -50
    assert aims(line, [400 + 300j]).imag > 50 and aims(line, [400 - 300j]).imag < -50


def test_a_dog_of_a_team_aims_by_the_sheep_that_it_was_given():
    class Picky(Furthest):
        def aim(self, flock):
            return super().aim(flock[:1])

    model = ShepherdModel(dog=[Furthest, Picky, Furthest], run_seed=1, observed=False)
    sheep, _, _, dogs = model.state
    of_all, of_one = (aims(some, dogs, model.world, 15 + 15j) for some in (sheep, sheep[:1]))
    assert (model.truth.dog_aims[0] @ [1, 1j]).tolist() == [of_all[0], of_one[1], of_all[2]]
    assert of_all[1] != of_one[1]


def test_a_cornered_sheep_is_worked_loose_from_one_side():
    assert_allclose(aims([250 + 250j], [200 + 245j], World(), 15 + 15j), [243 + 250j], atol=0.5)
    team = aims([250 + 250j], [200 + 245j, 245 + 200j, 210 + 249j], World(), 15 + 15j)
    assert_allclose(team, team[0])


def test_the_ways_on_each_side_of_a_thin_wall_differ():
    fence = box(0, 0, 100, 100)
    ground = Layout(fence=fence, obstacles=[box(50, 0, 50.01, 80)], goal=(10, 10)).world().ground
    direction, length = ground.ways(10 + 10j, 0).at(np.array([49.999 + 10j, 50.011 + 10j]))
    assert_allclose(direction, [-1, 1j], atol=0.01)
    assert_allclose(length, [40, 70 + np.hypot(40, 70)], atol=0.5)


@pytest.mark.parametrize("n_dogs", [1, 3])
@pytest.mark.parametrize("layout", ["paddock", "gate"])
def test_furthest_pens_a_loose_flock_where_stromboms_dog_does_not(layout, n_dogs):
    options = {"scenario": "S2", "layout": layout, "n_dogs": n_dogs, "max_steps": 1500}
    assert finish(dog=Furthest, **options).succeeded
    if n_dogs == 1:
        assert not finish(**options).succeeded


def test_the_planner_pens_the_flock_and_says_what_it_intends(simulate):
    model = simulate(100, dog="Planner", scenario="S1", n_dogs=2, n_sheep=10, observed=False)
    plan = model.dogs[1].plan
    assert plan.name in [play.name for play in PLAYS]
    assert (plan.sheep.shape[1], plan.dogs.shape[1]) == (10, 2)
    assert np.median(abs(plan.sheep[0] - model.state.sheep)) < 5
    model.run_model()
    assert model.succeeded and 0.5 < (model.tick - 100) / plan.steps_left < 2


class Peeker(Planner):
    def assumed_weights(self):
        return Weights(*(each[~self.model.state.penned] for each in self.model.weights))


class Seer(Furthest):
    def aim(self, flock):
        mode, point = super().aim(flock)
        return mode, point + sum(wobbles[0] for _, wobbles in getattr(self.model, "_drawn", ()))


@pytest.mark.parametrize(
    ("dog", "is_fair"), [(Furthest, True), (Planner, True), (Peeker, False), (Seer, False)]
)
def test_the_same_positions_give_the_same_aims_whatever_the_truth_and_the_luck(
    dog, is_fair, monkeypatch
):
    options = {"dog": dog, "n_sheep": 10, "observed": False}
    model = ShepherdModel(scenario="S9", run_seed=1, **options)
    states = [model.state]
    for _ in range(150):
        model.step()
        states.append(model.state)

    # Other sheep, with other luck, are made to walk the same paths and face the other way.
    first, *later = [state._replace(heading=-state.heading) for state in states]
    monkeypatch.setattr(Streams, "start", lambda _: (range(10), *first[:2], first.dogs))
    monkeypatch.setattr(the_model, "step", lambda *_: later.pop(0))
    other = ShepherdModel(scenario="S7", run_seed=2, **options)
    for _ in range(150):
        other.step()
    assert_array_equal(other.tracks.sheep, model.tracks.sheep)
    assert np.array_equal(other.truth.dog_aims, model.truth.dog_aims) == is_fair


def test_a_planners_run_repeats_and_can_be_copied_in_mid_thought(simulate, tmp_path):
    model = simulate(70, dog="Planner", n_sheep=8, max_steps=130)
    twin = copy.deepcopy(model)
    model.run_model()
    twin.run_model()
    save_run(model, tmp_path / "run")
    for same in (twin, repeat_run(tmp_path / "run"), finish(**model.recipe)):
        assert_array_equal(same.tracks.dogs, model.tracks.dogs)
    assert not np.array_equal(
        finish(**model.recipe | {"dog": Furthest}).tracks.dogs, model.tracks.dogs
    )


def test_what_is_assumed_of_sheep_that_are_not_measured():
    measured = np.full((4, 4), np.nan)
    measured[0, [0, 2, 3]] = 0.7, 2.5, 1.2
    kinds = np.array(["unfamiliar", "A2", "unknown", "unfamiliar"])
    likely = np.transpose(Belief(np.arange(4), kinds, None, Weights(*measured.T)).likely_weights())
    assert_allclose(likely[:2], [(0.7, 2, 2.5, 1.2), KINDS["A2"]])
    assert_allclose(likely[2:], [(1.1, 2, 1.5, 0.975)] * 2)
    nothing = Belief(np.arange(2), kinds[2:], None, Weights(*measured[2:].T))
    assert_allclose(np.transpose(nothing.likely_weights()), [KINDS["A7"]] * 2)


def test_the_outlook_knows_that_some_sheep_are_slower_to_drive():
    sheep = 120 + 120j + np.random.default_rng(0).normal(0, 3, (1, 20, 2)) @ [1, 1j]
    state = State(sheep, 0 * sheep, np.zeros(sheep.shape, bool), np.array([[140 + 140j]]))
    task = Task(as_layout("paddock").world(), 15 + 15j)
    slow, quick = (estimate_steps(state, KINDS[kind], task).item() for kind in ("A2", "A7"))
    # They drift at 0.3 and 0.6 m a step, and have some 135 m to go.
    assert 350 < slow < 650 and 150 < quick < 320


def test_an_outlook_is_learnt_as_plain_numbers(monkeypatch):
    monkeypatch.setattr(outlook, "SHEEP_IN_A_FIELD", 400)
    monkeypatch.setattr(outlook, "random_layout", lambda _: as_layout("paddock"))
    monkeypatch.setattr(outlook, "EXPLORING", 0)
    runs = outlook.herd_many(1)  # which the built-in one never saw
    learnt = Scaled.from_plain(json.loads(outlook.fit_outlook([runs] * 8, progress=False)))
    assert learnt.features == load_outlook().features
    features = runs.features[:-1][runs.by_rule]
    true = np.log(runs.steps[::-1].cumsum(axis=0)[::-1][runs.by_rule] + FEW)
    rough_error = np.mean(abs(features[:, 0] - true))
    for each in (learnt, load_outlook()):
        assert np.mean(abs(np.log(steps_left(features, each) + FEW) - true)) < 0.7 * rough_error
