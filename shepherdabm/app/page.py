"""The page's layout."""

import solara
from solara import v

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.app.controller import Controller
from shepherdabm.app.controls import DogControls, RunControls, SheepControls
from shepherdabm.app.widgets import STATIC

WELCOME = (
    "A dog herds sheep of hidden types, and an observer that sees only positions works out what "
    "is going on. Click a sheep, drag its dog repulsion, and watch the observer notice."
)
STYLE = "".join((STATIC / f"{name}.css").read_text("utf-8") for name in ("page", "dialogs", "tray"))


@solara.component
def Message(controller: Controller) -> None:
    text, refusal = controller.message.value
    classes = "message refusal news" if refusal else "message news" if text else "message"
    v.Html(
        tag="div",
        class_=classes,
        children=[text or WELCOME],
        attributes={"role": "status", "title": text},
    )


@solara.component
def Page() -> None:
    controller = solara.use_memo(lambda: Controller(**LAUNCH_OPTIONS), [])
    solara.use_effect(lambda: controller.close, [])
    solara.Title("shepherdabm")
    solara.Style(STYLE)
    Workspace(controller)


@solara.component
def Workspace(controller: Controller) -> None:
    with solara.Div(classes=["bench"]):
        with v.Html(tag="header"):
            v.Html(tag="h1", children=["shepherdabm"])
            Message(controller)
            solara.Div(children=[controller.keeper])
            solara.Div(children=[controller.files, controller.busy])
        SideBar(controller)
        with solara.Div(classes=["stage"]):
            solara.Div(classes=["card", "holder"], children=[controller.field])
            solara.Div(classes=["card", "holder"], children=[controller.player])
        solara.Div(classes=["card", "holder"], children=[controller.panels])


@solara.component
def SideBar(controller: Controller) -> None:
    with solara.Div(classes=["card", "controls"]):
        for controls in (SheepControls, DogControls, RunControls):
            controls(controller, controller.revision.value)
