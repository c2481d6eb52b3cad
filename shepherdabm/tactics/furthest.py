"""Stand behind the sheep that is furthest from the goal, after Tsunoda et al. (2018)."""

from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, softmax
from shepherdabm.core.geometry import Ground
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import BERTH
from shepherdabm.dynamics.quick import any_of, pick

ROOM = 5  # times r_a: how far to one side a dog stands if there is no room behind a sheep
NEAR_GOAL = 50  # metres, within which it stands further back so as not to split the flock


class Style(NamedTuple):
    """How the rule is played: numbers, or (..., 1) arrays for many flocks. Lengths are shares of r_s."""

    stray: Any = 0.2  # what a metre from the flock's centre counts, beside one from the goal
    handy: Any = 0.66  # what a metre from the dog counts against a sheep
    side: Any = 0.0  # what a metre to the left of the flock's way counts
    fan: Any = 0.5  # the same for a team, whose first dog takes the right and last dog the left
    focus: Any = 0.026  # sheep that score within about this of the best are herded with it
    standoff: Any = 0.443
    inward: Any = 0.2  # the share of its push that is toward the flock, and not toward the goal


def behind_furthest(
    sheep: Array, free: Array, dogs: Array, goal: complex, world: World, style: Style
) -> Array:
    """Where (..., D) dogs should stand, given (..., N) sheep and which of those are free."""
    onward, to_go = world.ground.ways(goal, BERTH * world.separation_radius).at(sheep)
    share = free / np.maximum(free.sum(axis=-1, keepdims=True), 1)
    centre = np.vecdot(share, sheep)[..., None]
    outward = sheep - centre
    astray = abs(outward)
    leftward = (outward * np.sign(np.vecdot(share, onward)).conj()[..., None]).imag

    # Each dog scores each sheep, as (..., D, N), and attends to the best.
    n_dogs = dogs.shape[-1]
    side = style.side + style.fan * (2 * np.arange(n_dogs) - n_dogs + 1) / max(n_dogs - 1, 1)
    score = (
        np.where(free, to_go + style.stray * astray, -1e9)[..., None, :]
        + side[..., None] * leftward[..., None, :]
        - np.asarray(style.handy)[..., None] * abs(sheep[..., None, :] - dogs[..., None])
    )
    attention = softmax(score / np.asarray(style.focus * world.sensing_radius)[..., None])
    target, way, left = (
        np.vecdot(attention, each[..., None, :]) for each in (sheep, onward, to_go)
    )

    back = np.sign(style.inward * np.sign(target - centre) - (1 - style.inward) * np.sign(way))
    spread = np.vecdot(share, astray)[..., None]
    standoff = style.standoff * world.sensing_radius
    standoff = np.maximum(standoff - 0.11 * spread, standoff / 2) * (
        1 + 0.2 * np.exp(-left / NEAR_GOAL)
    )
    chosen = pick(sheep, score.argmax(axis=-1))
    room = np.minimum(ROOM * world.separation_radius, standoff)
    return _on_its_side(chosen, target + standoff * back, dogs, room, world.ground)


def _on_its_side(sheep: Array, aim: Array, dogs: Array, room: Array, ground: Ground) -> Array:
    """The nearest to the aim that the walls behind a sheep allow.

    A sheep with its back to a wall, or in a corner, is worked loose from beside it.
    """
    back = np.sign(aim - sheep)
    aim = ground.slide(sheep, aim)
    if any_of(tight := abs(aim - sheep) < 0.7 * room):
        # All dogs take the side that most are on, or they would pin it between them.
        side = np.sign(dogs[..., None, :] - sheep[..., None]).sum(axis=-1) * back.conj()
        turn = np.where(side.imag > 0, 1j, -1j)
        aim[tight] = ground.slide(sheep[tight], (sheep + room * turn * back)[tight])
    return aim
