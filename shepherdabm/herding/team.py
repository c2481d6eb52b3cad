"""From the `dog` and `n_dogs` parameters to each dog's class and first values."""

from typing import Any, NamedTuple

from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.core.world import MAX_DOGS
from shepherdabm.herding.dog import DOG_TYPES, Dog


class DogType(NamedTuple):
    """A class, and its parameters' values as they stood when it was looked up."""

    cls: type[Dog]
    values: dict[str, Any]


def read_team(dog: Any, n_dogs: int | None = None) -> list[DogType]:
    """`dog` is a class or its name for all the dogs, or one for each, as a list or with commas."""
    if isinstance(dog, str):
        dog = dog.split(",")
    listed = dog if isinstance(dog, list | tuple) and not isinstance(dog, DogType) else [dog]
    Range(1, MAX_DOGS).check("the number of dogs", len(listed))
    if len(listed) > 1 and n_dogs not in (None, len(listed)):
        raise InputError(f"dog names {len(listed)} dogs, but n_dogs is {n_dogs}")
    team = [_dog_type(each) for each in listed]
    return team * (n_dogs or 1) if len(team) == 1 else team


def write_team(team: list[DogType]) -> str:
    names = [cls.__name__ for cls, _ in team]
    return names[0] if len(set(names)) == 1 else ", ".join(names)


def _dog_type(dog: Any) -> DogType:
    if isinstance(dog, DogType):
        return dog
    if not (isinstance(dog, type) and issubclass(dog, Dog)):
        dog = DOG_TYPES[Choice(DOG_TYPES).check("dog", "Dog" if dog is None else dog)]
    return DogType(dog, dog.check_type())
