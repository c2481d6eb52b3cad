"""A dog as a Mesa agent: a tactic, which a subclass may replace, in the body that all dogs have."""

from cmath import isfinite
from typing import Any, ClassVar

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.defaults import DOG_NOISE, DOG_SPEED
from shepherdabm.core.kinds import APPROACHING, IDLE, SITUATIONS, UNSEEN
from shepherdabm.core.layout import Layout
from shepherdabm.core.parameters import STEP_BACK, STRENGTH, WHEN_NEAR
from shepherdabm.core.tracks import dog_names
from shepherdabm.core.world import World
from shepherdabm.dynamics import dog_direction
from shepherdabm.herding.member import Member
from shepherdabm.tactics import Belief, collect_or_drive

DOG_TYPES: dict[str, type["Dog"]] = {}  # by name, so that text can stand for them
CODES = {name: SITUATIONS.index(name) for name in ("approaching", "collecting", "driving", "idle")}


def keyword(parameter: str) -> str:
    """The model's keyword for one of a dog's parameters."""
    return parameter if parameter == "flock_radius_factor" else f"dog_{parameter}"


class Dog(Member):
    """Strömbom's sheepdog. Subclass it with a new `aim`, or with its own values.

    Attributes:
        speed, noise, flock_radius_factor, when_near: Can be set on a class, or on a dog in a run.
        parameters: A subclass's own, such as `{"swing": Range(0, 2)}`, each with its default as an
            attribute of the class. The model's keyword for it is then `dog_swing`.
        modes: The situation that each of its own modes counts as, such as
            `{"flanking": "driving"}`. For any other the true situation is "unknown".
        index: Its place in `model.dogs` and in the tracks.
    """

    speed = DOG_SPEED
    noise = DOG_NOISE
    flock_radius_factor = 1.0
    when_near: str | None = None  # as the layout suggests

    parameters: ClassVar[dict[str, Range | Choice]] = {
        "speed": STRENGTH,
        "noise": STRENGTH,
        "flock_radius_factor": STRENGTH,
        "when_near": WHEN_NEAR,
    }
    modes: ClassVar[dict[str, str]] = {}
    fixed = Member.fixed | {"goal", "layout", "world", "flock_radius", "belief", "team"}
    index: int
    goal: complex
    layout: Layout
    world: World

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in ("parameters", "modes"):  # a subclass adds to its parents'
            if not isinstance(getattr(cls, name), dict):
                raise InputError(f"{cls.__name__}.{name} must be a dict, with their names as keys")
            for parent in cls.__mro__[1:]:
                setattr(cls, name, vars(parent).get(name, {}) | getattr(cls, name))
        cls.check_type()
        DOG_TYPES[cls.__name__] = cls

    def __init__(self, model: Any, point: complex) -> None:
        setup, index = model.setup, len(getattr(model, "dogs", ()))
        place = {"index": index, "label": dog_names(index + 1)[-1], "goal": setup.goal}
        super().__init__(model, layout=setup.layout, world=setup.world, **place)
        self.__dict__.update(setup.team[index].values)
        for name, value in setup.team[index].values.items():
            self.on_change(name, value)
        self.point = point

    def on_change(self, name: str, value: Any) -> None:
        """The model's keyword reads as the value of the first dog that has it."""
        if not any(name in dog.parameters for dog in self.model.dogs[: self.index]):
            self.model.__dict__.update({keyword(name): value})

    @classmethod
    def check_type(cls) -> dict[str, Any]:
        """The values that such a dog starts with, if the model can honour all that the class says."""
        cls.check_rule("aim(self, flock)")
        for name in ("goal", "layout", "world"):
            if hasattr(cls, name):
                raise InputError(
                    f"{cls.__name__}.{name} would be ignored: it comes from the layout"
                )
        for mode, situation in cls.modes.items():
            Choice(CODES).check(f"what {mode!r} counts as", situation)
        values = {}
        for name, valid in cls.parameters.items():
            if name in cls.fixed or not (isinstance(valid, Range | Choice) and hasattr(cls, name)):
                raise InputError(
                    f"{cls.__name__}'s parameter {name} needs a name of its own, a Range or a "
                    "Choice, and a default on the class"
                )
            value = getattr(cls, name)
            values[name] = (
                value if (name, value) == ("when_near", None) else valid.check(name, value)
            )
        return values

    @property
    def point(self) -> complex:
        """Where it is, as x + iy."""
        return self.model.state.dogs.item(self.index)

    @point.setter
    def point(self, point: complex) -> None:
        dogs = self.model.state.dogs.copy()  # the tracks keep the old ones
        dogs[self.index] = point
        self.model.state = self.model.state._replace(dogs=dogs)

    @property
    def position(self) -> Array:
        return np.array([self.point.real, self.point.imag])

    @property
    def team(self) -> Array:
        """Where every dog is, this one at `index`."""
        return self.model.state.dogs.copy()

    @property
    def flock_radius(self) -> float:
        """f: a sheep further than this from the centre is a stray."""
        size = self.model.n_sheep ** (2 / 3)
        return self.flock_radius_factor * self.world.separation_radius * size

    @property
    def belief(self) -> Belief:
        """What the observer makes of each free sheep now, even in a run that is not observed."""
        return self.model.observer.belief(np.flatnonzero(~self.model.state.penned))

    def aim(self, flock: Array) -> tuple[str, complex]:
        """Its mode and the point to run to, given the free sheep. Points are complex: x + iy."""
        return collect_or_drive(flock, self.goal, self.flock_radius, self.world)

    def decide(self, flock: Array, wobble: complex) -> tuple[tuple[int, str, complex], complex]:
        """Its situation, mode and aim, and its move. `wobble` is a random unit direction."""
        answer = self.aim(flock.copy())  # so that no tactic can move a sheep
        try:
            mode, aim = answer
            is_usable = isinstance(mode, str) and isfinite(aim)
        except (TypeError, ValueError):
            is_usable = False
        if not is_usable:
            raise InputError(
                f"{type(self).__name__}.aim must give the name of a mode and a finite point, "
                f"such as ('driving', complex(x, y)), not {' '.join(repr(answer).split()):.80}"
            )
        point, world, speed = self.point, self.world, self.speed
        to_aim = self._course(point, aim)
        from_nearest = point - flock.item(abs(flock - point).argmin())
        steps_back, wobble = self.when_near == STEP_BACK, self.noise * wobble
        move = speed * dog_direction(to_aim, from_nearest, wobble, steps_back, world)
        situation = CODES.get(self.modes.get(mode, mode), UNSEEN)
        if speed == 0:
            situation = IDLE
        elif situation != IDLE and abs(from_nearest) >= world.sensing_radius:
            situation = APPROACHING
        return (situation, mode, aim), move

    def _course(self, point: complex, aim: complex) -> complex:
        """From the dog to the next bend of the shortest way to its aim."""
        return self.world.ground.towards(point, aim) - point


DOG_TYPES["Dog"] = Dog
