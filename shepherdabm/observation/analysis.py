"""The one path from positions to findings, for a live run and a recorded one alike."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray, carry_forward, chunks, to_xy
from shepherdabm.core.kinds import TRAITS
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import (
    MARKERS,
    SHAPE,
    Window,
    flock_shape,
    in_time_units,
    read_markers,
    sliding_markers,
    with_own,
)
from shepherdabm.recognition import (
    Recogniser,
    SheepReader,
    TeamReader,
    load_recogniser,
)
from shepherdabm.recognition.sheep import CHECKS, FEWEST_STEPS, Past, sheep_features
from shepherdabm.recognition.situations import CONDUCT
from shepherdabm.recognition.vetting import vet

POSITIONS_PER_PASS = 4000  # keeps working memory flat, however long the tracks


class Findings(NamedTuple):
    """Arrays for T frames, or for B windows of N sheep. No row depends on a later frame."""

    situation: Array  # (T,) places in SITUATIONS
    dog: Array  # (T,) the first dog that is in that situation
    conduct: Array  # (T, C) what was measured of that dog, in the order of CONDUCT
    shape: Array  # (T, 3) in the order of SHAPE
    free: Array  # (T, N) present and not penned
    markers: Array  # (B, N, 42) with one frame as the unit of time
    probabilities: Array  # (B, N, K + 1) of each type and of "unfamiliar"; NaN before any evidence
    kind: Array  # (B, N) places in the recogniser's labels
    traits: Array  # (B, N, 2, 4) values and standard errors, with one frame as the unit of time
    checks: Array  # (B, N) records of CHECKS
    steerable: Array  # (B, N, K) share of the recent steps whose direction each type could take
    own_markers: Array  # (B, N, M) the user's, in the tracks' units

    @property
    def n_reacted(self) -> Array:
        """(B, N) steps of evidence so far."""
        return self.checks["n_reacted"]


class Analysis:
    """Follows one run. Feeding it a frame at a time or all at once gives the same findings."""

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
        self.n_frames = 0
        self.sheep, self.dogs = (points[:0] for points in tracks.points()[:2])

        kinds = np.array(list(self.recogniser.kinds.values()))
        self._team = TeamReader(tracks, settings.body_radius, self.recogniser.of_situations)
        self._reader = SheepReader(n_sheep, kinds, world)
        self._raw = np.full((n_sheep, len(kinds) + 1), np.nan)  # the classifier's latest answers
        self._rows = {
            "situation": GrowingArray((), np.int8),
            "dog": GrowingArray((), np.int8),
            "conduct": GrowingArray((len(CONDUCT),)),
            "shape": GrowingArray((len(SHAPE),)),
            "free": GrowingArray((n_sheep,), bool),
            "markers": GrowingArray((n_sheep, len(MARKERS))),
            "probabilities": GrowingArray((n_sheep, len(kinds) + 1)),
            "kind": GrowingArray((n_sheep,), np.int8),
            "traits": GrowingArray((n_sheep, 2, len(TRAITS))),
            "checks": GrowingArray((n_sheep,), CHECKS),
            "steerable": GrowingArray((n_sheep, len(kinds)), np.float32),
            "own_markers": GrowingArray((n_sheep, len(self.own))),
        }

    @property
    def findings(self) -> Findings:
        return Findings(**{name: rows.array for name, rows in self._rows.items()})

    def update(self, sheep: Array, dogs: Array) -> None:
        """Catch up with (T, N) and (T, D) points: the whole run so far, old frames included."""
        for _ in self.passes(sheep, dogs):
            pass

    def passes(self, sheep: Array, dogs: Array) -> Iterator[int]:
        """`update`, giving the number of new frames after each pass."""
        self.sheep, self.dogs, done = sheep, dogs, self.n_frames
        if done == 0:  # a whole recording then needs no room to grow
            for name, rows in self._rows.items():
                per_frame = name in ("situation", "dog", "conduct", "shape", "free")
                rows.reserve(len(dogs) if per_frame else self.settings.n_windows(len(dogs)))
        size = max(POSITIONS_PER_PASS // self.n_sheep, 4 * self.settings.stride)
        for new in chunks(len(sheep) - done, size):
            first, last = map(self.settings.n_windows, (self.n_frames, done + new.stop))
            own = self._measure_own(
                first, last
            )  # first, so that a failure leaves nothing half done
            self._add_frames(done + new.start, done + new.stop)
            self._add_windows(first, last, own)
            self.n_frames = done + new.stop
            yield new.stop - new.start

    def row(self, name: str, place: int) -> Array:
        """One frame's or window's row of one of the findings."""
        return self._rows[name].array[place]

    def marker_values(self, windows: Any = slice(None)) -> Array:
        """(..., N, markers) values in some windows, in the order of `markers` and the tracks' units."""
        built_in = in_time_units(self._rows["markers"].array[windows], self.dt)
        if not self.own:
            return built_in
        return np.concatenate([built_in, self._rows["own_markers"].array[windows]], axis=-1)

    def kinds_at(self, window: int) -> Array:
        """(N,) places in the recogniser's labels. Before the first window, -1, all are unknown."""
        unknown = len(self.recogniser.labels) - 1
        return self.row("kind", window) if window >= 0 else np.full(self.n_sheep, unknown)

    def _add_frames(self, start: int, stop: int) -> None:
        sheep, dogs = _since(self.sheep, start - 1, stop), _since(self.dogs, start - 1, stop)
        self._keep(
            **self._team.see(sheep, dogs)._asdict(), shape=flock_shape(sheep[:-1], sheep[1:])
        )

    def _measure_own(self, first: int, last: int) -> Array:
        values = np.empty((last - first, self.n_sheep, len(self.own)))
        for place in range(first, last) if self.own else ():
            start = place * self.settings.stride
            frames = slice(start, start + self.settings.window)
            goal = complex(np.nan, np.nan) if self.goal is None else self.goal
            points = self.sheep[frames], self.dogs[frames, : len(self.dog_names)], np.array(goal)
            sheep, dogs, goal_xy = map(to_xy, points)
            window = Window(sheep, dogs, goal_xy.reshape(2), self.dt, frames.stop - 1)
            values[place - first] = np.transpose([each.measure(window) for each in self.own])
        return values

    def _add_windows(self, first: int, last: int, own: Array) -> None:
        if first == last:
            return
        settings = self.settings
        ends = settings.window + settings.stride * np.arange(first, last)  # one past the last frame
        frames = slice(ends[0] - settings.window, ends[-1])
        markers = sliding_markers(self.sheep[frames], self.dogs[frames], self.goal, settings)
        past = Past(self.sheep, self.dogs, self._rows["free"].array)
        evidence, recogniser = self._reader.see(past, ends), self.recogniser
        n_before = self._rows["checks"].array["n_reacted"][-1:] if first else 0
        grew = np.diff(evidence.n_reacted, axis=0, prepend=n_before) > 0
        fresh = grew & (evidence.n_reacted >= FEWEST_STEPS)
        beliefs = np.empty((len(ends), *self._raw.shape))
        features = sheep_features(markers, evidence, fresh, settings)
        if self._own_features:
            features = np.hstack([features, own[fresh][:, self._own_features]])
        beliefs[fresh] = self.classify(features)
        beliefs = carry_forward(beliefs, fresh, self._raw)
        self._raw = beliefs[-1]
        if recogniser.is_vetted:
            beliefs = vet(beliefs, evidence, recogniser)
        self._keep(
            markers=markers,
            own_markers=own,
            probabilities=beliefs,
            kind=recogniser.decide(beliefs, self.kinds_at(first - 1)),
            traits=evidence.traits,
            checks=evidence.checks,
            steerable=evidence.steerable(len(recogniser.kinds)),
        )

    def classify(self, features: Array) -> Array:
        """Training overrides this to collect the very features that are classified."""
        return self.recogniser.probabilities(features)

    def _keep(self, **found: Array) -> None:
        for name, values in found.items():
            self._rows[name].extend(values)


def _since(points: Array, start: int, stop: int) -> Array:
    """`points[start:stop]`, in which frames before the first are missing."""
    if start >= 0:
        return points[start:stop]
    return np.concatenate([np.full((-start, *points.shape[1:]), np.nan), points[:stop]])
