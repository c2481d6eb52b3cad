"""Sorts and checks a model's keywords, without building the model."""

from dataclasses import fields
from typing import Any, NamedTuple

from shepherdabm.checks import Choice, InputError, plain
from shepherdabm.herding.dog import Dog, dog_type
from shepherdabm.herding.mix import Mix, read_mix, write_mix
from shepherdabm.kinds import KINDS, TRAIT_RANGE, TRAITS, share_out
from shepherdabm.parameters import Parameters
from shepherdabm.settings import MAX_BYTES, Settings
from shepherdabm.truth import DOG_SETTINGS

NAMES = [spec.name for spec in fields(Parameters) + fields(Settings)]


class Setup(NamedTuple):
    parameters: Parameters
    settings: Settings
    mix: Mix
    scenario: str  # the mix in words, as its classes stood when the options were read
    dog: type[Dog]
    weights: dict[str, float]  # such as {"A4_dog_repulsion": 1.5}
    observed: bool = True

    def check_size(self, n_steps: int | None = None) -> None:
        """Refuse a run that would outgrow memory by some step, by default its step limit."""
        n_sheep, n_steps = self.parameters.n_sheep, n_steps or self.parameters.step_limit
        if n_steps > (most := self.settings.most_frames(n_sheep, self.observed)):
            saving = ", a smaller overlap or observed=False (--unobserved)" if self.observed else ""
            raise InputError(
                f"{n_steps:,} steps of {n_sheep:,} sheep would not fit in {MAX_BYTES // 10**9} GB; "
                f"give max_steps (--max-steps) of at most {most:,}, or fewer sheep{saving}"
            )

    @property
    def recipe(self) -> dict[str, Any]:
        """The herd's options as plain values, which give the same herd again."""
        named = {
            "scenario": self.scenario,
            "dog": None if self.dog is Dog else self.dog.__name__,
        }
        return vars(self.parameters) | self.weights | named

    @property
    def idle_weights(self) -> set[str]:
        """Weights that were set for a type that is not in the flock."""
        counts = share_out(self.mix, self.parameters.n_sheep) if self.weights else {}
        return self.weights.keys() - weight_names([cls.kind for cls, n in counts.items() if n])


def weight_names(kinds: list[str]) -> list[str]:
    return [f"{kind}_{trait}" for kind in kinds for trait in TRAITS]


def spell_name(name: str, own_kinds: list[str]) -> str:
    """A parameter's name, given in any letter case and with hyphens or underscores."""
    known = {plain(known): known for known in NAMES + weight_names([*KINDS, *own_kinds])}
    if plain(name) not in known:
        raise InputError(
            f"there is no parameter {name!r}; there are run_seed, {', '.join(NAMES)}, "
            "and types' weights such as A4_dog_repulsion"
        )
    return known[plain(name)]


def read_options(given: dict[str, Any]) -> Setup:
    given = dict(given)
    observed = Choice((True, False)).check("observed", given.pop("observed", True))
    early = {plain(name): value for name, value in given.items()}
    mix, dog = read_mix(early.get("scenario", Parameters.scenario)), dog_type(early.get("dog"))
    kinds = [cls.kind for cls in mix]
    dog.check_rule("aim(self, flock)")
    options = {keyword: getattr(dog, name) for name, keyword in DOG_SETTINGS.items()} | {
        name if name in NAMES else spell_name(name, kinds): value for name, value in given.items()
    }

    parameters, settings = (
        Parameters(**Parameters.take(options)),
        Settings(**Settings.take(options)),
    )
    weights = {name: TRAIT_RANGE.check(name, value) for name, value in options.items()}
    return Setup(parameters, settings, mix, write_mix(mix), dog, weights, observed)
