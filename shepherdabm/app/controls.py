"""The side bar: what acts on the running model, and what restarts it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import solara
from reacton.ipyvue import use_event
from solara import v

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.app.controller import Controller
from shepherdabm.core.checks import number
from shepherdabm.core.kinds import SCENARIOS, describe
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import LAYOUTS
from shepherdabm.core.parameters import STAND_STILL, STEP_BACK

STEP = 0.05
SHEEP_SLIDERS = {  # words, the slider's end, and the tooltip
    "cohesion": ("Cohesion", 3, "How strongly it is drawn to its neighbours (weight of C)"),
    "separation": ("Separation", 4, "How strongly it avoids crowding (weight of R)"),
    "dog_repulsion": ("Dog repulsion", 3, "How strongly it flees the dog (weight of S)"),
    "speed": ("Speed", 2.5, "Metres a step"),
}
DOG_SLIDERS = {
    "speed": ("Speed", 4, "Metres a step"),
    "noise": ("Wobble", 1.5, "Weight of the random part of its direction (noise)"),
    "flock_radius_factor": (
        "Tolerance",
        3,
        "How far a sheep may stray before it is fetched (scales f)",
    ),
}
HINTS = {False: "changes act at once", True: "only in a live run"}
OWN = "own"
COMPACT: dict[str, Any] = {"dense": True, "hide_details": True, "outlined": True}


def heading(title: str, hint: str) -> None:
    v.Html(tag="h2", children=[title, v.Html(tag="span", class_="hint", children=[hint])])


def choose(
    label: str, options: dict[Any, str], value: Any, act: Callable[[Any], None], **more: Any
) -> None:
    def chosen(new: Any) -> None:
        if new is not None and new != value:
            act(new)

    items = [{"value": key, "text": text} for key, text in options.items()]
    v.Select(label=label, items=items, v_model=value, on_v_model=chosen, **COMPACT, **more)


@solara.component
def Slider(
    spec: tuple[str, float, str],
    start: float,
    act: Callable[[float], None],
    disabled: bool,
    low: float = 0,
) -> None:
    words, high, tip = spec
    value, set_value = solara.use_state(start)

    def moved(new: float) -> None:
        if abs(new - value) > STEP / 2 + 1e-9:  # the slider also reports its own rounding
            set_value(new)
            act(new)

    with solara.Div(classes=["slider"], attributes={"title": tip}):
        solara.Text(words)
        v.Slider(
            v_model=value,
            on_v_model=moved,
            min=min(low, start),
            max=max(high, start),
            step=STEP,
            dense=True,
            hide_details=True,
            disabled=disabled,
            attributes={"aria-label": words},
        )
        solara.Text("–" if disabled and not value else f"{value:.2f}", classes=["value"])


@solara.component
def Entry(label: str, value: Any, act: Callable[[str], None], placeholder: str = "") -> None:
    """A text box that acts on Enter, or on leaving it."""
    box = v.TextField(label=label, v_model=str(value), placeholder=placeholder, **COMPACT)

    def entered(*event: Any) -> None:
        if event[-1].strip() != str(value):
            act(event[-1].strip())

    use_event(box, "change", entered)


@solara.component
def SheepControls(controller: Controller) -> None:
    session, presets = controller.session, solara.use_reactive(0)
    kinds = sorted(set(session.truth.birth_kinds)) if session.model and session.truth else []
    targets: dict[Any, str] = {kind: f"All {describe(kind)}" for kind in kinds}
    if session.model and session.selected is not None:
        targets = {session.selected: f"Sheep {session.selected}"} | targets
    target: Any = (
        controller.target.value if controller.target.value in targets else next(iter(targets), "")
    )
    sheep = session.members(target)

    def change(**values: float) -> None:
        with controller.acting():
            session.change(sheep, **values)
        if len(values) > 1:
            presets.value += 1  # the sliders start again from the model's values

    over = not controller.live.value
    heading("Sheep", HINTS[over])
    choose("Change", targets, target, controller.target.set, disabled=over)
    for name, spec in SHEEP_SLIDERS.items():
        start = getattr(sheep[0], name) if sheep else 0
        act = partial(_by_name, change, name)
        Slider(spec, start, act, over).key(f"{name} {target} {presets.value}")
    known = session.analysis.recogniser.kinds
    with solara.Div().key(f"preset {target} {presets.value}"):
        names = {kind: describe(kind) for kind in known}
        choose(
            "Or make it a…",
            names,
            None,
            lambda kind: change(**known[kind]._asdict()),
            disabled=over,
        )


@solara.component
def DogControls(controller: Controller) -> None:
    model, over = controller.session.model, not controller.live.value
    rule = solara.use_reactive(model and model.dog.when_near)

    def change(**values: Any) -> None:
        with controller.acting():
            controller.session.change([*model.dogs] if model else [], **values)
        rule.set(model and model.dog.when_near)

    def set_eta(eta: float) -> None:
        with controller.acting():
            controller.session.set_eta(eta)

    heading("Dog", HINTS[over])
    with solara.Div(classes=["dog"]):
        for name, spec in DOG_SLIDERS.items():
            Slider(
                spec,
                getattr(model.dog, name) if model else 0,
                partial(_by_name, change, name),
                over,
            )
        rules = {STEP_BACK: "steps back", STAND_STILL: "stands still"}
        choose(
            "Close to a sheep, it",
            rules,
            rule.value,
            lambda new: change(when_near=new),
            disabled=over,
        )
    heading("Observer", "changes act at once")
    tip = "The attention points are the fewest sheep that hold this share of the interaction (η)"
    Slider(("Attention", 1, tip), controller.session.settings.eta, set_eta, False, low=STEP)


@solara.component
def RunControls(controller: Controller, run: int) -> None:
    """`run` is there so that these are drawn again for each new one."""
    session = controller.session

    def restart(name: str, words: str, value: Any) -> None:
        controller.restart(f"The run has restarted with the new {words}.", **{name: value})

    def entry(label: str, name: str, value: Any, words: str = "") -> None:
        Entry(
            label,
            value if session.model else "",
            lambda text: restart(name, words or label.lower(), number(text)),
        )

    heading("Run", "changes restart it")
    scenario, scenarios = session.options["scenario"], {name: describe(name) for name in SCENARIOS}
    own = {} if scenario in SCENARIOS else {OWN: "your own mix"}
    shown = (OWN if own else scenario) if session.model else None
    choose(
        "Scenario",
        scenarios | own,
        shown,
        lambda new: restart("scenario", "scenario", scenario if new == OWN else new),
    )
    example = "A7:80, timid(2.5, 1, 2.5, 1):20"
    Entry(
        "Or your own mix",
        scenario if own and session.model else "",
        lambda text: restart("scenario", "mix", text or "S4"),
        example,
    )
    with solara.Div(classes=["three"]):
        entry("Flock size", "n_sheep", session.options["n_sheep"])
        entry("Seed", "run_seed", session.options["run_seed"])
        entry("Window", "window", session.options["window"])
    names, layout = {name: name.replace("_", " ") for name in LAYOUTS}, session.options["layout"]
    if isinstance(own_layout := LAUNCH_OPTIONS.get("layout"), Layout):
        names[OWN], layout = str(own_layout.name), OWN if layout is own_layout else layout

    def pick_layout(name: str) -> None:
        restart("layout", "layout", own_layout if name == OWN else name)

    with solara.Div(classes=["two"]):
        choose("Layout", names, session.model and layout, pick_layout)
        entry("Dogs", "n_dogs", session.options["n_dogs"], "number of dogs")
    heading("Opened files", "changes read them again")
    Entry("Options", controller.flags, controller.reopen, "--dog 7 --fps 25 --goal 10,20")


def _by_name(change: Callable[..., None], name: str, value: float) -> None:
    change(**{name: value})
