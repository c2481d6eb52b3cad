"""A recording in longitude and latitude, whether it says so or only looks it."""

from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import InputError
from shepherdabm.core.earth import Origin, metres_from
from shepherdabm.recordings.cleaning import Samples

CRAWL = 1e-4  # a second: about 10 m in degrees, and slower than any animal in metres


def project(point: Array, goal: Any, notes: list[str]) -> tuple[Origin | None, Any]:
    """Turn the points into metres, in place. Returns their origin, and the goal in metres."""
    point[point == 0] = np.nan  # what a receiver writes when it has no fix
    if not np.isfinite(point).any():
        return None, None
    middle, _ = _middle(point)
    if not _on_earth(middle):
        raise InputError(
            f"{middle[0]:g}, {middle[1]:g} is no longitude and latitude; see --coordinates plane"
        )
    origin = float(middle[0]), float(middle[1])
    to_plane = metres_from(origin)
    notes.append(
        "Projected longitude and latitude to metres east and north of "
        f"{middle[0]:.6f}, {middle[1]:.6f}."
    )
    point.real, point.imag = to_plane(point.real, point.imag)
    return origin, goal and to_plane(*goal)


def check_plane(samples: Samples) -> None:
    """Refuse x and y that stay close to one place on Earth, or that hardly move."""
    middle, spread = _middle(samples.point)
    if not _on_earth(middle) or not spread:
        return
    far = np.abs(middle).max()
    if spread < min(0.2, far / 200) or (spread < far / 3 and samples.usual_speed < CRAWL):
        raise InputError(
            "x and y look like longitude and latitude; say which with --coordinates degrees or plane"
        )


def _middle(point: Array) -> tuple[Array, float]:
    """The median x and y, and the median distance from them along an axis."""
    sample = point[:: len(point) // 1000 + 1]
    sample = sample[np.isfinite(sample)] if np.isfinite(sample).any() else point[np.isfinite(point)]
    middle = np.sort(to_xy(sample), axis=0)[(len(sample) - 1) // 2]
    return middle, float(np.median(np.abs(to_xy(sample) - middle)))


def _on_earth(xy: Array) -> bool:
    return bool(abs(xy[0]) <= 360 and abs(xy[1]) <= 90)
