"""The situation of a flock with any number of dogs, each of which is read by itself."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import team_situation
from shepherdabm.core.tracks import Tracks
from shepherdabm.recognition.network import Classifier
from shepherdabm.recognition.situations import SituationReader, classify_situations


class TeamSeen(NamedTuple):
    """T frames."""

    situation: Array  # (T,) places in SITUATIONS
    dog: Array  # (T,) the first dog that is in that situation
    conduct: Array  # (T, C) that dog's
    free: Array  # (T, N) sheep that are present and still in play


class TeamReader:
    """Follows one run. It may be fed a frame at a time or many, with the same result."""

    def __init__(self, tracks: Tracks, scale: float, classifier: Classifier) -> None:
        self._readers = [SituationReader(tracks, scale) for _ in range(max(tracks.n_dogs, 1))]
        self._classifier = classifier

    def see(self, sheep: Array, dogs: Array) -> TeamSeen:
        """Take in T new frames. The (T + 1, N) and (T + 1, D) points start with the frame before."""
        each = [reader.see(sheep, dog) for reader, dog in zip(self._readers, dogs.T, strict=True)]
        codes = np.array([classify_situations(seen, self._classifier) for seen in each])
        situation = team_situation(codes.T)
        dog = (codes == situation).argmax(axis=0)
        conduct = np.array([seen.conduct for seen in each])[dog, np.arange(len(dog))]
        return TeamSeen(
            situation, dog, conduct, np.logical_and.reduce([seen.free for seen in each])
        )
