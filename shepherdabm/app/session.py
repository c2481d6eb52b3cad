"""One browser's run, live or replayed, and where in it the user is looking."""

from dataclasses import replace
from itertools import accumulate
from math import inf
from time import perf_counter
from typing import Any

from shepherdabm.app.activity import Activity
from shepherdabm.app.labels import LabelKeeper, Labels
from shepherdabm.app.totals import RunningTotals
from shepherdabm.app.whole import WholeRecording
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.settings import Settings
from shepherdabm.core.truth import Change, Truth
from shepherdabm.experiments.runs import snapshot
from shepherdabm.herding import Sheep, ShepherdModel
from shepherdabm.markers import read_markers
from shepherdabm.observation import Analysis, Moment, Report
from shepherdabm.storage.saved import SavedRun

OPENING: dict[str, Any] = {
    "scenario": "S4",
    "n_sheep": 20,
    "layout": "paddock",
    "dog": "Dog",
    "n_dogs": 1,
    "run_seed": 11,
    "window": 20,
}
PATIENCE = 0.02  # seconds of playing, after which the page is answered with what there is


class Session:
    """Whatever refuses its input raises InputError and leaves the run as it was."""

    model: ShepherdModel | None  # None while a file is replayed
    saved: SavedRun
    rebuilding: tuple[int, int] | None  # the last step and the frame that `rebuild` is to reach

    def __init__(self, model: ShepherdModel | None = None, **options: Any) -> None:
        """It begins with a new run, or else at the newest step of `model`."""
        self.options = OPENING | options
        self.run = 0  # counts the runs shown, so that the page can tell a new one
        self.colour_by, self.tab = "recognised", "flock"
        self.activity = Activity()
        self._begin_live(model or self.make_model(self.options))
        self.seek(self.last)

    def make_model(self, options: dict[str, Any]) -> ShepherdModel:
        return ShepherdModel(**options)

    def restart(self, **options: Any) -> None:
        """Simulate afresh, with some parameters changed."""
        self._begin_live(self.make_model(self.options | options))
        self.options |= options

    def resume(self, options: dict[str, Any], changes: list[Change], last: int, frame: int) -> None:
        """Start an earlier run again. `rebuild` takes it on to step `last`, and back to `frame`."""
        model = self.make_model(self.options | options)
        Range(0, model.max_steps).check("the step", last)
        model.setup.check_size(max(last, 1))
        agents = {each.label: each for each in (*model.sheep, *model.dogs, model.observer)}
        for step, target, name, value in changes:
            Range(0, last).check("a change's step", step)
            if target not in agents:
                raise InputError(f"a change is for {target}, which this run does not have")
            valid = agents[target].parameters
            valid[Choice(valid).check("a change's name", name)].check(name, value)
        model.schedule_changes(changes)
        self.options |= options
        self._begin_live(model)
        self.rebuilding = last, frame

    def rebuild(self, seconds: float) -> None:
        """A slice of that work. The browser asks for each, so it can be stopped like any run."""
        deadline = perf_counter() + seconds
        while self.rebuilding:
            last, frame = self.rebuilding
            self.advance(last - self.frame, playing=True)
            if self.last == last or self.ended:
                self.rebuilding = None
                self.seek(frame)
            if perf_counter() >= deadline:
                break

    def set_window(self, window: Any) -> None:
        """A live run starts afresh. An opened one is observed again, and stays at its frame."""
        if self.model:
            self.restart(window=window)
            return
        frame, changed = self.frame, {"window": window, "eta": self.settings.eta}
        self.replay(replace(self.saved, settings=self.saved.settings | changed))
        self.seek(frame)

    def replay(self, saved: SavedRun) -> None:
        """With the page's own markers too, which replace saved values of the same name."""
        kept = read_markers(saved.settings.get("markers") or None)
        own = {each.name: each for each in (*kept, *read_markers(self.options.get("markers")))}
        settings = Settings.named(saved.settings | {"markers": own})
        analysis = Analysis(saved.tracks, settings)
        with self.activity.doing("Observing") as done:
            for n_frames in accumulate(analysis.passes(*saved.tracks.points()[:2])):
                done(n_frames / saved.tracks.n_frames)
            self._begin(None, saved, analysis)

    def _begin_live(self, model: ShepherdModel) -> None:
        self._begin(model, snapshot(model), model.observer.analysis)

    def _begin(self, model: ShepherdModel | None, saved: SavedRun, analysis: Analysis) -> None:
        self.model, self.saved, self.analysis = model, saved, analysis
        self.settings, self.totals = analysis.settings, RunningTotals(analysis)
        self.run, self.frame = self.run + 1, 0
        self.selected: int | None = None
        self.rebuilding = None
        self.whole = WholeRecording(analysis, saved.tracks, self.activity)
        self._label_keeper, self.log_pages = LabelKeeper(), 1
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
    def labels(self) -> Labels:
        return self._label_keeper.at(self.moment, self.truth)

    @property
    def ended(self) -> bool:
        return self.frame == self.last and not (self.model and self.model.running)

    def advance(self, steps: int, *, playing: bool = False) -> None:
        """Move through what has happened, and simulate beyond it."""
        wanted, deadline = self.frame + steps, perf_counter() + (PATIENCE if playing else inf)
        model = self.model
        while model and model.running and model.tick < wanted and perf_counter() < deadline:
            model.step()
            if model.tick - self.last >= self.settings.stride:  # so its time counts too
                self._catch_up()
        self.follow_model()
        self.seek(wanted)

    def stop(self) -> None:
        """End a live run where it is. It can still be looked at and downloaded."""
        if self.model:
            self.model.running, self.rebuilding = False, None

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
        if self.rebuilding:
            raise InputError("the run is still on its way back")
        for agent in agents:
            for name, value in values.items():
                setattr(agent, name, value)
        self._catch_up()
        self.seek(self.last)

    def set_eta(self, eta: float) -> None:
        self.settings = replace(self.settings, eta=eta)
        if self.model:
            self.model.observer.eta = eta
            self._catch_up()

    def keep(self) -> tuple[SavedRun, Report]:
        self._catch_up()  # which fails again if a marker has ended the run
        saved = snapshot(self.model) if self.model else self.saved
        saved = replace(saved, settings=dict(vars(self.settings)))
        return saved, Report(self.analysis, saved.tracks, self.settings)

    def follow_model(self) -> None:
        """Take in its new steps. In a notebook, a cell may have made some."""
        if self.model and self.model.tick != self._tick_seen:
            self._catch_up()

    def _catch_up(self) -> None:
        if self.model:
            self._tick_seen: int = self.model.tick
            self.analysis = self.model.observer.analysis
            if self.settings.eta != self.model.eta:
                self.settings = replace(self.settings, eta=self.model.eta)
        self.truth: Truth | None = self.model.truth if self.model else self.saved.truth
        self.totals.update(self.truth)
