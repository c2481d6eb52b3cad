"""Response markers: fading means of how well each sheep's steps fit each known type."""

from collections.abc import Iterator

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import SLACK, AsTypes, Steps

# Memories fade by the step of evidence, not by time, so a sheep at rest is remembered. The last
# two count only steps with a neighbour too close, which alone show a sheep's separation.
MEMORIES = np.array([6, 25, 100, 500, 8, 60])
NEEDS_CONTACT = np.array([0, 0, 0, 0, 1, 1])
RECENT = 1  # the memory that reasons quote
GENERAL = ("count", "length", "length spread", "unevenness")
COUNT, LENGTH, LENGTH_SQUARED, N_GENERAL = 0, 1, 2, len(GENERAL)
FOR_EACH_TYPE = ("impossible turns", "impossible steps", "misfit", "angle")


class Responses:
    """Fading sums, for each sheep, of how well its steps fit each of K types."""

    def __init__(self, n_sheep: int, kinds: Array, world: World) -> None:
        """`kinds` is (K, 4), in the order of TRAITS."""
        self.noise, self.speeds = world.noise, kinds[:, 3, None]
        n_terms = N_GENERAL + len(FOR_EACH_TYPE) * len(kinds)
        self.sums = np.zeros((n_terms, len(MEMORIES), n_sheep))

    def follow(self, blocks: Steps, typed: AsTypes) -> Iterator[None]:
        """Take in blocks of a few steps, pausing after each."""
        (force, off), length = typed, blocks.length[:, :, None]
        reacted, impossible = blocks.reacted[:, :, None], off > self.noise + SLACK
        terms = [  # GENERAL, and then FOR_EACH_TYPE
            reacted,
            length,
            length**2,
            np.abs(blocks.change)[:, :, None],
            impossible,
            impossible | (np.abs(length - self.speeds) > SLACK),
            np.log(1 + (off / max(self.noise, 0.1)) ** 2),
            np.log(1.02 - force.real / (np.abs(force) + EPS)),
        ]
        counted = np.concatenate([reacted, blocks.forces[:, :, 2:3] != 0], axis=2, dtype=float)
        added = np.einsum("btsn,btcn->bscn", np.concatenate(terms, axis=2), counted)
        fading = np.exp(added[:, COUNT].take(NEEDS_CONTACT, axis=1) / -MEMORIES[:, None])
        for new, fade in zip(added, fading, strict=True):
            self.sums = self.sums * fade + new.take(NEEDS_CONTACT, axis=1)
            yield


def response_names(kinds: list[str], memory: int) -> list[str]:
    """Of one memory's S columns."""
    span = f"{MEMORIES[memory]} {'crowded steps' if NEEDS_CONTACT[memory] else 'steps'}"
    names = [*GENERAL, *(f"{measure} as {kind}" for measure in FOR_EACH_TYPE for kind in kinds)]
    return [f"{name} over {span}" for name in names]


def response_markers(sums: Array) -> Array:
    """(..., memories, S) sums as means that a classifier can read."""
    count = sums[..., COUNT]
    means = sums / np.maximum(count, EPS)[..., None]
    means[..., COUNT] = np.log1p(count)
    variance = np.maximum(means[..., LENGTH_SQUARED] - means[..., LENGTH] ** 2, 0)
    means[..., LENGTH_SQUARED] = np.sqrt(variance + 1e-4)
    per_kind = means[..., N_GENERAL:].reshape(*count.shape, 4, (sums.shape[-1] - N_GENERAL) // 4)
    # One impossible step in a hundred is very far from none, and the graded misfits matter as
    # differences between the types.
    per_kind[..., :2, :] = np.log(per_kind[..., :2, :] + 0.002)
    per_kind[..., 2:, :-1] -= per_kind[..., 2:, -1:]
    return means
