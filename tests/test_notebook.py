"""What a notebook shows of a model and its results."""

import numpy as np
import pytest
import solara

from shepherdabm import Dog, InputError, Range, ShepherdModel, Tracks, observe, show
from shepherdabm.app.widgets import Field, Player
from shepherdabm.herding.dog import DOG_TYPES


@pytest.fixture
def shown(monkeypatch):
    """Finds a widget in what was displayed."""
    displayed, dogs = [], dict(DOG_TYPES)
    monkeypatch.setattr(solara, "display", displayed.append)

    def within(widget):
        yield widget
        for child in getattr(widget, "children", ()):
            yield from within(child)

    yield lambda kind: next(each for each in within(displayed[-1]) if isinstance(each, kind))
    DOG_TYPES.clear()
    DOG_TYPES.update(dogs)


def send(widget, **message):
    widget._handle_custom_msg(message, [])


def test_the_page_steps_the_users_model_and_makes_more_like_it(shown):
    class Flanker(Dog):
        parameters = {"swing": Range(0, 9)}  # noqa: RUF012
        swing = 1

    class Mine(ShepherdModel):
        pass

    options = {"n_sheep": 4, "layout": "gate", "inertia": 0.2, "A1_speed": 2, "window": 12}
    model = Mine(dog=Flanker, dog_swing=3, **options)
    model.step()
    page = show(model)
    assert (shown(Player).autoplay, shown(Field).view["frame"]) == (False, 1)
    send(shown(Player), do="advance", steps=4)
    assert page.model is model and model.tick == 5

    send(shown(Field), tool="hand", on=True)
    assert page.model.recipe["dog"] == "ByHand"
    send(shown(Field), tool="hand", on=False)
    assert (type(page.model), page.model.tick, page.model.window) == (Mine, 0, 12)
    assert page.model.recipe == model.recipe


def test_the_page_catches_up_with_a_run_that_a_cell_has_finished(shown):
    show(model := ShepherdModel(n_sheep=3, max_steps=25))
    model.run_model()
    send(shown(Player), do="advance", steps=1)
    assert shown(Player).view["last"] == 25


def test_what_cannot_be_shown_is_refused(simulate):
    with pytest.raises(InputError, match="needs a ShepherdModel, not Tracks"):
        show(simulate(0).tracks)
    with pytest.raises(InputError, match="observed=False"):
        show(simulate(0, observed=False))


def test_reprs_are_one_useful_line(simulate):
    model = simulate(30, n_sheep=4, n_dogs=2, layout="gate", max_steps=30)
    assert repr(model) == (
        "<ShepherdModel: 4 sheep (S4), 2 dogs (Dog), gate, seed 1; step limit at step 30>"
    )
    assert repr(model.tracks) == "<Tracks: 4 sheep, 2 dogs, 31 frames>"
    assert repr(model.observer.report()).startswith("<Report: 4 sheep, 31 frames, 3 windows; last")
    gappy = Tracks([[[0, 0], [np.nan, np.nan]], [[1, 0], [1, 1]]], dt=0.5, time_unit="s")
    assert repr(gappy) == (
        "<Tracks: 2 sheep, 0 dogs, 2 frames, 0.5 s, 25% of the sheep's positions missing>"
    )
    assert "2 frames, 0 windows" in repr(observe(gappy))
