import copy
import gc
import pickle
import weakref
from collections import Counter

import mesa
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import Dog, InputError, Sheep, ShepherdModel, World
from shepherdabm.core.arrays import to_complex
from shepherdabm.core.kinds import share_out
from shepherdabm.dynamics.forces import directions
from shepherdabm.herding.scoring import SCORES
from shepherdabm.herding.sheep import Scout


class Timid(Sheep):
    cohesion = 2.5
    dog_repulsion = 2.5


class Eastward(Sheep):
    @staticmethod
    def steer(senses, weights):
        return 1000 + 0 * senses.position


class Driver(Dog):
    speed = 2.0

    def aim(self, flock):
        return "driving", complex(flock.mean())


def unit(vector):
    return vector / abs(vector) if vector else 0


def plain_forces(flock, dog, n_neighbours):
    """C, R and S for each sheep, one at a time."""
    for i, own in enumerate(flock):
        others = sorted(np.delete(flock, i), key=lambda other: abs(other - own))
        senses = abs(own - dog) < 65
        yield (
            unit(np.mean(others[:n_neighbours]) - own) * senses,
            unit(sum(unit(own - other) for other in others if abs(own - other) < 2)),
            unit(own - dog) * senses,
        )


@pytest.mark.parametrize(("n_sheep", "n_neighbours"), [(2, 9), (20, 12), (300, 5), (300, 180)])
def test_forces_against_the_plain_rules(n_sheep, n_neighbours):
    flocks = to_complex(np.random.default_rng(0).uniform(0, 2 * n_sheep**0.5, (2, n_sheep, 2)))
    found = np.array(
        directions(flocks, np.full((2, 1), -50 + 0j), World(n_neighbours=n_neighbours))[:3]
    ).transpose(1, 2, 0)
    assert_allclose(found, [[*plain_forces(f, -50, n_neighbours)] for f in flocks], atol=1e-9)


def test_each_step_follows_the_rules(simulate):
    model = simulate(
        150, scenario="S2", noise=0, dog_noise=0, grazing_chance=0, layout="open_field"
    )
    for _ in range(60):
        flock, heading, dog = (
            model.state.sheep.copy(),
            model.state.heading.copy(),
            model.dog.point,
        )
        model.step()
        for sheep, (c, r, s) in zip(model.sheep, plain_forces(flock, dog, 12), strict=True):
            force = sheep.cohesion * c + sheep.separation * r + sheep.dog_repulsion * s
            step = sheep.speed * unit(0.5 * heading[sheep.index] + force) * bool(s or r)
            assert complex(*sheep.position) == pytest.approx(flock[sheep.index] + step)
        centre = flock.mean()
        stray = max(flock, key=lambda point: abs(point - centre))
        collects = abs(stray - centre) > 2 * 20 ** (2 / 3)
        aim = stray + 2 * unit(stray - centre) if collects else centre + 2 * 20**0.5 * unit(centre)
        near = np.abs(flock - dog).min() < 6
        assert model.dog.point == pytest.approx(dog + (0 if near else 1.5 * unit(aim - dog)))
        assert model.truth.situations[-1] == ("collecting" if collects else "driving")


def test_the_paddock_dog_steps_back():
    model = ShepherdModel(n_sheep=1, run_seed=0)
    model.state.sheep[:], model.dog.point = 100 + 100j, 97 + 96j
    model.step()
    assert model.dog.point == pytest.approx(96.1 + 94.8j)


def successes(**options):
    models = (
        ShepherdModel(scenario="S5", run_seed=s, observed=False, **options) for s in range(20)
    )
    return sum(model.run_model() or model.succeeded for model in models)


@pytest.mark.parametrize(
    ("n_sheep", "n_neighbours"), [(40, 22), pytest.param(100, 53, marks=pytest.mark.slow)]
)
def test_the_open_field_succeeds_with_enough_neighbours(n_sheep, n_neighbours):
    assert successes(layout="open_field", n_sheep=n_sheep, n_neighbours=n_neighbours) >= 19


@pytest.mark.slow
def test_the_open_field_fails_with_few_neighbours():
    assert successes(layout="open_field", n_sheep=40, n_neighbours=5) <= 3


def test_classic_sheep_are_penned():
    assert successes() >= 19


def test_penned_sheep_stay_put_and_all_stay_inside(simulate):
    model = simulate(5000, scenario="S5", observed=False)
    sheep = to_complex(model.tracks.sheep)
    penned = np.abs(sheep - (15 + 15j)) <= 15
    assert penned[-1].all()
    assert_array_equal(sheep[1:][penned[:-1]], sheep[:-1][penned[:-1]])
    assert 0 <= model.tracks.sheep.min() <= model.tracks.sheep.max() <= 250
    assert (model.outcome, model.truth.situations[-1]) == ("success", "finished")
    assert model.tracks.n_frames == model.tick + 1 < 5000


@pytest.mark.parametrize("n_sheep", [1, 2, 3, 200])
def test_a_flock_on_one_point_in_a_corner(n_sheep):
    model = ShepherdModel(n_sheep=n_sheep, run_seed=0, n_neighbours=3, max_steps=30)
    model.state.sheep[:] = model.dog.point = 250 + 250j
    model.run_model()
    assert np.isfinite(model.tracks.sheep).all()
    assert model.outcome == "step limit"


def test_a_seed_fixes_the_run_whether_or_not_it_is_observed(simulate):
    watched = ShepherdModel(run_seed=1)
    for _ in range(200):
        watched.step()
        assert watched.observer.labels().kinds and watched.observer.labels().situation
    assert_array_equal(watched.tracks.sheep, simulate(200, observed=False).tracks.sheep)
    assert not np.array_equal(watched.tracks.sheep, simulate(200, run_seed=2).tracks.sheep)


def test_an_unseeded_run_records_its_seed(simulate):
    model = simulate(30, run_seed=None)
    assert_array_equal(model.tracks.dog, simulate(30, run_seed=model.run_seed).tracks.dog)
    assert ShepherdModel().run_seed != model.run_seed


def test_sharing_out():
    assert share_out({"a": 20, "b": 20, "c": 20, "d": 40}, 7) == {"a": 2, "b": 1, "c": 1, "d": 3}
    assert share_out({"a": 0.1, "b": 0.3, "c": 0.6}, 5) == {"a": 1, "b": 1, "c": 3}


def test_the_order_of_sheep_says_nothing_of_their_type():
    models = (ShepherdModel(n_sheep=10, run_seed=seed, observed=False) for seed in range(300))
    scouts = [[sheep.kind == "A1" for sheep in model.sheep] for model in models]
    assert_allclose(np.mean(scouts, axis=0), 0.2, atol=0.08)


@pytest.mark.parametrize(
    ("scenario", "counts"),
    [
        ("s2", {"A2": 4, "A3": 4, "A6": 4, "A7": 8}),
        ("Find and guide", {"A1": 4, "A7": 16}),
        ("a7: 75%, A3 : 25%", {"A3": 5, "A7": 15}),
        ("shy one(2, 1, 2, 1):1, Timid:3", {"shy one": 5, "Timid": 15}),
        ({Timid: 0.5, "A1": 0.5}, {"Timid": 10, "A1": 10}),
        (Timid, {"Timid": 20}),
    ],
)
def test_mixes(scenario, counts):
    model = ShepherdModel(scenario=scenario)
    assert Counter(sheep.kind for sheep in model.sheep) == counts
    assert_array_equal(ShepherdModel(**model.recipe).weights, model.weights)


def test_everyone_is_a_mesa_agent():
    model = ShepherdModel(scenario="S1", A1_speed=1.2)
    assert sorted(agent.unique_id for agent in model.agents) == list(range(1, 23))
    assert model.agents_by_type[Scout].get("speed") == [1.2] * 4
    assert (Scout.speed, Timid.cohesion, Timid.separation) == (1.5, 2.5, 2.0)


def test_a_rule_and_a_dog_of_ones_own(simulate):
    model = simulate(20, scenario={Eastward: 1, "A7": 1}, dog=Driver, grazing_chance=1)
    own = np.array([sheep.kind == "Eastward" for sheep in model.sheep])
    moved = model.tracks.sheep[-1] - model.tracks.sheep[0]
    assert_array_equal(moved[:, 0] > 19.99, own)
    assert_array_equal(model.truth.kinds[-1], np.where(own, "Eastward", "A7"))
    assert_allclose(np.hypot(*np.diff(model.tracks.dog, axis=0).T), 2)


def test_a_change_acts_from_the_next_step_and_is_logged(simulate):
    model = simulate(10, scenario="S5", grazing_chance=1)
    model.sheep[3].speed = 0.25
    model.dog.speed = 3
    model.step()
    model.sheep[3].speed, model.sheep[3].cohesion, model.sheep[3].dog_repulsion = 1, 0.5, 1.9
    model.step()
    assert_allclose(np.hypot(*np.diff(model.tracks.sheep[9:, 3], axis=0).T), [1, 0.25, 1])
    assert model.truth.changes[:2] == ((10, 3, "speed", 0.25), (10, "dog", "speed", 3))
    assert model.truth.weights[10:, 3, 3].tolist() == [1, 0.25, 1]
    assert model.truth.kinds[10:, 3].tolist() == ["A7", "unfamiliar", "A4"]
    assert model.sheep[3].kind == "A7"
    with pytest.raises(InputError, match="speed must be a number from 0"):
        model.sheep[3].speed = -1
    with pytest.raises(InputError, match="speed must be"):
        model.dog.speed = float("nan")


@pytest.mark.parametrize("processes", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_mesas_batch_runner(processes):
    sweep = {"scenario": ["S5", "A2:1,A7:1"], "run_seed": [1, 2], "max_steps": [50, 700]}
    sweep["n_sheep"] = 5
    rows = mesa.batch_run(ShepherdModel, sweep, processes, max_steps=9999, display_progress=False)
    assert len(rows) == 8
    for row in rows:
        model = ShepherdModel(**{name: row[name] for name in sweep}, observed=False)
        model.run_model()
        assert (row["tick"], row["outcome"]) == (model.tick, model.outcome)
    assert {row["succeeded"] for row in rows} == {True, False}


def test_a_run_that_mesa_cuts_short_is_unfinished():
    (row,) = mesa.batch_run(ShepherdModel, {"run_seed": 1}, max_steps=5, display_progress=False)
    assert (row["succeeded"], row["outcome"]) == (None, "unfinished")


@pytest.mark.parametrize("more", [{}, {"x": lambda m: m.dog.point.real}, {"tick": "steps"}])
def test_the_table_of_steps_is_what_mesa_would_collect(more):
    class Twice(ShepherdModel):
        model_reporters = ShepherdModel.model_reporters | more

        def step(self):
            super().step()
            plain.collect(self)

    scores = {name: lambda model, name=name: model.scores.get(name) for name in SCORES}
    plain = mesa.DataCollector(scores | Twice.model_reporters)
    model = Twice(run_seed=1, n_sheep=5, max_steps=25)
    model.steps = 100
    model.run_model()
    table = model.datacollector.get_model_vars_dataframe()
    assert table.equals(plain.get_model_vars_dataframe())
    assert table["tick"].iloc[-1] == (125 if "tick" in more else 25)
    assert table["outcome"].tolist()[-2:] == ["unfinished", "step limit"]


def test_agent_reporters_record_each_position():
    class Recorded(ShepherdModel):
        agent_reporters = {"position": "position"}  # noqa: RUF012

    model = Recorded(run_seed=1, max_steps=5, grazing_chance=1)
    model.run_model()
    recorded = model.datacollector.get_agent_vars_dataframe().xs(1, level="AgentID")["position"]
    assert_array_equal(np.stack(recorded), model.tracks.sheep[1:, 0])


def test_a_copy_goes_its_own_way(simulate):
    model = simulate(100)
    twin = copy.deepcopy(model)
    twin.step()
    assert (model.tick, twin.tick) == (100, 101)
    assert_array_equal(twin.tracks.sheep, simulate(101).tracks.sheep)


def test_a_model_with_a_type_from_text_can_be_pickled(simulate):
    twin = pickle.loads(pickle.dumps(simulate(30, scenario="shy(2, 1, 2, 1), A7")))
    twin.step()
    assert_array_equal(twin.tracks.sheep, simulate(31, scenario="shy(2, 1, 2, 1), A7").tracks.sheep)


def test_setting_a_parameter_acts_or_is_refused(simulate):
    model = simulate(2)
    model.dog_speed = 3
    assert (model.dog.speed, model.log.changes, model.n_neighbours) == (
        3,
        [(2, "dog", "speed", 3)],
        12,
    )
    with pytest.raises(InputError, match="max_steps is fixed"):
        model.max_steps = 9


def test_slips_in_a_subclass():
    class Edited(Sheep):
        pass

    Edited.cohesion = 0.3
    model = ShepherdModel(scenario=Edited, n_sheep=2)
    model.sheep[0].cohesion = 5
    assert model.weights.cohesion.tolist() == [5, 0.3]
    for body in ({"step": lambda self: None}, {"steer": lambda self, senses, weights: 0}):
        with pytest.raises(InputError, match="@staticmethod steer"):
            type("Wrong", (Sheep,), body)


def test_a_finished_model_is_freed(simulate):
    model = weakref.ref(simulate(3))
    gc.collect()
    assert model() is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"scenario": "S12"}, "S11 .* not 'S12'"),
        ({"scenario": "A1:1, A9:1"}, "sheep type must be one of A1"),
        ({"scenario": "A1:-1"}, "share of A1"),
        ({"scenario": "A1:0"}, "at least one share"),
        ({"scenario": "A1:1, A1:2"}, "A1 twice"),
        ({"scenario": "shy(1, 2)"}, "four numbers"),
        ({"scenario": "shy(1, 2"}, "cannot read"),
        ({"n_sheep": 5001}, "from 1 to 5,000"),
        ({"n_sheep": 2.5}, "whole number"),
        ({"layout": "padock"}, "did you mean paddock"),
        ({"A4_speed": -1}, "A4_speed must be"),
        ({"seed": 1}, "no parameter 'seed'.*run_seed"),
        ({"run_seed": -1}, "run_seed must be"),
        ({"window": 5}, "window must be"),
        ({"window": 1000, "n_sheep": 2000}, "at most 500 for 2,000 sheep"),
    ],
)
def test_bad_parameters_are_named(options, cause):
    with pytest.raises(InputError, match=cause):
        ShepherdModel(**options)
