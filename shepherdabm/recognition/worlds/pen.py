"""The pen, from where sheep stop for good."""

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import EPS, Array, to_xy
from shepherdabm.recognition.worlds.walks import Walk

SAME_PLACE = 1e-3  # of a step
NEAREST = 300  # places outside the pen that shape it
MARGIN = 1e-6  # of the search's unit of area, by which every place is on its own side

Circle = tuple[float, float, float]


def penned(walk: Walk, reach: float) -> Array:
    """(N,) the sheep that stopped for good and then ignored a dog, other than in a corner.

    A corner is a point at which more than one step was cut short.
    """
    ignores = walk.stopped & (walk.to_dog < reach) & ~np.isnan(walk.sheep[1:])
    ignored = np.logical_or.reduce(ignores)
    doubtful = ignored & ~_arrived_whole(walk)
    if doubtful.any():
        cut_short = (np.abs(np.diff(walk.sheep, axis=0)) > EPS) & ~walk.whole
        ends = KDTree(to_xy(walk.sheep[1:][cut_short]))
        gaps, _ = ends.query(to_xy(_stops(walk)[doubtful]), k=[2])
        ignored[doubtful] = gaps[:, 0] > SAME_PLACE * np.nanmedian(walk.own)
    return ignored


def out_of_play(walk: Walk, reach: float, pen: Circle | None) -> Array:
    """(T, N) at the start of each step. A sheep that stops in a corner is still a neighbour."""
    if pen is None:
        return walk.stopped & penned(walk, reach)
    x, y, radius = pen
    return np.logical_or.accumulate(np.abs(walk.sheep[:-1] - complex(x, y)) <= radius)


def fit_pen(walks: list[Walk], reach: float) -> Circle | None:
    """The smallest circle that holds where sheep were penned, and no place that any sheep left."""
    stopped = np.concatenate([penned(walk, reach) for walk in walks])
    if not stopped.any():
        return None
    stops = np.concatenate([_stops(walk) for walk in walks])
    outside = np.concatenate([walk.sheep[:-1][~walk.stopped] for walk in walks])
    outside = outside[~np.isnan(outside)]
    sure = stopped & np.concatenate([_arrived_whole(walk) for walk in walks])
    return _separate(stops[stopped], outside) or _separate(stops[sure], outside)


def _stops(walk: Walk) -> Array:
    """(N,) where each sheep was last seen."""
    last = -1 - np.isnan(walk.sheep[::-1]).argmin(axis=0)
    return np.take_along_axis(walk.sheep, last[None], axis=0)[0]


def _arrived_whole(walk: Walk) -> Array:
    return np.take_along_axis(walk.whole, walk.stopped.argmax(axis=0)[None] - 1, axis=0)[0]


def _separate(inside: Array, outside: Array) -> Circle | None:
    """With k = |c|² - r², a point's side of the circle is the sign of |p|² - 2 p·c + k, which is
    linear in c and k. Places that the circle wrongly holds are added until there are none."""
    if not len(inside):
        return None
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
    from scipy.optimize import minimize  # slow to import, and seldom needed

    found = minimize(
        lambda circle: circle[0] ** 2 + circle[1] ** 2 - circle[2],
        np.zeros(3),
        method="SLSQP",
        tol=1e-10,
        constraints={
            "type": "ineq",
            "fun": lambda circle: slopes @ circle + offsets,
            "jac": lambda _: slopes,
        },
    )
    return complex(*found.x[:2])
