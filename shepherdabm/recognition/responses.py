"""Response markers: how each sheep's steps answer the forces that act on it.

From positions and the world's constants the observer works out which way each force points. A
sheep heads along their weighted sum F plus noise of a fixed length, so under its true weights F
always lies within that length of the ray along its step. Under other weights it often does not.
"""

from typing import NamedTuple

import numpy as np

from shepherdabm.arrays import EPS, Array, stretches
from shepherdabm.forces import directions
from shepherdabm.world import World

FENCE_MARGIN = 0.15  # of r_a: noisy positions put a sheep that is on the fence a little inside it
SLACK = 0.01  # what positions that were rounded for a file may add to a misfit
# Memories fade by the step of evidence, not by time, so a sheep at rest is remembered. The last
# two count only steps with a neighbour too close, which alone show a sheep's separation.
MEMORIES = np.array([6, 25, 100, 500, 8, 60])
NEEDS_CONTACT = np.array([0, 0, 0, 0, 1, 1])
RECENT = 1  # the memory that reasons quote
COUNT, LENGTH, LENGTH_SQUARED, UNEVENNESS, N_GENERAL = range(5)


class Steps(NamedTuple):
    """T steps of N sheep. All but `reacted` is zero where that is false."""

    reacted: Array  # it moved twice running, sensing the dog and clear of the fence
    forces: Array  # (T, N, 4) last heading, C, R and S, turned so that the step points along +x
    length: Array
    unevenness: Array  # change of length from the step before, which is zero in the model

    def cut(self, some: slice) -> "Steps":
        return Steps(*(values[some] for values in self))


def shows_types(world: World | None) -> bool:
    """Types cannot be read with no world, with no neighbours to be drawn to, or through more
    noise than the recogniser has met."""
    return world is not None and world.n_neighbours != 0 and world.noise <= 1


def read_steps(sheep: Array, dog: Array, free: Array, world: World) -> Steps:
    """The steps into the last T of (T + 2, N) frames. `dog` and `free` hold at each one's start."""
    start, step = sheep[1:-1], sheep[1:] - sheep[:-1]
    length = np.abs(step)
    forces = np.zeros((*start.shape, 4), complex)
    senses = np.zeros(start.shape, bool)
    free = free & (np.abs(start - dog[:, None]) < world.sensing_radius).any(axis=1, keepdims=True)
    for some in stretches(free):
        flock = np.flatnonzero(free[some.start])
        if len(flock):
            *pulls, senses[some, flock] = directions(
                start[some].take(flock, axis=1),
                dog[some, None],
                world.neighbours(sheep.shape[1]),
                world.separation_radius,
                world.sensing_radius,
            )
            forces[some, flock, 1:] = np.array(pulls).transpose(1, 2, 0)

    sound = (length > EPS) & world.clear_of_fence(sheep[1:], FENCE_MARGIN * world.separation_radius)
    reacted = senses & sound[1:] & sound[:-1]
    heading = np.sign(np.where(sound, step, 0))
    forces[..., 0] = heading[:-1]
    forces *= (heading[1:].conj() * reacted)[..., None]
    lengths = np.where(reacted, [length[1:], np.abs(length[1:] - length[:-1])], 0)
    return Steps(reacted, forces, *lengths)


def misfit(force: Array) -> Array:
    """The least noise that would turn a force into a step along +x."""
    return np.where(force.real > 0, np.abs(force.imag), np.abs(force))


class Responses:
    """Fading sums, for each sheep, of how well its steps fit each of K types."""

    def __init__(self, n_sheep: int, kinds: Array, world: World) -> None:
        """`kinds` is (K, 4), in the order of TRAITS."""
        self.noise, self.speeds = world.noise, kinds[:, 3]
        self.weights = np.array([np.full(len(kinds), world.inertia), *kinds.T[:3]], complex)
        self.sums = np.zeros((n_sheep, len(MEMORIES), N_GENERAL + 4 * len(kinds)))

    def terms(self, steps: Steps) -> tuple[Array, Array]:
        """What each step adds, (N, S, T), and to which memories it counts, (N, memories, T)."""
        n_steps, n_sheep = steps.reacted.shape
        force = (steps.forces.reshape(-1, 4) @ self.weights).reshape(n_steps, n_sheep, -1)
        off, length = misfit(force), steps.length[..., None]
        impossible = off > self.noise + SLACK
        terms = [  # the first four follow COUNT to UNEVENNESS; the rest have a column for each type
            steps.reacted[..., None],
            length,
            length**2,
            steps.unevenness[..., None],
            impossible,
            impossible | (np.abs(length - self.speeds) > SLACK),
            np.log1p((off / max(self.noise, 0.1)) ** 2),
            np.log(1.02 - force.real / (np.abs(force) + EPS)),
        ]
        counts = np.array([steps.reacted, steps.forces[..., 2] != 0], float)[NEEDS_CONTACT]
        return np.concatenate(terms, axis=-1).transpose(1, 2, 0), counts.transpose(2, 0, 1)

    def add(self, terms: Array, counts: Array) -> None:
        """Take in the terms of a few steps."""
        block = counts @ terms.mT
        self.sums = self.sums * np.exp(block[..., COUNT] / -MEMORIES)[..., None] + block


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
