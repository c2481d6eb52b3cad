"""The model's observer, for a flock that has no model."""

import numpy as np

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.tracks import Tracks
from shepherdabm.herding.history import Positions
from shepherdabm.herding.setup import Setup
from shepherdabm.observation import Analysis, Moment
from shepherdabm.tactics import Belief


class Watcher:
    """Is shown one run's positions, a frame at a time."""

    def __init__(self, setup: Setup, sheep: Array, dogs: Array) -> None:
        first = Tracks(to_xy(sheep[None]), to_xy(dogs[None]), setup.layout.goal, world=setup.world)
        self._analysis, self._settings = Analysis(first, setup.settings), setup.settings
        self._positions, self._frame = Positions(len(sheep), len(dogs)), -1
        self.see(sheep, dogs)

    def see(self, sheep: Array, dogs: Array) -> None:
        self._positions.latest.append((sheep.copy(), dogs.copy()))
        self._frame += 1
        n_windows = self._settings.n_windows
        if n_windows(self._frame + 1) > n_windows(self._frame):  # only then can the belief change
            self._analysis.update(*self._positions.arrays())

    def belief(self, penned: Array) -> Belief:
        moment = Moment(self._analysis, self._frame, self._settings.eta)
        return Belief.at(moment, np.flatnonzero(~penned))
