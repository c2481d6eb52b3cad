"""What a policy is shown, and what it may answer."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from shepherdabm.core.arrays import Array, to_complex
from shepherdabm.core.checks import InputError
from shepherdabm.dynamics import State
from shepherdabm.dynamics.quick import all_of
from shepherdabm.tactics import Belief

UNIT = 100  # metres
BOUND = 1e8  # units: open ground has no edge, and no run gets this far
BELIEVED = 5  # numbers for each sheep: four weights and a confidence
LONGEST = np.finfo(np.float32).max


def observation_space(n_sheep: int, n_dogs: int, belief: bool) -> Box:
    size = 2 + 2 * n_dogs + (3 + BELIEVED * belief) * n_sheep
    return Box(-BOUND, BOUND, (size,), np.float32)


def action_space() -> Box:
    return Box(-1, 1, (2,), np.float32)


def observations(state: State, goal: complex, beliefs: Sequence[Belief] = ()) -> Array:
    """(B, D, size) what each dog of B flocks sees.

    First come (x, y) offsets from the dog: to the goal, the centre of the free sheep, the other
    dogs and each sheep. Then which sheep are free, and last what is believed of each.
    """
    sheep, dogs, free = state.sheep, state.dogs[..., None], ~state.penned
    n_flocks, n_dogs = state.dogs.shape
    to_sheep = (sheep[:, None] - dogs) * free[:, None]  # (B, D, N)
    to_centre = to_sheep.sum(axis=-1) / np.maximum(free.sum(axis=-1), 1)[:, None]
    others = (np.arange(n_dogs)[:, None] + np.arange(1, n_dogs)) % n_dogs
    offsets = [goal - dogs, to_centre[..., None], state.dogs[:, others] - dogs, to_sheep]
    parts = [np.concatenate(offsets, axis=-1).copy().view(float) / UNIT]
    parts.append(free[:, None].repeat(n_dogs, axis=1))
    if beliefs:
        believed = np.zeros((*free.shape, BELIEVED))
        for rows, belief in zip(believed, beliefs, strict=True):
            confidence = np.nan_to_num(belief.confidence)
            rows[belief.ids] = np.transpose([*belief.likely_weights(), confidence])
        parts.append(believed.reshape(n_flocks, 1, -1).repeat(n_dogs, axis=1))
    return np.concatenate(parts, axis=-1, dtype=np.float32)


def read_actions(name: str, given: Any, *batch: int) -> Array:
    """(*batch, 2) numbers as (*batch) directions, of any length."""
    try:
        xy = np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        xy = np.array(None)
    if xy.dtype.kind not in "fiu":
        shown = " ".join(repr(given).split())
        raise InputError(f"{name} must be an array of real numbers, not {shown:.60}")
    if xy.shape != (*batch, 2):
        raise InputError(f"{name} must have shape {(*batch, 2)}, not {xy.shape}")
    if not all_of(usable := abs(xy) <= LONGEST):
        raise InputError(f"{name} must be finite as float32, not {xy[~usable][0]}")
    return to_complex(xy)
