"""The one path from positions to findings, for a live run and a recorded one alike."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import in_time_units, read_markers, with_own
from shepherdabm.observation.logs import FrameLog, SheepLog, frames_per_pass
from shepherdabm.observation.measures import Measures
from shepherdabm.recognition import (
    FlockLabels,
    Recogniser,
    load_recogniser,
    recognise_flocks,
)
from shepherdabm.recognition.conduct import Conduct


class Findings(NamedTuple):
    """For T frames, or for B windows of N sheep. No row depends on a later frame."""

    situation: Array  # (T,) places in SITUATIONS
    dog: Array  # (T,) the first dog that is in that situation
    conduct: Sequence[Conduct]  # (T or more,) what was measured of that dog
    free: Array  # (T, N) present and not penned
    probabilities: Array  # (B, N, K + 1) of each type and of "unfamiliar"; NaN before any evidence
    kind: Array  # (B, N) places in the recogniser's labels
    traits: Array  # (B, N, 2, 4) values and standard errors, with one frame as the unit of time
    checks: Array  # (B, N) records of CHECKS
    steerable: Array  # (B, N, K) share of the recent steps whose direction each type could take

    @property
    def n_reacted(self) -> Array:
        """(B, N) steps of evidence so far."""
        return self.checks["n_reacted"]


class Analysis:
    """Follows one run. Feeding it a frame at a time or all at once gives the same findings.

    It has three parts: the frames' situations, the windows' sheep, and the windows' markers. Each
    is worked out only when something of it is read.
    """

    def __init__(self, tracks: Tracks, settings: Settings) -> None:
        """Of `tracks` it reads all but the positions, which come through `update`."""
        n_sheep, goal, world = tracks.n_sheep, tracks.points()[2], tracks.world
        self.own = read_markers(settings.markers)
        self.markers = with_own(self.own)  # the table of the 42 and the user's own
        settings = replace(settings.in_frames(tracks), markers=self.own or None)
        settings.check_flock(n_sheep)
        settings.check_frames(n_sheep, tracks.n_frames)
        self.dt, self.units, self.dog_names = tracks.dt, tracks.units, tracks.names[n_sheep:]
        self.n_sheep, self.goal, self.world, self.settings = n_sheep, goal, world, settings
        self.recogniser: Recogniser = load_recogniser(settings.recogniser)
        self.recogniser.check_window(settings.window)
        self.sheep, self.dogs = (points[:0] for points in tracks.points()[:2])

        self._measures = Measures(tracks, settings)
        self._new_frame_log = partial(FrameLog, tracks, settings, self.recogniser)
        self._new_sheep_log = partial(SheepLog, tracks, settings, self.recogniser, self._measures)
        self._frame_log, self._sheep_log = self._new_frame_log(), self._new_sheep_log()
        self._flock: dict[int, FlockLabels] = {}  # of the window that was last asked for

    @property
    def n_frames(self) -> int:
        return len(self.sheep)

    def update(self, sheep: Array, dogs: Array) -> None:
        """Be shown (T, N) and (T, D) points: the whole run so far, old frames included."""
        if self.own:
            self._measures.measure_own(sheep, dogs)
        self.sheep, self.dogs = sheep, dogs

    def passes(self, sheep: Array, dogs: Array) -> Iterator[int]:
        """`update`, and work out everything, giving the number of frames after each pass.

        The markers are mostly large array operations, so a second thread can run ahead with them.
        """
        self.sheep, self.dogs = sheep, dogs
        ends = [*range(0, len(sheep), frames_per_pass(self.n_sheep, self.settings)), len(sheep)]
        windows = [slice(*pair) for pair in pairwise(map(self.settings.n_windows, ends))]
        ahead = ThreadPoolExecutor(1)
        try:
            measured = [ahead.submit(self.markers_at, some) for some in windows]
            for (start, stop), some, markers in zip(pairwise(ends), windows, measured, strict=True):
                self._measures.measure_own(sheep[:stop], dogs[:stop])
                self._read_frames(stop)
                markers.result()  # after which this thread only reads those windows
                self._read_windows(some.stop)
                yield stop - start
        finally:
            ahead.shutdown(cancel_futures=True)

    def catch_up(self) -> None:
        """Work out the situations and the sheep."""
        self._read_frames(self.n_frames)
        self._read_windows(self.settings.n_windows(self.n_frames))

    @property
    def findings(self) -> Findings:
        self.catch_up()
        rows = self._frame_log.rows | self._sheep_log.rows
        arrays = {name: each.array for name, each in rows.items()}
        return Findings(conduct=self._frame_log.conduct, **arrays)

    def of_frame(self, name: str, frame: int) -> Array:
        """One frame's row of one of the findings."""
        if frame >= len(self._frame_log):
            self._read_frames(self.n_frames)
        return self._frame_log.rows[name].array[frame]

    def of_window(self, name: str, window: int) -> Array:
        """One window's row of one of the findings."""
        if window >= len(self._sheep_log):
            self._read_windows(self.settings.n_windows(self.n_frames))
        return self._sheep_log.rows[name].array[window]

    def kinds_at(self, window: int) -> Array:
        """(N,) places in the recogniser's labels. Before the first window, -1, all are unknown."""
        unknown = len(self.recogniser.labels) - 1
        return self.of_window("kind", window) if window >= 0 else np.full(self.n_sheep, unknown)

    def flock_at(self, window: int) -> FlockLabels:
        """Of one window, from 0, which several frames in a row will ask for."""
        if window not in self._flock:
            beliefs, traits = (
                self.of_window(name, window)[None] for name in ("probabilities", "traits")
            )
            self._flock = {window: recognise_flocks(beliefs, tuple(self.recogniser.kinds), traits)}
        return self._flock[window]

    def markers_at(self, windows: Any = slice(None)) -> Array:
        """(..., N, 42) markers in some windows, with one frame as the unit of time."""
        return self._measures.built_in(self.sheep, self.dogs, windows)

    @property
    def own_markers(self) -> Array:
        """(B, N, M) the user's, in the tracks' units."""
        return self._measures.own.array

    def marker_values(self, windows: Any = slice(None)) -> Array:
        """(..., N, markers) values in some windows, in the order of `markers` and the tracks' units."""
        built_in = in_time_units(self.markers_at(windows), self.dt)
        if not self.own:
            return built_in
        return np.concatenate([built_in, self.own_markers[windows]], axis=-1)

    def feature_rows(self) -> Iterator[tuple[Array, Array, Array]]:
        """For training: rows of the classifier's features, with each one's window and sheep."""
        log, run = self._new_sheep_log(), (self.sheep, self.dogs)
        for windows, evidence in log.evidence(*run, self.settings.n_windows(self.n_frames)):
            at, sheep = evidence.fresh.nonzero()
            if len(at):
                yield log.features(*run, windows, evidence, evidence.fresh), windows[at], sheep

    # A log that is stopped halfway, as by Ctrl-C, is out of step with its reader, so it starts again.

    def _read_frames(self, stop: int) -> None:
        try:
            self._frame_log.read(self.sheep, self.dogs, stop)
        except BaseException:
            self._frame_log = self._new_frame_log()
            raise

    def _read_windows(self, stop: int) -> None:
        try:
            self._sheep_log.read(self.sheep, self.dogs, stop)
        except BaseException:
            self._sheep_log = self._new_sheep_log()
            raise
