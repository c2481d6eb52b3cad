"""The sheep's rules (Strömbom et al. 2014), applied to the whole flock in one pass."""

from collections.abc import Sequence

import numpy as np

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError
from shepherdabm.forces import directions
from shepherdabm.herding.sheep import Senses, Sheep
from shepherdabm.kinds import Weights
from shepherdabm.world import World


class Flock:
    """The state of N sheep. Positions and headings are complex numbers."""

    def __init__(
        self,
        types: Sequence[type[Sheep]],
        weights: Array,
        position: Array,
        heading: Array,
        world: World,
    ) -> None:
        self.weights = weights  # (4, N), in the order of TRAITS
        self.position, self.heading, self.world = position, heading, world
        self.penned = np.zeros(len(types), bool)
        self.free: slice | Array = slice(None)  # a slice until a sheep is penned: it is quicker
        self.n_neighbours = world.neighbours(len(types))
        self.own_rules = {
            cls: np.array([other is cls for other in types])
            for cls in dict.fromkeys(types)
            if cls.steer is not Sheep.steer
        }

    def move(self, dog: complex, noise: Array, grazes: Array) -> None:
        """Steer every free sheep, move those with a reason to, then fence and pen them."""
        world, free = self.world, self.free
        position, heading = self.position[free], self.heading[free]
        forces = directions(
            position, dog, self.n_neighbours, world.separation_radius, world.sensing_radius
        )
        weights = Weights(*self.weights[:, free])
        wish = self._steer(Senses(*forces, position, heading, dog), weights)
        wish += world.inertia * heading
        wish += noise[free]

        moves = np.logical_or(forces.senses_dog | grazes[free], forces.from_neighbours)
        np.sign(wish, out=heading, where=moves)
        position += heading * (weights.speed * moves)
        if world.fence is not None:
            xy = position.view(float)
            np.minimum(np.maximum(xy, 0.0, out=xy), world.fence, out=xy)
        self.position[free], self.heading[free] = position, heading

        arrived = world.in_pen(position)
        if np.count_nonzero(arrived):
            self.penned[free] = arrived
            self.free = np.flatnonzero(~self.penned)

    def has_reached(self, goal: complex) -> bool:
        if self.world.goal_radius is None:
            return not isinstance(self.free, slice) and not len(self.free)
        return abs(self.position.sum() / len(self.position) - goal) <= self.world.goal_radius

    def _steer(self, senses: Senses, weights: Weights) -> Array:
        wish = Sheep.steer(senses, weights)
        for cls, members in self.own_rules.items():
            np.copyto(wish, cls.steer(senses, weights), where=members[self.free])
            if not np.isfinite(wish).all():
                raise InputError(f"{cls.__name__}.steer gave a direction that is not finite")
        return wish
