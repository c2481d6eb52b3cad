"""The situation of a flock with any number of dogs, each of which is read by itself."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import team_situation
from shepherdabm.core.tracks import Tracks
from shepherdabm.recognition.conduct import Conduct
from shepherdabm.recognition.network import Classifier
from shepherdabm.recognition.situations import SituationReader, classify_situations


class TeamSeen(NamedTuple):
    """T frames."""

    situation: Array  # (T,) places in SITUATIONS
    dog: Array  # (T,) the first dog that is in that situation
    conduct: list[Conduct]  # that dog's
    free: Array  # (T, N) sheep that are present and still in play


class TeamReader:
    """Follows one run. It may be fed a frame at a time or many, with the same result."""

    def __init__(self, tracks: Tracks, scale: float, classifier: Classifier) -> None:
        self._readers = [SituationReader(tracks, scale) for _ in range(max(tracks.n_dogs, 1))]
        self._classifier = classifier

    def see(self, sheep: Array, dogs: Array) -> TeamSeen:
        """Take in T new frames. The (T + 1, N) and (T + 1, D) points start with the frame before."""
        each = [reader.see(sheep, dogs[:, dog]) for dog, reader in enumerate(self._readers)]
        codes = [classify_situations(seen, self._classifier) for seen in each]
        if len(each) == 1:
            return TeamSeen(codes[0], np.zeros_like(codes[0]), each[0].conduct, each[0].free)
        situation = team_situation(np.transpose(codes))
        first = np.equal(codes, situation).argmax(axis=0)
        conduct = [each[dog].conduct[frame] for frame, dog in enumerate(first.tolist())]
        free = np.logical_and.reduce([seen.free for seen in each])
        return TeamSeen(situation, first, conduct, free)
