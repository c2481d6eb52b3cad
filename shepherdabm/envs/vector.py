"""Gymnasium's interface to many flocks, which move in one array pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import Choice, InputError, Range
from shepherdabm.envs.flocks import Flocks
from shepherdabm.envs.options import METADATA, check_seed, read_options, read_render_mode, run_seed
from shepherdabm.envs.spaces import action_space, read_actions

MOST_SHEEP = 1_000_000  # in all the flocks, whose draws then take 1 GB
MODES = Choice([mode.value for mode in AutoresetMode])


class HerdingVectorEnv(VectorEnv):
    """Gives just what a `SyncVectorEnv` of `HerdingEnv`s gives, and takes the same keywords.

    Args:
        autoreset_mode: When a flock whose episode has ended starts its next.
        max_episode_steps: Gymnasium's step limit. The lower of it and `max_steps` counts.
    """

    def __init__(
        self,
        num_envs: int = 1,
        *,
        belief: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        setup = read_options(options, belief)
        most = MOST_SHEEP // setup.parameters.n_sheep
        self.num_envs = Range(1, most, whole=True).check("num_envs", num_envs)
        mode = MODES.check("autoreset_mode", getattr(autoreset_mode, "value", autoreset_mode))
        self.autoreset_mode = AutoresetMode(mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = read_render_mode(render_mode)
        self.flocks = Flocks(setup, self.num_envs)
        if max_episode_steps is not None:
            limit = Range(1, 10**12, whole=True).check("max_episode_steps", max_episode_steps)
            self.flocks.step_limit = min(limit, setup.step_limit)

        self.single_observation_space = self.flocks.observation_space
        self.single_action_space = action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._rngs = np.random.default_rng().spawn(self.num_envs)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        """`seed` is the first flock's, or one for each. `options` may hold a "reset_mask"."""
        seeds = self._read_seeds(seed)
        chosen = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, one for each flock")
        super().reset(seed=seeds[0])
        self._start(chosen, seeds)
        return self.flocks.observe()[:, 0], self._infos(chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        flocks, ended = self.flocks, self.flocks.ended
        directions = read_actions("the actions", actions, self.num_envs)[:, None]
        rewards = flocks.step(
            directions, past_the_end=self.autoreset_mode == AutoresetMode.NEXT_STEP
        )
        self._start(ended)  # they were stepped too, which is quicker than leaving them out
        rewards[ended] = 0
        terminated, truncated = flocks.arrived.copy(), flocks.timed_out.copy()

        finals: dict[str, Any] = {}
        if self.autoreset_mode == AutoresetMode.SAME_STEP and flocks.ended.any():
            last = flocks.observe()[:, 0]
            for flock in np.flatnonzero(flocks.ended).tolist():
                final = {"final_obs": last[flock], "final_info": flocks.info(flock)}
                finals = self._add_info(finals, final, flock)
            self._start(flocks.ended)
        infos = finals | self._infos(np.ones(self.num_envs, bool))
        return flocks.observe()[:, 0], rewards, terminated, truncated, infos

    def render(self) -> Any:
        return tuple(map(self.flocks.picture, range(self.num_envs))) if self.render_mode else None

    def _read_seeds(self, seed: Any) -> list[int | None]:
        if not isinstance(seed, Sequence | np.ndarray):
            first = check_seed(seed)
            seed = [None if first is None else first + flock for flock in range(self.num_envs)]
        if len(seed) != self.num_envs:
            raise InputError(f"give one seed or {self.num_envs}, not {len(seed)}")
        return [*map(check_seed, seed)]

    def _start(self, chosen: Array, seeds: Sequence[int | None] = ()) -> None:
        for flock in np.flatnonzero(chosen).tolist():
            if (seed := seeds[flock] if seeds else None) is not None:
                self._rngs[flock] = np.random.default_rng(seed)
            self.flocks.start(flock, run_seed(seed, self._rngs[flock]))

    def _infos(self, present: Array) -> dict[str, Any]:
        infos = self.flocks.infos()
        return infos | {f"_{name}": present.copy() for name in infos}
