"""Sheep as Mesa agents: one class for each type. Their state lives in the model's arrays."""

from dataclasses import fields
from inspect import getattr_static, isfunction
from typing import Any, ClassVar

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.kinds import KINDS, TRAIT_RANGE, TRAITS, UNFAMILIAR, UNKNOWN, Weights
from shepherdabm.core.world import Constants
from shepherdabm.dynamics import Senses, steer
from shepherdabm.herding.member import Member

CONSTANTS = [spec.name for spec in fields(Constants)]
SHEEP_TYPES: dict[str, type["Sheep"]] = {}  # by kind, so that a mix can name them


class Sheep(Member):
    """A sheep. Subclass it with new weights, a new `steer`, or both.

    A subclass sets any of `cohesion`, `separation`, `dog_repulsion` and `speed`, and inherits
    the rest. Its `kind` is its class name unless it sets one. A sheep is born with its class's
    weights, which can then be set on the sheep itself.
    """

    kind = "A7"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]
    index: int  # its place in the tracks

    parameters: ClassVar[dict[str, Range | Choice]] = dict.fromkeys(TRAITS, TRAIT_RANGE)
    fixed = Member.fixed | {"kind", "penned", "steer", *CONSTANTS}

    def __init_subclass__(cls, *, listed: bool = True, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.kind = vars(cls).get("kind", cls.__name__)
        cls.check_type()
        if listed and not (cls.kind in KINDS and cls.kind in SHEEP_TYPES):
            SHEEP_TYPES[cls.kind] = cls

    def __init__(self, model: Any, index: int) -> None:
        start = {name: each.item(index) for name, each in model.weights._asdict().items()}
        super().__init__(model, index=index, label=index, kind=model.types[index].kind, **start)

    def on_change(self, name: str, value: float) -> None:
        getattr(self.model.weights, name)[self.index] = value

    @classmethod
    def check_type(cls) -> Weights:
        """The type's weights, if the model can honour all that the class says."""
        rule = "a @staticmethod steer(senses, weights)"
        cls.check_rule(rule)
        if isfunction(getattr_static(cls, "steer")):
            raise InputError(f"the flock moves as one, so {cls.__name__} needs {rule}")
        check_kind(cls.kind)
        for name in CONSTANTS:
            if hasattr(cls, name) and cls.steer is Sheep.steer:
                raise InputError(f"all sheep share {name}: give it to the model, not to a type")
        return Weights(*(TRAIT_RANGE.check(name, getattr(cls, name)) for name in TRAITS))

    @staticmethod
    def steer(senses: Senses, weights: Weights) -> Array:
        """Where each free sheep wants to go. Inertia and noise are added afterwards."""
        return steer(senses, weights)

    @property
    def position(self) -> Array:
        return to_xy(self.model.state.sheep)[self.index].copy()

    @property
    def penned(self) -> bool:
        return bool(self.model.state.penned[self.index])


def check_kind(kind: str) -> str:
    if kind in (UNKNOWN, UNFAMILIAR):
        raise InputError(f"{kind!r} is one of the observer's labels and cannot name a type")
    if not isinstance(kind, str) or not kind or kind != kind.strip() or set(kind) & set("(),:"):
        raise InputError(f"{kind!r} cannot name a type: a mix uses ( ) , and : itself")
    return kind


class Scout(Sheep):
    """Fast, and cares little for the flock or the dog."""

    kind = "A1"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class ControlDetractor(Sheep):
    """Slow, clings to the flock and resists the dog."""

    kind = "A2"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class SwarmDetractor(Sheep):
    """Keeps its distance and cares little for the flock."""

    kind = "A3"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class Nomad(Sheep):
    """Flees the dog and cares little for the flock."""

    kind = "A4"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class DispersedSwarmer(Sheep):
    """Flocks, but keeps its distance."""

    kind = "A5"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class Unwilling(Sheep):
    """Slow, and tolerates crowding."""

    kind = "A6"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]


class Classic(Sheep):
    """Strömbom's sheep."""

    kind = "A7"
    cohesion, separation, dog_repulsion, speed = KINDS[kind]
