"""What every plot starts from."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from shepherdabm.core.tracks import Tracks

MOST_NAMES = 42  # that fit along an axis


@contextmanager
def plain_text() -> Iterator[None]:
    """Users' names stay text: a dollar sign in one starts no formula.

    `rc_context` would also undo what a notebook sets at its first figure, and no more would show.
    """
    before = matplotlib.rcParams["text.parse_math"]
    matplotlib.rcParams["text.parse_math"] = False
    try:
        yield
    finally:
        matplotlib.rcParams["text.parse_math"] = before


def axes(ax: Any, size: tuple[float, float], **grid: Any) -> Any:
    if ax is None:
        from matplotlib import pyplot  # only here, so that drawing to a file needs no backend

        ax = pyplot.subplots(figsize=size, layout="constrained", **grid)[1]
    return ax


def blank(size: tuple[float, float], **grid: Any) -> Any:
    """Axes on a figure that pyplot does not know, for drawing to a file."""
    return Figure(size, layout="constrained").subplots(**grid)


def name_ticks(axis: Any, names: Sequence[Any], **style: Any) -> None:
    """Name the rows of a picture, or as many as fit. Row numbers would be taken for ids."""
    rows = range(0, len(names), -(-len(names) // MOST_NAMES) or 1)
    axis.set_ticks(rows, [str(names[row]) for row in rows], fontsize=7, parse_math=False, **style)


def time_label(tracks: Tracks) -> str:
    return f"time since the start ({tracks.units.time})"


def dot(label: str, colour: str, **style: Any) -> Line2D:
    """An entry for a legend."""
    style = {"marker": "o", "mec": "0.3"} | style
    return Line2D([], [], ls="", label=label, mfc=colour, **style)


def legend(owner: Any, colours: dict[str, str], **options: Any) -> None:
    dots = [dot(*entry) for entry in colours.items()]
    owner.legend(dots, list(colours), **{"frameon": False, "fontsize": 8} | options)
