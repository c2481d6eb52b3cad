"""One step of any number of flocks. Every array may have the same leading batch axes."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.kinds import Weights
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import Forces, directions
from shepherdabm.dynamics.quick import all_of
from shepherdabm.dynamics.senses import Senses, steer

Rule = Callable[[Senses, Weights], Any]


class State(NamedTuple):
    """N sheep and D dogs. Points and directions are complex numbers."""

    sheep: Array  # (..., N)
    heading: Array  # (..., N)
    penned: Array  # (..., N) such a sheep stays put, and nobody reacts to it
    dogs: Array  # (..., D)


class Draws(NamedTuple):
    """The sheep's luck in a step."""

    noise: Array  # (..., N) a random direction, as long as the world's noise
    grazes: Array  # (..., N) it moves even if nothing disturbs it


def random_directions(rng: np.random.Generator, shape: int | tuple[int, ...]) -> Array:
    return np.exp(2j * np.pi * rng.random(shape))


def draw(rng: np.random.Generator, shape: tuple[int, ...], noise: float, grazing: float) -> Draws:
    return Draws(noise * random_directions(rng, shape), rng.random(shape) < grazing)


def step(
    state: State,
    moves: Any,
    weights: Weights,
    world: World,
    draws: Draws,
    own_rules: Mapping[Rule, Array] | None = None,
) -> State:
    """The next state: sheep steer by where everyone is, all move, and sheep are penned.

    No argument is changed, and a flock's result is the same, bit for bit, in any batch.

    Args:
        moves: (..., D) the dogs' displacements, before any wall stops them.
        weights: A (..., N) array of each. Complex arrays save NumPy from converting them.
        own_rules: Rules that replace `steer`, each with a (..., N) mask of its sheep.
    """
    (sheep, heading, penned, dogs), (noise, grazes) = state, draws
    forces = directions(sheep, dogs, world, penned)
    wish = steer(forces, weights)
    if own_rules:
        for rule, members in own_rules.items():
            _follow(rule, members, wish, state, forces, weights, world)
    turned = np.sign(wish + world.arrays.inertia * heading + noise)
    strides = turned * weights.speed

    if not all_of(forces.senses_dog):
        stirred = forces.senses_dog | grazes | forces.from_neighbours.astype(bool)
        still = stirred <= penned  # it is not stirred, or it is penned
        turned[still], strides[still] = heading[still], 0j

    sheep, dogs = world.ground.move(sheep, strides, dogs, moves)
    return State(sheep, turned, penned | world.in_pen(sheep), dogs)


def has_arrived(state: State, goal: complex, world: World) -> Any:
    """For each flock: all are penned or, with no pen, the centre is near the goal."""
    if world.goal_radius is None:
        return all_of(state.penned) if state.penned.ndim == 1 else state.penned.all(axis=-1)
    centre = np.add.reduce(state.sheep, axis=-1) / state.sheep.shape[-1]
    return abs(centre - goal) <= world.goal_radius


def _follow(
    rule: Rule,
    members: Array,
    wish: Array,
    state: State,
    forces: Forces,
    weights: Weights,
    world: World,
) -> None:
    """Overwrite the members' wishes. A user's rule is written for the free sheep of one flock."""
    n_neighbours = world.neighbours(wish.shape[-1])
    for flock in np.ndindex(wish.shape[:-1]):
        free = (*flock, ~state.penned[flock])
        if members[free].any():
            seen = [values[free] for values in (*forces, state.sheep, state.heading)]
            senses = Senses._make([*seen, state.dogs[flock].copy(), n_neighbours])
            own = rule(senses, Weights._make([weight[free].real for weight in weights]))
            wish[free] = np.where(members[free], own, wish[free])
    if not np.isfinite(wish).all():
        raise InputError(f"{rule.__qualname__} gave a direction that is not finite")
