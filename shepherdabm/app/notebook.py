"""The page in a notebook's cell, on the user's own model."""

from typing import Any

import solara

from shepherdabm.app.controller import Controller
from shepherdabm.app.page import STYLE, Workspace
from shepherdabm.app.session import OPENING, Session
from shepherdabm.core.checks import InputError
from shepherdabm.core.layouts import name_or_layout
from shepherdabm.herding import Dog, ShepherdModel
from shepherdabm.herding.dog import keyword
from shepherdabm.herding.team import read_team

# The page's rules stay out of the rest of the notebook, and go by the cell's width.
NESTED = STYLE.replace(":root", "&").replace("@media (max-width", "@container (max-width")
INLINE_STYLE = f"""
.shepherdabm-inline {{
  container-type: inline-size; outline: none;
  {NESTED}
  .bench {{ position: relative; min-height: 680px; }}
}}
"""
# A click gives it the keys, which Jupyter is to leave alone.
TAKES_KEYS = {"tabindex": "-1", "data-lm-suppress-shortcuts": "true"}


def show(model: ShepherdModel | None = None) -> "InlinePage":
    """Open the page below a Jupyter cell, paused at the model's newest step.

    Playing it steps that very model. Reset and the Run controls make a new one of its class, which
    is then the `model` of what this returns. With no model it opens as `shepherdabm app` does.
    """
    if model is not None and not isinstance(model, ShepherdModel):
        raise InputError(f"show needs a ShepherdModel, not {type(model).__name__}")
    if model is not None and not model.observed:
        raise InputError("the page shows what the observer sees, and this run has observed=False")
    controller = Controller(Session() if model is None else OwnSession(model))
    controller.player.autoplay = False
    # Solara would wrap a bare component in a layout of its own, which reports to its makers.
    widget, _ = solara.render(Inline(controller), handle_error=False)
    solara.display(widget)
    return InlinePage(controller.session)


class InlinePage:
    """A page that is open in a notebook."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def model(self) -> ShepherdModel | None:
        """The one in view, or None while a file is."""
        return self._session.model

    def _ipython_display_(self) -> None:
        """It is on the screen already."""


class OwnSession(Session):
    """Begins with a model that exists, and makes later ones like it."""

    def __init__(self, model: ShepherdModel) -> None:
        setup, recipe = model.setup, model.recipe
        self._model_class = type(model)
        own = {
            keyword(name) for dog in model.dogs for name in dog.parameters.keys() - Dog.parameters
        }
        self._of_own_dogs = {name: recipe[name] for name in own & recipe.keys()}
        options = vars(setup.parameters) | vars(setup.settings) | setup.weights
        options |= {name: recipe[name] for name in OPENING.keys() & recipe.keys()}
        super().__init__(model, **options | {"layout": name_or_layout(setup.layout)})

    def make_model(self, options: dict[str, Any]) -> ShepherdModel:
        """A dog's own parameters are left out while another dog is chosen."""
        taken = {keyword(name) for dog in read_team(options["dog"]) for name in dog.values}
        own = {name: value for name, value in self._of_own_dogs.items() if name in taken}
        return self._model_class(**options, **own)


@solara.component
def Inline(controller: Controller) -> None:
    with solara.Div(classes=["shepherdabm-inline"], attributes=TAKES_KEYS):
        solara.Style(INLINE_STYLE)
        Workspace(controller)
