"""A layout that is being drawn. The run goes on in its own layout until this one is used."""

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import to_xy
from shepherdabm.core.checks import InputError
from shepherdabm.core.geojson import from_geojson
from shepherdabm.core.geometry import to_corners
from shepherdabm.core.layout import Layout
from shepherdabm.core.world import LENGTH

THICKNESS = 1.0  # metres, of a wall
DIGITS = 2  # of a metre, in what is drawn


class Sketch:
    """It is always a valid layout: an edit that would spoil it raises InputError and is not made."""

    def __init__(self, layout: Layout) -> None:
        self._versions = [layout]

    @property
    def layout(self) -> Layout:
        return self._versions[-1]

    @property
    def edited(self) -> bool:
        return len(self._versions) > 1

    def move_pen(self, point: Any) -> None:
        self._edit(goal=_point(point))

    def add_wall(self, start: Any, end: Any) -> None:
        first, last = complex(*_point(start)), complex(*_point(end))
        if first == last:
            raise InputError("a wall needs two different ends")
        along = (last - first) / abs(last - first) * THICKNESS / 2
        ends = np.array([first - along, last + along, last + along, first - along])
        corners = to_xy(ends + along * np.array([-1j, -1j, 1j, 1j]))
        self._edit(obstacles=[*self.layout.obstacles, corners.round(DIGITS)])

    def remove_wall(self, point: Any, reach: float) -> None:
        """The obstacle nearest to a point, if it is within reach. Of several there, the newest."""
        place, walls = shapely.Point(_point(point)), self.layout.obstacles
        gaps = [place.distance(shapely.Polygon(corners)) for corners in walls]
        if min(gaps, default=np.inf) <= LENGTH.check("the reach", reach):
            at = min(reversed(range(len(walls))), key=gaps.__getitem__)
            self._edit(obstacles=walls[:at] + walls[at + 1 :])

    def open(self, content: bytes, file_name: str) -> None:
        self._versions.append(from_geojson(content, file_name))

    def undo(self) -> None:
        if self.edited:
            self._versions.pop()

    def _edit(self, **parts: Any) -> None:
        self._versions.append(replace(self.layout, **parts, name="drawn"))


def _point(given: Any) -> tuple[float, float]:
    (x, y), *others = to_corners("a point", given, fewest=1)
    if others:
        raise InputError("a point must be (x, y)")
    return round(x, DIGITS), round(y, DIGITS)
