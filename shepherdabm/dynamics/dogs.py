"""The body that every dog has, whatever its tactics."""

from typing import Any

import numpy as np

from shepherdabm.core.arrays import TINY, Array
from shepherdabm.core.world import World
from shepherdabm.dynamics.quick import pick
from shepherdabm.dynamics.step import State

NEAR = 3  # times r_a: a dog this close to a sheep comes no closer


def dog_direction(
    to_aim: Any, from_nearest: Any, wobble: Any, steps_back: Any, world: World
) -> Any:
    """Toward its aim or, beside a sheep, either straight back or nowhere. Its length is 1 or 0.

    The arguments are numbers for one dog, or arrays for many.

    Args:
        to_aim: From the dog to where it is heading.
        from_nearest: From the nearest free sheep to the dog.
        wobble: A random direction, as long as the dog's noise.
    """
    far = abs(from_nearest) >= NEAR * world.separation_radius
    onward, retreats = to_aim / (abs(to_aim) + TINY) + wobble, steps_back > far
    wish = onward * far + from_nearest * retreats
    return wish / (abs(wish) + TINY)


def from_nearest_sheep(state: State) -> Array:
    """(..., D) from each dog's nearest free sheep to that dog."""
    offsets = state.dogs[..., None] - np.where(state.penned, 1e15, state.sheep)[..., None, :]
    return pick(offsets, abs(offsets).argmin(axis=-1, keepdims=True))[..., 0]
