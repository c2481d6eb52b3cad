"""The one path from positions to findings, for a live run and a recorded one alike."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray, carry_forward
from shepherdabm.core.kinds import TRAITS
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import in_time_units, read_markers, with_own
from shepherdabm.observation.measures import Measures
from shepherdabm.recognition import (
    FlockLabels,
    Recogniser,
    SheepReader,
    TeamReader,
    load_recogniser,
    recognise_flocks,
)
from shepherdabm.recognition.conduct import Conduct
from shepherdabm.recognition.evidence import CHECKS, FEWEST_STEPS, Evidence
from shepherdabm.recognition.vetting import settled, vet

POSITIONS_PER_PASS = 12_000  # keeps working memory flat, however long the tracks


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
        self._own_features = self.recogniser.find_markers([each.name for each in self.own])
        self.sheep, self.dogs = (points[:0] for points in tracks.points()[:2])

        n_kinds = len(self.recogniser.kinds)
        self._team = TeamReader(tracks, settings.body_radius, self.recogniser.of_situations)
        self._reader = SheepReader(n_sheep, self.recogniser.weights, world)
        self._measures = Measures(tracks, settings)
        self._pass = max(POSITIONS_PER_PASS // max(n_sheep, 8), 4 * settings.stride)  # frames
        self._raw = np.full((n_sheep, n_kinds + 1), np.nan)  # the classifier's latest answers
        self._flock: dict[int, FlockLabels] = {}  # of the window that was last asked for
        self._conduct: list[Conduct] = []
        self._of_frames = {
            "situation": GrowingArray((), np.int8),
            "dog": GrowingArray((), np.int8),
            "free": GrowingArray((n_sheep,), bool),
        }
        self._of_windows = {
            "probabilities": GrowingArray((n_sheep, n_kinds + 1)),
            "kind": GrowingArray((n_sheep,), np.int8),
            "traits": GrowingArray((n_sheep, 2, len(TRAITS))),
            "checks": GrowingArray((n_sheep,), CHECKS),
            "steerable": GrowingArray((n_sheep, n_kinds), np.float32),
        }

    @property
    def n_frames(self) -> int:
        return len(self.sheep)

    def update(self, sheep: Array, dogs: Array) -> None:
        """Be shown (T, N) and (T, D) points: the whole run so far, old frames included."""
        if self.own:
            self._measures.measure_own(sheep, dogs)
        self.sheep, self.dogs = sheep, dogs

    def passes(self, sheep: Array, dogs: Array) -> Iterator[int]:
        """`update`, and work out everything, giving the number of new frames after each pass.

        The markers are mostly large array operations, so a second thread can run ahead with them.
        """
        start, self.sheep, self.dogs = self.n_frames, sheep, dogs
        ends = [*range(start, len(sheep), self._pass), len(sheep)]
        windows = [slice(*pair) for pair in pairwise(map(self.settings.n_windows, ends))]
        ahead = ThreadPoolExecutor(1)
        try:
            measured = [ahead.submit(self.markers_at, some) for some in windows]
            for (start, stop), some, markers in zip(pairwise(ends), windows, measured, strict=True):
                self._measures.measure_own(sheep[:stop], dogs[:stop])
                self._read_frames(stop)
                markers.result()
                self._read_windows(some.stop)
                yield stop - start
        finally:
            ahead.shutdown(cancel_futures=True)

    @property
    def findings(self) -> Findings:
        self._read_frames(self.n_frames)
        self._read_windows(self.settings.n_windows(self.n_frames))
        rows = self._of_frames | self._of_windows
        return Findings(conduct=self._conduct, **{name: each.array for name, each in rows.items()})

    def of_frame(self, name: str, frame: int) -> Array:
        """One frame's row of one of the findings."""
        if frame >= len(self._conduct):
            self._read_frames(self.n_frames)
        return self._of_frames[name].array[frame]

    def of_window(self, name: str, window: int) -> Array:
        """One window's row of one of the findings."""
        if window >= len(self._of_windows[name]):
            self._read_windows(self.settings.n_windows(self.n_frames))
        return self._of_windows[name].array[window]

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

    def _read_frames(self, stop: int) -> None:
        for start in range(len(self._conduct), stop, self._pass):
            ends = start - 1, min(start + self._pass, stop)
            seen = self._team.see(_since(self.sheep, *ends), _since(self.dogs, *ends))
            self._conduct += seen.conduct
            for name, rows in self._of_frames.items():
                rows.reserve(self.n_frames)  # a whole recording then needs no room to grow
                rows.extend(getattr(seen, name))

    def _read_windows(self, stop: int) -> None:
        settings, recogniser = self.settings, self.recogniser
        size = -(-self._pass // settings.stride)
        for first in range(len(self._of_windows["kind"]), stop, size):
            windows = np.arange(first, min(first + size, stop))
            ends = settings.window + settings.stride * windows  # one past each one's last frame
            evidence = self._reader.see(self.sheep, self.dogs, ends)
            beliefs = self._believe(evidence, windows)
            found = {
                "probabilities": beliefs,
                "kind": recogniser.decide(beliefs, self.kinds_at(first - 1)),
                "traits": evidence.traits,
                "checks": evidence.checks,
                "steerable": evidence.steerable(len(recogniser.kinds)),
            }
            for name, rows in self._of_windows.items():
                rows.reserve(settings.n_windows(self.n_frames))
                rows.extend(found[name])

    def _believe(self, evidence: Evidence, windows: Array) -> Array:
        """(B, N, K + 1) probabilities. A sheep with no new steps keeps its last answer."""
        recogniser = self.recogniser
        fresh = (evidence.n_new > 0) & (evidence.n_reacted >= FEWEST_STEPS)
        beliefs = np.zeros((len(windows), *self._raw.shape))
        asked = fresh & ~self.is_settled(evidence)
        tenable = evidence.fit.tenable
        beliefs[..., :-1] = tenable / np.maximum(tenable.sum(axis=-1, keepdims=True), 1)
        window, sheep = asked.nonzero()
        if len(sheep):
            needed, place = np.unique(windows[window], return_inverse=True)
            markers = self.markers_at(needed)[place, sheep]
            features = evidence.features(markers, asked, recogniser.weights, self.settings.window)
            if self._own_features:
                own = self.own_markers[windows[window], sheep][:, self._own_features]
                features = np.hstack([features, own])
            beliefs[asked] = self.classify(features)
        beliefs = carry_forward(beliefs, fresh, self._raw)
        self._raw = beliefs[-1]
        return vet(beliefs, evidence, recogniser) if recogniser.is_vetted else beliefs

    def is_settled(self, evidence: Evidence) -> Array:
        """(B, N) sheep whose steps have made the classifier, and so its markers, needless."""
        return settled(evidence, self.recogniser) & self.recogniser.is_vetted

    def classify(self, features: Array) -> Array:
        """Training overrides this and `is_settled`, to collect the very features that are classified."""
        return self.recogniser.probabilities(features)


def _since(points: Array, start: int, stop: int) -> Array:
    """`points[start:stop]`, in which frames before the first are missing."""
    if start >= 0:
        return points[start:stop]
    return np.concatenate([np.full((-start, *points.shape[1:]), np.nan), points[:stop]])
