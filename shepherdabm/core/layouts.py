"""The layouts that have names, and the ways in which a user can give one."""

from collections.abc import Mapping
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from shepherdabm.core.checks import Choice, InputError, plain
from shepherdabm.core.earth import Origin
from shepherdabm.core.geojson import read_geojson
from shepherdabm.core.geometry import Corners
from shepherdabm.core.layout import Layout
from shepherdabm.core.world import World


def box(left: float, bottom: float, right: float, top: float) -> Corners:
    return (left, bottom), (right, bottom), (right, top), (left, top)


PADDOCK = {
    "fence": box(0, 0, 250, 250),
    "goal": (15, 15),
    "sheep_start": box(62.5, 62.5, 212.5, 212.5),
    "dog_start": (0, 250),
}
LAYOUTS: dict[str, dict[str, Any]] = {
    "paddock": PADDOCK,
    "open_field": {
        "goal": (0, 0),
        "goal_radius": 10,
        "sheep_start": box(75, 75, 150, 150),
        "dog_start": box(0, 0, 75, 75),
    },
    "gate": {
        "fence": box(0, 0, 300, 200),
        "obstacles": [box(149.5, 0, 150.5, 85), box(149.5, 115, 150.5, 200)],
        "goal": (15, 15),
        "sheep_start": box(180, 40, 270, 160),
        "dog_start": (300, 200),
    },
    "obstacles": PADDOCK
    | {
        "obstacles": [
            [(62, 70), (76, 58), (94, 62), (101, 78), (93, 95), (74, 97), (60, 86)],  # a pond
            box(130, 35, 160, 55),  # a barn
            [(30, 150), (75, 128), (76, 130), (31, 152)],  # a hedge
        ],
        "sheep_start": box(110, 110, 220, 220),
    },
    "mid_pen": PADDOCK | {"goal": (125, 125), "sheep_start": box(150, 150, 230, 230)},
}


def as_layout(given: Any, origin: Origin | None = None) -> Layout:
    """A Layout, its name, a GeoJSON file, or the plain values that a saved run holds.

    A file is placed in the frame of tracks that have an `origin`.
    """
    if isinstance(given, Layout):
        return given
    if isinstance(given, Mapping):
        try:
            return Layout(**given)
        except TypeError as error:
            raise InputError(f"that is no layout: {error}") from None
    is_path = isinstance(given, PathLike) or (isinstance(given, str) and Path(given).suffix)
    if is_path and plain(given) not in LAYOUTS:
        return read_geojson(Path(given), origin)
    try:
        return _named(Choice(LAYOUTS).check("layout", given))
    except InputError as error:
        raise InputError(f"{error}; it may also be a .geojson file") from None


def name_or_layout(layout: Layout) -> str | Layout:
    """Its name, if that is enough to make it again."""
    return layout.name if layout.name in LAYOUTS and layout == _named(layout.name) else layout


def as_world(given: Any, origin: Origin | None = None) -> World | None:
    """A World, None, or any layout with the default constants."""
    if given is None or isinstance(given, World):
        return given
    try:
        return as_layout(given, origin).world()
    except InputError as error:
        raise InputError(f"world must be a World or a layout, and {error}") from None


@cache
def _named(name: str) -> Layout:
    return Layout(**LAYOUTS[name], name=name)
