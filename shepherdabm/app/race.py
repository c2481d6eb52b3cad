"""Other dogs on the seed of a live run. They move a slice at a time, so the page never waits."""

from time import perf_counter
from typing import Any, NamedTuple

from shepherdabm.core.checks import Choice
from shepherdabm.core.truth import Change
from shepherdabm.herding import ByHand, Dog, ShepherdModel
from shepherdabm.herding.dog import DOG_TYPES
from shepherdabm.herding.team import write_team

USUAL = ("Dog", "Planner")
SLICE = 0.03  # seconds of running, after which the page is answered


def possible_rivals() -> list[str]:
    return [name for name, cls in DOG_TYPES.items() if not issubclass(cls, ByHand)]


class Challenge(NamedTuple):
    """All that decides a run, apart from its dog."""

    model_class: type[ShepherdModel]
    keywords: dict[str, Any]
    changes: list[Change]


class Rival:
    """One dog's run. Whatever goes wrong in it ends that run alone."""

    def __init__(self, dog: str, challenge: Challenge) -> None:
        self.dog, self.failure = dog, ""
        self.model: ShepherdModel | None = None  # until its first turn
        self._challenge = challenge

    @property
    def running(self) -> bool:
        return not self.failure and (self.model is None or self.model.running)

    def step(self) -> None:
        try:
            if self.model is None:
                self.model = self._challenge.model_class(dog=self.dog, **self._challenge.keywords)
                self.model.schedule_changes(self._challenge.changes)
            self.model.step()
        except Exception as error:  # a user's own dog may raise anything
            self.failure = f"{type(error).__name__}: {error}"


class Race:
    """The rivals get the run's flock, field, luck and number of dogs, and the user's changes."""

    def __init__(self) -> None:
        self.entered = list(USUAL)
        self._challenge: Challenge | None = None
        self._rivals: dict[str, Rival] = {}

    def enter(self, dog: str) -> None:
        if (dog := Choice(possible_rivals()).check("dog", dog)) not in self.entered:
            self.entered.append(dog)

    def withdraw(self, dog: str) -> None:
        self.entered = [each for each in self.entered if each != dog]

    def rivals(self, model: ShepherdModel) -> list[Rival]:
        """They start again only if their challenge has changed, so a second try by hand keeps them."""
        if (
            challenge := Challenge(type(model), _keywords(model), _shared_changes(model))
        ) != self._challenge:
            self._challenge, self._rivals = challenge, {}
        dogs = [dog for dog in self.entered if dog != write_team(model.setup.team)]
        return [self._rivals.setdefault(dog, Rival(dog, challenge)) for dog in dogs]

    def advance(self, model: ShepherdModel, seconds: float = SLICE) -> None:
        """They step in turn, at least once each."""
        rivals, deadline = self.rivals(model), perf_counter() + seconds
        while running := [rival for rival in rivals if rival.running]:
            for rival in running:
                rival.step()
            if perf_counter() >= deadline:
                break


def _keywords(model: ShepherdModel) -> dict[str, Any]:
    """As they were given, so that a dog's class keeps the values that the user left to it."""
    setup = model.setup
    known = {name: getattr(model, name) for name in ("layout", "n_dogs", "run_seed")}
    # A dog may ask the observer, whose belief rests on these.
    seeing = ("window", "overlap", "estimator", "body_radius", "recogniser")
    settings = {name: getattr(setup.settings, name) for name in seeing}
    given = {name: value for name, value in vars(setup.parameters).items() if name != "dog"}
    return given | setup.weights | known | settings | {"observed": False}


def _shared_changes(model: ShepherdModel) -> list[Change]:
    """Those to the sheep, and to the body that every dog has."""
    return [
        change
        for change in model.log.script
        if isinstance(change.target, int) or change.name in Dog.parameters
    ]
