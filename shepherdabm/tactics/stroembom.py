"""The tactic of Strömbom et al. (2014)."""

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.dynamics import collecting_point, driving_point


def collect_or_drive(
    flock: Array, goal: complex, flock_radius: float, world: World
) -> tuple[str, complex]:
    """Fetch the furthest sheep if it is beyond the flock radius, and otherwise drive them all."""
    centre, stray = _centre_and_furthest(flock)
    if abs(stray - centre) > flock_radius:
        return "collecting", collecting_point(centre, stray, world.separation_radius)
    return "driving", driving_point(centre, goal, len(flock), world.separation_radius, world.ground)


def mode_of(flock: Array, flock_radius: float) -> str:
    """Strömbom's word for the work that this flock needs, however a dog goes about it."""
    centre, stray = _centre_and_furthest(flock)
    return "collecting" if abs(stray - centre) > flock_radius else "driving"


def _centre_and_furthest(flock: Array) -> tuple[complex, complex]:
    centre = complex(np.add.reduce(flock)) / len(flock)
    return centre, flock.item(abs(flock - centre).argmax())
