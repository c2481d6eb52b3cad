"""A field: its fence, its obstacles, the goal, and where everyone starts."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from shepherdabm.core.arrays import Array, to_complex
from shepherdabm.core.checks import InputError
from shepherdabm.core.geometry.shapes import Corners, to_corners, to_shape
from shepherdabm.core.world import LENGTH, World

PEN_RADIUS = 15.0
SNAP = 0.01  # metres by which a start that is given as on a wall may be moved off it


@dataclass(frozen=True, kw_only=True, repr=False)
class Layout:
    """A field, in metres. Polygons are lists of (x, y) corners.

    Attributes:
        fence: Any simple polygon, or None for open ground.
        obstacles: Polygons, which block movement but not sight. They may touch or overlap each
            other and the fence.
        goal: (x, y).
        pen_radius: A sheep this near the goal is penned, and the run ends when all are. It is 15
            unless `goal_radius` is given.
        goal_radius: There is no pen, and the run ends when the flock's centre is this near.
        sheep_start, dog_start: A polygon or a point. By default all the ground inside the fence
            from which the goal can be reached, apart from the pen.
        name: What tables and captions call it.
    """

    fence: Any = None
    obstacles: Any = ()
    goal: Any
    pen_radius: float | None = None
    goal_radius: float | None = None
    sheep_start: Any = None
    dog_start: Any = None
    name: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.pen_radius is not None and self.goal_radius is not None:
            raise InputError("give pen_radius or goal_radius, not both")
        if len(goal := to_corners("goal", self.goal, fewest=1)) > 1:
            raise InputError("goal must be one point, (x, y)")
        radius = "pen_radius" if self.goal_radius is None else "goal_radius"
        given = getattr(self, radius)
        tidy = {
            "fence": None if self.fence is None else to_corners("the fence", self.fence),
            "obstacles": World(fence=None, obstacles=self.obstacles).obstacles,
            "goal": goal[0],
            radius: LENGTH.check(radius, PEN_RADIUS if given is None else given),
            "sheep_start": _optional("sheep_start", self.sheep_start),
            "dog_start": _optional("dog_start", self.dog_start),
        }
        for name, value in tidy.items():
            object.__setattr__(self, name, value)
        _ = self._start_areas  # working them out is what checks them

    def __repr__(self) -> str:
        fence = f"a fence of {len(self.fence)} corners" if self.fence else "no fence"
        name = f"{self.name!r}, " if self.name else ""
        return f"<Layout: {name}{fence}, {len(self.obstacles)} obstacles, goal at {self.goal}>"

    def world(self, **constants: Any) -> World:
        """What an observer may assume of it, with any of the sheep's constants."""
        pen: Any = None if self.pen_radius is None else (*self.goal, self.pen_radius)
        walls = {"fence": self.fence, "obstacles": self.obstacles}
        return World(**walls, pen=pen, goal_radius=self.goal_radius, **constants)

    def scatter(self, start: str, n_points: int, rng: np.random.Generator) -> Array:
        """Points drawn evenly from "sheep_start" or "dog_start"."""
        area = self._start_areas[start]
        if area.equals(area.envelope):
            return to_complex(rng.uniform(area.bounds[:2], area.bounds[2:], (n_points, 2)))
        triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(area))
        sizes = shapely.area(triangles)
        corners = to_complex(shapely.get_coordinates(triangles)).reshape(-1, 4)[:, :3]
        picked = rng.choice(corners, n_points, p=sizes / sizes.sum())
        return (picked * rng.dirichlet(np.ones(3), n_points)).sum(axis=1)

    def to_plain(self) -> dict[str, Any]:
        """Plain values, from which `Layout(**plain)` makes it again."""
        return asdict(self)

    @cached_property
    def _start_areas(self) -> dict[str, Any]:
        region = self.world().ground.region
        return {start: self._open_ground(start, region) for start in ("sheep_start", "dog_start")}

    def _open_ground(self, start: str, region: Any) -> Any:
        """What is free of a start, or the refusal of a layout in which no run could succeed."""
        corners = getattr(self, start)
        parts, goal = shapely.get_parts(region), shapely.Point(self.goal)
        if not region.dwithin(goal, SNAP):
            raise InputError(f"the goal is {self._why_not(goal)}")
        home = min(parts, key=goal.distance)
        if corners is None:
            if self.fence is None:
                raise InputError(f"a layout with no fence needs a {start}")
            area = home.difference(goal.buffer(self.pen_radius or 0))
            if area.is_empty:
                raise InputError("the pen covers all the ground from which it can be reached")
            return area

        shape = to_shape(corners)
        if len(corners) == 1 and region.dwithin(shape, SNAP):
            area = shapely.get_point(shapely.shortest_line(region, shape), 0)
            cut_off = not home.dwithin(area, SNAP / 100)
        elif (area := _polygons(shape.intersection(region))).is_empty:
            raise InputError(f"{start} is {self._why_not(shape)}")
        else:
            cut_off = area.difference(home).area > 1e-9 * area.area
        if cut_off:
            raise InputError(f"the goal cannot be reached from all of {start}: walls cut it off")
        return area

    def _why_not(self, shape: Any) -> str:
        if self.fence and not shapely.Polygon(self.fence).intersects(shape.representative_point()):
            return "outside the fence"
        return "inside an obstacle"


def _optional(name: str, given: Any) -> Corners | None:
    return None if given is None else to_corners(name, given, fewest=1)


def _polygons(shape: Any) -> Any:
    """Without the lines and points at which two shapes only touch."""
    return shapely.MultiPolygon([part for part in shapely.get_parts(shape) if part.area > 0])
