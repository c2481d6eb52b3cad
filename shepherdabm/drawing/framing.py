"""What a picture of the field must take in. The page and the plots share it."""

import numpy as np

from shepherdabm.arrays import Array
from shepherdabm.world import World


def bounds(points: Array, margin: float) -> list[float]:
    """Left, bottom, right and top around the points that are not missing."""
    seen = points[~np.isnan(points)]
    x, y = (seen.real, seen.imag) if len(seen) else np.zeros((2, 1))
    return [x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin]


def goal_circle(goal: complex | None, world: World | None) -> tuple[float, float, float] | None:
    if world and world.pen:
        return world.pen
    return None if goal is None else (goal.real, goal.imag, (world and world.goal_radius) or 0)
