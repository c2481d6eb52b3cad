"""A dog that is sent by hand, and other dogs on the same seed."""

import numpy as np
import pytest

from shepherdabm import ByHand, Dog, InputError, ShepherdModel, repeat_run, save_run
from shepherdabm.app import links
from shepherdabm.app.controller import Controller
from shepherdabm.app.race import Race
from shepherdabm.app.session import Session
from shepherdabm.app.views.tools import race_view
from shepherdabm.herding.dog import DOG_TYPES

SMALL = {"n_sheep": 5, "run_seed": 2, "max_steps": 60}


@pytest.fixture(autouse=True)
def forget_dogs():
    before = dict(DOG_TYPES)
    yield
    DOG_TYPES.clear()
    DOG_TYPES.update(before)


def take(model, n_steps):
    for _ in range(n_steps):
        model.step()


def finish(race, model):
    while any(rival.running for rival in race.rivals(model)):
        race.advance(model)
    return race_view(race, model)["runs"]


def test_it_waits_and_then_runs_where_it_is_sent_at_a_dogs_pace(simulate):
    model = simulate(30, dog=ByHand)
    assert model.dog.position == pytest.approx((0, 250), abs=3)
    model.dog.send_to(40, 240)
    take(model, 50)
    assert model.dog.position == pytest.approx((40, 240), abs=3)
    assert np.hypot(*np.diff(model.tracks.dog, axis=0).T).max() == pytest.approx(Dog.speed)


def test_a_run_by_hand_repeats_from_a_log_of_what_changed(simulate, tmp_path):
    model = simulate(3, dog=ByHand, n_sheep=5)
    for order in [(40, 240), (40, 240), (40, 100)]:
        model.dog.send_to(*order)
        take(model, 10)
    assert [change.step for change in model.truth.script] == [3, 3, 3, 23]
    save_run(model, tmp_path / "run")
    assert np.array_equal(repeat_run(tmp_path / "run").tracks.dog, model.tracks.dog)


@pytest.mark.parametrize("y", [float("nan"), 1e300, "5", None])
def test_a_bad_order_changes_nothing(simulate, y):
    model = simulate(0, dog=ByHand)
    with pytest.raises(InputError, match="y must be a number"):
        model.dog.send_to(5, y)
    assert not model.truth.changes


def test_rivals_run_as_they_would_have_with_the_same_changes():
    def changed(dog):
        options = {"n_dogs": 2, "window": 10, "dog_speed": 4, "A4_speed": 0.5, "layout": "gate"}
        model = ShepherdModel(dog=dog, **SMALL, **options)
        take(model, 5)
        model.sheep[1].speed, model.dog_noise = 2, 0.1
        return model

    race, mine = Race(), changed(ByHand)
    mine.dog.send_to(50, 50)
    assert [run["name"] for run in finish(race, mine)] == ["You", "Strömbom's dog", "Planner"]
    for rival in race.rivals(mine):
        alone = changed(rival.dog)
        alone.run_model()
        assert np.array_equal(rival.model.tracks.sheep, alone.tracks.sheep)
        assert np.array_equal(rival.model.tracks.dogs, alone.tracks.dogs)


def test_rivals_move_in_slices_and_start_again_only_for_a_new_task():
    def steps(model):
        return [run.get("steps") for run in race_view(race, model)["runs"][1:]]

    race, model = Race(), ShepherdModel(dog=ByHand, **SMALL)
    race.advance(model, seconds=0)
    model.dog.send_to(9, 9)
    assert steps(model) == steps(ShepherdModel(dog=ByHand, **SMALL)) == [1, 1]
    model.sheep[0].cohesion = 2
    assert steps(model) == [None, None]


@pytest.mark.parametrize(("limit", "state"), [(20, "unfinished"), (3000, "home")])
def test_a_run_that_hits_the_limit_is_unfinished(limit, state):
    race = Race()
    race.withdraw("Planner")
    _, rival = finish(race, ShepherdModel(dog=ByHand, **SMALL | {"max_steps": limit}))
    assert rival["state"] == state
    assert rival["result"].lower().startswith(state)


def test_a_users_dog_keeps_its_own_values_and_fails_alone():
    class Quick(Dog):
        speed = 3.0

    class Lame(Dog):
        def aim(self, flock):
            raise KeyError("paw")

    race, model = Race(), ShepherdModel(**SMALL)
    race.withdraw("Planner")
    race.enter("lame")
    race.enter("Quick")
    _, lame, quick = finish(race, model)
    assert (lame["result"], "paw" in lame["detail"], quick["steps"]) == ("Failed", True, 60)
    assert race.rivals(model)[1].model.dog.speed == 3
    with pytest.raises(InputError, match="dog must be one of"):
        race.enter("ByHand")


def test_the_page_logs_few_orders_checks_them_and_brings_them_back():
    controller = Controller(n_sheep=4)
    session = controller.session

    def send(**message):
        controller.field._handle_custom_msg(message, [])

    send(tool="draw", on=True)
    send(tool="edit", edit="add wall", to=[30, 260], **{"from": [30, 230]})
    send(tool="use")
    send(tool="hand", on=True)
    for tremor in (0, 0.1, -0.1):
        send(tool="steer", x=60 + tremor, y=240)
        session.advance(10)
    assert len(session.model.log.script) == 3 and not controller.refused
    send(tool="steer", x=float("inf"), y=0)
    assert "the pointer must be a number" in controller.message.value[0]

    links.restore(again := Session(), links.describe(session))
    again.rebuild(seconds=1e9)
    assert len(again.model.layout.obstacles) == 1
    assert np.array_equal(again.model.tracks.dog, session.model.tracks.dog)
