"""Which walls a move could meet, so that it need not be tried against them all."""

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, to_xy

MOST_CELLS = 100  # along a side
LEAST_SIZE = 2.5  # metres: more than a usual step


class Grid:
    """Square cells, each of which lists the walls that are within a cell's width of it."""

    def __init__(self, start: Array, end: Array, bounds: Array) -> None:
        """Walls run from `start` to `end`. `bounds` is their left, bottom, right and top."""
        side = max(bounds[2:] - bounds[:2])
        self._size = size = max(side / MOST_CELLS, LEAST_SIZE)
        self._origin, self._n = complex(*bounds[:2] - size), int(side / size) + 3
        middles = size * (np.arange(self._n) + 0.5)
        centres = (self._origin + middles[:, None] + 1j * middles).ravel()
        walls = shapely.linestrings(to_xy(np.stack([start, end], axis=1)))
        near = shapely.buffer(walls, 1.75 * size)  # a width and half a diagonal, with some to spare
        wall, cell = shapely.STRtree(shapely.points(to_xy(centres))).query(near, "contains")

        # One more cell lists every wall, for the moves that are longer than a cell.
        self._walls = np.append(wall[cell.argsort(kind="stable")], np.arange(len(walls)))
        self._counts = np.append(np.bincount(cell, minlength=len(centres)), len(walls))
        self._ends = self._counts.cumsum()

    def pairs(self, start: Array, move: Array) -> tuple[Array, Array]:
        """Moves, in order, each beside every wall that it could meet."""
        place = (start - self._origin).view(float) / self._size
        place = np.minimum(np.maximum(place, 0.0), self._n - 1.0).astype(int)
        cell = place[::2] * self._n + place[1::2]
        cell[abs(move) > self._size] = -1
        counts = self._counts[cell]
        which = np.arange(len(cell)).repeat(counts)
        if not len(which):
            return which, which
        shift = self._ends[cell] - counts.cumsum()  # from a place among the pairs to one in a list
        return which, self._walls[np.arange(len(which)) + shift[which]]
