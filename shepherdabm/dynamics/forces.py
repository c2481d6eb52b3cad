"""Which way each force points, and where a dog aims: written once, for herd and observer.

Points are complex numbers (see `arrays`). A flock is (..., N): one frame or many.
"""

from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import TINY, Array
from shepherdabm.core.geometry import Ground
from shepherdabm.core.world import World
from shepherdabm.dynamics.neighbours import pull_and_push
from shepherdabm.dynamics.quick import all_of, any_of

BERTH = 5  # times r_a: how far a flock is driven wide of a corner
_ZERO = np.array(0j)  # quicker to assign than Python's number


class Forces(NamedTuple):
    """Unit directions for each sheep, zero where the force does not act."""

    to_neighbours: Array  # C
    from_neighbours: Array  # R
    from_dog: Array  # S
    senses_dog: Array


def directions(
    flock: Array,
    dogs: Array,
    world: World,
    out_of_play: Array | None = None,
    all_pushes: bool = True,
) -> Forces:
    """The forces on a (..., N) flock from itself and from (..., D) dogs, which may be missing.

    Sheep that are out of play, because they are penned or missing, neither feel nor exert any.
    Without `all_pushes`, R may be left as zero for sheep that sense no dog.
    """
    n_neighbours, radius = world.neighbours(flock.shape[-1]), world.arrays.separation_radius
    if dogs.shape[-1] == 1:  # the same as below, in a third of the time
        away = flock - (dogs.item() if dogs.size == 1 else dogs)
        senses = abs(away) < world.arrays.sensing_radius
    else:
        each = flock[..., None] - dogs[..., None, :]
        near = np.abs(each) < world.sensing_radius
        away, senses = np.sign(np.where(near, each, 0)).sum(axis=-1), near.any(axis=-1)

    if out_of_play is None or not any_of(out_of_play):
        pull, push = pull_and_push(flock, senses, n_neighbours, radius, all_pushes)
    else:
        pull, push = np.zeros(flock.shape, complex), np.zeros(flock.shape, complex)
        senses &= (in_play := ~out_of_play)
        for free in _with_as_many(in_play):
            pull[free], push[free] = pull_and_push(
                flock[free], senses[free], n_neighbours, radius, all_pushes
            )
    if not all_of(senses):
        aloof = ~senses
        pull[aloof] = away[aloof] = _ZERO
    return Forces(pull, push, np.sign(away), senses)


def by_rank(offsets: Array) -> tuple[Array, Array, Array]:
    """For (..., M) offsets from a sheep to the others, NaN if out of play: their distances in
    order, and (..., M + 1) C and R if the nearest 0, 1, 2 and so on are the ones that count."""
    ordered = np.take_along_axis(offsets, np.abs(offsets).argsort(), axis=-1)
    distance = np.where(np.isnan(ordered), np.inf, np.abs(ordered))
    ordered = np.insert(np.nan_to_num(ordered), 0, 0, axis=-1)
    pulls, pushes = ordered.cumsum(axis=-1), -np.sign(ordered).cumsum(axis=-1)
    for rank in range(distance.shape[-1] - 1, 0, -1):  # sheep on one spot count together
        tied = distance[..., rank - 1] == distance[..., rank]
        np.copyto(pulls[..., rank], pulls[..., rank + 1], where=tied)
    return distance, np.sign(pulls), np.sign(pushes)


def collecting_point(centre: Any, stray: Any, separation_radius: float) -> Any:
    """Just beyond the stray, as seen from the flock's centre."""
    outward = stray - centre
    return stray + separation_radius * outward / (abs(outward) + TINY)


def driving_point(
    centre: Any, goal: complex, n_free: Any, separation_radius: float, ground: Ground
) -> Any:
    """Behind the flock, as seen from the next bend of its shortest way to the goal."""
    behind = centre - ground.towards(centre, goal, BERTH * separation_radius)
    return centre + separation_radius * n_free**0.5 * behind / (abs(behind) + TINY)


def _with_as_many(free: Array) -> list[Any]:
    """Indices that gather flocks with equally many free sheep into one array.

    Leaving the others out, where giving them no weight would be simpler, keeps every sum the same
    to the last bit in any batch.
    """
    if free.ndim == 1:
        return [free] if any_of(free) else []
    counts = free.sum(axis=-1, keepdims=True)
    return [
        tuple(places.reshape(-1, count) for places in np.nonzero(free & (counts == count)))
        for count in np.unique(counts[counts > 0])
    ]
