"""Ground with a fence of any shape, and obstacles."""

from cmath import isnan
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import CACHE, EPS, Array, chunks, to_complex, to_xy
from shepherdabm.core.geometry.grid import Grid
from shepherdabm.core.geometry.ground import Ground
from shepherdabm.core.geometry.routes import Routes
from shepherdabm.core.geometry.shapes import Corners
from shepherdabm.core.geometry.ways import Ways, WaysRoundWalls

# Animals keep this far off every wall. So no wall is thinner than twice this, and the gap that
# rounding leaves between two that should touch is closed.
SKIN = 1e-3
ROUNDING = 1e-7  # metres: a point this far behind a wall is on it
MOST_BENDS = 50  # of one move, after which it stops
MARGIN = 100  # metres around the obstacles that are mapped, where there is no fence


class Walls(Ground):
    """The region's edge as S straight walls, each with the free side on its left."""

    def __init__(self, fence: Corners | None, obstacles: tuple[Corners, ...]) -> None:
        self.fence, self.obstacles = fence, obstacles
        solid = shapely.union_all([shapely.Polygon(corners) for corners in obstacles])
        self._open = (shapely.Polygon(fence) if fence else Ground.region).difference(solid)
        self._inner: dict[float, Any] = {}
        self._ways: dict[tuple[complex, float], Ways] = {}
        self.region = self._inside(SKIN)

        edges = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(self.region)))
        rings = [to_complex(shapely.get_coordinates(edge))[:-1] for edge in edges] or [np.empty(0)]
        self._corner = np.concatenate(rings)  # at which each wall starts
        span, back, onward = (
            np.concatenate([np.roll(ring, -to) - np.roll(ring, -of) for ring in rings])
            for of, to in ((0, 1), (0, -1), (1, 2))
        )
        self._along, self._length, self._back = np.sign(span), np.abs(span), np.sign(back)
        self._juts = (self._back.conj() * self._along).imag > 1e-9  # into the region
        self._is_convex = not self._juts.any()
        self._from = -_overlap(self._back, self._along)
        self._to = self._length + _overlap(np.sign(onward), -self._along)

    def slide(self, start: Array, end: Array) -> Array:
        start, stop = start.ravel(), end.ravel()
        # In blocks, because each long move is paired with every wall.
        for some in chunks(len(stop), 4 * CACHE // len(self._corner)):
            self._slide(start[some], stop[some])
        return stop.reshape(end.shape)

    def move(self, sheep: Array, strides: Array, dogs: Array, moves: Any) -> tuple[Array, Array]:
        """One search for walls serves all."""
        start = np.concatenate((sheep, dogs), -1)
        end = self.slide(start, start + np.concatenate((strides, moves), -1))
        return end[..., : sheep.shape[-1]], end[..., sheep.shape[-1] :]

    def clear(self, points: Array, margin: float = 0.0) -> Array:
        return shapely.contains_xy(self._inside(margin + 2 * SKIN), points.real, points.imag)

    def unhindered(self, start: Array, end: Array, margin: float = 0.0) -> Array:
        """A step that slid off the end of a wall is clear of it, but within its own length."""
        return self.clear(end, margin) & (self._from_corners(end, True) > abs(end - start) + margin)

    def cornered(self, points: Array) -> Array:
        return self._from_corners(points, False) < SKIN

    def towards(self, points: Any, targets: Any, berth: float = 0.0) -> Any:
        if self._is_convex:
            return targets
        if isinstance(points, complex):
            if isnan(points) or self._routes.sees(points, targets):  # as it mostly does
                return targets
            found = self._routes.detours(np.array([points]), np.array([targets], complex), berth)
            return found[0][0] if found else targets
        ends = np.full(points.shape, targets, complex)
        return self._routes.ways(points.ravel(), ends.ravel(), berth)[0].reshape(points.shape)

    def ways(self, goal: complex, berth: float) -> Ways:
        if self._is_convex:
            return Ways(goal)
        if (goal, berth) not in self._ways:
            bounds = self._bounds + MARGIN * np.array([-1, -1, 1, 1]) * (self.fence is None)
            self._ways = {(goal, berth): WaysRoundWalls(goal, self._routes, berth, bounds)}
        return self._ways[goal, berth]

    def _slide(self, start: Array, end: Array) -> None:
        """Overwrite `end`, a bend at a time."""
        wish = end - start
        which, wall = self._grid.pairs(start, wish)
        if not len(which):
            return
        start, last = start.copy(), np.zeros_like(end)  # the direction of the wall last met
        for _ in range(MOST_BENDS):
            moved, first, place = self._first_hits(start, end, which, wall)
            if not len(moved):
                return
            along = self._along[first]
            rest = along * ((end[moved] - place) * along.conj()).real
            # In a corner it would be turned back, or into the wall that it came along.
            onward = ((rest * wish[moved].conj()).real > 0) & (
                (rest * last[moved].conj()).imag >= 0
            )
            start[moved], end[moved], last[moved] = place, place + rest * onward, along
            goes_on = np.zeros(len(end), bool)
            goes_on[moved] = onward
            which, wall = which[kept := goes_on[which]], wall[kept]
        end[moved] = place

    def _first_hits(
        self, start: Array, end: Array, which: Array, wall: Array
    ) -> tuple[Array, Array, Array]:
        """Of pairs of a move and a wall: the moves that meet one, which one first, and where."""
        if not len(which):
            return which, wall, start[:0]
        # As each wall sees it: x is the way along the wall, and y the height above it.
        corner, turn = self._corner[wall], self._along[wall].conj()
        before, after = (start[which] - corner) * turn, (end[which] - corner) * turn
        crosses = ((before.imag > -ROUNDING) & (after.imag < -ROUNDING / 2)).nonzero()[0]
        if not len(crosses):
            return crosses, crosses, start[:0]
        which, wall, before, after = which[crosses], wall[crosses], before[crosses], after[crosses]
        # A wall has a depth, or a move just behind it would slip by the next at a shallow joint.
        drop, run = np.maximum(before.imag - after.imag, EPS), after.real - before.real
        share = np.maximum(before.imag, 0) / drop
        enters = before.real + share * run
        leaves = before.real + np.minimum((before.imag + ROUNDING) / drop, 1) * run
        low, high = np.minimum(enters, leaves), np.maximum(enters, leaves)
        hits = ((high > self._from[wall]) & (low < self._to[wall])).nonzero()[0]
        if len(hits) > 1:
            hits = hits[np.lexsort((share[hits], which[hits]))]
            hits = hits[which[hits] != np.concatenate(([-1], which[hits[:-1]]))]
        which = which[hits]
        return which, wall[hits], start[which] + share[hits] * (end[which] - start[which])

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
    def _bounds(self) -> Array:
        outlines = [self.fence] if self.fence else self.obstacles
        return shapely.total_bounds([shapely.Polygon(corners) for corners in outlines])

    @cached_property
    def _grid(self) -> Grid:
        return Grid(self._corner, self._corner + self._length * self._along, self._bounds)

    @cached_property
    def _routes(self) -> Routes:
        corners = (values[self._juts] for values in (self._corner, self._along, self._back))
        return Routes(self.region, self._inside(SKIN / 2).boundary, *corners)


def _overlap(one: Array, other: Array) -> Array:
    """How far walls that leave a corner in these directions must run past it, to seal it."""
    angle = one.conj() * other
    return 2 * ROUNDING / np.where(angle.real > 0, np.maximum(abs(angle.imag), EPS), 1)
