"""PettingZoo's interface to one flock and a team of dogs."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box
from pettingzoo import ParallelEnv

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.envs.flocks import Flocks
from shepherdabm.envs.options import METADATA, check_seed, read_options, read_render_mode, run_seed
from shepherdabm.envs.spaces import action_space, read_actions

ByDog = dict[str, Any]


class TeamEnv(ParallelEnv):
    """The agents are "dog_0", "dog_1" and so on. They share the reward, and end together.

    It takes `HerdingEnv`'s keywords, and `n_dogs`.
    """

    metadata = METADATA | {"name": "shepherdabm_herding_v0"}

    def __init__(
        self, *, belief: bool = False, render_mode: str | None = None, **options: Any
    ) -> None:
        self.render_mode = read_render_mode(render_mode)
        self.flocks = Flocks(read_options(options, belief, team=True), 1)
        self.possible_agents = dogs = [f"dog_{i}" for i in range(len(self.flocks.setup.team))]
        self.agents: list[str] = []
        self.state_space = self.flocks.observation_space
        self.observation_spaces = {dog: deepcopy(self.state_space) for dog in dogs}
        self.action_spaces = {dog: action_space() for dog in dogs}
        self.np_random = np.random.default_rng()

    def observation_space(self, agent: str) -> Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Box:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByDog, ByDog]:
        if (seed := check_seed(seed)) is not None:
            self.np_random = np.random.default_rng(seed)
        self.flocks.start(0, run_seed(seed, self.np_random))
        self.agents = list(self.possible_agents)
        return self._seen()

    def step(self, actions: ByDog) -> tuple[ByDog, ByDog, ByDog, ByDog, ByDog]:
        flocks, dogs = self.flocks, self.agents
        if not dogs:
            raise ResetNeeded("no episode is under way: call reset before the next step")
        if not isinstance(actions, Mapping) or actions.keys() != set(dogs):
            raise InputError(f"actions must be a dict with one for each of {', '.join(dogs)}")
        directions = [read_actions(f"the action of {dog}", actions[dog]) for dog in dogs]
        reward = flocks.step(np.array([directions]))
        rewards, terminated, truncated = (
            dict.fromkeys(dogs, each.item()) for each in (reward, flocks.arrived, flocks.timed_out)
        )
        if flocks.ended.item():
            self.agents = []
        seen, infos = self._seen()
        return seen, rewards, terminated, truncated, infos

    def state(self) -> Array:
        """For a central critic: the first dog's observation, which holds all that any dog sees."""
        return self.flocks.observe()[0, 0]

    def render(self) -> Any:
        return self.flocks.picture(0) if self.render_mode else None

    def _seen(self) -> tuple[ByDog, ByDog]:
        seen = dict(zip(self.possible_agents, self.flocks.observe()[0], strict=True))
        return seen, {dog: self.flocks.info(0) for dog in seen}
