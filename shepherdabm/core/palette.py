"""Colours that stay apart for colour-blind readers: Okabe and Ito's, then Paul Tol's."""

from collections.abc import Iterable
from itertools import cycle

from shepherdabm.core.kinds import SITUATIONS, UNFAMILIAR, UNKNOWN

KIND_COLOURS = {
    "A1": "#D55E00",
    "A2": "#CC79A7",
    "A3": "#F0E442",
    "A4": "#009E73",
    "A5": "#E69F00",
    "A6": "#56B4E9",
    "A7": "#0072B2",
    UNKNOWN: "#FFFFFF",
    UNFAMILIAR: "#555555",
}
SPARE_COLOURS = ("#882255", "#44AA99", "#332288", "#999933", "#AA4499")
SITUATION_COLOURS = dict(
    zip(SITUATIONS, ("#BBBBBB", "#DDAA33", "#004488", "#BB5566", "#44AA99", "#EEEEEE"), strict=True)
)


def kind_colours(kinds: Iterable[str]) -> dict[str, str]:
    """A colour for every label, users' own types included."""
    own = sorted(set(kinds) - KIND_COLOURS.keys())
    return KIND_COLOURS | dict(zip(own, cycle(SPARE_COLOURS)))
