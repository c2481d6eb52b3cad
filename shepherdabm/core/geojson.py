"""A Layout from a GeoJSON file, as a GIS writes one, and back."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.geometry import mapping, shape

from shepherdabm.core.checks import InputError, number, plain
from shepherdabm.core.earth import Origin, metres_from
from shepherdabm.core.geometry.shapes import check_corners, check_simple, to_shape
from shepherdabm.core.layout import Layout

MAX_BYTES = 10_000_000
WALL = 0.1  # metres: the thickness of an obstacle that is drawn as a line
ROLES = {  # the words that a feature's properties may use for each part
    "fence": ("fence", "boundary", "paddock", "field"),
    "obstacle": ("obstacle", "obstacles", "wall", "hedge", "pond", "building"),
    "pen": ("pen",),
    "goal": ("goal",),
    "sheep_start": ("sheep_start", "sheep", "flock", "flock_start"),
    "dog_start": ("dog_start", "dog", "dogs", "dogs_start"),
}
ROLE_KEYS = ("role", "type", "kind", "name")
METRES = {"units": "metres"}  # in a collection, it keeps small numbers from being taken for degrees
Part = tuple[Any, dict[str, Any]]  # a Shapely shape and its properties


def read_geojson(path: Path, origin: Origin | None = None) -> Layout:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {path.name} as a layout: {cause}") from None
    return from_geojson(content, path.name, origin)


def from_geojson(content: bytes, file_name: str, origin: Origin | None = None) -> Layout:
    """Longitude and latitude become metres east and north of a recording's `origin`, or else of
    the layout's south-west corner."""
    try:
        if len(content) > MAX_BYTES:
            raise InputError(f"it is larger than {MAX_BYTES // 10**6} MB")
        document = _parse(content)
        features = [each for each in document.get("features", [document]) if each["geometry"]]
        shapes, crs = _shapes(features), document.get("crs")
        if crs or (document.get("units") != METRES["units"] and _could_be_degrees(shapes)):
            shapes = _in_metres(shapes, crs, origin)
        elif origin:
            raise InputError(
                "the tracks are in longitude and latitude, and it does not say where on Earth it "
                "is; save it in longitude and latitude, or with its crs"
            )
        properties = [
            {plain(key): value for key, value in (each.get("properties") or {}).items()}
            for each in features
        ]
        parts = list(zip(shapely.force_2d(shapes), properties, strict=True))
        return _layout(_by_role(parts), Path(file_name).stem)
    except (ValueError, RuntimeError, shapely.errors.ShapelyError) as error:
        cause = str(error)
    except (AttributeError, LookupError, TypeError):
        cause = "it is no GeoJSON collection of features"
    raise InputError(f"cannot read {file_name} as a layout: {cause}")


def to_geojson(layout: Layout) -> str:
    """In metres, with the corners in their order, so that it reads back to an equal Layout."""
    goal = {"role": "pen", "radius": layout.pen_radius}
    if layout.pen_radius is None:
        goal = {"role": "goal", "radius": layout.goal_radius}
    parts = [
        (layout.fence, {"role": "fence"}),
        *((corners, {"role": "obstacle"}) for corners in layout.obstacles),
        (layout.sheep_start, {"role": "sheep_start"}),
        (layout.dog_start, {"role": "dog_start"}),
        ((layout.goal,), goal),
    ]
    features = [
        {"type": "Feature", "properties": properties, "geometry": mapping(to_shape(corners))}
        for corners, properties in parts
        if corners
    ]
    return json.dumps({"type": "FeatureCollection", **METRES, "features": features}) + "\n"


def _parse(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not JSON ({error})") from None


def _shapes(features: list[Any]) -> list[Any]:
    """Checked before any work is done on them, which for a large one would take long."""
    with np.errstate(invalid="ignore"):
        shapes = [shape(each["geometry"]) for each in features]
    xy = shapely.get_coordinates(shapes)
    if not len(xy):
        raise InputError("it has no shapes")
    if not np.isfinite(xy).all():
        raise InputError("a coordinate is not finite")
    check_corners(len(xy) // 4)  # loosely: starts, the pen and repeated corners do not count
    for at, whole in enumerate(shapes, start=1):
        for piece in shapely.get_parts(whole):
            if piece.geom_type == "Polygon" and piece.convex_hull.area > 0:
                check_simple(f"feature {at}", piece)
    return shapes


def _could_be_degrees(shapes: list[Any]) -> bool:
    """Whether they lie on Earth, and span less than one degree."""
    left, bottom, right, top = shapely.total_bounds(shapes)
    on_earth = max(abs(left), abs(right)) <= 180 and max(abs(bottom), abs(top)) <= 90
    return bool(on_earth and max(right - left, top - bottom) < 1)


def _in_metres(shapes: list[Any], crs: Any, origin: Origin | None) -> Any:
    from pyproj import Transformer  # slow to import, and metres do not need it

    source = crs["properties"]["name"] if crs else "OGC:CRS84"
    degrees = Transformer.from_crs(source, "OGC:CRS84", always_xy=True).transform
    metres = metres_from(origin or degrees(*shapely.total_bounds(shapes)[:2]))
    return shapely.transform(shapes, lambda xy: np.transpose(metres(*degrees(*xy.T))))


def _by_role(parts: list[Part]) -> dict[str, list[Part]]:
    """Of features that name no role, a point is the pen, a polygon round all else is the fence,
    and the rest are obstacles."""
    roles, found = {word: role for role in ROLES for word in ROLES[role]}, defaultdict(list)
    for part in parts:
        words = [plain(part[1][key]) for key in ROLE_KEYS if part[1].get(key)]
        if part[1].get("role") and words[0] not in roles:
            raise InputError(f"role must be one of {', '.join(ROLES)}, not {part[1]['role']!r}")
        found[next((roles[word] for word in words if word in roles), "")].append(part)
    for part in sorted(found.pop("", []), key=lambda part: -part[0].area):
        surrounds = part[0].area > 0 and all(part[0].envelope.intersects(p[0]) for p in parts)
        if part[0].geom_type == "Point":
            found["pen"].append(part)
        else:
            found["fence" if surrounds and not found["fence"] else "obstacle"].append(part)
    return found


def _layout(found: dict[str, list[Part]], name: str) -> Layout:
    given: dict[str, Any] = {"obstacles": [], "name": name}
    for role in ("fence", "sheep_start", "dog_start"):
        if found[role]:
            outline, *holes = _rings(_only(found[role], role)[0])
            given[role] = outline
            if role == "fence":
                given["obstacles"] += holes
    for part, _ in found["obstacle"]:
        given["obstacles"] += _solids(part)

    place, properties = _only(found["pen"] + found["goal"], "pen or goal")
    radii = {key: properties.get(key) for key in ("pen_radius", "goal_radius")}
    radius = properties.get("radius")
    if place.area > 0:
        circle = shapely.maximum_inscribed_circle(place)
        place, radius = shapely.get_point(circle, 0), radius or circle.length
    if radius is not None:
        radii["pen_radius" if found["pen"] else "goal_radius"] = radius
    radii = {key: number(str(value)) for key, value in radii.items() if value is not None}
    return Layout(goal=shapely.get_coordinates(place), **radii, **given)


def _only(parts: list[Part], role: str) -> Part:
    pieces = [(piece, about) for whole, about in parts for piece in shapely.get_parts(whole)]
    if len(pieces) != 1:
        raise InputError(f"it has {len(pieces)} shapes for the {role}, and needs one")
    return pieces[0]


def _rings(piece: Any) -> list[Any]:
    """A polygon's outline and holes, or the corners of a point or of a line that goes round."""
    rings = shapely.get_rings(piece) if piece.geom_type == "Polygon" else [piece]
    return [shapely.get_coordinates(ring) for ring in rings]


def _solids(whole: Any) -> Iterator[Any]:
    """A line is a wall along each of its stretches, so one that goes round stays hollow."""
    for piece in shapely.get_parts(whole):
        if piece.geom_type == "Point":
            raise InputError("an obstacle must be a polygon or a line, not a point")
        if piece.geom_type != "Polygon":
            piece = piece.buffer(WALL / 2, cap_style="square", join_style="mitre")
        # An obstacle has no holes, so one that does is cut into triangles.
        parts = shapely.constrained_delaunay_triangles(piece) if piece.interiors else piece
        yield from (_rings(part)[0] for part in shapely.get_parts(parts))
