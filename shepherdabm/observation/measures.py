"""The markers of a run's windows, each worked out when it is first needed, and then kept."""

from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray, to_xy
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import MARKERS, Window, sliding_markers


class Measures:
    """Is given the whole run so far, as (T, N) and (T, D) points, with every question."""

    def __init__(self, tracks: Tracks, settings: Settings) -> None:
        self._settings, self._own = settings, settings.markers or ()
        self._goal, self._dt, self._n_dogs = tracks.points()[2], tracks.dt, tracks.n_dogs
        self._built_in = GrowingArray((tracks.n_sheep, len(MARKERS)))
        self._done = GrowingArray((), bool)
        self.own = GrowingArray((tracks.n_sheep, len(self._own)))  # in the tracks' units

    def built_in(self, sheep: Array, dogs: Array, windows: Any) -> Array:
        """(..., N, 42) for any index into the windows, with one frame as the unit of time."""
        n_windows = self._settings.n_windows(len(sheep))
        self._built_in.grow_to(n_windows)
        self._done.grow_to(n_windows)
        if not self._done.array[windows].all():
            wanted = np.zeros(n_windows, bool)
            wanted[windows] = True
            new = np.flatnonzero(wanted & ~self._done.array)
            self._built_in.fill(new, sliding_markers(sheep, dogs, self._goal, self._settings, new))
            self._done.fill(new, True)
        return self._built_in.array[windows]

    def measure_own(self, sheep: Array, dogs: Array) -> None:
        """The user's markers are measured in every window, in order, so that a fault shows at once."""
        settings, n_windows = self._settings, self._settings.n_windows(len(sheep))
        for place in range(len(self.own), n_windows) if self._own else ():
            frames = slice(place * settings.stride, place * settings.stride + settings.window)
            goal = complex(np.nan, np.nan) if self._goal is None else self._goal
            *xy, goal_xy = map(to_xy, (sheep[frames], dogs[frames, : self._n_dogs], np.array(goal)))
            window = Window(xy[0], xy[1], goal_xy.reshape(2), self._dt, frames.stop - 1)
            self.own.append(np.transpose([each.measure(window) for each in self._own]))
