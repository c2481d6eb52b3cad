"""What is asked of the ground, and the two cases that need no search: no walls, and a square."""

from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import Array
from shepherdabm.core.geometry.shapes import FURTHEST, Corners
from shepherdabm.core.geometry.ways import Ways


class Ground:
    """Open ground. Points are complex numbers, in arrays of any shape.

    Attributes:
        fence, obstacles: The outlines to draw.
        region: Where an animal can be, as a Shapely shape.
    """

    fence: Corners | None = None
    obstacles: tuple[Corners, ...] = ()
    region: Any = shapely.box(-2 * FURTHEST, -2 * FURTHEST, 2 * FURTHEST, 2 * FURTHEST)

    def slide(self, start: Array, end: Array) -> Array:
        """Where moves stop. One that meets a wall goes on along it. `end` may be overwritten."""
        return end

    def move(self, sheep: Array, strides: Array, dogs: Array, moves: Any) -> tuple[Array, Array]:
        """Where (..., N) sheep and (..., D) dogs stop, after `slide`."""
        return self.slide(sheep, sheep + strides), self.slide(dogs, dogs + moves)

    def clear(self, points: Array, margin: float = 0.0) -> Array:
        """Which points lie more than `margin` from every wall. Missing ones do not."""
        return ~np.isnan(points)

    def unhindered(self, start: Array, end: Array, margin: float = 0.0) -> Array:
        """Which steps cannot have been cut short or turned by a wall."""
        return self.clear(end, margin)

    def cornered(self, points: Array) -> Array:
        """Which points are in a corner, where an animal can push and get nowhere."""
        return np.zeros(points.shape, bool)

    def towards(self, points: Any, targets: Any, berth: float = 0.0) -> Any:
        """Where to head from a point, or from each of many, on the shortest way to a target.

        That is the target if it is in the clear, and otherwise a corner, given a berth of so many
        metres where there is room.
        """
        return targets

    def ways(self, goal: complex, berth: float) -> Ways:
        """The shortest ways to one goal, which are far quicker to ask of many points."""
        return Ways(goal)


class Square(Ground):
    """A square fence with a corner at (0, 0)."""

    def __init__(self, side: float) -> None:
        self.side, self.fence = side, ((0.0, 0.0), (side, 0.0), (side, side), (0.0, side))
        self.region = shapely.Polygon(self.fence)
        self._low, self._high = np.array(0.0), np.array(side)  # quicker than Python's numbers

    def slide(self, start: Array, end: Array) -> Array:
        if end.size == 1:  # such as one dog, which Python checks in a fifth of the time
            point = end.item()
            if 0 <= point.real <= self.side and 0 <= point.imag <= self.side:
                return end
        xy = end.view(float)
        np.minimum(np.maximum(xy, self._low, out=xy), self._high, out=xy)
        return end

    def clear(self, points: Array, margin: float = 0.0) -> Array:
        x, y = points.real, points.imag
        return (np.minimum(x, y) > margin) & (np.maximum(x, y) < self.side - margin)

    def cornered(self, points: Array) -> Array:
        return (points.real % self.side == 0) & (points.imag % self.side == 0)
