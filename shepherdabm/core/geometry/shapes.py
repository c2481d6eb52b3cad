"""Polygons as users give them, checked."""

from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, to_complex, to_xy
from shepherdabm.core.checks import InputError

Corners = tuple[tuple[float, float], ...]
MAX_CORNERS = 2000  # of a fence and its obstacles together
FURTHEST = 1e7  # metres from the origin


def to_corners(name: str, given: Any, fewest: int = 3) -> Corners:
    """A simple polygon's corners, each once, from (x, y) pairs or a Shapely polygon."""
    if isinstance(given, shapely.Polygon) and not given.interiors:
        given = given.exterior.coords
    try:
        xy = np.array(given, float, ndmin=2)
    except (TypeError, ValueError):
        xy = np.empty((0, 0))
    if xy.ndim != 2 or xy.shape[1] != 2 or not (np.abs(xy) <= FURTHEST).all():
        wanted = "a list of (x, y) corners" if fewest > 1 else "(x, y), or a list of such corners"
        raise InputError(f"{name} must be {wanted} in metres, not {given!r:.80}")
    moves_on = (xy != np.roll(xy, -1, axis=0)).any(axis=1)
    check_corners(int(moves_on.sum()))
    corners = tuple((x, y) for x, y in xy[moves_on if moves_on.any() else slice(1)].tolist())
    if len(corners) == fewest == 1:
        return corners
    if len(corners) < 3:
        raise InputError(f"{name} needs three corners or more; a wall is a thin polygon")
    if shapely.convex_hull(polygon := shapely.Polygon(corners)).area == 0:
        raise InputError(f"{name} has no area; a wall is a thin polygon")
    check_simple(name, polygon)
    return corners


def check_simple(name: str, polygon: Any) -> None:
    if not polygon.is_valid:
        place = shapely.is_valid_reason(polygon).partition("[")[2].strip("]").replace(" ", ", ")
        raise InputError(f"{name} crosses itself at ({place})")


def check_corners(count: int) -> None:
    if count > MAX_CORNERS:
        raise InputError(f"a layout may have at most {MAX_CORNERS:,} corners; simplify it")


def to_shape(corners: Corners) -> Any:
    return shapely.Point(corners[0]) if len(corners) == 1 else shapely.Polygon(corners)


def nearest(shape: Any, points: Array) -> Array:
    """The place on a Shapely shape that is nearest to each of (P,) points."""
    links = shapely.shortest_line(shape, shapely.points(to_xy(points)))
    return to_complex(shapely.get_coordinates(links)[::2])


def bounds(points: Array, margin: float) -> list[float]:
    """Left, bottom, right and top around the points that are not missing."""
    seen = points[~np.isnan(points)]
    x, y = (seen.real, seen.imag) if len(seen) else np.zeros((2, 1))
    return [x.min() - margin, y.min() - margin, x.max() + margin, y.max() + margin]
