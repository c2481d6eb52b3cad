"""The page's layout."""

from typing import Any

import solara
from solara import v

from shepherdabm.app import LAUNCH_OPTIONS
from shepherdabm.app.bench import Bench
from shepherdabm.app.controls import DogControls, RunControls, SheepControls
from shepherdabm.app.widgets import STATIC

WELCOME = (
    "A dog herds sheep of hidden types, and an observer that sees only positions works out what "
    "is going on. Click a sheep, drag its dog repulsion, and watch the observer notice."
)
STYLE = (STATIC / "page.css").read_text("utf-8")


@solara.component
def Message(bench: Bench) -> None:
    text, refusal = bench.message.value
    classes = "message" + " refusal" * refusal + " news" * bool(text)
    v.Html(
        tag="div",
        class_=classes,
        children=[text or WELCOME],
        attributes={"role": "status", "title": text},
    )


@solara.component
def Page() -> None:
    bench = solara.use_memo(lambda: Bench(**LAUNCH_OPTIONS), [])
    solara.use_effect(lambda: bench.close, [])
    solara.Title("shepherdabm")
    solara.Style(STYLE)
    with solara.Div(classes=["bench"]):
        with v.Html(tag="header"):
            v.Html(tag="h1", children=["shepherdabm"])
            Message(bench)
            solara.Div(children=[bench.files])
        SideBar(bench)
        with solara.Div(classes=["stage"]):
            solara.Div(classes=["card", "holder"], children=[bench.field])
            solara.Div(classes=["card", "holder"], children=[bench.player])
        solara.Div(classes=["card", "holder"], children=[bench.panels])


@solara.component
def SideBar(bench: Bench) -> None:
    with solara.Div(classes=["card", "controls"]):
        for place, controls in enumerate((SheepControls, DogControls)):
            controls(bench).key(f"{place} {bench.run.value}")  # they start afresh with each run
        RunControls(bench, bench.run.value)


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's own, which adds an app bar and margins."""
    solara.Div(children=list(children))
