"""The shortest way to one goal, for many points at a time."""

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.geometry.routes import Routes
from shepherdabm.core.geometry.shapes import nearest

CELLS = 120  # along the longer side


class Ways:
    """Straight ways."""

    def __init__(self, goal: complex) -> None:
        self.goal = goal

    def at(self, points: Array) -> tuple[Array, Array]:
        """From each point, the direction in which its way starts, and the length of that way."""
        offset = self.goal - points
        return np.sign(offset), abs(offset)


class WaysRoundWalls(Ways):
    """A map of cells, each filled in when it is first asked for.

    The nearest wall parts a cell in two, so that a point never gets the way of the other side.
    """

    def __init__(self, goal: complex, routes: Routes, berth: float, bounds: Array) -> None:
        super().__init__(goal)
        self._routes, self._berth, self._origin = routes, berth, complex(*bounds[:2])
        self._size = max(bounds[2:] - bounds[:2]) / CELLS
        x, y = np.indices((CELLS, CELLS)).reshape(2, -1) + 0.5
        self._centre = self._origin + self._size * (x + 1j * y)
        self._wall, self._inward = np.full((2, CELLS**2), np.nan, complex)
        self._bend = np.zeros(2 * CELLS**2, complex)  # where the way from a half cell first bends
        self._rest = np.full(2 * CELLS**2, np.nan)  # its length from there

    def at(self, points: Array) -> tuple[Array, Array]:
        xy = to_xy((points - self._origin) / self._size)
        xy = np.minimum(np.maximum(xy, 0.0), CELLS - 1.0).astype(int)
        cell = xy[..., 0] * CELLS + xy[..., 1]
        if (new := np.isnan(self._wall[cell])).any():
            self._find_walls(np.unique(cell[new]))
        behind = ((points - self._wall[cell]) * self._inward[cell].conj()).real < 0
        half = 2 * cell + behind
        if (new := np.isnan(self._rest[half])).any():
            self._find_ways(np.unique(half[new]))
        offset = self._bend[half] - points
        return np.sign(offset), abs(offset) + self._rest[half]

    def _find_walls(self, cells: Array) -> None:
        centre, routes = self._centre[cells], self._routes
        wall = nearest(routes.screen, centre)
        is_free = shapely.contains_xy(routes.region, centre.real, centre.imag)
        inward = np.sign(centre - wall) * np.where(is_free, 1, -1)
        self._wall[cells], self._inward[cells] = wall, inward * (abs(centre - wall) < self._size)

    def _find_ways(self, halves: Array) -> None:
        cell, behind = np.divmod(halves, 2)
        wall, inward = self._wall[cell], self._inward[cell] * np.where(behind, -0.5, 0.1)
        samples = np.where(inward == 0, self._centre[cell], wall + self._size * inward)
        starts, goals = (
            nearest(self._routes.region, samples),
            np.full(len(halves), self.goal, complex),
        )
        self._bend[halves], self._rest[halves] = self._routes.ways(starts, goals, self._berth)
