"""The dog: it collects strays, and drives the flock when there are none."""

from cmath import isfinite
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np

from shepherdabm.arrays import Array
from shepherdabm.checks import Choice, InputError, Range
from shepherdabm.forces import collecting_point, driving_point
from shepherdabm.herding.member import Member
from shepherdabm.kinds import APPROACHING, COLLECTING, DRIVING, IDLE
from shepherdabm.parameters import LAYOUTS, STEP_BACK, Parameters
from shepherdabm.truth import DOG, DOG_SETTINGS
from shepherdabm.world import World

VALID = {spec.name: spec.metadata["valid"] for spec in fields(Parameters)}
MODES = {"collecting": COLLECTING, "driving": DRIVING}
DOG_TYPES: dict[str, type["Dog"]] = {}


class Dog(Member):
    """The sheepdog. Subclass it with a new `aim`, or with its own values of the four settings."""

    speed = Parameters.dog_speed
    noise = Parameters.dog_noise
    flock_radius_factor = Parameters.flock_radius_factor
    when_near = Parameters.dog_when_near
    point: complex
    goal: complex
    world: World

    parameters: ClassVar[dict[str, Range | Choice]] = {
        name: VALID[keyword] for name, keyword in DOG_SETTINGS.items()
    }
    fixed = Member.fixed | {"goal", "world", "flock_radius"}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        cls.check_rule("aim(self, flock)")
        DOG_TYPES[cls.__name__] = cls

    def __init__(self, model: Any, point: complex) -> None:
        layout = LAYOUTS[model.parameters.layout]
        start = {name: getattr(model.parameters, source) for name, source in DOG_SETTINGS.items()}
        start["when_near"] = start["when_near"] or layout.dog_when_near
        super().__init__(model, point=point, goal=layout.goal, world=model.world, **start)

    def on_change(self, name: str, value: Any) -> None:
        self.model.log_change(DOG, name, value)

    @property
    def position(self) -> Array:
        """(x, y) now. `point` is the same as a complex number."""
        return np.array([self.point.real, self.point.imag])

    @property
    def flock_radius(self) -> float:
        """f: a sheep further than this from the centre is a stray."""
        size = self.model.parameters.n_sheep ** (2 / 3)
        return self.flock_radius_factor * self.world.separation_radius * size

    def aim(self, flock: Array) -> tuple[str, complex]:
        """Its mode, "collecting" or "driving", and the point to run to, given the free sheep."""
        centre = complex(np.add.reduce(flock)) / len(flock)
        stray = flock.item(np.abs(flock - centre).argmax())
        if abs(stray - centre) > self.flock_radius:
            return "collecting", collecting_point(centre, stray, self.world.separation_radius)
        return "driving", driving_point(centre, self.goal, len(flock), self.world.separation_radius)

    def decide(self, flock: Array, wobble: complex) -> tuple[int, complex, complex]:
        """The situation, its aim and its next point. `wobble` is a random unit direction."""
        mode, aim = self.aim(flock)
        if mode not in MODES or not isfinite(aim):
            raise InputError(
                f"{type(self).__name__}.aim must give 'collecting' or 'driving' and a finite "
                f"point, not {mode!r} and {aim!r}"
            )
        from_nearest = self.point - flock.item(np.abs(flock - self.point).argmin())
        distance = abs(from_nearest)
        if distance >= 3 * self.world.separation_radius:
            direction = _unit(_unit(aim - self.point) + self.noise * wobble)
        else:
            direction = _unit(from_nearest) if self.when_near == STEP_BACK else 0j
        point, fence = self.point + self.speed * direction, self.world.fence
        if fence is not None and not (0 <= point.real <= fence and 0 <= point.imag <= fence):
            point = complex(min(max(point.real, 0), fence), min(max(point.imag, 0), fence))
        if self.speed == 0:
            return IDLE, aim, point
        return MODES[mode] if distance < self.world.sensing_radius else APPROACHING, aim, point


DOG_TYPES["Dog"] = Dog


def dog_type(dog: Any) -> type[Dog]:
    """The class that the model's `dog` parameter stands for."""
    if isinstance(dog, type) and issubclass(dog, Dog):
        return dog
    return DOG_TYPES[Choice(DOG_TYPES).check("dog", "Dog" if dog is None else dog)]


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 0j
