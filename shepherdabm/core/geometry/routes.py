"""Shortest ways round obstacles. They bend only at corners that jut out, and only graze those."""

from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, chunks, to_xy
from shepherdabm.core.geometry.shapes import nearest

GRAZING = -0.01  # product of the sines between a line and a corner's two walls, at least
ARRIVED = 1e-4  # metres from a corner, within which the next one is taken
AT_A_TIME = 16_000  # pairs of a point and a corner


class Routes:
    """A visibility graph of K corners."""

    def __init__(self, region: Any, screen: Any, corners: Array, wall: Array, other: Array) -> None:
        """`screen` is what a line must not cross, and `wall` and `other` lead from each corner."""
        from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

        self.region, self.screen, self.corners = region, screen, corners
        shapely.prepare(screen)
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

    def ways(self, points: Array, targets: Array, berth: float) -> tuple[Array, Array]:
        """For (P,) points and targets: where the shortest way first bends, or else the target, and
        its length from there."""
        bends, rest = targets.copy(), np.zeros(len(points))
        known = np.flatnonzero(~np.isnan(points))
        hidden = known[~self.sees(points[known], targets[known])]
        for some in chunks(len(hidden), AT_A_TIME // len(self.corners)):
            asked = hidden[some]
            for place, (bend, length) in self.detours(points[asked], targets[asked], berth).items():
                at = asked[place]
                bends[at], rest[at] = bend, length - abs(bend - points.item(at))
        return bends, rest

    def detours(
        self, points: Array, targets: Array, berth: float
    ) -> dict[int, tuple[complex, float]]:
        """By the place of each point that must go round to its target: its first bend, and the
        length of its way. The targets are out of sight.

        For one that is off the open ground, the way is to the nearest place that is on it.
        """
        ends = targets.copy()
        hidden = shapely.intersects_xy(self.region, ends.real, ends.imag)
        if len(off := (~hidden).nonzero()[0]):
            ends[off] = nearest(self.region, ends[off])
            hidden[off] = ~self.sees(points[off], ends[off])
        if not (places := hidden.nonzero()[0].tolist()):
            return {}

        points, ends = points[hidden], ends[hidden]
        gap = np.abs(self.corners - points[:, None])
        lengths = gap + self._to(ends)  # (P, K) by way of each corner
        lengths[(gap <= ARRIVED) | ~self._grazed_from(points[:, None])] = np.inf
        found, bends, seeking = {}, self._with_berth(berth), [*range(len(places))]
        while seeking:  # looking takes time, so each tries a corner at a time, the best first
            best = lengths[seeking].argmin(axis=1)
            seen = self.sees(points[seeking], self.corners[best])
            tried, seeking = zip(seeking, best.tolist(), seen.tolist(), strict=True), []
            for row, corner, is_seen in tried:
                if (length := lengths.item(row, corner)) == np.inf:
                    continue
                if is_seen:
                    found[places[row]] = bends.item(corner), length
                else:
                    lengths[row, corner] = np.inf
                    seeking.append(row)
        return found

    def _to(self, ends: Array) -> Array:
        """(P, K) the length of the way from each corner. The goal's is asked for again and again."""
        known: dict[complex, Any]
        known = {end: self._latest.pop(end, None) for end in dict.fromkeys(ends.tolist())}
        new = np.array([end for end, lengths in known.items() if lengths is None])
        if len(new):
            last = self._grazed_from(new[:, None])
            end, corner = last.nonzero()
            last[end, corner] = self.sees(self.corners[corner], new[end])
            for end, corners in zip(new.tolist(), last, strict=True):
                ways = self._between[corners] + np.abs(self.corners[corners] - end)[:, None]
                known[end] = ways.min(axis=0, initial=np.inf)
        self._latest = dict([*self._latest.items(), *known.items()][-20:])
        return np.array([known[end] for end in ends.tolist()])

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
        """For two points, or two arrays of them: no wall is in between."""
        lines = shapely.linestrings(to_xy(np.array([start, end]).T.copy()))
        return ~shapely.intersects(self.screen, lines).T

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state
        shapely.prepare(self.screen)  # which a copy is not
