"""The learning environments keep their libraries' rules, and are the model step for step."""

import importlib
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from PIL import ImageColor

from shepherdabm import InputError, Layout, Sheep, ShepherdModel, batch
from shepherdabm.core.arrays import to_complex, to_xy
from shepherdabm.core.layouts import box
from shepherdabm.envs import HerdingEnv, HerdingVectorEnv, as_dog, parallel_env, pictures
from shepherdabm.herding.dog import DOG_TYPES
from shepherdabm.herding.sheep import SHEEP_TYPES

ID = "shepherdabm/Herding-v0"
YARD = Layout(
    fence=box(0, 0, 60, 60), goal=(8, 8), sheep_start=box(20, 20, 35, 35), dog_start=(50, 55)
)
FAR = replace(
    YARD, fence=box(0, 0, 150, 150), sheep_start=box(70, 70, 90, 90), dog_start=(110, 110)
)
SMALL = {"layout": YARD, "n_sheep": 5}


@pytest.fixture(autouse=True)
def forget_types():
    before = [(table, dict(table)) for table in (DOG_TYPES, SHEEP_TYPES)]
    yield
    for table, entries in before:
        table.clear()
        table.update(entries)


def drive(seen):
    """To a point behind the flock."""
    goal, centre = seen[..., :2], seen[..., 2:4]
    return centre + 0.1 * (centre - goal) / np.linalg.norm(centre - goal, axis=-1, keepdims=True)


def play(env, policy, seed):
    """(frames, N + D) points of a team's episode, and whether it succeeded."""
    seen, infos = env.reset(seed=seed)
    frames = []
    while True:
        frames.append(np.append(env.flocks.state.sheep, env.flocks.state.dogs))
        if not env.agents:
            return np.array(frames), infos["dog_0"]["is_success"]
        seen, *_, infos = env.step({dog: policy(seen[dog]) for dog in env.agents})


def run(**options):
    model = ShepherdModel(observed=False, **options)
    model.run_model()
    return model, np.hstack(model.tracks.points()[:2])


@pytest.mark.parametrize("options", [{}, {"layout": "open_field"}, SMALL | {"belief": True}])
def test_gymnasiums_checker_has_no_complaint(options):
    check_env(gymnasium.make(ID, scenario="S2", **options).unwrapped)


@pytest.mark.filterwarnings("ignore:The old environment creation API")  # from its own imports
def test_pettingzoos_checkers_have_no_complaint():
    from pettingzoo.test import parallel_api_test, parallel_seed_test

    parallel_api_test(parallel_env(scenario="S4", n_dogs=3, max_steps=40))
    parallel_seed_test(lambda: parallel_env(n_dogs=2, max_steps=40))


@pytest.mark.parametrize(
    "options",
    [
        SMALL | {"scenario": "S2", "A2_speed": 1.2, "dog_speed": 2, "dog_noise": 0.5},
        {"layout": "gate", "n_dogs": 3, "max_steps": 200},
        {"layout": "open_field", "n_sheep": 8, "scenario": "S5"},
    ],
)
def test_the_directions_of_the_models_dogs_give_the_models_run(options):
    model, expected = run(**options, run_seed=4)
    assert model.succeeded == ("max_steps" not in options)
    dogs, aims = expected[:-1, model.n_sheep :], to_complex(model.truth.dog_aims[1:])
    pairs = zip(dogs.ravel().tolist(), aims.ravel().tolist(), strict=True)
    directions = to_xy(np.array([model.world.ground.towards(*pair) - pair[0] for pair in pairs]))

    actions = iter(directions)
    frames, success = play(parallel_env(**options), lambda _: next(actions), 4)
    assert np.array_equal(frames, expected) and success == model.succeeded
    other, _ = play(parallel_env(**options | {"max_steps": 1}), lambda _: directions[0], 5)
    assert not np.allclose(other, expected[:2])


def test_each_flock_of_many_is_its_models_run_under_a_sheeps_own_rule():
    class Drifter(Sheep):
        @staticmethod
        def steer(senses, weights):
            return senses.from_dog + 2j

    options = SMALL | {"scenario": "Drifter:2, A1:3", "max_steps": 70}
    env = gymnasium.make_vec(ID, 3, **options)
    seen, _ = env.reset(seed=10)
    for _ in range(70):
        seen, *_ = env.step(drive(seen))
    for flock, sheep in enumerate(env.flocks.state.sheep):
        _, frames = run(**options, dog=as_dog(drive), run_seed=10 + flock)
        assert np.array_equal(sheep, frames[-1, :5])


@pytest.mark.parametrize("mode", AutoresetMode)
def test_the_vector_environment_gives_what_gymnasiums_own_gives(mode):
    options = SMALL | {"max_steps": 22}
    ours = gymnasium.make_vec(ID, 4, autoreset_mode=mode, **options)
    theirs = gymnasium.make_vec(ID, 4, "sync", {"autoreset_mode": mode}, **options)
    assert isinstance(ours, HerdingVectorEnv)
    seen, _ = first = ours.reset(seed=3)
    assert data_equivalence(first, theirs.reset(seed=3), exact=True)
    ends = np.zeros(2, int)
    for _ in range(80):
        actions = drive(seen)
        seen, _, terminated, truncated, _ = result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        assert seen in ours.observation_space
        ends += terminated.sum(), truncated.sum()
        if mode == AutoresetMode.DISABLED and (ended := terminated | truncated).any():
            seen, _ = ours.reset(options={"reset_mask": ended})
            assert np.array_equal(seen, theirs.reset(options={"reset_mask": ended})[0])
    assert ends.all()


def test_recorded_episodes_can_be_repeated_from_their_seeds():
    env = RecordEpisodeStatistics(gymnasium.make_vec(ID, 2, max_episode_steps=60, **SMALL))
    one, (seen, _), seeds = gymnasium.make(ID, max_steps=60, **SMALL), env.reset(seed=0), set()
    while len(seeds) < 5:
        seen, *_, infos = env.step(drive(seen))
        for flock in np.flatnonzero(infos.get("_episode", ())):
            seed = infos["run_seed"][flock]
            assert seed not in seeds
            seeds.add(seed)
            own, rewards, ends = one.reset(seed=seed)[0], [], [False]
            while not any(ends):
                own, reward, *ends, _ = one.step(drive(own))
                rewards.append(reward)
            assert infos["episode"]["l"][flock] == len(rewards)
            assert infos["episode"]["r"][flock] == pytest.approx(sum(rewards))


def test_the_return_and_the_two_ways_to_end():
    def episode(max_steps):
        env, rewards, ends = HerdingEnv(max_steps=max_steps, **SMALL), [], [False]
        seen, first = env.reset(seed=1)
        assert first["distance"] == pytest.approx(abs(env.flocks.state.sheep - 8 - 8j).mean())
        while not any(ends):
            seen, reward, *ends, last = env.step(drive(seen))
            rewards.append(reward)
        with pytest.raises(ResetNeeded):
            env.step([1, 0])
        progress = first["distance"] - last["distance"]
        assert sum(rewards) == pytest.approx(progress - 0.01 * len(rewards) + 10 * ends[0])
        return len(rewards), ends

    n_steps, ends = episode(500)
    assert ends == [True, False] and episode(n_steps) == (n_steps, [True, False])
    assert episode(n_steps - 1) == (n_steps - 1, [False, True])


def test_distance_is_measured_round_walls():
    walled = {"fence": box(0, 0, 100, 100), "goal": (20, 10), "sheep_start": (80, 10)}
    for obstacles, metres in (([], 60), ([box(49.9, 0, 50.1, 50)], 100)):
        _, info = HerdingEnv(layout=Layout(**walled, obstacles=obstacles)).reset(seed=0)
        assert info["distance"] == pytest.approx(metres, abs=1)


def test_the_observation_is_as_documented():
    options = SMALL | {"layout": FAR, "n_dogs": 3}
    env = parallel_env(belief=True, **options)
    model = ShepherdModel(**options, dog=as_dog(drive), run_seed=2)
    seen, _ = env.reset(seed=2)
    while not model.state.penned.any():
        seen, *_ = env.step({dog: drive(seen[dog]) for dog in env.agents})
        model.step()
    sheep, _, penned, dogs = model.state
    points, free, believed = np.split(seen["dog_1"], [18, 23])
    expected = np.array([8 + 8j, sheep[~penned].mean(), dogs[2], dogs[0], *sheep]) - dogs[1]
    expected[4:][penned] = 0
    assert np.allclose(100 * to_complex(points.reshape(-1, 2)), expected)
    assert np.array_equal(free, ~penned) and free.any()
    belief, believed = model.dog.belief, believed.reshape(5, 5)
    assert np.allclose(believed[~penned].T, [*belief.likely_weights(), belief.confidence])
    assert not believed[penned].any() and believed[:, 4].max() > 0.5


def test_the_observation_hides_the_types():
    first = [HerdingEnv(scenario=each, belief=True).reset(seed=0)[0] for each in ("S3", "S6")]
    assert np.array_equal(*first)

    env = gymnasium.make_vec(ID, 200, scenario="A1:1, A2:1", n_sheep=4, grazing_chance=1)
    before, _ = env.reset(seed=0)
    start = env.flocks.state.sheep.copy()
    env.step(np.ones((200, 2)))
    scouts = abs(env.flocks.state.sheep - start) > 1
    assert np.allclose(100 * to_complex(before[:, 4:12].reshape(200, 4, 2)), start - 250j)
    assert abs(scouts.mean(axis=0) - 0.5).max() < 0.12  # in the mix's order they would be 1 and 0


@pytest.mark.parametrize(
    "options",
    [{"layout": "gate", "n_dogs": 3, "max_steps": 120}, SMALL | {"layout": FAR, "max_steps": 60}],
)
def test_a_policy_as_a_dog_repeats_the_environments_run(options):
    def policy(seen):
        return drive(seen) + 0.1 * seen[-7:-5]  # with the belief, a speed and a confidence

    belief = options["layout"] is FAR
    frames, _ = play(parallel_env(belief=belief, **options), policy, 7)
    assert np.array_equal(frames, run(**options, dog=as_dog(policy, belief=belief), run_seed=7)[1])
    other = run(**options, dog=as_dog(policy, belief=not belief), run_seed=7)[1]
    assert not np.array_equal(frames, other)


@pytest.mark.slow
def test_a_trained_model_is_batched_in_workers(tmp_path):
    class Network:
        observation_space = HerdingEnv(**SMALL).observation_space

        def __init__(self, gain):
            self.gain = gain

        def predict(self, seen, deterministic=False):
            goal, centre = seen[:2], seen[2:4]
            return deterministic * (centre + self.gain * (centre - goal)), None

    def sweep(network):
        options = SMALL | {"dog": as_dog(network.predict), "max_steps": 200, "observed": False}
        return batch(options, seeds=2, out=tmp_path, workers=1, progress=False).runs

    network, env = Network(0.4), parallel_env(max_steps=200, **SMALL)
    played = [play(env, lambda seen: network.predict(seen, True)[0], seed) for seed in (0, 1)]
    runs = sweep(network)
    assert runs.steps.tolist() == [len(frames) - 1 for frames, _ in played] and runs.success.all()
    assert sweep(Network(0.4)).equals(runs)
    with pytest.raises(InputError, match="has changed"):
        sweep(Network(0.5))
    with pytest.raises(InputError, match=r"shape \(19,\), not \(64,\)"):
        ShepherdModel(dog=as_dog(network))


def test_the_picture_shows_the_dog_where_it_is():
    env = gymnasium.make(ID, render_mode="rgb_array", **SMALL)
    env.reset(seed=0)
    pixels = env.render()
    rows, columns = np.nonzero((pixels == ImageColor.getrgb(pictures.DOG)).all(axis=-1))
    metres = np.array([columns.mean(), 512 - rows.mean()]) * 70 / 512 - 5
    assert metres == pytest.approx([50, 55], abs=0.3)
    many = gymnasium.make_vec(ID, 2, render_mode="rgb_array", **SMALL)
    many.reset(seed=0)
    assert [np.array_equal(each, pixels) for each in many.render()] == [True, False]


@pytest.mark.parametrize(
    ("action", "cause"),
    [([np.nan, 0], "finite"), ([0, np.inf], "finite"), ([1, 0, 0], "shape"), (None, "real")],
)
def test_a_bad_action_is_refused_and_changes_nothing(action, cause):
    one, many, team = HerdingEnv(), HerdingVectorEnv(2), parallel_env(n_dogs=2)
    for env, bad in (
        (one, action),
        (many, [action] * 2),
        (team, {"dog_0": [1, 0], "dog_1": action}),
    ):
        env.reset(seed=0)
        with pytest.raises(InputError, match=cause):
            env.step(bad)
        assert not env.flocks.ticks.any()
    with pytest.raises(InputError, match=cause):
        ShepherdModel(dog=as_dog(lambda _: action))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gymnasium.make(ID, scenario="S99"), "scenario must be"),
        (lambda: gymnasium.make(ID, n_shep=3), "no parameter 'n_shep'"),
        (lambda: gymnasium.make(ID, n_dogs=2), "parallel_env"),
        (lambda: gymnasium.make(ID, dog="Furthest"), "actions steer"),
        (lambda: gymnasium.make(ID, run_seed=1), "seed to reset"),
        (lambda: gymnasium.make(ID, window=30), "belief=True"),
        (lambda: gymnasium.make_vec(ID, 0), "num_envs"),
        (lambda: parallel_env(render_mode="ansi"), "render_mode"),
        (lambda: HerdingEnv().reset(seed=-1), "seed must be"),
        (lambda: HerdingVectorEnv(2).reset(seed=[1]), "one seed or 2"),
        (lambda: HerdingVectorEnv(2).reset(options={"reset_mask": [0, 1]}), "reset_mask"),
        (lambda: (env := parallel_env(n_dogs=2), env.reset(), env.step({})), "dog_0, dog_1"),
        (lambda: as_dog("policy.zip"), "function or have predict"),
        (lambda: as_dog(drive, "Planner"), "already a dog"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pettingzoo", None)
    monkeypatch.delitem(sys.modules, "shepherdabm.envs")
    with pytest.raises(ImportError, match=r"needs pettingzoo: pip install 'shepherdabm\[rl\]'"):
        importlib.import_module("shepherdabm.envs")
