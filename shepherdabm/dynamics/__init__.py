"""The rule of motion (Strömbom et al. 2014), as pure functions of arrays."""

from shepherdabm.dynamics.dogs import dog_direction, from_nearest_sheep
from shepherdabm.dynamics.forces import collecting_point, directions, driving_point
from shepherdabm.dynamics.senses import Senses, steer
from shepherdabm.dynamics.step import Draws, State, draw, has_arrived, random_directions, step

__all__ = [
    "Draws",
    "Senses",
    "State",
    "collecting_point",
    "directions",
    "dog_direction",
    "draw",
    "driving_point",
    "from_nearest_sheep",
    "has_arrived",
    "random_directions",
    "steer",
    "step",
]
