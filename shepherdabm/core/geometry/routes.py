"""Shortest ways round obstacles. They bend only at corners that jut out, and only graze those."""

from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, to_xy

GRAZING = -0.01  # product of the sines between a line and a corner's two walls, at least
ARRIVED = 1e-4  # metres from a corner, within which the next one is taken


class Routes:
    """A visibility graph of K corners."""

    def __init__(self, region: Any, screen: Any, corners: Array, wall: Array, other: Array) -> None:
        """`screen` is what a line must not cross, and `wall` and `other` lead from each corner."""
        from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

        self.region, self.screen, self.corners = region, screen, corners
        self._walls = np.array([wall, other]).conj()
        grazes = self._grazed_from(corners[:, None])
        i, j = np.nonzero(np.triu(grazes & grazes.T, 1))
        i, j = np.compress(self.sees(corners[i], corners[j]), [i, j], axis=1).astype(np.int32)
        graph = coo_array((np.abs(corners[i] - corners[j]), (i, j)), (len(corners),) * 2)
        self._between = csgraph.shortest_path(graph.tocsr(), "D", directed=False)  # (K, K)

        self._outward = -np.sign(wall + other)
        # A move from exactly on a corner would count as meeting one of its walls.
        self._berths: dict[float, Array] = {0: corners + ARRIVED / 10 * self._outward}
        self._latest: dict[complex, Array] = {}

    def way(self, point: complex, target: complex, berth: float) -> tuple[complex, float]:
        """Where the shortest way first bends, or else the target, and its length from there.

        For a target off the open ground, the way is to the nearest place that is on it.
        """
        if np.isnan(point) or self.sees(point, target):
            return target, 0
        end = target
        if not shapely.intersects_xy(self.region, target.real, target.imag):
            link = shapely.shortest_line(self.region, shapely.points(target.real, target.imag))
            end = complex(*shapely.get_coordinates(link)[0])
            if self.sees(point, end):
                return target, 0
        gap, rest = np.abs(self.corners - point), self._to(end)
        length = np.where(self._grazed_from(point) & (gap > ARRIVED), gap + rest, np.inf)
        for corner in length.argsort()[: np.isfinite(length).sum()].tolist():
            if self.sees(point, self.corners.item(corner)):
                bend = self._with_berth(berth).item(corner)
                return bend, length[corner] - abs(bend - point)
        return target, 0

    def _to(self, end: complex) -> Array:
        """(K,) the length of the way from each corner. The goal's is asked for again and again."""
        if (lengths := self._latest.pop(end, None)) is None:
            last = np.flatnonzero(self._grazed_from(end))
            last = last[self.sees(self.corners[last], np.full(len(last), end))]
            ways = self._between[last] + np.abs(self.corners[last] - end)[:, None]
            lengths = ways.min(axis=0, initial=np.inf)
        self._latest = dict([*self._latest.items()][-20:]) | {end: lengths}
        return lengths

    def _with_berth(self, berth: float) -> Array:
        """The corners moved outward by `berth`, or to the middle of a gap that is narrower."""
        if berth not in self._berths:
            reach = berth * np.linspace(0, 1, 11)
            trials = self.corners + reach[:, None] * self._outward  # (11, K)
            room = shapely.distance(self.screen, shapely.points(to_xy(trials)))
            reached = self.sees(np.broadcast_to(self.corners, trials.shape), trials)
            self._berths[berth] = self.corners + reach[(room * reached).argmax(0)] * self._outward
        return self._berths[berth]

    def _grazed_from(self, points: Any) -> Array:
        """(..., K): the line from a point passes the corner without entering the obstacle."""
        line = np.sign(self.corners - points)
        return (line * self._walls[0]).imag * (line * self._walls[1]).imag >= GRAZING

    def sees(self, start: Any, end: Any) -> Any:
        shapely.prepare(self.screen)  # at once, unless it has just been copied
        lines = shapely.linestrings(to_xy(np.array([start, end]).T.copy()))
        return ~shapely.intersects(self.screen, lines).T
