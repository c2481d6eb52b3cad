"""The 42 information markers, as pure functions of positions."""

from shepherdabm.markers.kernel import in_time_units, sliding_markers, window_markers
from shepherdabm.markers.kraskov import kraskov
from shepherdabm.markers.shape import SHAPE, flock_shape
from shepherdabm.markers.table import MARKER_NAMES, MARKERS, Marker

__all__ = [
    "MARKERS",
    "MARKER_NAMES",
    "SHAPE",
    "Marker",
    "flock_shape",
    "in_time_units",
    "kraskov",
    "sliding_markers",
    "window_markers",
]
