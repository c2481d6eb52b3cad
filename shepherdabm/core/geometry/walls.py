"""Ground with a fence of any shape, and obstacles."""

from functools import cached_property
from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import CACHE, Array, chunks, to_complex, to_xy
from shepherdabm.core.geometry.ground import Ground
from shepherdabm.core.geometry.routes import Routes
from shepherdabm.core.geometry.shapes import Corners

# Animals keep this far off every wall. So no wall is thinner than twice this, and the gap that
# rounding leaves between two that should touch is closed.
SKIN = 1e-3
ROUNDING = 1e-7  # metres: a point this far behind a wall is on it
MOST_BENDS = 50  # of one move, after which it stops


class Walls(Ground):
    """The region's edge as S straight walls, each with the free side on its left."""

    def __init__(self, fence: Corners | None, obstacles: tuple[Corners, ...]) -> None:
        self.fence, self.obstacles = fence, obstacles
        solid = shapely.union_all([shapely.Polygon(corners) for corners in obstacles])
        self._open = (shapely.Polygon(fence) if fence else Ground.region).difference(solid)
        self._inner: dict[float, Any] = {}
        self.region = self._inside(SKIN)

        edges = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(self.region)))
        rings = [to_complex(shapely.get_coordinates(edge))[:-1] for edge in edges] or [np.empty(0)]
        self._corner = np.concatenate(rings)  # at which each wall starts
        span, back = (np.concatenate([np.roll(r, by) - r for r in rings]) for by in (-1, 1))
        self._along, self._length, self._back = np.sign(span), np.abs(span), np.sign(back)
        self._normals = to_xy(1j * self._along).T.copy()  # (2, S)
        self._levels = (self._corner * self._along.conj()).imag
        self._juts = (self._back.conj() * self._along).imag > 1e-9  # into the region

    def slide(self, start: Array, end: Array) -> Array:
        start, goal, end = start.ravel(), end, end.ravel()
        moving, wish = np.arange(len(end)), end - start
        for _ in range(MOST_BENDS):
            which, wall, start = self._first_hits(start, end[moving])
            if not len(which):
                return end.reshape(goal.shape)
            moving, along = moving[which], self._along[wall]
            rest = along * ((end[moving] - start) * along.conj()).real
            # In a corner the next wall would only turn it back.
            end[moving] = start + rest * ((rest * wish[moving].conj()).real > 0)
        end[moving] = start
        return end.reshape(goal.shape)

    def clear(self, points: Array, margin: float = 0.0) -> Array:
        return shapely.contains_xy(self._inside(margin + 2 * SKIN), points.real, points.imag)

    def unhindered(self, start: Array, end: Array, margin: float = 0.0) -> Array:
        """A step that slid off the end of a wall is clear of it, but within its own length."""
        return self.clear(end, margin) & (self._from_corners(end, True) > abs(end - start) + margin)

    def cornered(self, points: Array) -> Array:
        return self._from_corners(points, False) < SKIN

    def towards(self, points: Any, target: complex, berth: float = 0.0) -> Any:
        if not self._juts.any():
            return target
        if isinstance(points, complex):
            return self._routes.towards(points, target, berth)
        each = [self._routes.towards(point, target, berth) for point in points.ravel().tolist()]
        return np.array(each, complex).reshape(points.shape)

    def _first_hits(self, start: Array, end: Array) -> tuple[Array, Array, Array]:
        """The moves that meet a wall from its free side: which, which wall first, and where."""
        if len(start) * len(self._levels) > 16 * CACHE and len(start) > 1:
            parts = [*chunks(len(start), 16 * CACHE // len(self._levels))]
            hits = [self._first_hits(start[some], end[some]) for some in parts]
            which, wall, place = map(np.concatenate, zip(*hits, strict=True))
            first = np.repeat([some.start for some in parts], [len(hit[0]) for hit in hits])
            return which + first, wall, place
        before = to_xy(start) @ self._normals - self._levels  # (moves, S) height above each line
        after = to_xy(end) @ self._normals - self._levels
        which, wall = at = ((before > -ROUNDING) & (after < -ROUNDING / 2)).nonzero()
        height = np.maximum(before[at], 0)
        share = height / (height - after[at])
        place = start[which] + share * (end - start)[which]
        reach = ((place - self._corner[wall]) / self._along[wall]).real
        hits = ((reach > -ROUNDING) & (reach < self._length[wall] + ROUNDING)).nonzero()[0]
        if len(hits) > 1:
            hits = hits[np.lexsort((share[hits], which[hits]))]
            hits = hits[which[hits] != np.append(-1, which[hits[:-1]])]
        return which[hits], wall[hits], place[hits]

    def _inside(self, margin: float) -> Any:
        """The open ground that is further than this from every wall, ready for many queries."""
        if margin not in self._inner:
            self._inner[margin] = self._open.buffer(-margin, join_style="mitre", mitre_limit=2)
        shapely.prepare(self._inner[margin])
        return self._inner[margin]

    def _from_corners(self, points: Array, jutting: bool) -> Array:
        """The distance to the nearest corner that juts out, or to the nearest that does not."""
        distance, seen = np.full(points.shape, np.inf), ~np.isnan(points)
        distance[seen] = self._corner_trees[jutting].query(to_xy(points[seen]))[0]
        return distance

    @cached_property
    def _corner_trees(self) -> list[Any]:
        from scipy.spatial import KDTree  # slow to import, and only the observer needs it

        return [KDTree(to_xy(self._corner[kept])) for kept in (~self._juts, self._juts)]

    @cached_property
    def _routes(self) -> Routes:
        corners = (values[self._juts] for values in (self._corner, self._along, self._back))
        return Routes(self.region, self._inside(SKIN / 2).boundary, *corners)
