"""Each sheep's steps, beside the forces that acted on it.

From positions and the world's constants the observer works out which way each force points. A
sheep heads along their weighted sum F plus noise of a fixed length, so under its true weights F
always lies within that length of the ray along its step. Under other weights it often does not.
"""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import directions

FENCE_MARGIN = 0.15  # of r_a: noisy positions put a sheep that is on the fence a little inside it
SLACK = 0.01  # what positions that were rounded for a file may add to a misfit
MOST_MISSING = 0.1  # of the flock; with more, nobody's neighbours are known


class Steps(NamedTuple):
    """T steps of N sheep. `forces`, `length` and `change` are zero where it did not react."""

    reacted: Array  # it moved twice running, sensing a dog and clear of every wall
    forces: Array  # (T, N, 4) last heading, C, R and S, turned so that the step points along +x
    length: Array  # in metres
    change: Array  # of length from the step before, which is zero in the model
    stood: Array  # it sensed the dog and was free to move, and did not
    complete: Array  # (T,) no sheep was missing

    def cut(self, some: slice) -> "Steps":
        return Steps(*(values[some] for values in self))


def shows_types(world: World | None) -> bool:
    """Types cannot be read with no world, with no neighbours to be drawn to, or through more
    noise than the recogniser has met."""
    return world is not None and world.n_neighbours != 0 and world.noise <= 1


def in_reach(sheep: Array, dogs: Array, world: World) -> Array:
    """Which of (T, N) sheep sense any of (T, D) dogs."""
    each = [np.abs(sheep - dog[:, None]) < world.sensing_radius for dog in dogs.T]
    return np.logical_or.reduce(each)


def read_steps(sheep: Array, dogs: Array, free: Array, world: World) -> Steps:
    """The steps into the last T of (T + 2, N) frames. `dogs` and `free` hold at each one's start."""
    start, step = sheep[1:-1], sheep[1:] - sheep[:-1]
    length, missing = np.abs(step), np.isnan(start).mean(axis=1)
    forces, senses = np.zeros((*start.shape, 4), complex), np.zeros(start.shape, bool)
    shown = (in_reach(start, dogs, world) & free).any(axis=1) & (missing <= MOST_MISSING)
    if shown.any():
        *pulls, senses[shown] = directions(start[shown], dogs[shown], world, ~free[shown])
        forces[shown, :, 1:] = np.stack(pulls, axis=-1)

    margin = FENCE_MARGIN * world.separation_radius
    sound = (length > EPS) & world.ground.unhindered(sheep[:-1], sheep[1:], margin)
    reacted = senses & sound[1:] & sound[:-1]
    heading = np.sign(np.where(sound, step, 0))
    if world.step_tolerance is not None:
        reacted &= _both_whole(length, heading, world.step_tolerance)
    forces[..., 0] = heading[:-1]
    forces *= (heading[1:].conj() * reacted)[..., None]
    lengths = np.where(reacted, [length[1:], length[1:] - length[:-1]], 0) / world.metre
    walls_known = world.step_tolerance is None  # or else any place may be a corner
    stood = senses & (length[1:] <= EPS) & walls_known
    stood[stood] = ~world.ground.cornered(start[stood])
    return Steps(reacted, forces, lengths[0], lengths[1], stood, missing == 0)


def _both_whole(length: Array, heading: Array, tolerance: float) -> Array:
    """Where the walls are unknown. One cuts a step short, so two steps running are as long as each
    other only if both are whole or, by chance, if both slid along the same line."""
    even = np.abs(length[1:] - length[:-1]) <= tolerance * length[1:]
    return even & (np.abs((heading[1:] * heading[:-1].conj()).imag) > tolerance)


def misfit(force: Array) -> Array:
    """The least noise that would turn a force into a step along +x."""
    return np.where(force.real > 0, np.abs(force.imag), np.abs(force))
