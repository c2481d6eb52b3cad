"""What users meet when they write a dog or a sheep, or use Mesa's own tools."""

import inspect
import re
from dataclasses import fields
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import shepherdabm
from shepherdabm import (
    Choice,
    Dog,
    InputError,
    Range,
    Sheep,
    ShepherdModel,
    batch,
    load_run,
    observe,
    read_tracks,
    repeat_run,
    save_run,
)
from shepherdabm.core.parameters import Parameters
from shepherdabm.core.reading import Reading
from shepherdabm.core.settings import Settings
from shepherdabm.experiments.batches.job import MEASURES

# Solara warns of Mesa's own page as it is imported, and Mesa 3.5 of what Mesa 4 will drop.
mesas_page = pytest.mark.filterwarnings(
    "ignore:.*use_state.*early return", "ignore:.*removed in Mesa 4:FutureWarning"
)


class Flanker(Dog):
    swing, side = 0.5, "left"
    parameters: ClassVar = {"swing": Range(0, 2), "side": Choice(("left", "right"))}
    modes: ClassVar = {"flanking": "driving"}

    def aim(self, flock):
        turn = np.exp(1j * self.swing * (1 if self.side == "left" else -1))
        point = flock.mean() + (super().aim(flock)[1] - flock.mean()) * turn
        return "flanking" if self.model.tick % 2 else "musing", point


class Adaptive(Dog):
    """Goes by the observer and by chance, and changes its own parameter."""

    def aim(self, flock):
        if self.model.tick % 20 == 0:
            self.speed = 1.5 + self.model.rng.random() + self.model.random.random()
        mode, point = super().aim(flock)
        return mode, point + np.nansum(self.belief.weights.cohesion) / len(flock)


def test_a_dog_can_read_the_observer_from_construction_on(simulate):
    class Reader(Dog):
        def aim(self, flock):
            seen.append((flock, self.belief, self.model.observer.labels()))
            return super().aim(flock)

    seen = []
    model = ShepherdModel(dog=Reader, scenario="A1:1, A4:1", n_sheep=8, run_seed=1)
    ((_, first, labels),) = seen
    assert labels.frame == 0 and set(first.kinds) == {"unknown"}
    assert np.isnan([first.confidence, *first.weights]).all()

    for _ in range(200):
        model.step()
    model.state.penned[[0, 3]] = True
    model.step()
    flock, belief, labels = seen[-1]
    assert belief.ids.tolist() == [1, 2, 4, 5, 6, 7]
    assert_array_equal(flock, model.tracks.sheep[200, belief.ids] @ [1, 1j])
    assert belief.kinds.tolist() == [model.sheep[i].kind for i in belief.ids]
    assert_allclose(belief.confidence, labels.confidence[belief.ids], atol=1e-6)
    assert_allclose(belief.weights.speed, model.weights.speed[belief.ids])


def test_a_belief_comes_from_positions_and_not_from_the_truth(simulate):
    model = simulate(300, scenario="S5")
    before = model.dog.belief
    model.sheep[0].speed = 2
    np.testing.assert_equal(vars(model.dog.belief), vars(before))
    for _ in range(30):
        model.step()
    assert before.weights.speed[0] == 1 and model.dog.belief.weights.speed[0] != 1
    offline = observe(model.tracks).at().traits[:, 0]
    assert_allclose(np.transpose(model.dog.belief.weights), offline, atol=1e-6)


def test_a_run_with_an_adaptive_dog_repeats_observed_or_not(simulate, tmp_path):
    model = simulate(250, dog=Adaptive)
    assert np.isfinite(model.dog.belief.weights.cohesion).any()
    model.dog.noise = 0.1
    model.step()
    save_run(model, tmp_path)
    again = repeat_run(tmp_path)
    assert_array_equal(again.tracks.dogs, model.tracks.dogs)
    assert again.truth.changes == model.truth.changes
    unobserved = simulate(250, dog=Adaptive, observed=False)
    assert_array_equal(unobserved.tracks.dogs, model.tracks.dogs[:251])


def test_own_modes_count_as_the_dog_says(simulate):
    class Heir(Flanker):
        modes: ClassVar = {"musing": "collecting"}

    for dog, musing in ((Flanker, "unknown"), (Heir, "collecting")):
        truth = simulate(120, dog=dog, observed=False).truth
        assert truth.modes[-2:, 0].tolist() == ["musing", "flanking"]
        assert truth.situations[-2:].tolist() == [musing, "driving"]


def test_own_parameters_are_logged_saved_and_repeated(simulate, tmp_path):
    model = simulate(5, dog=Flanker, dog_swing=1, observed=False)
    model.dog.side, model.dog_swing = "right", 1.5
    for _ in range(5):
        model.step()
    assert (model.dog_swing, model.dog_side, model.dog.swing) == (1.5, "right", 1.5)
    save_run(model, tmp_path)
    saved = load_run(tmp_path)
    assert (saved.recipe["dog_swing"], saved.recipe["dog_side"]) == (1, "left")
    assert saved.truth.changes == ((5, "dog", "side", "right"), (5, "dog", "swing", 1.5))
    assert_array_equal(saved.truth.modes, model.truth.modes)
    assert_array_equal(repeat_run(tmp_path).tracks.dog, model.tracks.dog)
    unchanged = simulate(10, dog=Flanker, dog_swing=1, observed=False)
    assert (unchanged.tracks.dog == model.tracks.dog).all(axis=1).sum() == 6


@pytest.mark.slow
def test_own_parameters_are_swept(tmp_path):
    sweep = {"dog": Flanker, "dog_swing": [0, 2], "n_sheep": 5, "max_steps": 150, "observed": False}
    runs = batch(sweep, seeds=1, out=tmp_path, workers=1, progress=False).runs
    assert runs["dog_swing"].tolist() == [0, 2]
    assert runs.loc[0, MEASURES[-1]] != runs.loc[1, MEASURES[-1]]
    with pytest.raises(InputError, match="dog_swing"):
        batch(sweep | {"dog_swing": [1, 3]}, out=tmp_path / "bad")


def test_own_parameters_are_checked():
    for options in ({"dog": Flanker, "dog_swing": 3}, {"dog_swing": 1}):
        with pytest.raises(InputError, match="dog_swing"):
            ShepherdModel(**options)
    with pytest.raises(InputError, match="side"):
        ShepherdModel(dog=Flanker).dog.side = "up"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"parameters": {"swing": Range(0, 2)}}, "a default on the class"),
        ({"parameters": {"swing": (0, 2)}, "swing": 1}, "a Range or a Choice"),
        ({"parameters": {"swing": Range(0, 2)}, "swing": 3}, "swing"),
        ({"parameters": {"belief": Range(0, 2)}}, "a name of its own"),
        ({"parameters": ["swing"]}, "parameters must be a dict"),
        ({"modes": {"flanking": "dancing"}}, "'flanking' counts as"),
        ({"modes": ("flanking",)}, "modes must be a dict"),
    ],
)
def test_slips_in_a_dogs_class(body, cause):
    with pytest.raises(InputError, match=cause):
        type("Slip", (Dog,), body)


@pytest.mark.parametrize(
    "answer", [None, 1j, (1.0, 2.0), ("driving", (1, 2)), ("driving", np.ones(2)), ("idle", np.nan)]
)
def test_an_aim_that_is_no_mode_and_point_is_refused(answer):
    with pytest.raises(InputError, match=r"Slip.aim must .* complex\(x, y\)"):
        ShepherdModel(dog=type("Slip", (Dog,), {"aim": lambda self, flock: answer}))


@pytest.mark.parametrize(("keyword", "parent"), [("dog", Dog), ("scenario", Sheep)])
def test_an_init_that_skips_its_parents_is_refused(keyword, parent):
    with pytest.raises(InputError, match=r"Forgetful.__init__ must"):
        ShepherdModel(**{keyword: type("Forgetful", (parent,), {"__init__": lambda *_: None})})


def test_a_users_draws_do_not_shift_the_herds(simulate):
    class Gambler(Dog):
        def aim(self, flock):
            self.model.rng.random(3), self.model.random.random()
            self.model.agents.shuffle()
            return super().aim(flock)

    gambled, usual = (simulate(140, dog=dog, observed=False) for dog in (Gambler, Dog))
    assert_array_equal(gambled.tracks.sheep, usual.tracks.sheep)
    assert gambled.rng.random() != usual.rng.random()


def test_a_users_draws_do_not_reveal_the_herds():
    model = ShepherdModel(run_seed=5, n_dogs=3, noise=1)
    noise = np.array([draws[0] for draws, _ in model._streams.draw_ahead()])

    def foretells(numbers):
        return np.isin(np.exp(2j * np.pi * np.array(numbers)).round(12), noise.round(12)).any()

    assert foretells(np.random.default_rng(5).random(5000))
    assert not foretells(model.rng.random(5000))
    assert not foretells([model.random.random() for _ in range(5000)])


def test_different_dogs_meet_the_same_sheep_and_noise(simulate):
    """The sheep sense no dog, so only their luck moves them."""
    options = {"sensing_radius": 0.01, "grazing_chance": 0.5, "observed": False}
    usual = simulate(140, **options)
    for team in ({"dog": Flanker}, {"dog": Adaptive, "n_dogs": 3, "dog_noise": 0}):
        other = simulate(140, **options, **team)
        assert other.truth.birth_kinds == usual.truth.birth_kinds
        assert_array_equal(other.tracks.sheep, usual.tracks.sheep)
        assert not np.array_equal(other.tracks.dog, usual.tracks.dog)
    assert not np.array_equal(simulate(140, **options, run_seed=2).tracks.sheep, usual.tracks.sheep)


@pytest.mark.parametrize(
    ("function", "options", "others"),
    [
        (ShepherdModel, [Parameters, Settings], {"run_seed", "rng", "observed", "kwargs"}),
        (observe, [Settings], {"tracks", "world", "progress"}),
        (read_tracks, [Reading], {"source", "progress"}),
        (
            shepherdabm.survey,
            [Reading, Settings],
            {"source", "group", "horizon", "files", "workers", "progress"},
        ),
    ],
)
def test_signatures_agree_with_the_options(function, options, others):
    listed = inspect.signature(function).parameters
    defaults = {name: each.default for name, each in listed.items() if name not in others}
    assert defaults == {spec.name: spec.default for each in options for spec in fields(each)}


def test_public_functions_list_their_keywords():
    def hides_some(name):
        listed = inspect.signature(getattr(shepherdabm, name)).parameters.values()
        return any(each.kind is each.VAR_KEYWORD for each in listed)

    names = set(shepherdabm.__all__) - {"InputError"}
    # The names of types' weights, and of a user's own parameters, cannot be known beforehand.
    assert set(filter(hides_some, names)) == {"ShepherdModel"}


@mesas_page
def test_mesa_draws_the_herd_where_it_is(simulate):
    from mesa.visualization import draw_space
    from mesa.visualization.components import AgentPortrayalStyle

    model = simulate(5, n_dogs=2, layout="gate", observed=False)
    axes = draw_space(model.space, lambda agent: AgentPortrayalStyle(), ax=Figure().subplots())
    everyone = np.concatenate([model.tracks.sheep[-1], model.tracks.dogs[-1]])
    assert_allclose(axes.collections[0].get_offsets(), everyone)
    assert axes.get_xlim()[1] >= 300
    assert model.space.get_neighbors(model.sheep[3].pos, 0.01) == [model.sheep[3]]


@mesas_page
def test_the_documented_solaraviz_page_draws_steps_and_resets():
    import ipyvuetify
    import ipywidgets
    import solara

    text = (Path(__file__).parents[1] / "docs/extending.md").read_text("utf-8")
    exec(re.search(r"```py\n(.*?)```", text, re.S)[1], app := {})
    _, shown = solara.render(solara.AppLayout(children=[app["page"]]), handle_error=False)

    def picture_after(button):
        shown.find(ipyvuetify.Btn, children=[button]).widget.click()
        return bytes(shown.find(ipywidgets.Image).widget.value)

    first = picture_after("Step")
    assert app["model"].tick == 1 and picture_after("Step") != first
    picture_after("Reset")
    assert picture_after("Step") == first and app["model"].tick == 2
    shown.close()
