"""Gathers the evidence on each sheep, window by window."""

from typing import NamedTuple

import numpy as np

from shepherdabm.arrays import EPS, Array
from shepherdabm.markers import MARKERS
from shepherdabm.recognition.responses import (
    COUNT,
    LENGTH,
    MEMORIES,
    N_GENERAL,
    RECENT,
    Responses,
    Steps,
    response_markers,
)
from shepherdabm.recognition.traits import Traits
from shepherdabm.settings import Settings
from shepherdabm.world import World

BLOCK = 5  # steps between updates, however far apart the windows are
POOLED = [RECENT, len(MEMORIES) - 1]  # the memories that are also read for the flock as a whole
FEWEST_STEPS = 3  # of reacting, before anything is said of a sheep's type


class Evidence(NamedTuple):
    """On N sheep, at the end of each of B windows."""

    n_reacted: Array  # (B, N) steps so far
    fresh: Array  # (B, N) there is enough evidence, and some of it is new
    sums: Array  # (B, N, memories, S) see `Responses`
    traits: Array  # (B, N, 2, 4) values and standard errors
    trait_markers: Array  # (B, N, K + 8)

    @property
    def step_length(self) -> Array:
        """(B, N) mean of the recent reacting steps."""
        return self._recent(slice(LENGTH, LENGTH + 1))[..., 0]

    def fit(self, n_kinds: int) -> Array:
        """(B, N, K) share of the recent reacting steps whose direction each type could take."""
        return 1 - self._recent(slice(N_GENERAL, N_GENERAL + n_kinds))

    def _recent(self, columns: slice) -> Array:
        return self.sums[:, :, RECENT, columns] / (self.sums[:, :, RECENT, COUNT, None] + EPS)


class SheepReader:
    """Follows one run. It may be fed a window at a time or many, with the same result."""

    def __init__(self, n_sheep: int, kinds: Array, world: World) -> None:
        self._responses, self._traits = Responses(n_sheep, kinds, world), Traits(n_sheep, world)
        self._kinds = kinds
        self._n_reacted = np.zeros(n_sheep, np.int32)

    def see(self, steps: Steps, ends: Array) -> Evidence:
        """Take in the steps since the last window. `ends` counts them up to each new window."""
        states, start = [], 0
        terms = self._responses.terms(steps)
        for end in ends:
            for at in range(start, end, BLOCK):
                block = slice(at, min(at + BLOCK, end))
                if steps.reacted[block].any():
                    self._responses.add(*(part[:, :, block] for part in terms))
                    self._traits.add(steps.cut(block))
            states.append(
                (self._responses.sums, self._traits.estimate(), self._traits.markers(self._kinds))
            )
            start = end

        n_reacted = self._n_reacted + steps.reacted.cumsum(axis=0, dtype=np.int32)[ends - 1]
        grew = n_reacted > np.concatenate([self._n_reacted[None], n_reacted[:-1]])
        self._n_reacted = n_reacted[-1]
        fresh = grew & (n_reacted >= FEWEST_STEPS)
        return Evidence(n_reacted, fresh, *map(np.array, zip(*states, strict=True)))


def sheep_features(markers: Array, evidence: Evidence, settings: Settings) -> Array:
    """A row for each sheep with fresh evidence: its 42 markers, its response markers, those of
    the flock as a whole, and the sizes of the flock and the window."""
    window, sheep = np.nonzero(evidence.fresh)
    sums, n_rows = evidence.sums, len(window)
    flock = response_markers(sums[:, :, POOLED].mean(axis=1)).reshape(len(sums), -1)
    own = response_markers(sums[window, sheep]).reshape(n_rows, sums[0, 0].size)
    sizes = np.tile(np.log([markers.shape[1], settings.window]), (n_rows, 1))
    parts = markers[window, sheep], own, evidence.trait_markers[window, sheep], flock[window], sizes
    return np.concatenate(parts, axis=1)


def n_sheep_features(n_kinds: int) -> int:
    n_responses = (len(MEMORIES) + len(POOLED)) * (N_GENERAL + 4 * n_kinds)
    return len(MARKERS) + n_responses + (n_kinds + 8) + 2
