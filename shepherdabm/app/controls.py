"""The side bar: what acts on the running model, and what restarts it.

Every value is read from the session. `revision` has the controls drawn again after each act.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import solara

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.app.controller import Controller
from shepherdabm.app.inputs import STEP, Entry, Scale, Slider, choose, heading
from shepherdabm.app.views.progress import flock_in_words
from shepherdabm.core.checks import number
from shepherdabm.core.kinds import SCENARIOS, describe
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import LAYOUTS
from shepherdabm.core.parameters import STAND_STILL, STEP_BACK
from shepherdabm.herding.dog import DOG_TYPES
from shepherdabm.herding.mix import write_mix
from shepherdabm.herding.team import write_team

SHEEP_SLIDERS = {
    "cohesion": Scale("Cohesion", 3, "How strongly it is drawn to its neighbours (weight of C)"),
    "separation": Scale("Separation", 4, "How strongly it avoids crowding (weight of R)"),
    "dog_repulsion": Scale("Dog repulsion", 3, "How strongly it flees the dog (weight of S)"),
    "speed": Scale("Speed", 2.5, "Metres a step"),
}
DOG_SLIDERS = {
    "speed": Scale("Speed", 4, "Metres a step"),
    "noise": Scale("Wobble", 1.5, "Weight of the random part of its direction (noise)"),
    "flock_radius_factor": Scale(
        "Tolerance", 3, "How far a sheep may stray before it is fetched (scales f)"
    ),
}
ATTENTION = Scale(
    "Attention",
    1,
    "The attention points are the fewest sheep that hold this share of the interaction (η)",
    low=STEP,
)
RULES = {STEP_BACK: "steps back", STAND_STILL: "stands still"}
DOG_NAMES = {"Dog": "Dog (Strömbom's)", "ByHand": "You, by hand"}
AT_ONCE = "changes act at once"
OWN, LAUNCHED = "own", "launched"


def _hint(controller: Controller) -> str:
    if controller.live.value:
        return AT_ONCE
    model = controller.session.model
    return "press Reset to change" if model and not model.running else "only in a live run"


def _sliders(controller: Controller, scales: dict[str, Scale], agents: list[Any], key: Any) -> None:
    def change(name: str, value: float) -> None:
        controller.change(agents, **{name: value})

    for name, scale in scales.items():
        values = [getattr(agent, name) for agent in agents]
        slider = Slider(scale, values, partial(change, name), not controller.live.value)
        slider.key(f"{name} {key}")


@solara.component
def SheepControls(controller: Controller, revision: int) -> None:
    session, over = controller.session, not controller.live.value
    kinds = sorted(set(session.truth.birth_kinds)) if session.model and session.truth else []
    targets: dict[Any, str] = {kind: f"All {describe(kind)}" for kind in kinds}
    if session.model and session.selected is not None:
        targets = {session.selected: f"Sheep {session.selected}"} | targets
    target: Any = (
        controller.target.value if controller.target.value in targets else next(iter(targets), "")
    )
    sheep, known = session.members(target), session.analysis.recogniser.kinds
    n_presets = solara.use_reactive(0)

    def make_it(kind: str) -> None:
        controller.change(sheep, **known[kind]._asdict())
        n_presets.value += 1  # a new, empty box

    heading("Sheep", _hint(controller))
    choose("Change", targets, target, controller.target.set, disabled=over)
    _sliders(controller, SHEEP_SLIDERS, sheep, target)
    with solara.Div().key(f"preset {n_presets.value}"):
        names = {kind: describe(kind) for kind in known}
        choose("Or make it a…", names, None, make_it, disabled=over)


@solara.component
def DogControls(controller: Controller, revision: int) -> None:
    session, over = controller.session, not controller.live.value
    dogs = [*session.model.dogs] if session.model else []
    rules = {dog.when_near for dog in dogs}

    def set_rule(rule: str) -> None:
        controller.change(dogs, when_near=rule)

    def set_eta(eta: float) -> None:
        with controller.acting():
            session.set_eta(eta)

    heading("Dog", _hint(controller))
    with solara.Div(classes=["dog"]):
        _sliders(controller, DOG_SLIDERS, dogs, "dog")
        rule = rules.pop() if len(rules) == 1 else None
        choose("Close to a sheep, it", RULES, rule, set_rule, disabled=over)
    heading("Observer", AT_ONCE)
    Slider(ATTENTION, [session.settings.eta], set_eta, False)


@solara.component
def RunControls(controller: Controller, revision: int) -> None:
    """Of these only Window acts on an opened file, and only a scenario or a mix replaces it."""
    session, model = controller.session, controller.session.model

    def restart(name: str, words: str, value: Any) -> bool:
        controller.restart(f"The run has restarted with the new {words}.", **{name: value})
        return not controller.refused

    def set_scenario(name: str) -> None:
        if restart("scenario", "scenario", name):
            controller.say(f"The run has restarted with {flock_in_words(session)}.")

    def set_window(text: str) -> bool:
        what = "The run has restarted" if session.model else "The file has been observed again"
        with controller.acting(f"{what} with the new window."):
            session.set_window(number(text))
        return not controller.refused

    def entry(label: str, value: Any, act: Callable[[str], bool], **more: Any) -> Any:
        return Entry(label, str(value), act, partial(controller.say, ""), **more)

    def number_entry(label: str, name: str, words: str) -> None:
        value = getattr(model, name) if model else ""
        entry(label, value, lambda text: restart(name, words, number(text)), disabled=not model)

    heading("Run", "changes restart it" if model else "a scenario starts a live run")
    mix = write_mix(model.setup.mix) if model else ""
    own = {OWN: "your own mix"} if mix and mix not in SCENARIOS else {}
    scenarios = {name: describe(name) for name in SCENARIOS} | own
    shown = OWN if own else mix or None
    choose("Scenario", scenarios, shown, set_scenario)
    as_typed = given if isinstance(given := session.options["scenario"], str) else mix
    entry(
        "Or your own mix",
        as_typed if own else "",
        lambda text: restart("scenario", "mix", text or "S4"),
        placeholder="classic:80, timid(2.5, 1, 2.5, 1):20",
    ).key(f"mix {mix}")  # what was typed goes once another flock is chosen
    with solara.Div(classes=["three"]):
        number_entry("Flock size", "n_sheep", "flock size")
        number_entry("Seed", "run_seed", "seed")
        entry("Window", session.settings.window, set_window)
    _choose_layout(model and model.layout, partial(restart, "layout", "layout"))
    with solara.Div(classes=["two"]):
        team = write_team(model.setup.team) if model else None
        names = {name: DOG_NAMES.get(name, name) for name in [*DOG_TYPES, team] if name}
        choose("Herded by", names, team, partial(restart, "dog", "dog"), disabled=not model)
        number_entry("Dogs", "n_dogs", "number of dogs")


def _choose_layout(current: Any, act: Callable[[Any], Any]) -> None:
    """Among those with names, the one that the command was given, and the one in use."""
    layouts: dict[str, Any] = {name: name for name in LAYOUTS}
    for key, layout in ((LAUNCHED, LAUNCH_OPTIONS.get("layout")), (OWN, current)):
        if isinstance(layout, Layout) and layout not in layouts.values():
            layouts[key] = layout
    names = {
        key: key.replace("_", " ") if key in LAYOUTS else layout.name or "your own"
        for key, layout in layouts.items()
    }
    shown = next((key for key, layout in layouts.items() if layout == current), None)
    choose("Layout", names, shown, lambda key: act(layouts[key]), disabled=current is None)
