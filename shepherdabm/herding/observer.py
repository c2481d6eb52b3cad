"""The passive agent that watches a run."""

from dataclasses import fields, replace
from typing import Any, ClassVar

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.settings import ETA, Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import OBSERVER
from shepherdabm.core.world import World
from shepherdabm.herding.history import Positions
from shepherdabm.herding.member import Member
from shepherdabm.observation import Analysis, Moment, Report
from shepherdabm.tactics import Belief

MOST_WAITING = 20_000  # positions


class Observer(Member):
    """Recognises what it can from the positions so far, and is shown nothing else.

    Frames wait until something is read, because many at once are quicker. Whatever is read from
    it is up to date.
    """

    eta: float  # the share of the interaction that the attention points hold
    settings: Settings
    goal: complex
    world: World

    parameters: ClassVar[dict[str, Range | Choice]] = {"eta": ETA}
    fixed = Member.fixed | {"settings", "goal", "world", *(spec.name for spec in fields(Settings))}

    def __init__(self, model: Any, positions: Positions) -> None:
        setup = model.setup
        given = {"settings": setup.settings, "goal": setup.goal, "world": setup.world}
        super().__init__(model, label=OBSERVER, eta=setup.settings.eta, **given)
        self._positions, self._observed = positions, setup.observed
        self._n_worked = 0  # frames
        self._analysis = Analysis(self.tracks, self.settings) if setup.observed else None

    def on_change(self, name: str, value: float) -> None:
        self.__dict__["settings"] = replace(self.settings, eta=value)

    @property
    def tracks(self) -> Tracks:
        sheep, dogs = map(to_xy, self._positions.arrays())
        return Tracks(sheep, dogs, (self.goal.real, self.goal.imag), world=self.world)

    @property
    def analysis(self) -> Analysis:
        """Of every frame so far, as arrays."""
        if not self._observed:
            raise InputError("this run has observed=False; use observe(model.tracks) to observe it")
        return self._up_to_date()

    def labels(self) -> Moment:
        """What it recognises now. Much quicker than a Report."""
        return Moment(self.analysis, self.model.tick, self.eta)

    def report(self) -> Report:
        """Tables of the whole run so far."""
        return Report(self.analysis, self.tracks, self.settings)

    def belief(self, sheep: Array) -> Belief:
        """What it tells a dog of some sheep. A run must not depend on whether it is observed."""
        return Belief.at(Moment(self._up_to_date(), self.model.tick, self.eta), sheep)

    def keep_up(self) -> None:
        """Work off the frames that wait, if they are many, so that no reader waits for long."""
        n_frames = self.model.tick + 1
        if self._observed and (n_frames - self._n_worked) * self.model.n_sheep > MOST_WAITING:
            self._up_to_date().catch_up()
            self._n_worked = n_frames

    def _up_to_date(self) -> Analysis:
        if self._analysis is None:
            self._analysis = Analysis(self.tracks, self.settings)
        self._analysis.update(*self._positions.arrays())
        return self._analysis
