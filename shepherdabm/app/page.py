"""The page's layout."""

from typing import Any

import solara

from shepherdabm.app import views
from shepherdabm.app.session import Session
from shepherdabm.app.widgets import STATIC, Field, Panels, Player
from shepherdabm.checks import InputError
from shepherdabm.kinds import SCENARIOS


class Bench:
    """Joins a session to the widgets that show it."""

    def __init__(self) -> None:
        self.session = Session()
        self.field = Field(colourings=[("true", "true type")])
        self.player, self.panels = Player(), Panels(markers=views.MARKER_WORDS)
        self.player.on_msg(self._obey)
        self.show()

    def show(self) -> None:
        self.field.view = views.field_view(self.session)
        self.player.view = views.player_view(self.session)
        self.panels.view = views.panels_view(self.session)

    def _obey(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        match message:
            case {"do": "advance", "steps": int(steps)}:
                self.session.advance(steps)
            case {"do": "seek", "frame": int(frame)}:
                self.session.seek(frame)
            case {"do": "reset"}:
                self.session.reset()
        self.show()
        widget.send({})


@solara.component
def Page() -> None:
    bench = solara.use_memo(Bench, [])
    problem = solara.use_reactive("")

    def restart(**options: Any) -> None:
        try:
            bench.session.reset(**options)
            bench.show()
            problem.set("")
        except InputError as error:
            problem.set(str(error))

    solara.Title("shepherdabm")
    solara.Style((STATIC / "page.css").read_text("utf-8"))
    options = bench.session.options
    with solara.Div(classes=["bench"]):
        solara.v.Html(tag="header", children=[solara.v.Html(tag="h1", children=["shepherdabm"])])
        with solara.Div(classes=["card", "controls"]):
            solara.Select(
                "Scenario", [*SCENARIOS], options["scenario"], lambda s: restart(scenario=s)
            )
            solara.InputInt("Seed", options["run_seed"], lambda seed: restart(run_seed=seed))
            solara.Text(problem.value)
        with solara.Div(classes=["stage"]):
            solara.Div(classes=["card", "holder"], children=[bench.field])
            solara.Div(classes=["card", "holder"], children=[bench.player])
        solara.Div(classes=["card", "holder"], children=[bench.panels])


@solara.component
def Layout(children: Any = ()) -> None:
    """In place of Solara's own, which adds an app bar and margins."""
    solara.Div(children=list(children))
