"""The field as Mesa's own tools expect it."""

from typing import Any, NoReturn

import mesa
import numpy as np
from mesa.agent import AgentSet

from shepherdabm.core.arrays import to_complex
from shepherdabm.core.checks import InputError
from shepherdabm.core.geometry import bounds

MARGIN = 30  # metres around the start and the goal, where there is no fence


class Space(mesa.space.ContinuousSpace):
    """A view of the sheep and the dogs where they are now. Only the model moves them."""

    def __init__(self, model: Any) -> None:
        fence, state = model.setup.layout.fence, model.state
        points = to_complex(fence) if fence else np.r_[state.sheep, state.dogs, model.setup.goal]
        left, bottom, right, top = bounds(points, 0 if fence else MARGIN)
        super().__init__(right, top, torus=False, x_min=left, y_min=bottom)
        self.model = model

    @property
    def agents(self) -> AgentSet:
        return AgentSet([*self.model.sheep, *self.model.dogs], random=self.model.random)

    def get_neighbors(self, pos: Any, radius: float, include_center: bool = True) -> list[Any]:
        distance = np.abs(np.r_[self.model.state.sheep, self.model.state.dogs] - complex(*pos))
        near = (distance <= radius) & (include_center | (distance > 0))
        return [agent for agent, is_near in zip(self.agents, near, strict=True) if is_near]

    def place_agent(self, agent: Any, pos: Any = None) -> NoReturn:
        raise InputError("the model's space only shows its sheep and dogs, and cannot be changed")

    move_agent = remove_agent = place_agent
