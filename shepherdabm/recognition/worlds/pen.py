"""The pen, from where sheep stop for good."""

import numpy as np
from scipy.optimize import minimize

from shepherdabm.core.arrays import Array
from shepherdabm.recognition.worlds.walks import Walk

LONG_STAND = 20  # steps within the dog's reach, which is longer than a corner holds a sheep
NEAREST = 300  # places outside the pen that shape it
MARGIN = 1e-4  # of the search's unit of area, by which every place is on its own side

Circle = tuple[float, float, float]


def penned(walk: Walk, reach: float, n_steps: int = 1) -> Array:
    """(N,) the sheep that stopped for good, and then ignored a dog for so many steps."""
    return (walk.stopped & (walk.to_dog < reach)).sum(axis=0) >= n_steps


def out_of_play(walk: Walk, reach: float, pen: Circle | None) -> Array:
    """(T, N) at the start of each step. A sheep that stops in a corner is still a neighbour."""
    if pen is None:
        return walk.stopped & penned(walk, reach, LONG_STAND)
    x, y, radius = pen
    return np.logical_or.accumulate(np.abs(walk.sheep[:-1] - complex(x, y)) <= radius)


def fit_pen(walks: list[Walk], reach: float) -> Circle | None:
    """The smallest circle that holds where sheep were penned, and no place that any sheep left."""
    for n_steps in (1, LONG_STAND):
        inside = np.concatenate([_stops(walk, penned(walk, reach, n_steps)) for walk in walks])
        if not len(inside):
            return None
        outside = np.concatenate([walk.sheep[:-1][~walk.stopped] for walk in walks])
        if circle := _separate(inside, outside[~np.isnan(outside)]):
            return circle
    return None


def _stops(walk: Walk, sheep: Array) -> Array:
    places = walk.sheep[walk.stopped.argmax(axis=0)[sheep], np.flatnonzero(sheep)]
    return places[~np.isnan(places)]


def _separate(inside: Array, outside: Array) -> Circle | None:
    """With k = |c|² - r², a point's side of the circle is the sign of |p|² - 2 p·c + k, which is
    linear in c and k. Places that the circle wrongly holds are added until there are none."""
    origin = inside.mean()
    unit = max(np.abs(inside - origin).max(), np.abs(outside - origin).min())
    if not unit:
        return None
    inside, outside = (inside - origin) / unit, (outside - origin) / unit
    points, centre = inside, 0j
    for _ in range(5):
        points = np.append(points, outside[np.abs(outside - centre).argsort()[:NEAREST]])
        side = np.where(np.arange(len(points)) < len(inside), -1, 1)
        slopes = side[:, None] * np.c_[-2 * points.real, -2 * points.imag, np.ones(len(points))]
        centre = _smallest(slopes, side * np.abs(points) ** 2 - MARGIN)
        held, clear = np.abs(inside - centre).max(), np.abs(outside - centre).min()
        if held < clear:
            centre = origin + unit * centre
            return centre.real, centre.imag, unit * (held + clear) / 2
    return None


def _smallest(slopes: Array, offsets: Array) -> complex:
    """The centre of the smallest circle (x, y, k) for which `slopes @ circle + offsets` ≥ 0."""
    found = minimize(
        lambda circle: circle[0] ** 2 + circle[1] ** 2 - circle[2],
        np.zeros(3),
        method="SLSQP",
        constraints={
            "type": "ineq",
            "fun": lambda circle: slopes @ circle + offsets,
            "jac": lambda _: slopes,
        },
    )
    return complex(*found.x[:2])
