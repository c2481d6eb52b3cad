"""The one path from positions to findings, for a live run and a recorded one alike."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shepherdabm.arrays import Array, Rows, chunks
from shepherdabm.kinds import SITUATIONS
from shepherdabm.markers import MARKERS, SHAPE, flock_shape, sliding_markers
from shepherdabm.recognition import SituationReader, classify_situations, load_recogniser
from shepherdabm.settings import Settings
from shepherdabm.world import World

POSITIONS_PER_PASS = 20_000  # keeps working memory flat, however long the tracks


class Findings(NamedTuple):
    """Arrays for T frames, or for B windows of N sheep. No row depends on a later frame."""

    situation: Array  # (T,) places in SITUATIONS
    shape: Array  # (T, 3) in the order of SHAPE
    markers: Array  # (B, N, 42) with one frame as the unit of time


class Labels(NamedTuple):
    """What the observer recognises at one frame."""

    frame: int
    situation: str


class Analysis:
    """Follows one run. Feeding it a frame at a time or all at once gives the same findings."""

    def __init__(self, n_sheep: int, goal: complex | None, world: World | None, settings: Settings):
        settings.check_flock(n_sheep)
        self.n_sheep, self.goal, self.world, self.settings = n_sheep, goal, world, settings
        self.recogniser = load_recogniser(settings.recogniser)
        self.n_frames = 0
        self.sheep, self.dog = np.empty((0, n_sheep), complex), np.empty(0, complex)
        self._situations = SituationReader(n_sheep, goal, world, settings.body_radius)
        self._rows = {
            "situation": Rows((), np.int8),
            "shape": Rows((len(SHAPE),)),
            "markers": Rows((n_sheep, len(MARKERS))),
        }

    @property
    def findings(self) -> Findings:
        return Findings(**{name: rows.array for name, rows in self._rows.items()})

    def update(self, sheep: Array, dog: Array) -> None:
        """Catch up with (T, N) and (T,) points: the whole run so far, old frames included."""
        self.sheep, self.dog = sheep, dog
        for _ in self.passes():
            pass

    def passes(self) -> Iterator[None]:
        done = self.n_frames
        for new in chunks(len(self.sheep) - done, POSITIONS_PER_PASS // self.n_sheep):
            self._advance(done + new.start, done + new.stop)
            yield

    def labels(self) -> Labels:
        return Labels(self.n_frames - 1, SITUATIONS[self.findings.situation[-1]])

    def _advance(self, start: int, stop: int) -> None:
        sheep, dog = _since(self.sheep, start - 1, stop), _since(self.dog, start - 1, stop)
        seen = self._situations.see(sheep, dog)
        self._rows["situation"].extend(classify_situations(seen, self.recogniser.situations))
        self._rows["shape"].extend(flock_shape(sheep[:-1], sheep[1:]))
        frames = slice(self.settings.n_windows(start) * self.settings.stride, stop)
        markers = sliding_markers(self.sheep[frames], self.dog[frames], self.goal, self.settings)
        self._rows["markers"].extend(markers)
        self.n_frames = stop


def _since(points: Array, start: int, stop: int) -> Array:
    """`points[start:stop]`, in which frames before the first are missing."""
    if start >= 0:
        return points[start:stop]
    return np.concatenate([np.full((-start, *points.shape[1:]), np.nan), points[:stop]])
