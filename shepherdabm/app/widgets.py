"""The parts of the page that change with every step. Python fills `view`; JavaScript paints it.

They bypass Solara's reactive state, which cannot render at the screen's frame rate.
"""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

STATIC = Path(__file__).with_name("static")
PAINTERS = "ground", "animals", "plan"
TOOLS = "hand", "race", "drawing", "tray"


def _module(*names: str) -> str:
    """anywidget takes one module, so the shared helpers go in front of each widget's own code."""
    return "\n".join((STATIC / f"{name}.js").read_text("utf-8") for name in ("shared", *names))


class View(anywidget.AnyWidget):
    view = traitlets.Dict().tag(sync=True)


class Field(View):
    """The herding, from above."""

    _esm = _module(*PAINTERS, "camera", "pointer", *TOOLS, "field")
    walls: Any = traitlets.Dict().tag(sync=True)
    colourings: Any = traitlets.List().tag(sync=True)
    by_hand = traitlets.Bool().tag(sync=True)
    steerable = traitlets.Bool().tag(sync=True)  # by hand, and still going
    race: Any = traitlets.Dict().tag(sync=True)  # empty unless dogs are being compared
    sketch: Any = traitlets.Dict().tag(sync=True)  # empty unless a layout is being drawn


class Player(View):
    """The timeline and its buttons. It asks for each step, so a closed tab asks for none."""

    _esm = _module("timeline", "focus", "player")
    autoplay = traitlets.Bool(True).tag(sync=True)


class Panels(View):
    """What the observer makes of it."""

    _esm = _module("flock", "recording", "sheep", "ties", "panels")
    markers: Any = traitlets.List().tag(sync=True)
    ids: Any = traitlets.List().tag(sync=True)  # of the sheep


class Files(anywidget.AnyWidget):
    """Buttons to download the run and to open files."""

    _esm = _module("preview", "files")
    preview: Any = traitlets.Dict().tag(sync=True)  # of a recording that is being opened
    recording = traitlets.Bool().tag(sync=True)  # one is in view, and can be read again


class Busy(anywidget.AnyWidget):
    """A notice of what the server is doing, which appears if that takes a while."""

    _esm = _module("busy")
    job: Any = traitlets.Dict().tag(sync=True)


class Keeper(anywidget.AnyWidget):
    """Keeps the run's description in the browser, and hands it back after a reload."""

    _esm = _module("connection", "keeper")
    link = traitlets.Unicode().tag(sync=True)
