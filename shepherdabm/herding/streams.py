"""A run's random numbers, in streams that cannot shift or reveal one another."""

import secrets
from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.parameters import SEEDS
from shepherdabm.dynamics import Draws, draw, random_directions
from shepherdabm.herding.setup import Setup

AHEAD = 64  # steps; one large draw is far quicker than many small ones


class Streams:
    """The sheep and the first dog share one stream, each further dog has its own, and `for_users`
    is the model's `rng`. So a seed gives the same sheep the same luck, whatever herds them."""

    def __init__(self, seed: int, setup: Setup) -> None:
        self._setup, self._herd = setup, np.random.default_rng(seed)
        self.for_users, *others = np.random.default_rng(seed).spawn(len(setup.team))
        self._dogs = [self._herd, *others]

    def start(self) -> tuple[Array, Array, Array, Array]:
        """The order of the types, the sheep's places and headings, and the dogs' places."""
        layout, n_sheep = self._setup.layout, self._setup.parameters.n_sheep
        order = self._herd.permutation(n_sheep)
        sheep = layout.scatter("sheep_start", n_sheep, self._herd)
        heading = random_directions(self._herd, n_sheep)
        dogs = np.concatenate([layout.scatter("dog_start", 1, rng) for rng in self._dogs])
        return order, sheep, heading, dogs

    def draw_arrays(self) -> tuple[Draws, Array]:
        """For the next steps: (AHEAD, N) draws of the sheep, and (AHEAD, D) wobbles of the dogs."""
        parameters = self._setup.parameters
        shape = AHEAD, parameters.n_sheep
        draws = draw(self._herd, shape, parameters.noise, parameters.grazing_chance)
        return draws, np.array([random_directions(rng, AHEAD) for rng in self._dogs]).T

    def draw_ahead(self) -> list[tuple[Any, list[complex]]]:
        """The same a step at a time, the latest first."""
        draws, wobbles = self.draw_arrays()
        return [*zip(zip(*draws, strict=True), wobbles.tolist(), strict=True)][::-1]


def read_seed(run_seed: Any, rng: Any) -> int:
    """With neither, one is drawn."""
    if run_seed is not None and rng is not None:
        raise InputError("give run_seed or rng, not both")
    given = rng if run_seed is None else run_seed
    if isinstance(given, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(given).integers(2**32))
    return secrets.randbits(32) if given is None else SEEDS.check("run_seed", given)
