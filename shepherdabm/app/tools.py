"""What the buttons above the field do: herding by hand, comparing dogs and drawing the layout."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from shepherdabm.app.race import Race
from shepherdabm.app.session import Session
from shepherdabm.app.sketch import Sketch
from shepherdabm.app.views.tools import race_view, sketch_view
from shepherdabm.app.widgets import Field
from shepherdabm.core.checks import InputError
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import as_layout, name_or_layout
from shepherdabm.core.world import COORDINATE
from shepherdabm.herding import ByHand

GRID = 0.5  # metres between the places that a dog is sent to, so that a tremor logs nothing
Acting = Callable[[str], AbstractContextManager[None]]  # says that it is done, or else why not


class Tools:
    """Of the run, they change only what a side-bar control could, so it is kept like any other."""

    def __init__(self, session: Session, field: Field, acting: Acting) -> None:
        self.session, self.field, self.acting = session, field, acting
        self.race, self.sketch = Race(), Sketch(self._layout())
        self.comparing = self.drawing = False
        self._team = {"dog": "Dog", "n_dogs": 1}  # to go back to, after herding by hand

    def show(self) -> None:
        model, field = self.session.model, self.field
        if self.drawing and not self.sketch.edited:  # until then it follows the run
            self.sketch = Sketch(self._layout())
        if self._hands() and not field.by_hand:  # however that dog came to be chosen
            self.comparing = True
        racing = self.comparing and not self.session.rebuilding
        with field.hold_sync():
            field.by_hand, field.steerable = bool(self._hands()), self._steerable()
            field.race = race_view(self.race, model) if racing and model else {}
            field.sketch = sketch_view(self.sketch) if self.drawing else {}

    def obey(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        model = self.session.model
        match message:
            case {"tool": "steer", "x": x, "y": y}:
                self._steer(x, y)
            case {"tool": "race"} if model and self.field.race:
                self.race.advance(model)
                self.show()
            case {"tool": "hand", "on": bool(on)}:
                self._by_hand(on)
            case {"tool": "compare", "on": bool(on)}:
                with self.acting(""):
                    if on and model is None:
                        raise InputError("dogs are compared on a live run; pick a scenario")
                    self.comparing = on
            case {"tool": "enter", "dog": str(dog)}:
                self.race.enter(dog)
            case {"tool": "withdraw", "dog": str(dog)}:
                self.race.withdraw(dog)
            case {"tool": "draw", "on": bool(on)}:
                with self.acting(""):
                    self.drawing = on
            case {"tool": "use"} if self.drawing:
                self._use_sketch()
            case {"tool": "edit"} if self.drawing:
                with self.acting(""):
                    self._edit(message, buffers)

    def _edit(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        match message:
            case {"edit": "move pen", "to": point}:
                self.sketch.move_pen(point)
            case {"edit": "add wall", "from": start, "to": end}:
                self.sketch.add_wall(start, end)
            case {"edit": "remove wall", "at": point, "reach": reach}:
                self.sketch.remove_wall(point, reach)
            case {"edit": "open", "name": str(name)} if buffers:
                self.sketch.open(bytes(buffers[0]), name)
            case {"edit": "undo"}:
                self.sketch.undo()

    def _use_sketch(self) -> None:
        with self.acting("The run has restarted in your layout."):
            self.session.restart(layout=name_or_layout(self.sketch.layout))
            self.sketch, self.drawing = Sketch(self.sketch.layout), False

    def _by_hand(self, on: bool) -> None:
        session = self.session
        with self.acting("You are the dog. Get the flock home in the fewest steps." if on else ""):
            if on and session.options["dog"] != ByHand.__name__:
                self._team = {name: session.options[name] for name in self._team}
            session.restart(**{"dog": ByHand.__name__, "n_dogs": 1} if on else self._team)
            self.drawing = False

    def _steer(self, x: Any, y: Any) -> None:
        """An order that comes just after the run has ended is no mistake of the user's."""
        x, y = (GRID * round(COORDINATE.check("the pointer", each) / GRID) for each in (x, y))
        if self._steerable():
            for dog in self._hands():
                dog.send_to(x, y)
            self.session.seek(self.session.last)

    def _hands(self) -> list[ByHand]:
        model = self.session.model
        return [dog for dog in model.dogs if isinstance(dog, ByHand)] if model else []

    def _steerable(self) -> bool:
        model = self.session.model
        return bool(model and model.running and self._hands() and not self.session.rebuilding)

    def _layout(self) -> Layout:
        model = self.session.model
        return model.setup.layout if model else as_layout(self.session.options["layout"])
