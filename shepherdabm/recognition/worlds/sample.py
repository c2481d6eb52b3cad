"""A bounded sample of steps, with the forces that each count and radius would give."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import by_rank, directions
from shepherdabm.recognition.stretches import KEPT
from shepherdabm.recognition.worlds.bounds import NoWorldError
from shepherdabm.recognition.worlds.pen import Circle, out_of_play
from shepherdabm.recognition.worlds.walks import Walk

MOST_PAIRS = 2_000_000  # of a sampled step and another sheep
MOST_WITNESSES, FEWEST_WITNESSES = 24, 8  # sheep, in a small flock and in a very large one
MOST_STEPS, FEWEST_STEPS = KEPT, 40  # of each
FEWEST_IN_ALL = 300


class Sample(NamedTuple):
    """K steps of each of W witnesses, turned to point along +x. Spare places hold zeros."""

    recording: Array  # (W,) which one the witness is from
    taken: Array  # (W, K)
    heading: Array  # (W, K) of the step before
    from_dog: Array  # (W, K)
    distance: Array  # (W, K, N - 1) to the other sheep, in order; infinite if out of play
    pulls: Array  # (W, K, N) C, if it is drawn to its nearest 0, 1, 2 and so on
    pushes: Array  # (W, K, N) R, if so many are too close

    def forces(self, counts: Array, radius: float) -> Array:
        """(W, K, 4) last heading, C, R and S, with a neighbour count for each witness."""
        pull = self.pulls[np.arange(len(counts)), :, counts]
        n_close = np.count_nonzero(self.distance < radius, axis=-1, keepdims=True)
        push = np.take_along_axis(self.pushes, n_close, axis=-1)[..., 0]
        return np.stack([self.heading, pull, push, self.from_dog], axis=-1)


def draw_sample(walks: list[Walk], reach: float, pen: Circle | None) -> Sample:
    """Of the sheep that reacted most, from each recording in turn."""
    gone = [out_of_play(walk, reach, pen) for walk in walks]
    usable = [_usable(walk, reach, out) for walk, out in zip(walks, gone, strict=True)]
    n_usable = [each.sum(axis=0) for each in usable]
    ranked = sorted(
        (rank, recording, sheep)
        for recording, counts in enumerate(n_usable)
        for rank, sheep in enumerate(np.argsort(-counts, kind="stable"))
        if counts[sheep] >= FEWEST_STEPS
    )
    n_sheep = max(walk.sheep.shape[1] for walk in walks)
    room = max(MOST_PAIRS // (n_sheep * MOST_STEPS), FEWEST_WITNESSES, len(walks))
    ranked = ranked[: min(room, MOST_WITNESSES)]
    counts = [n_usable[recording][sheep] for _, recording, sheep in ranked]
    if sum(counts) < FEWEST_IN_ALL:
        raise NoWorldError(
            f"there are too few steps within a dog's reach: it takes {FEWEST_IN_ALL} from sheep "
            f"that each have {FEWEST_STEPS}, and there are {sum(counts)}"
        )
    n_steps = min(max(counts), MOST_STEPS, max(MOST_PAIRS // (n_sheep * len(ranked)), FEWEST_STEPS))

    shape = len(ranked), n_steps
    taken, (heading, from_dog) = np.zeros(shape, bool), np.zeros((2, *shape), complex)
    offsets = np.full((*shape, n_sheep - 1), np.nan, complex)
    world = World(fence=None, pen=None)
    for witness, (_, recording, sheep) in enumerate(ranked):
        walk, frames = walks[recording], np.flatnonzero(usable[recording][:, sheep])
        frames = frames[np.linspace(0, len(frames) - 1, min(len(frames), n_steps)).astype(int)]
        before, start, end = (walk.sheep[frames + shift, sheep, None] for shift in (-1, 0, 1))
        turn, at = np.sign(end - start).conj(), (witness, slice(len(frames)))
        taken[at], heading[at] = True, (np.sign(start - before) * turn)[:, 0]
        dogs = (walk.dogs[frames] - start) * turn * (world.sensing_radius / reach)
        from_dog[at] = directions(np.zeros_like(start), dogs, world).from_dog[:, 0]
        flock = np.where(gone[recording][frames], np.nan, walk.sheep[frames])
        others = (np.delete(flock, sheep, axis=1) - start) * turn
        offsets[(*at, slice(others.shape[1]))] = others
    recordings = np.array([recording for _, recording, _ in ranked])
    return Sample(recordings, taken, heading, from_dog, *by_rank(offsets))


def _usable(walk: Walk, reach: float, gone: Array) -> Array:
    """(T, N) whole steps after whole steps, within reach of a dog, while nobody is missing."""
    missing = np.isnan(walk.sheep[:-1]) & ~gone
    usable = walk.whole & (walk.to_dog < reach) & ~missing.any(axis=1, keepdims=True)
    usable[1:] &= walk.whole[:-1]
    usable[:1] = False
    return usable
