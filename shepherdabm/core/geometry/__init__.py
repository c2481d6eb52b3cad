"""The one home of geometry: where a move ends, how near a wall is, and the shortest way."""

from functools import lru_cache

from shepherdabm.core.geometry.ground import Ground, Square
from shepherdabm.core.geometry.shapes import Corners, bounds, to_corners
from shepherdabm.core.geometry.walls import Walls

__all__ = ["Corners", "Ground", "bounds", "ground_of", "to_corners"]


@lru_cache(maxsize=16)
def ground_of(fence: float | Corners | None, obstacles: tuple[Corners, ...]) -> Ground:
    """The quickest Ground that will do. A number is the side of a square with a corner at (0, 0)."""
    if isinstance(fence, float):
        square = Square(fence)
        return Walls(square.fence, obstacles) if obstacles else square
    return Walls(fence, obstacles) if fence or obstacles else Ground()
