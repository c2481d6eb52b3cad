"""Positions over time: all that the observer ever sees."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, to_complex
from shepherdabm.core.checks import InputError, Range, count
from shepherdabm.core.earth import Origin
from shepherdabm.core.layouts import as_world
from shepherdabm.core.world import MAX_DOGS, MAX_SHEEP, World

MAX_COORDINATE = 1e12


class Units(NamedTuple):
    """What labels call a length of 1 and a time of 1."""

    length: str
    time: str

    @property
    def speed(self) -> str:
        return f"{self.length}/{self.time}"

    def duration(self, time: float) -> str:
        """Such as "2.5 s" or "3 frames"."""
        plural = self.time in ("step", "frame", "time unit") and time != 1
        return f"{time:,.7g} {self.time}{'s' if plural else ''}"


@dataclass(frozen=True, eq=False, repr=False)
class Tracks:
    """Where everyone was, on a regular clock. NaN is a missing position.

    Attributes:
        sheep: (T, N, 2) positions.
        dog: (T, 2) positions, (T, D, 2) for several dogs, or None. It then holds the first dog's.
        dogs: (T, D, 2) every dog's positions, of which `other_dogs` are all but the first's.
        goal: (x, y), or None.
        dt: Time from one frame to the next.
        ids: A name for each sheep, by default 0 to N - 1.
        dog_ids: A name for each dog, by default "dog", "dog 2" and so on.
        start: Time of the first frame.
        world: The world that the tracks come from, if it is known.
        notes: What was read, dropped, filled and assumed, if they come from a file.
        length_unit, time_unit: Such as "m" and "s", if they are known. They only word labels.
        origin: The longitude and latitude at which x and y are 0, if they are metres east and
            north of a known place. A GeoJSON file that is given as the world is aligned to it.
    """

    sheep: Array
    dog: Array | None = None
    goal: Any = None
    dt: float = 1.0
    ids: Any = None
    start: float = 0
    dogs: Array = field(init=False)
    other_dogs: Array | None = field(default=None, kw_only=True)
    dog_ids: Any = field(default=None, kw_only=True)
    world: World | None = field(default=None, kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    length_unit: str | None = field(default=None, kw_only=True)
    time_unit: str | None = field(default=None, kw_only=True)
    origin: Origin | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        sheep = _positions("sheep", self.sheep, ("frames", "sheep", 2))
        n_frames, n_sheep = sheep.shape[:2]
        Range(1, MAX_SHEEP, whole=True).check("the number of sheep", n_sheep)
        if n_frames == 0:
            raise InputError("the tracks have no frames")
        dogs = _dogs(self.dog, self.other_dogs, n_frames)
        n_dogs, origin = dogs.shape[1], _origin(self.origin)
        tidy = {
            "sheep": sheep,
            "dogs": dogs,
            "dog": dogs[:, 0] if n_dogs else None,
            "other_dogs": dogs[:, 1:] if n_dogs > 1 else None,
            "dog_ids": _ids("dogs", self.dog_ids, n_dogs) if self.dog_ids and n_dogs else None,
            "goal": None if self.goal is None else _positions("goal", self.goal, (2,)),
            "dt": Range(1e-9, 10**9).check("dt", self.dt),
            "ids": _ids("sheep", range(n_sheep) if self.ids is None else self.ids, n_sheep),
            "world": as_world(self.world, origin),
            "origin": origin,
            "start": Range(-(10**19), 10**19).check("start", self.start),
        }
        for name in ("length_unit", "time_unit"):
            if not isinstance(unit := getattr(self, name), str | None):
                raise InputError(f"{name} must be text, such as 'm' or 's', not {unit!r}")
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        parts = [
            f"{self.n_sheep:,} sheep",
            count(self.n_dogs, "dog"),
            count(self.n_frames, "frame"),
            self.elapsed(self.n_frames - 1),
        ]
        if missing := np.isnan(self.sheep).any(axis=-1).mean():
            parts.append(f"{100 * missing:.3g}% of the sheep's positions missing")
        return f"<Tracks: {', '.join(filter(None, parts))}>"

    @property
    def n_frames(self) -> int:
        return self.sheep.shape[0]

    @property
    def n_sheep(self) -> int:
        return self.sheep.shape[1]

    @property
    def n_dogs(self) -> int:
        return self.dogs.shape[1]

    @property
    def times(self) -> Array:
        """(T,) the time of each frame."""
        return self.start + self.dt * np.arange(self.n_frames)

    @property
    def units(self) -> Units:
        """A World is in metres. A unit that nothing states is not guessed."""
        return Units(
            self.length_unit or ("m" if self.world and self.world.metre == 1 else "length unit"),
            self.time_unit or ("step" if self.dt == 1 else "time unit"),
        )

    @property
    def names(self) -> list[str]:
        """The sheep's ids as text, and then a name for each dog that no sheep has."""
        sheep, dogs = [*map(str, self.ids)], map(str, self.dog_ids or dog_names(self.n_dogs))
        return sheep + [f"the {name}" if name in sheep else name for name in dogs]

    def elapsed(self, frame: int) -> str:
        """The time from the start to a frame, such as "2.5 s", or "" if that is the frame's number."""
        counts_frames = self.dt == 1 and self.units.time in ("step", "frame")
        return "" if counts_frames else self.units.duration(frame * self.dt)

    def points(self) -> tuple[Array, Array, complex | None]:
        """(T, N) sheep, (T, D) dogs and the goal as complex numbers.

        No dog is one dog that is always missing.
        """
        dogs = self.dogs if self.n_dogs else np.full((self.n_frames, 1, 2), np.nan)
        no_goal = self.goal is None or np.isnan(self.goal).any()
        return to_complex(self.sheep), to_complex(dogs), None if no_goal else complex(*self.goal)

    def with_positions(self, change: Callable[[Array], Array]) -> "Tracks":
        """A copy in which the same is done to the sheep's positions and to the dogs'."""
        return replace(self, sheep=change(self.sheep), dog=change(self.dogs))


def dog_names(n_dogs: int) -> list[str]:
    return ["dog", *(f"dog {number}" for number in range(2, n_dogs + 1))][:n_dogs]


def _dogs(given: Any, others: Array | None, n_frames: int) -> Array:
    """`others` is how `dataclasses.replace` hands on the dogs after the first."""
    if given is None:
        return np.empty((n_frames, 0, 2))
    if isinstance(given, Sequence | np.ndarray) and np.ndim(given[:1]) == 3:
        dogs = _positions("dog", given, (n_frames, "dogs", 2))
    else:
        dogs = _positions("dog", given, (n_frames, 2))[:, None]
        if others is not None:
            others = _positions("other_dogs", others, (n_frames, "dogs", 2))
            dogs = np.concatenate([dogs, others], axis=1)
    Range(0, MAX_DOGS).check("the number of dogs", dogs.shape[1])
    return dogs


def _positions(name: str, values: Any, shape: tuple[int | str, ...]) -> Array:
    """Floats of the given shape, in which a word stands for any length. Infinite is missing."""
    try:
        xy = (
            np.ma.filled(np.ma.asarray(values, float), np.nan)
            if np.ma.is_masked(values)
            else np.asarray(values, float)
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if xy.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != size
        for wanted, size in zip(shape, xy.shape, strict=True)
    ):
        raise InputError(f"{name} must have shape ({', '.join(map(str, shape))}), not {xy.shape}")
    if xy.size and max(np.fmax.reduce(xy, None), -np.fmin.reduce(xy, None)) > MAX_COORDINATE:
        xy = np.where(np.isinf(xy), np.nan, xy)
        if (np.abs(xy) > MAX_COORDINATE).any():
            raise InputError(f"{name} has a coordinate beyond the limit of ±{MAX_COORDINATE:g}")
    return xy


def _origin(given: Any) -> Origin | None:
    if given is None:
        return None
    longitude, latitude = _positions("origin", given, (2,))
    return (
        Range(-360, 360).check("the origin's longitude", longitude),
        Range(-90, 90).check("the origin's latitude", latitude),
    )


def _ids(animals: str, given: Any, n_animals: int) -> tuple[Any, ...]:
    ids = tuple(name.item() if isinstance(name, np.generic) else name for name in given)
    if len(ids) != n_animals:
        raise InputError(f"there are {len(ids)} ids for {n_animals} {animals}")
    name, n_alike = Counter(ids).most_common(1)[0]
    if n_alike > 1:
        raise InputError(f"{n_alike} {animals} have the id {name!r}")
    return ids
