"""What the observer may assume: the field, and the constants that all sheep share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from shepherdabm.arrays import Array, to_xy
from shepherdabm.checks import Choice, InputError, Options, Range, option

MAX_SHEEP = 5000
LENGTH = Range(0, 1_000_000, above=True)


@dataclass(frozen=True, kw_only=True)
class Constants(Options):
    """The constants of the sheep's rule."""

    n_neighbours: int | None = option(
        None,
        "nearest neighbours that a sheep is drawn to, n (default: 60% of the flock)",
        Range(0, MAX_SHEEP, whole=True),
    )
    separation_radius: float = option(2.0, "metres within which sheep push apart, r_a", LENGTH)
    sensing_radius: float = option(65.0, "metres within which a sheep senses the dog, r_s", LENGTH)
    inertia: float = option(0.5, "weight of a sheep's last heading", Range(0, 100))
    noise: float = option(0.3, "weight of a sheep's random direction", Range(0, 100))

    def neighbours(self, n_sheep: int) -> int:
        """How many neighbours a sheep is drawn to in a flock of this size."""
        return round(0.6 * n_sheep) if self.n_neighbours is None else self.n_neighbours


@dataclass(frozen=True, kw_only=True)
class World(Constants):
    """The field and the sheep's constants: nothing about the dog, or about any one sheep.

    The defaults are the paddock's.
    """

    fence: float | None = 250.0  # side of the square that has a corner at (0, 0)
    pen: tuple[float, float, float] | None = (15.0, 15.0, 15.0)  # x, y, radius
    goal_radius: float | None = None  # with no pen: how near the goal the flock's centre must be

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("fence", "goal_radius"):
            if getattr(self, name) is not None:
                object.__setattr__(self, name, LENGTH.check(name, getattr(self, name)))
        if self.pen is not None:
            if np.shape(self.pen) != (3,):
                raise InputError(f"pen must be (x, y, radius), not {self.pen!r}")
            x, y = (Range(-1e12, 1e12).check("the pen's centre", each) for each in self.pen[:2])
            object.__setattr__(self, "pen", (x, y, LENGTH.check("the pen's radius", self.pen[2])))

    def in_pen(self, points: Array) -> Array:
        if self.pen is None:
            return np.zeros(points.shape, bool)
        x, y, radius = self.pen
        return np.abs(points - complex(x, y)) <= radius

    def cornered(self, points: Array) -> Array:
        """Which points are in a corner of the fence, where an animal can push and get nowhere."""
        ends = [] if self.fence is None else [0, self.fence]
        return np.isin(points.real, ends) & np.isin(points.imag, ends)

    def clear_of_fence(self, points: Array, margin: float = 0.0) -> Array:
        """Which points lie more than `margin` inside the fence. Missing ones do not."""
        if self.fence is None:
            return ~np.isnan(points)
        xy = to_xy(points)
        inside = (xy > margin) & (xy < self.fence - margin)
        return inside[..., 0] & inside[..., 1]


WORLDS = {"paddock": World(), "open_field": World(fence=None, pen=None, goal_radius=10.0)}


def as_world(given: Any) -> World | None:
    """A World, the name of a layout with the default constants, or None."""
    if given is None or isinstance(given, World):
        return given
    return WORLDS[Choice(WORLDS).check("world", given)]
