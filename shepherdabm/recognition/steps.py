"""Each sheep's steps, beside the forces that acted on it.

From positions and the world's constants the observer works out which way each force points. A
sheep heads along their weighted sum F plus noise of a fixed length, so under its true weights F
always lies within that length of the ray along its step. Under other weights it often does not.
"""

from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import directions

FENCE_MARGIN = 0.15  # of r_a: noisy positions put a sheep that is on the fence a little inside it
SLACK = 0.01  # what positions that were rounded for a file may add to a misfit
MOST_MISSING = 0.1  # of the flock; with more, nobody's neighbours are known


class Steps(NamedTuple):
    """T steps of N sheep. `forces`, `length` and `change` are zero where it did not react.

    Here, and in all that follows the steps, the sheep are the last axis, along which NumPy is quick.
    """

    reacted: Array  # (T, N) it moved twice running, sensing a dog and clear of every wall
    forces: Array  # (T, 4, N) last heading, C, R and S, turned so that the step points along +x
    length: Array  # in metres
    change: Array  # of length from the step before, which is zero in the model
    stood: Array  # it sensed the dog and was free to move, and did not
    incomplete: Array  # (T,) some sheep was missing

    def in_blocks(self, blocks: list[range]) -> "Steps":
        """With a leading axis for these runs of steps. The shorter are filled up with blanks."""
        width = max(map(len, blocks))
        places = np.array([[*block, *[-1] * (width - len(block))] for block in blocks])
        gathered = Steps(*(values.take(places, axis=0) for values in self))
        if min(map(len, blocks)) < width:
            for values in gathered:
                values[places < 0] = 0
        return gathered


def shows_types(world: World | None) -> bool:
    """Types cannot be read with no world, with no neighbours to be drawn to, or through more
    noise than the recogniser has met."""
    return world is not None and world.n_neighbours != 0 and world.noise <= 1


def in_reach(sheep: Array, dogs: Array, world: World) -> Array:
    """Which of (T, N) sheep sense any of (T, D) dogs."""
    return reduce(or_, (np.abs(sheep - dog[:, None]) < world.sensing_radius for dog in dogs.T))


def read_steps(sheep: Array, dogs: Array, free: Array, world: World) -> Steps:
    """The steps into the last T of (T + 2, N) frames. `dogs` and `free` hold at each one's start."""
    start, step = sheep[1:-1], sheep[1:] - sheep[:-1]
    length, n_missing = np.abs(step), np.isnan(start).sum(axis=1)
    forces = np.zeros((len(start), 4, start.shape[1]), complex)
    senses = in_reach(start, dogs, world) & free
    senses[n_missing / start.shape[1] > MOST_MISSING] = False
    margin = FENCE_MARGIN * world.separation_radius
    sound = (length > EPS) & world.ground.unhindered(sheep[:-1], sheep[1:], margin)
    reacted = senses & sound[1:] & sound[:-1]
    heading = np.sign(np.where(sound, step, 0))
    if world.step_tolerance is not None:
        reacted &= _both_whole(length, heading, world.step_tolerance)
    forces[:, 0] = heading[:-1]
    shown = reacted.any(axis=1).nonzero()[0]
    if len(shown):
        pulls = directions(start[shown], dogs[shown], world, ~free[shown], all_pushes=False)
        forces[shown, 1], forces[shown, 2], forces[shown, 3], _ = pulls
    forces *= (heading[1:].conj() * reacted)[:, None]
    lengths = np.where(reacted, [length[1:], length[1:] - length[:-1]], 0) / world.metre
    walls_known = world.step_tolerance is None  # or else any place may be a corner
    stood = senses & (length[1:] <= EPS) & walls_known
    if stood.any():
        stood[stood] = ~world.ground.cornered(start[stood])
    return Steps(reacted, forces, lengths[0], lengths[1], stood, n_missing > 0)


def _both_whole(length: Array, heading: Array, tolerance: float) -> Array:
    """Where the walls are unknown. One cuts a step short, so two steps running are as long as each
    other only if both are whole or, by chance, if both slid along the same line."""
    even = np.abs(length[1:] - length[:-1]) <= tolerance * length[1:]
    return even & (np.abs((heading[1:] * heading[:-1].conj()).imag) > tolerance)


class AsTypes(NamedTuple):
    """Steps as each of K types would have taken them. Each array is (..., K, N)."""

    force: Array  # the summed force
    misfit: Array


def force_weights(kinds: Array, world: World) -> Array:
    """(K, 4) the weights of a step's `forces`, from types in the order of TRAITS."""
    return np.column_stack([np.full(len(kinds), world.inertia), kinds[:, :3]])


def as_types(steps: Steps, kinds: Array, world: World) -> AsTypes:
    force = (force_weights(kinds, world) @ steps.forces.view(float)).view(complex)
    return AsTypes(force, misfit(force))


def misfit(force: Array) -> Array:
    """The least noise that would turn a force into a step along +x."""
    return np.where(force.real > 0, np.abs(force.imag), np.abs(force))
