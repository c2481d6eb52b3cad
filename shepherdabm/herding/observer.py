"""The passive agent that watches a run."""

import gc
import weakref
from dataclasses import fields, replace
from typing import Any, ClassVar

from shepherdabm.arrays import Array, Rows, to_xy
from shepherdabm.checks import Choice, InputError, Range
from shepherdabm.herding.member import Member
from shepherdabm.kinds import KINDS, Weights
from shepherdabm.observation import Analysis, Labels, Report
from shepherdabm.settings import ETA, Settings
from shepherdabm.tracks import Tracks
from shepherdabm.truth import OBSERVER
from shepherdabm.world import World

MAX_BACKLOG = 20_000  # positions that may wait unread; many windows to a pass are quicker
SPARE_BYTES = 50_000_000


class _Ledger:
    """Frees the runs that nobody holds any more, once they add up.

    A Mesa model refers to itself, so only the garbage collector can free it. The collector counts
    objects, not bytes, and would let a batch fill gigabytes before it looked.
    """

    def __init__(self) -> None:
        self._observers: list[weakref.ref[Observer]] = []
        self._limit = SPARE_BYTES

    def admit(self, observer: "Observer") -> None:
        if self._held() > self._limit:
            gc.collect()
            self._limit = SPARE_BYTES + 2 * self._held()
        self._observers.append(weakref.ref(observer))

    def _held(self) -> int:
        alive = [observer for reference in self._observers if (observer := reference())]
        self._observers = [*map(weakref.ref, alive)]
        return sum(observer.nbytes + 100_000 for observer in alive)  # and about that in agents


_LEDGER = _Ledger()


class Observer(Member):
    """Records positions at every step and recognises what it can from them.

    It is shown positions and nothing else. Whatever is read from it is up to date.
    """

    position = None  # it stands nowhere, but an agent reporter asks every agent
    eta: float  # the share of the interaction that the attention points hold
    settings: Settings
    goal: complex
    world: World

    parameters: ClassVar[dict[str, Range | Choice]] = {"eta": ETA}
    fixed = Member.fixed | {"settings", "goal", "world", *(spec.name for spec in fields(Settings))}

    def __init__(self, model: Any, goal: complex, settings: Settings, observed: bool) -> None:
        super().__init__(model, eta=settings.eta, settings=settings, goal=goal, world=model.world)
        n_sheep = model.parameters.n_sheep
        self._sheep, self._dog = Rows((n_sheep,), complex), Rows((), complex)
        self._patience = MAX_BACKLOG // n_sheep
        start = Tracks(to_xy(model.flock.position[None]), None, (goal.real, goal.imag))
        self._analysis = Analysis(replace(start, world=self.world), settings) if observed else None
        _LEDGER.admit(self)

    def see(self, sheep: Array, dog: complex) -> None:
        """Record one frame."""
        self._sheep.append(sheep)
        self._dog.append(dog)
        if self._analysis and len(self._dog) - self._analysis.n_frames > self._patience:
            self._analysis.update(self._sheep.array, self._dog.array)

    @property
    def nbytes(self) -> int:
        return self._sheep.nbytes + (self._analysis.nbytes if self._analysis else 0)

    @property
    def tracks(self) -> Tracks:
        goal = self.goal.real, self.goal.imag
        return Tracks(to_xy(self._sheep.array), to_xy(self._dog.array), goal, world=self.world)

    @property
    def analysis(self) -> Analysis:
        """Everything worked out so far, as arrays."""
        if self._analysis is None:
            raise InputError("this run has observed=False; use observe(model.tracks) to observe it")
        self._analysis.update(self._sheep.array, self._dog.array)
        return self._analysis

    @property
    def known_kinds(self) -> dict[str, Weights]:
        """The types that it can name."""
        return self._analysis.recogniser.kinds if self._analysis else KINDS

    def on_change(self, name: str, value: float) -> None:
        self.__dict__["settings"] = replace(self.settings, eta=value)
        self.model.log_change(OBSERVER, name, value)

    def labels(self) -> Labels:
        """What it recognises now. Much quicker than a Report."""
        return self.analysis.labels()

    def report(self) -> Report:
        """Tables of the whole run so far."""
        return Report(self.analysis, self.tracks, self.settings)
