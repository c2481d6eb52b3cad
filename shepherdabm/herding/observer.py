"""The passive agent that watches a run."""

import gc
import weakref
from dataclasses import replace
from typing import TYPE_CHECKING

import mesa

from shepherdabm.arrays import Array, Rows, to_xy
from shepherdabm.checks import InputError
from shepherdabm.kinds import KINDS, Weights
from shepherdabm.observation import Analysis, Labels, Report
from shepherdabm.settings import Settings
from shepherdabm.tracks import Tracks
from shepherdabm.truth import OBSERVER

if TYPE_CHECKING:
    from shepherdabm.herding.model import ShepherdModel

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


class Observer(mesa.Agent):
    """Records positions at every step and recognises what it can from them.

    It is shown positions and nothing else. Whatever is read from it is up to date.
    """

    model: "ShepherdModel"
    position = None  # it stands nowhere, but an agent reporter asks every agent

    def __init__(
        self, model: "ShepherdModel", goal: complex, settings: Settings, observed: bool
    ) -> None:
        super().__init__(model)
        n_sheep = model.parameters.n_sheep
        self.settings, self.goal, self.world = settings, goal, model.world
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

    @property
    def eta(self) -> float:
        """The share of the interaction that the attention points hold. It can be set any time."""
        return self.settings.eta

    @eta.setter
    def eta(self, value: float) -> None:
        self.settings = replace(self.settings, eta=value)
        self.model.log_change(OBSERVER, "eta", self.settings.eta)

    def labels(self) -> Labels:
        """What it recognises now. Much quicker than a Report."""
        return self.analysis.labels()

    def report(self) -> Report:
        """Tables of the whole run so far."""
        return Report(self.analysis, self.tracks, self.settings)
