"""What a sheep's rule is given, and the model's own rule."""

from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.kinds import Weights


class Senses(NamedTuple):
    """What the free sheep of one flock perceive: arrays with a value for each.

    Points and directions are complex numbers, x + iy.
    """

    to_neighbours: Array  # C: unit direction, or zero unless the sheep senses a dog
    from_neighbours: Array  # R: unit direction, or zero unless another sheep is too close
    from_dog: Array  # S: unit direction, or zero unless the sheep senses a dog
    senses_dog: Array  # true or false
    position: Array
    heading: Array
    dogs: Array  # every dog's position
    n_neighbours: int

    @property
    def dog(self) -> Any:
        """The dog's position or, with several dogs, that of each sheep's nearest."""
        if len(self.dogs) == 1:
            return self.dogs.item()
        return self.dogs[np.abs(self.position[:, None] - self.dogs).argmin(axis=1)]

    @property
    def dog_distance(self) -> Array:
        """To the nearest dog, whether or not it is sensed."""
        return np.abs(self.position - self.dog)

    @property
    def neighbour_heading(self) -> Array:
        """The mean heading of its n nearest free neighbours, which is shorter if they disagree."""
        count, xy = min(self.n_neighbours, len(self.position) - 1), to_xy(self.position)
        nearest = KDTree(xy).query(xy, count + 1)[1].reshape(len(xy), -1)
        # Of sheep on one point any may come first, so each is taken out of its list by name.
        itself = nearest == np.arange(len(xy))[:, None]
        itself[:, -1] |= ~itself.any(axis=1)
        return (self.heading[nearest] * ~itself).sum(axis=1) / max(count, 1)


def steer(senses: Any, weights: Weights) -> Array:
    """Where each free sheep wants to go. Inertia and noise are added afterwards."""
    return (
        weights.cohesion * senses.to_neighbours
        + weights.separation * senses.from_neighbours
        + weights.dog_repulsion * senses.from_dog
    )
