"""Sorts and checks a model's keywords, without building the model."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, plain
from shepherdabm.core.kinds import KINDS, TRAIT_RANGE, TRAITS, share_out
from shepherdabm.core.layout import Layout
from shepherdabm.core.layouts import as_layout, name_or_layout
from shepherdabm.core.parameters import STAND_STILL, STEP_BACK, Parameters
from shepherdabm.core.settings import MAX_BYTES, Settings
from shepherdabm.core.world import World
from shepherdabm.herding.dog import keyword
from shepherdabm.herding.mix import Mix, SheepType, read_mix, write_mix
from shepherdabm.herding.team import DogType, read_team, write_team
from shepherdabm.markers import read_markers

NAMES = [spec.name for spec in fields(Parameters) + fields(Settings)]


@dataclass(frozen=True)
class Setup:
    """All that a model is made from, apart from its seed."""

    parameters: Parameters
    settings: Settings
    observed: bool
    layout: Layout
    world: World
    mix: Mix
    team: list[DogType]
    weights: dict[str, float]  # such as {"A4_dog_repulsion": 1.5}

    @property
    def goal(self) -> complex:
        return complex(*self.layout.goal)

    @property
    def step_limit(self) -> int:
        usual = 3150 + 100 * self.parameters.n_sheep if self.layout.fence else 8000
        return self.parameters.max_steps or usual

    @property
    def recipe(self) -> dict[str, Any]:
        """The herd's options as plain values, which give the same herd again."""
        layout = name_or_layout(self.layout)
        named = {
            "scenario": write_mix(self.mix),
            "layout": layout if isinstance(layout, str) else layout.to_plain(),
            "dog": write_team(self.team),
            "n_dogs": len(self.team),
        }
        return vars(self.parameters) | self._shared_by_the_dogs() | self.weights | named

    @property
    def types(self) -> list[SheepType]:
        """Each sheep's, before they are shuffled."""
        counts = share_out(self.mix, self.parameters.n_sheep)
        return [each for each, count in counts.items() for _ in range(count)]

    @property
    def idle_weights(self) -> set[str]:
        """Weights that were set for a type that is not in the flock."""
        counts = share_out(self.mix, self.parameters.n_sheep) if self.weights else {}
        return self.weights.keys() - weight_names([each.kind for each, n in counts.items() if n])

    def birth_weights(self, types: list[SheepType]) -> Array:
        """(N, 4) for sheep of these types."""
        of_type = {
            each: [*map(self.weights.get, weight_names([each.kind]), each.weights)]
            for each in self.mix
        }
        return np.array([of_type[each] for each in types])

    def check_size(self, n_steps: int | None = None) -> None:
        """Refuse a run that would outgrow memory by some step, by default its step limit."""
        n_sheep, n_steps = self.parameters.n_sheep, n_steps or self.step_limit
        if n_steps > (most := self.settings.most_frames(n_sheep, self.observed)):
            saving = ", a smaller overlap or observed=False (--unobserved)" if self.observed else ""
            raise InputError(
                f"{n_steps:,} steps of {n_sheep:,} sheep would not fit in {MAX_BYTES // 10**9} GB; "
                f"give max_steps (--max-steps) of at most {most:,}, or fewer sheep{saving}"
            )

    def _shared_by_the_dogs(self) -> dict[str, Any]:
        """Values on which the dogs differ come from their classes, as their code does."""
        seen: dict[str, list[Any]] = {}
        for _, values in self.team:
            for name, value in values.items():
                seen.setdefault(keyword(name), []).append(value)
        return {name: each[0] for name, each in seen.items() if each.count(each[0]) == len(each)}


def weight_names(kinds: list[str]) -> list[str]:
    return [f"{kind}_{trait}" for kind in kinds for trait in TRAITS]


def spell_name(name: str, types: list[SheepType], dogs: list[DogType]) -> str:
    """A parameter's name, given in any letter case and with hyphens or underscores."""
    named = [*dict.fromkeys([*NAMES, *(keyword(own) for dog in dogs for own in dog.values)])]
    weights = weight_names([*KINDS, *(each.kind for each in types)])
    known = {plain(known): known for known in named + weights}
    if plain(name) not in known:
        raise InputError(
            f"there is no parameter {name!r}; there are run_seed, {', '.join(named)}, "
            "and types' weights such as A4_dog_repulsion"
        )
    return known[plain(name)]


def read_setup(given: dict[str, Any]) -> Setup:
    """From the model's keywords. A later spelling of a name overrides an earlier one."""
    given = dict(given)
    observed = Choice((True, False)).check("observed", given.pop("observed", True))
    early = {plain(name): value for name, value in given.items()}
    mix, dogs = read_mix(early.get("scenario", Parameters.scenario)), read_team(early.get("dog"))
    options = {
        name if name in NAMES else spell_name(name, [*mix], dogs): value
        for name, value in given.items()
    }
    parameters = Parameters(**Parameters.take(options))
    options["markers"] = read_markers(options.get("markers")) or None
    settings = Settings(**Settings.take(options)).in_frames(None)
    layout = as_layout(parameters.layout)

    team = read_team(dogs, parameters.n_dogs)
    team = [_as_asked(dog, vars(parameters) | options, layout) for dog in team]
    of_dogs = {keyword(name) for dog in team for name in dog.values}
    weights = {
        name: TRAIT_RANGE.check(name, options[name]) for name in options if name not in of_dogs
    }
    return Setup(
        parameters, settings, observed, layout, parameters.world_in(layout), mix, team, weights
    )


def _as_asked(dog: DogType, options: dict[str, Any], layout: Layout) -> DogType:
    values = dict(dog.values)
    for name, valid in dog.cls.parameters.items():
        if (asked := options.get(keyword(name))) is not None:
            values[name] = valid.check(keyword(name), asked)
    values["when_near"] = values["when_near"] or (STEP_BACK if layout.fence else STAND_STILL)
    return DogType(dog.cls, values)
