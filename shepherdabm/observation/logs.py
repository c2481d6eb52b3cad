"""What has been recognised so far: a log of the frames, and one of the windows' sheep.

Each is given the whole run so far, as (T, N) and (T, D) points, and reads on from where it was.
"""

from collections.abc import Iterator

import numpy as np

from shepherdabm.core.arrays import Array, GrowingArray, carry_forward, frames_between
from shepherdabm.core.kinds import TRAITS
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.observation.measures import Measures
from shepherdabm.recognition import Recogniser, SheepReader, TeamReader
from shepherdabm.recognition.conduct import Conduct
from shepherdabm.recognition.evidence import CHECKS, Evidence
from shepherdabm.recognition.vetting import beyond_doubt, vet

POSITIONS_PER_PASS = 12_000  # keeps working memory flat, however long the tracks


def frames_per_pass(n_sheep: int, settings: Settings) -> int:
    return max(POSITIONS_PER_PASS // max(n_sheep, 8), min(4 * settings.stride, settings.window))


class FrameLog:
    """Each frame's situation."""

    def __init__(self, tracks: Tracks, settings: Settings, recogniser: Recogniser) -> None:
        self._reader = TeamReader(tracks, settings.body_radius, recogniser.of_situations)
        self._pass = frames_per_pass(tracks.n_sheep, settings)
        self.conduct: list[Conduct] = []
        self.rows = {
            "situation": GrowingArray((), np.int8),
            "dog": GrowingArray((), np.int8),
            "free": GrowingArray((tracks.n_sheep,), bool),
        }

    def __len__(self) -> int:
        return len(self.conduct)

    def read(self, sheep: Array, dogs: Array, stop: int) -> None:
        """Up to the frame `stop`."""
        for start in range(len(self), stop, self._pass):
            ends = start - 1, min(start + self._pass, stop)
            seen = self._reader.see(frames_between(sheep, *ends), frames_between(dogs, *ends))
            self.conduct += seen.conduct
            for name, rows in self.rows.items():
                rows.reserve(len(sheep))  # a whole recording then needs no room to grow
                rows.extend(getattr(seen, name))


class SheepLog:
    """Each sheep's type and traits in each window."""

    def __init__(
        self, tracks: Tracks, settings: Settings, recogniser: Recogniser, measures: Measures
    ) -> None:
        n_sheep, n_kinds = tracks.n_sheep, len(recogniser.kinds)
        self._settings, self._recogniser, self._measures = settings, recogniser, measures
        self._own_features = recogniser.find_markers([own.name for own in settings.markers or ()])
        self._reader = SheepReader(n_sheep, recogniser.weights, tracks.world)
        self._pass = -(-frames_per_pass(n_sheep, settings) // settings.stride)
        self._answers = np.full((n_sheep, n_kinds + 1), np.nan)  # the classifier's latest
        self._kinds = np.full(n_sheep, len(recogniser.labels) - 1)  # the latest labels
        self.rows = {
            "probabilities": GrowingArray((n_sheep, n_kinds + 1)),
            "kind": GrowingArray((n_sheep,), np.int8),
            "traits": GrowingArray((n_sheep, 2, len(TRAITS))),
            "checks": GrowingArray((n_sheep,), CHECKS),
            "steerable": GrowingArray((n_sheep, n_kinds), np.float32),
        }

    def __len__(self) -> int:
        return len(self.rows["kind"])

    def read(self, sheep: Array, dogs: Array, stop: int) -> None:
        """Up to the window `stop`."""
        for windows, evidence in self.evidence(sheep, dogs, stop):
            beliefs = self._believe(sheep, dogs, windows, evidence)
            found = {
                "probabilities": beliefs,
                "kind": self._recogniser.decide(beliefs, self._kinds),
                "traits": evidence.traits,
                "checks": evidence.checks,
                "steerable": evidence.steerable(len(self._recogniser.kinds)),
            }
            self._kinds = found["kind"][-1]
            for name, rows in self.rows.items():
                rows.reserve(self._settings.n_windows(len(sheep)))
                rows.extend(found[name])

    def evidence(self, sheep: Array, dogs: Array, stop: int) -> Iterator[tuple[Array, Evidence]]:
        """Some windows at a time, with their numbers. Training takes it in place of `read`."""
        for first in range(len(self), stop, self._pass):
            windows = np.arange(first, min(first + self._pass, stop))
            ends = self._settings.window + self._settings.stride * windows
            yield windows, self._reader.see(sheep, dogs, ends)

    def features(
        self, sheep: Array, dogs: Array, windows: Array, evidence: Evidence, asked: Array
    ) -> Array:
        """A row for each of (B, N) `asked` sheep, in the order of the recogniser's `feature_names`."""
        at, whom = asked.nonzero()
        needed, place = np.unique(windows[at], return_inverse=True)
        markers = self._measures.built_in(sheep, dogs, needed)[place, whom]
        rows = evidence.features(markers, asked, self._recogniser.weights, self._settings.window)
        if self._own_features:
            own = self._measures.own.array[windows[at], whom]
            return np.hstack([rows, own[:, self._own_features]])
        return rows

    def _believe(self, sheep: Array, dogs: Array, windows: Array, evidence: Evidence) -> Array:
        """(B, N, K + 1) probabilities. A sheep with no new steps keeps its last answer. For one that
        is beyond doubt the steps answer, and so neither classifier nor markers are needed."""
        recogniser, fresh = self._recogniser, evidence.fresh
        answers, asked = np.zeros((len(windows), *self._answers.shape)), fresh
        if recogniser.is_vetted:
            answers[..., :-1] = beyond_doubt(evidence, recogniser)
            asked = fresh & ~answers.any(axis=-1)
        if asked.any():
            features = self.features(sheep, dogs, windows, evidence, asked)
            answers[asked] = recogniser.probabilities(features)
        answers = carry_forward(answers, fresh, self._answers)
        self._answers = answers[-1]
        return vet(answers, evidence, recogniser) if recogniser.is_vetted else answers
