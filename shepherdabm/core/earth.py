"""Longitude and latitude as metres."""

from collections.abc import Callable
from typing import Any

Origin = tuple[float, float]  # the longitude and latitude at which x and y are 0


def metres_from(origin: Origin) -> Callable[[Any, Any], tuple[Any, Any]]:
    """From longitudes and latitudes to east and north, on the plane that touches the Earth there."""
    from pyproj import Proj  # slow to import, and metres do not need it

    return Proj(proj="ortho", lon_0=origin[0], lat_0=origin[1], ellps="WGS84")
