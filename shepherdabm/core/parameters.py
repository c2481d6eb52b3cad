"""The herding model's parameters."""

from dataclasses import dataclass, fields
from typing import Any

from shepherdabm.core.checks import Choice, Range, option
from shepherdabm.core.defaults import DOG_NOISE, DOG_SPEED, GRAZING_CHANCE
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import LAYOUTS
from shepherdabm.core.world import MAX_DOGS, MAX_SHEEP, Constants, World

STEP_BACK, STAND_STILL = "step_back", "stand_still"
SEEDS = Range(0, 2**63 - 1, whole=True)
STRENGTH, WHEN_NEAR = Range(0, 100), Choice((STEP_BACK, STAND_STILL))


@dataclass(frozen=True, kw_only=True)
class Parameters(Constants):
    """Everything that decides a run, apart from its seed and changes made on the way.

    A dog's parameter that is None is taken from its class.
    """

    scenario: Any = option("S4", "S1 to S11, or a mix such as 'A1:30, timid(2.5, 1, 2.5, 1):70'")
    n_sheep: int = option(20, "sheep in the flock, N", Range(1, MAX_SHEEP, whole=True))
    layout: Any = option("paddock", f"the field: {', '.join(LAYOUTS)}, or a GeoJSON file")
    grazing_chance: float = option(GRAZING_CHANCE, "chance that a grazing sheep moves", Range(0, 1))
    dog: Any = option(None, "a subclass of Dog or its name, or one for each dog, with commas")
    n_dogs: int | None = option(
        None, "dogs in the team (default: as many as are named)", Range(1, MAX_DOGS, whole=True)
    )
    dog_speed: float | None = option(
        None, f"metres a dog runs in a step (default: {DOG_SPEED})", STRENGTH
    )
    dog_noise: float | None = option(
        None, f"weight of its random direction (default: {DOG_NOISE})", STRENGTH
    )
    flock_radius_factor: float | None = option(
        None, "scales the radius r_a N^(2/3) beyond which it collects (default: 1)", STRENGTH
    )
    dog_when_near: str | None = option(
        None,
        "what it does within 3 r_a of a sheep (default: steps back if there is a fence)",
        WHEN_NEAR,
    )
    max_steps: int | None = option(
        None,
        "step limit (default: 3,150 + 100 N with a fence, 8,000 without)",
        Range(1, 10_000_000, whole=True),
    )

    def world_in(self, layout: Layout) -> World:
        constants = {spec.name: getattr(self, spec.name) for spec in fields(Constants)}
        return layout.world(**constants | {"n_neighbours": self.neighbours(self.n_sheep)})
