"""Gymnasium's interface to one flock and one dog."""

from typing import Any

import gymnasium

from shepherdabm.core.arrays import Array
from shepherdabm.envs.flocks import Flocks
from shepherdabm.envs.options import METADATA, check_seed, read_options, read_render_mode, run_seed
from shepherdabm.envs.spaces import action_space, read_actions


class HerdingEnv(gymnasium.Env[Array, Array]):
    """An action is the direction in which the dog runs. `reset(seed=s)` starts the model's run s.

    Args:
        belief: Add what the observer makes of each sheep to the observation.
        **options: `ShepherdModel`'s keywords, such as `scenario`, `n_sheep` and `layout`.
    """

    metadata = METADATA

    def __init__(
        self, *, belief: bool = False, render_mode: str | None = None, **options: Any
    ) -> None:
        self.metadata = dict(METADATA)  # Gymnasium's vector environments write to it
        self.render_mode = read_render_mode(render_mode)
        self.flocks = Flocks(read_options(options, belief), 1)
        self.observation_space, self.action_space = self.flocks.observation_space, action_space()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=(seed := check_seed(seed)))
        self.flocks.start(0, run_seed(seed, self.np_random))
        return self.flocks.observe()[0, 0], self.flocks.info(0)

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        flocks = self.flocks
        reward = flocks.step(read_actions("the action", action).reshape(1, 1)).item()
        terminated, truncated = flocks.arrived.item(), flocks.timed_out.item()
        return flocks.observe()[0, 0], reward, terminated, truncated, flocks.info(0)

    def render(self) -> Any:
        return self.flocks.picture(0) if self.render_mode else None
