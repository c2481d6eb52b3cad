"""The herding model's parameters."""

from dataclasses import dataclass, fields
from typing import Any

from shepherdabm.checks import Choice, Range, option
from shepherdabm.world import MAX_SHEEP, WORLDS, Constants, World

STEP_BACK, STAND_STILL = "step_back", "stand_still"
SEEDS = Range(0, 2**63 - 1, whole=True)


@dataclass(frozen=True)
class Layout:
    """A field. Sheep and dog start anywhere in a box, given by two opposite corners."""

    sheep_box: tuple[complex, complex]
    dog_box: tuple[complex, complex]
    goal: complex
    dog_when_near: str
    step_limit: tuple[int, int]  # steps, and further steps for each sheep
    world: World


LAYOUTS = {
    "paddock": Layout(
        sheep_box=(62.5 + 62.5j, 212.5 + 212.5j),
        dog_box=(250j, 250j),
        goal=15 + 15j,
        dog_when_near=STEP_BACK,
        step_limit=(5 * 630, 5 * 20),
        world=WORLDS["paddock"],
    ),
    "open_field": Layout(
        sheep_box=(75 + 75j, 150 + 150j),
        dog_box=(0j, 75 + 75j),
        goal=0j,
        dog_when_near=STAND_STILL,
        step_limit=(8000, 0),
        world=WORLDS["open_field"],
    ),
}


@dataclass(frozen=True, kw_only=True)
class Parameters(Constants):
    """Everything that decides a run, apart from its seed and changes made on the way."""

    scenario: Any = option("S4", "S1 to S11, or a mix such as 'A1:30, timid(2.5, 1, 2.5, 1):70'")
    n_sheep: int = option(20, "sheep in the flock, N", Range(1, MAX_SHEEP, whole=True))
    layout: str = option("paddock", "the field", Choice(tuple(LAYOUTS)))
    grazing_chance: float = option(0.05, "chance that a grazing sheep moves", Range(0, 1))
    dog: Any = option(None, "a subclass of Dog, or its name")
    dog_speed: float = option(1.5, "metres that the dog runs in a step", Range(0, 100))
    dog_noise: float = option(0.3, "weight of the dog's random direction", Range(0, 100))
    flock_radius_factor: float = option(
        1.0, "scales the radius r_a N^(2/3) beyond which the dog collects", Range(0, 100)
    )
    dog_when_near: str | None = option(
        None,
        "what the dog does within 3 r_a of a sheep (default: the layout's rule)",
        Choice((STEP_BACK, STAND_STILL)),
    )
    max_steps: int | None = option(
        None,
        "step limit (default: 3,150 + 100 N in the paddock, 8,000 in the open field)",
        Range(1, 10_000_000, whole=True),
    )

    @property
    def step_limit(self) -> int:
        steps, per_sheep = LAYOUTS[self.layout].step_limit
        return self.max_steps or steps + per_sheep * self.n_sheep

    @property
    def world(self) -> World:
        constants = {spec.name: getattr(self, spec.name) for spec in fields(Constants)}
        constants["n_neighbours"] = self.neighbours(self.n_sheep)
        return World(**vars(LAYOUTS[self.layout].world) | constants)
