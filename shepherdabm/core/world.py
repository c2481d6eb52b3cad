"""What the observer may assume: the field, and the constants that all sheep share."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError, Options, Range, option
from shepherdabm.core.geometry import Corners, Ground, ground_of, to_corners
from shepherdabm.core.geometry.shapes import FURTHEST, check_corners

MAX_SHEEP, MAX_DOGS = 5000, 32
LENGTH = Range(0, 1_000_000, above=True)
COORDINATE = Range(-FURTHEST, FURTHEST)


@dataclass(frozen=True, kw_only=True)
class Constants(Options):
    """The constants of the sheep's rule."""

    n_neighbours: int | None = option(
        None,
        "nearest neighbours that a sheep is drawn to, n (default: 60% of the flock)",
        Range(0, MAX_SHEEP, whole=True),
    )
    separation_radius: float = option(2.0, "metres within which sheep push apart, r_a", LENGTH)
    sensing_radius: float = option(65.0, "metres within which a sheep senses a dog, r_s", LENGTH)
    inertia: float = option(0.5, "weight of a sheep's last heading", Range(0, 100))
    noise: float = option(0.3, "weight of a sheep's random direction", Range(0, 100))

    def neighbours(self, n_sheep: int) -> int:
        """How many neighbours a sheep is drawn to in a flock of this size."""
        return round(0.6 * n_sheep) if self.n_neighbours is None else self.n_neighbours


@dataclass(frozen=True, kw_only=True)
class World(Constants):
    """The field and the sheep's constants: nothing about a dog, or about any one sheep.

    The defaults are the paddock's, and `Layout.world()` gives any layout's.

    Attributes:
        fence: A polygon's corners, the side of a square that has a corner at (0, 0), or None.
        obstacles: Polygons.
        pen: x, y and radius, or None.
        goal_radius: With no pen, how near the goal the flock's centre must be.
        step_tolerance: Only for a World whose walls are unknown, such as a fitted one: a step
            that differs in length from the last by more than this share is taken to have met one.
        metre: The length of a metre in the tracks' unit, for comparing steps with types' speeds.
            Every other length here is in the tracks' unit.
    """

    fence: Any = 250.0
    obstacles: Any = ()
    pen: tuple[float, float, float] | None = (15.0, 15.0, 15.0)
    goal_radius: float | None = None
    step_tolerance: float | None = None
    metre: float = 1.0

    def __post_init__(self) -> None:
        super().__post_init__()
        fence, obstacles = _fence(self.fence), _obstacles(self.obstacles)
        check_corners(sum(map(len, obstacles)) + (len(fence) if isinstance(fence, tuple) else 0))
        tidy = {"fence": fence, "obstacles": obstacles, "pen": _pen(self.pen)}
        if self.goal_radius is not None:
            tidy["goal_radius"] = LENGTH.check("goal_radius", self.goal_radius)
        tidy["metre"] = LENGTH.check("metre", self.metre)
        if self.step_tolerance is not None:
            tidy["step_tolerance"] = Range(0, 1).check("step_tolerance", self.step_tolerance)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @cached_property
    def ground(self) -> Ground:
        """The geometry of the fence and the obstacles."""
        return ground_of(self.fence, self.obstacles)

    def in_pen(self, points: Array) -> Array:
        if self.pen is None:
            return np.zeros(points.shape, bool)
        return np.abs(points - self.arrays.pen_centre) <= self.arrays.pen_radius

    @cached_property
    def arrays(self) -> SimpleNamespace:
        """What every step needs, as arrays: NumPy takes twice as long over a Python number."""
        x, y, radius = self.pen or (0, 0, 0)
        return SimpleNamespace(
            separation_radius=np.array(self.separation_radius),
            sensing_radius=np.array(self.sensing_radius),
            inertia=np.array(complex(self.inertia)),
            pen_centre=np.array(complex(x, y)),
            pen_radius=np.array(radius),
        )


def goal_circle(goal: complex | None, world: World | None) -> tuple[float, float, float] | None:
    """What a picture shows of the goal: x, y and radius."""
    if world and world.pen:
        return world.pen
    return None if goal is None else (goal.real, goal.imag, (world and world.goal_radius) or 0)


def _fence(given: Any) -> float | Corners | None:
    if given is None or isinstance(given, Real):
        return given if given is None else LENGTH.check("fence", given)
    corners = to_corners("the fence", given)
    side = max(corners)[0]
    is_square = set(corners) == {(0, 0), (side, 0), (side, side), (0, side)}
    return side if is_square and side > 0 else corners


def _obstacles(given: Any) -> tuple[Corners, ...]:
    if isinstance(given, str) or not hasattr(given, "__len__"):
        raise InputError(f"obstacles must be a list of polygons, not {given!r:.80}")
    obstacles, count = [], 0
    for at, each in enumerate(given, start=1):
        obstacles.append(to_corners(f"obstacle {at}", each))
        check_corners(count := count + len(obstacles[-1]))
    return tuple(obstacles)


def _pen(given: Any) -> tuple[float, float, float] | None:
    if given is None:
        return None
    if np.shape(given) != (3,):
        raise InputError(f"pen must be (x, y, radius), not {given!r}")
    x, y = (COORDINATE.check("the pen's centre", each) for each in given[:2])
    return x, y, LENGTH.check("the pen's radius", given[2])
