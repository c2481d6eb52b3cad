"""The dog: it collects strays, and drives the flock when there are none."""

from cmath import isfinite
from typing import TYPE_CHECKING, Any, ClassVar

import mesa
import numpy as np

from shepherdabm.arrays import Array
from shepherdabm.checks import Choice, InputError, check_option
from shepherdabm.forces import collecting_point, driving_point
from shepherdabm.kinds import APPROACHING, COLLECTING, DRIVING, IDLE
from shepherdabm.parameters import LAYOUTS, STEP_BACK, Parameters
from shepherdabm.truth import DOG, DOG_SETTINGS

if TYPE_CHECKING:
    from shepherdabm.herding.model import ShepherdModel

MODES = {"collecting": COLLECTING, "driving": DRIVING}
DOG_TYPES: dict[str, type["Dog"]] = {}


class Setting:
    """Checks and logs each value that is set. Reading goes straight to the dog's own attribute."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, dog: "Dog", value: Any) -> None:
        value = check_option(Parameters, DOG_SETTINGS[self.name], value)
        value = LAYOUTS[dog.model.parameters.layout].dog_when_near if value is None else value
        dog.__dict__[self.name] = value
        dog.model.log_change(DOG, self.name, value)


class Dog(mesa.Agent):
    """The sheepdog. Subclass it with a new `aim`, or with its own values of the four settings."""

    model: "ShepherdModel"
    speed: Any = Setting()
    noise: Any = Setting()
    flock_radius_factor: Any = Setting()
    when_near: Any = Setting()
    defaults: ClassVar[dict[str, Any]] = {}  # a subclass's settings, by parameter name

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        for name in DOG_SETTINGS.keys() & vars(cls).keys():
            value = check_option(Parameters, DOG_SETTINGS[name], vars(cls)[name])
            cls.defaults = cls.defaults | {DOG_SETTINGS[name]: value}
            delattr(cls, name)
        DOG_TYPES[cls.__name__] = cls

    def __init__(self, model: "ShepherdModel", point: complex) -> None:
        super().__init__(model)
        layout = LAYOUTS[model.parameters.layout]
        settings = {
            name: getattr(model.parameters, source) for name, source in DOG_SETTINGS.items()
        }
        self.__dict__.update(settings, when_near=settings["when_near"] or layout.dog_when_near)
        self.point, self.goal, self.world = point, layout.goal, model.world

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
