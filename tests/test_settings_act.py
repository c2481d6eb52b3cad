"""Whatever a user sets either acts or is refused, and limits come before the memory is spent."""

import mesa
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import (
    Dog,
    InputError,
    Sheep,
    ShepherdModel,
    Tracks,
    World,
    observe,
    repeat_run,
    save_run,
    train,
)
from shepherdabm.core import settings
from shepherdabm.herding.sheep import Scout


@pytest.mark.parametrize(
    "path",
    [
        *("world", "setup", "run_seed", "scenario", "observed", "dog", "sheep", "A4_speed"),
        *("dog.goal", "dog.world", "dog.step", "dog.position"),
        *("observer.window", "observer.settings", "observer.world", "observer.recogniser"),
        *("0.kind", "0.inertia", "0.steer", "0.position", "0.penned"),
    ],
)
def test_what_would_not_act_cannot_be_set(simulate, path):
    model, (owner, _, name) = simulate(2), path.rpartition(".")
    target = {"": model, "0": model.sheep[0], "dog": model.dog, "observer": model.observer}[owner]
    with pytest.raises(InputError, match=name):
        setattr(target, name, 1)
    target.my_own_note = 1
    assert (target.my_own_note, model.log.changes) == (1, [])


def test_the_herd_is_there_for_the_whole_run(simulate):
    model = simulate(2, max_steps=3)
    for agent in (model.sheep[0], model.dog, model.observer):
        with pytest.raises(InputError, match="cannot be removed"):
            agent.remove()
    for cls in (Dog, Sheep):
        with pytest.raises(InputError, match="cannot join a run"):
            cls(model, 0)
    assert len(model.agents) == 22
    mesa.Agent(model).remove()
    model.step()
    model.remove_all_agents()
    assert len(model.agents) == 0


@pytest.mark.parametrize("base", [Dog, Sheep])
def test_a_rule_that_would_never_be_called(base):
    class Stepping:
        def step(self):
            pass

    with pytest.raises(InputError, match=r"never calls Mixed\.step"):
        type("Mixed", (Stepping, base), {})
    late = type("Late", (base,), {})
    late.advance = lambda self: None
    with pytest.raises(InputError, match=r"never calls Late\.advance"):
        ShepherdModel(**{"dog" if base is Dog else "scenario": late})
    del late.advance


def test_a_constant_on_a_type_is_refused():
    with pytest.raises(InputError, match="all sheep share inertia"):
        type("Heavy", (Sheep,), {"inertia": 2})


def test_a_dogs_class_can_be_edited(simulate):
    class Edited(Dog):
        pass

    Edited.speed = 3
    for options, speed in [({}, 3), ({"dog_speed": 2}, 2)]:
        model = simulate(5, dog=Edited, **options)
        assert_allclose(np.hypot(*np.diff(model.tracks.dog[1:], axis=0).T), speed)
    Edited.speed = -1
    with pytest.raises(InputError, match="speed must be"):
        ShepherdModel(dog=Edited)


def test_an_edited_type_is_saved_as_it_ran(simulate, monkeypatch, tmp_path):
    before = simulate(1, scenario="S1")
    with monkeypatch.context() as patch:
        patch.setattr(Scout, "speed", 2.5)
        model = simulate(60, scenario="S1")
        assert before.recipe["scenario"] == "S1"
    assert model.recipe["scenario"] == "A1(0.5, 2.0, 0.5, 2.5):20, A7:80"
    save_run(model, tmp_path)
    assert_array_equal(repeat_run(tmp_path).tracks.sheep, model.tracks.sheep)


@pytest.mark.parametrize(
    "options",
    [{"fence": -5}, {"fence": "big"}, {"pen": (1, 2)}, {"pen": (1, 2, 0)}, {"goal_radius": np.nan}],
)
def test_an_impossible_world(options):
    with pytest.raises(InputError, match=next(iter(options))):
        World(**options)


def test_a_world_by_name(herded):
    bare = Tracks(herded.tracks.sheep, herded.tracks.dog, herded.tracks.goal)
    assert_array_equal(observe(bare, world="Paddock").kinds, herded.observer.report().kinds)
    assert Tracks(bare.sheep, world="open field").world.goal_radius == 10
    with pytest.raises(InputError, match="must be one of paddock"):
        observe(bare, world="barn")


def test_training_takes_a_list_of_text():
    with pytest.raises(InputError, match="n_runs must be"):  # so the types were understood
        train(["timid(2.5, 1, 2.5, 1)", Scout], n_runs=0)
    with pytest.raises(InputError, match="four numbers"):
        train(["timid(2.5, 1)"], n_runs=0)


def test_a_mix_of_many_types_repeats(simulate, tmp_path):
    mix = {type(f"T{i}", (Sheep,), {"speed": 1 + i / 300}, listed=False): 1 for i in range(100)}
    model = simulate(20, scenario=mix, n_sheep=100)
    save_run(model, tmp_path)
    assert_array_equal(repeat_run(tmp_path).tracks.sheep, model.tracks.sheep)
    with pytest.raises(InputError, match="cannot name a type"):
        type("Odd", (Sheep,), {"kind": "shy, very"})


@pytest.mark.parametrize(
    "text", ["a" + " " * 500_000 + "(", "A1:" + " " * 500_000 + ":", "(" * 9**6]
)
def test_a_long_bad_mix_is_refused(text):
    """A parser that backtracks would take hours."""
    with pytest.raises(InputError, match="cannot read"):
        ShepherdModel(scenario=text)


def test_a_run_that_would_not_fit_is_refused_before_it_starts():
    model = ShepherdModel(n_sheep=1000)
    with pytest.raises(InputError, match=r"103,150 steps of 1,000 sheep .* at most 32,"):
        model.run_model()
    assert model.tick == 0
    model.step()  # as the page does
    ShepherdModel(n_sheep=1000, observed=False).setup.check_size()


def test_the_estimate_of_memory_holds(simulate, monkeypatch):
    model = simulate(640)
    analysis = model.observer.analysis
    arrays = [model.tracks.sheep, model.tracks.dog, analysis.markers_at(), *analysis.findings]
    monkeypatch.setattr(settings, "MAX_BYTES", sum(np.array(each).nbytes for each in arrays))
    assert model.observer.settings.most_frames(20) == pytest.approx(641, rel=0.1)
    with pytest.raises(InputError, match="would not fit"):
        model.step()
    with pytest.raises(InputError, match="smaller overlap"):
        observe(model.tracks, overlap=0.9)
