"""The parts of the page that change with every step. Python fills `view`; JavaScript paints it.

They bypass Solara's reactive state, which cannot render at the screen's frame rate.
"""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

STATIC = Path(__file__).with_name("static")


def _module(*names: str) -> str:
    """anywidget takes one module, so the shared helpers go in front of each widget's own code."""
    return "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in ("shared", *names))


class View(anywidget.AnyWidget):
    view = traitlets.Dict().tag(sync=True)


class Field(View):
    """The herding, from above."""

    _esm = _module("camera", "pointer", "plan", "field")
    walls: Any = traitlets.Dict().tag(sync=True)
    colourings: Any = traitlets.List().tag(sync=True)


class Player(View):
    """The timeline and its buttons. It asks for each step, so a closed tab asks for none."""

    _esm = _module("player")


class Panels(View):
    """What the observer makes of it."""

    _esm = _module("flock", "recording", "sheep", "ties", "panels")
    markers: Any = traitlets.List().tag(sync=True)


class Files(anywidget.AnyWidget):
    """Buttons to download the run and to open files."""

    _esm = _module("files")
