"""Sheep as Mesa agents: one class for each type. Their state lives in the flock's arrays."""

from inspect import isfunction
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import mesa

from shepherdabm.arrays import Array, to_xy
from shepherdabm.checks import InputError
from shepherdabm.kinds import KINDS, TRAIT_RANGE, TRAITS, Weights

if TYPE_CHECKING:
    from shepherdabm.herding.model import ShepherdModel

SHEEP_TYPES: dict[str, type["Sheep"]] = {}  # by kind, so that a mix can name them


class Senses(NamedTuple):
    """What the free sheep perceive: arrays with one complex number, x + iy, for each."""

    to_neighbours: Array  # C: unit direction, or zero unless the sheep senses the dog
    from_neighbours: Array  # R: unit direction, or zero unless another sheep is too close
    from_dog: Array  # S: unit direction, or zero unless the sheep senses the dog
    senses_dog: Array  # true or false
    position: Array
    heading: Array
    dog: complex


class Trait:
    """One of a sheep's weights. On the class it is the type's; on a sheep it can be set."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name, self.row = name, TRAITS.index(name)

    def __get__(self, sheep: "Sheep | None", owner: type["Sheep"]) -> float:
        if sheep is None:
            return owner.weights[self.row]
        return float(sheep.model.flock.weights[self.row, sheep.index])

    def __set__(self, sheep: "Sheep", value: float) -> None:
        value = TRAIT_RANGE.check(self.name, value)
        sheep.model.flock.weights[self.row, sheep.index] = value
        sheep.model.log_change(sheep.index, self.name, value)


class Sheep(mesa.Agent):
    """A sheep. Subclass it with new weights, a new `steer`, or both.

    A subclass sets any of `cohesion`, `separation`, `dog_repulsion` and `speed`, and inherits
    the rest. Its `kind` is its class name unless it sets one.
    """

    kind: ClassVar[str] = "A7"
    weights: ClassVar[Weights] = KINDS["A7"]  # the type's, at birth
    model: "ShepherdModel"

    cohesion = Trait()
    separation = Trait()
    dog_repulsion = Trait()
    speed = Trait()

    def __init_subclass__(cls, *, listed: bool = True, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.kind = vars(cls).get("kind", cls.__name__)
        cls.weights = KINDS.get(cls.kind, cls.weights)
        cls.adopt_weights()
        if "step" in vars(cls) or isfunction(vars(cls).get("steer")):
            raise InputError(
                f"the flock moves as one, so {cls.__name__} needs its rule as a "
                "@staticmethod steer(senses, weights), not as step or a plain method"
            )
        if listed and not (cls.kind in KINDS and cls.kind in SHEEP_TYPES):
            SHEEP_TYPES[cls.kind] = cls

    @classmethod
    def adopt_weights(cls) -> None:
        """Plain numbers on the class would hide the settable traits, so they move to `weights`."""
        for name in TRAITS:
            if not isinstance(value := vars(cls).get(name, Sheep.__dict__[name]), Trait):
                cls.weights = cls.weights._replace(**{name: TRAIT_RANGE.check(name, value)})
                delattr(cls, name)

    def __init__(self, model: "ShepherdModel", index: int) -> None:
        super().__init__(model)
        self.index = index  # its place in the tracks

    @staticmethod
    def steer(senses: Senses, weights: Weights) -> Array:
        """Where each free sheep wants to go. Inertia and noise are added afterwards."""
        return (
            weights.cohesion * senses.to_neighbours
            + weights.separation * senses.from_neighbours
            + weights.dog_repulsion * senses.from_dog
        )

    @property
    def position(self) -> Array:
        """(x, y) now, as a copy that is safe to record."""
        return to_xy(self.model.flock.position)[self.index].copy()

    @property
    def penned(self) -> bool:
        return bool(self.model.flock.penned[self.index])


class Scout(Sheep):
    """Fast, and cares little for the flock or the dog."""

    kind = "A1"


class ControlDetractor(Sheep):
    """Slow, clings to the flock and resists the dog."""

    kind = "A2"


class SwarmDetractor(Sheep):
    """Keeps its distance and cares little for the flock."""

    kind = "A3"


class Nomad(Sheep):
    """Flees the dog and cares little for the flock."""

    kind = "A4"


class DispersedSwarmer(Sheep):
    """Flocks, but keeps its distance."""

    kind = "A5"


class Unwilling(Sheep):
    """Slow, and tolerates crowding."""

    kind = "A6"


class Classic(Sheep):
    """Strömbom's sheep."""

    kind = "A7"
