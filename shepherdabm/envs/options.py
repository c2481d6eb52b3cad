"""An environment's keywords and seeds, checked as the model's are."""

from dataclasses import fields
from typing import Any

import numpy as np

from shepherdabm.core.checks import Choice, InputError, plain
from shepherdabm.core.parameters import SEEDS
from shepherdabm.core.settings import Settings
from shepherdabm.herding import Sheep
from shepherdabm.herding.setup import Setup, read_setup

METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 30}
REFUSED = {
    "dog": "the actions steer the dogs",
    "flock_radius_factor": "the actions steer the dogs",
    "observed": "give belief=True",
    **dict.fromkeys(("run_seed", "seed", "rng"), "give the seed to reset"),
}


def read_options(options: dict[str, Any], belief: bool, *, team: bool = False) -> Setup:
    """The model's keywords, apart from those that would do nothing here. `belief` is `observed`."""
    belief = Choice((True, False)).check("belief", belief)
    idle = [] if belief else [spec.name for spec in fields(Settings)]
    refused = REFUSED | dict.fromkeys(idle, "it has an observer only with belief=True")
    for name in map(plain, options):
        if name in refused:
            raise InputError(f"an environment takes no {name}: {refused[name]}")
    setup = read_setup(options | {"observed": belief})
    if len(setup.team) > 1 and not team:
        raise InputError("this environment has one dog; for a team use envs.parallel_env")
    for each in setup.mix:
        if each.cls.__init__ is not Sheep.__init__:
            raise InputError(f"an environment has no agents, so {each.kind}.__init__ would not run")
    if belief:
        setup.check_size()
    return setup


def read_render_mode(mode: str | None) -> str | None:
    return None if mode is None else Choice(METADATA["render_modes"]).check("render_mode", mode)


def check_seed(seed: Any) -> int | None:
    return None if seed is None else SEEDS.check("seed", seed)


def run_seed(seed: int | None, rng: np.random.Generator) -> int:
    """The seed that `reset` was given, or else the next from the environment's generator."""
    return int(rng.integers(2**63)) if seed is None else seed
