"""Markers of the user's own: functions of a Window that give a value for each sheep."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.user_code import explain
from shepherdabm.markers.table import MARKER_NAMES, MARKERS, Marker

# Columns, features and colourings that stand beside the markers.
TAKEN = {
    *("frame", "time", "sheep", "recognised", "true", "share"),
    *("cohesion", "separation", "dog_repulsion", "changes", "n_sheep", "window"),
}
MAX_LETTERS = 60


@dataclass(frozen=True, eq=False)
class Window:
    """W frames of N sheep and D dogs, in the tracks' units. The arrays are read-only.

    Attributes:
        sheep: (W, N, 2) positions. NaN is missing.
        dogs: (W, D, 2) positions. D may be 0.
        goal: (2,) x and y, which are NaN if there is no goal.
        dt: Time from one frame to the next.
        frame: The number of its last frame in the tracks.
    """

    sheep: Array
    dogs: Array
    goal: Array
    dt: float
    frame: int

    def __post_init__(self) -> None:
        for name in ("sheep", "dogs", "goal"):
            copy = np.array(getattr(self, name), float, order="C")
            copy.flags.writeable = False
            object.__setattr__(self, name, copy)

    @property
    def dog(self) -> Array:
        """(W, 2) the first dog's positions, which are NaN if there is no dog."""
        return self.dogs[:, 0] if self.dogs.shape[1] else np.full((len(self.dogs), 2), np.nan)


class OwnMarker(NamedTuple):
    """A user's function, with its words."""

    name: str
    unit: str
    meaning: str
    function: Callable[[Window], Any]

    def measure(self, window: Window) -> Array:
        """(N,) values. Those of absent sheep, and infinite ones, are NaN."""
        try:
            with np.errstate(all="ignore"):
                returned = self.function(window)
        except (InputError, MemoryError):
            raise
        except Exception as error:
            wrote = "read-only" in str(error) or "cannot assign to field" in str(error)
            fault = "must not change its window, so work on a copy" if wrote else "failed"
            raise InputError(
                f"the marker {self.name} {fault}; at frame {window.frame} it raised {explain(error)}"
            ) from error
        values = self._checked(returned, window.sheep.shape[1])
        return np.where(np.isinf(values) | np.isnan(window.sheep).any(axis=(0, 2)), np.nan, values)

    def _checked(self, returned: Any, n_sheep: int) -> Array:
        try:
            values = np.ma.asarray(returned)
        except ValueError:
            found = "rows of unequal length"
        else:
            if values.dtype.kind not in "biuf":
                found = "None" if returned is None else f"values of type {values.dtype}"
            elif values.shape != (n_sheep,):
                found = f"shape {values.shape}" if values.ndim else "one number"
            else:
                return np.ma.filled(values.astype(float), np.nan)
        raise InputError(
            f"the marker {self.name} must return a real number for each sheep, of shape "
            f"({n_sheep},), not {found}"
        )


def read_markers(given: Any) -> tuple[OwnMarker, ...]:
    """The `markers` setting: None, a function, a list of them, or a mapping from names to them."""
    if isinstance(given, Mapping):
        markers = [_own(function, name) for name, function in given.items()]
    elif isinstance(given, list | tuple) and not isinstance(given, OwnMarker):
        markers = [*map(_own, given)]
    else:
        markers = [] if given is None else [_own(given)]
    names = [marker.name for marker in markers]
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two markers are called {name}; rename one")
    return tuple(markers)


def with_own(own: Sequence[OwnMarker]) -> tuple[Marker, ...]:
    """The table of the 42, followed by a row for each of these."""
    return MARKERS + tuple(
        Marker(number, each.name, "own", each.unit, each.meaning, None)
        for number, each in enumerate(own, start=len(MARKERS) + 1)
    )


def _own(function: Any, name: Any = None) -> OwnMarker:
    if isinstance(function, OwnMarker):
        return function._replace(name=_check_name(function.name if name is None else name))
    if isinstance(function, str):
        raise InputError(
            f"a marker must be a function, not the text {function!r}; "
            "a command takes one as --file mine.py --markers NAME"
        )
    if not callable(function):
        raise InputError(f"a marker must be a function of a window, not {type(function).__name__}")
    name = _check_name(getattr(function, "__name__", None) if name is None else name)
    words = inspect.getdoc(function) if inspect.isroutine(function) else None
    meaning = (words or "A marker of your own").splitlines()[0].removesuffix(".")
    return OwnMarker(name, str(getattr(function, "unit", "")), meaning, function)


def _check_name(name: Any) -> str:
    if not (isinstance(name, str) and name.isidentifier() and len(name) <= MAX_LETTERS):
        raise InputError(
            f"a marker needs a name of up to {MAX_LETTERS} letters, digits and underscores, not "
            f"{name!r}; define it with def, or give markers={{'its_name': function}}"
        )
    if name in MARKER_NAMES or name in TAKEN:
        owner = "a built-in marker" if name in MARKER_NAMES else "taken by the observer"
        raise InputError(f"a marker cannot be called {name}, which is {owner}; rename it")
    return name
