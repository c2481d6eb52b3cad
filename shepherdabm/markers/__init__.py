"""The 42 information markers, and the user's own, as pure functions of positions."""

from shepherdabm.markers.kernel import in_time_units, sliding_markers, window_markers
from shepherdabm.markers.kraskov import kraskov
from shepherdabm.markers.own import OwnMarker, Window, read_markers, with_own
from shepherdabm.markers.shape import SHAPE, flock_shape, flock_shapes
from shepherdabm.markers.table import MARKER_NAMES, MARKERS, Marker

__all__ = [
    "MARKERS",
    "MARKER_NAMES",
    "SHAPE",
    "Marker",
    "OwnMarker",
    "Window",
    "flock_shape",
    "flock_shapes",
    "in_time_units",
    "kraskov",
    "read_markers",
    "sliding_markers",
    "window_markers",
    "with_own",
]
