"""One browser's run, live or replayed, and where in it the user is looking."""

from dataclasses import replace
from math import inf
from time import perf_counter
from typing import Any

from shepherdabm.app.totals import RunningTotals
from shepherdabm.app.whole import WholeRecording
from shepherdabm.core.checks import InputError
from shepherdabm.core.settings import Settings
from shepherdabm.core.truth import Truth
from shepherdabm.experiments.runs import snapshot
from shepherdabm.herding import Sheep, ShepherdModel
from shepherdabm.markers import read_markers
from shepherdabm.observation import Analysis, Moment, Report
from shepherdabm.storage.saved import SavedRun

OPENING: dict[str, Any] = {
    "scenario": "S4",
    "n_sheep": 20,
    "layout": "paddock",
    "n_dogs": 1,
    "run_seed": 11,
    "window": 20,
}
PATIENCE = 0.02  # seconds of playing, after which the page is answered with what there is


class Session:
    """Whatever refuses its input raises InputError and leaves the run as it was."""

    model: ShepherdModel | None  # None while a file is replayed
    saved: SavedRun

    def __init__(self, **options: Any) -> None:
        self.options = OPENING | options
        self.run = 0  # counts the runs shown, so that the page can tell a new one
        self.colour_by, self.tab = "recognised", "flock"
        self.restart()

    def restart(self, **options: Any) -> None:
        """Simulate afresh, with some parameters changed."""
        model = ShepherdModel(**self.options | options)
        self.options |= options
        self._begin(model, snapshot(model), model.observer.analysis)

    def replay(self, saved: SavedRun) -> None:
        """With the page's own markers too, which replace saved values of the same name."""
        kept = read_markers(saved.settings.get("markers") or None)
        own = {each.name: each for each in (*kept, *read_markers(self.options.get("markers")))}
        settings = Settings.named(saved.settings | {"markers": own})
        analysis = Analysis(saved.tracks, settings)
        analysis.update(*saved.tracks.points()[:2])
        self._begin(None, saved, analysis)

    def _begin(self, model: ShepherdModel | None, saved: SavedRun, analysis: Analysis) -> None:
        self.model, self.saved, self.analysis = model, saved, analysis
        self.settings, self.totals = analysis.settings, RunningTotals(analysis)
        self.run, self.frame = self.run + 1, 0
        self.selected: int | None = None
        self.whole, self.log_pages = WholeRecording(analysis, saved.tracks), 1
        if self.colour_by not in self.colourings():
            self.colour_by = self.colourings()[0]
        self._catch_up()

    def colourings(self) -> list[str]:
        """What there is to colour by, besides the markers."""
        offered = {"recognised": self.analysis.world, "true": self.saved.truth, "share": True}
        return [name for name, basis in offered.items() if basis]

    @property
    def last(self) -> int:
        return self.analysis.n_frames - 1

    @property
    def moment(self) -> Moment:
        """What the observer knew at the frame in view."""
        return Moment(self.analysis, self.frame, self.settings.eta)

    @property
    def ended(self) -> bool:
        return self.frame == self.last and not (self.model and self.model.running)

    def advance(self, steps: int, *, playing: bool = False) -> None:
        """Move through what has happened, and simulate beyond it."""
        wanted, deadline = self.frame + steps, perf_counter() + (PATIENCE if playing else inf)
        while (
            self.model and self.model.running and self.last < wanted and perf_counter() < deadline
        ):
            for _ in range(min(wanted - self.last, self.settings.stride)):
                self.model.step()
            self._catch_up()
        self.seek(wanted)

    def stop(self) -> None:
        """End a live run where it is. It can still be looked at and downloaded."""
        if self.model:
            self.model.running = False

    def seek(self, frame: int) -> None:
        self.frame = min(max(frame, 0), self.last)

    def members(self, target: int | str) -> list[Sheep]:
        """One sheep by its place, or all that were born as a type."""
        sheep = self.model.sheep if self.model else []
        return [each for each in sheep if target in (each.index, each.kind)]

    def change(self, agents: list[Any], **values: Any) -> None:
        """Set live parameters. They act on the newest step, so the view goes there."""
        if not (self.model and self.model.running):
            raise InputError(
                "this run is over; press Reset, or pick a scenario, to change a live one"
            )
        for agent in agents:
            for name, value in values.items():
                setattr(agent, name, value)
        self._catch_up()
        self.seek(self.last)

    def set_eta(self, eta: float) -> None:
        self.settings = replace(self.settings, eta=eta)
        self.options["eta"] = eta
        if self.model:
            self.model.observer.eta = eta
            self._catch_up()

    def keep(self) -> tuple[SavedRun, Report]:
        self._catch_up()  # which fails again if a marker has ended the run
        saved = snapshot(self.model) if self.model else self.saved
        saved = replace(saved, settings=dict(vars(self.settings)))
        return saved, Report(self.analysis, saved.tracks, self.settings)

    def true_kinds(self) -> list[str] | None:
        return self.truth.kinds_at(self.frame).tolist() if self.truth else None

    def mislabelled(self) -> list[int]:
        if self.truth is None:
            return []
        kinds = self.analysis.recogniser.kinds
        return self.truth.mislabelled(self.moment.kinds, self.frame, kinds).tolist()

    def _catch_up(self) -> None:
        if self.model:
            self.analysis = self.model.observer.analysis
        self.truth: Truth | None = self.model.truth if self.model else self.saved.truth
        self.totals.update(self.truth)
