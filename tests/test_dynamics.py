"""The rule of motion as a pure function, and what a sheep's own rule is given."""

from copy import deepcopy

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shepherdabm import World
from shepherdabm.core.kinds import Weights
from shepherdabm.core.layouts import as_world
from shepherdabm.dynamics import Senses, State, directions, draw, has_arrived, step


@pytest.mark.parametrize(
    ("dogs", "away", "senses"),
    [
        ([-3 - 4j], 0.6 + 0.8j, True),
        ([-10, -60j], (1 + 1j) / 2**0.5, True),  # the far dog counts as much as the near one
        ([-10, -20, -30j], (2 + 1j) / 5**0.5, True),
        ([-10, -65j], 1, True),  # r_s itself is out of reach
        ([-10, np.nan], 1, True),
        ([-10, 0], 1, True),
        ([-10, 30], 0, True),
        ([-70, 70j], 0, False),
    ],
)
def test_a_sheep_flees_the_unit_sum_of_the_dogs_in_reach(dogs, away, senses):
    forces = directions(np.array([0, 500j]), np.array(dogs, complex), World())
    assert_allclose(forces.from_dog, [away, 0], atol=1e-12)
    assert forces.senses_dog.tolist() == [senses, False]
    assert_allclose(forces.to_neighbours, [1j * senses, 0])


def aligning(senses, weights):
    return weights.cohesion * senses.neighbour_heading + senses.from_dog / senses.dog_distance


@pytest.mark.parametrize("n_dogs", [1, 3])
@pytest.mark.parametrize(
    ("layout", "corner"), [("paddock", 0), ("open_field", 0), ("gate", 125 + 60j)]
)
def test_a_batch_steps_as_its_flocks_do_and_changes_no_argument(layout, corner, n_dogs):
    rng, world, shape = np.random.default_rng(0), as_world(layout), (2, 3, 12)

    def points(side, count):
        return corner + rng.uniform(1, side, (2, 3, count, 2)) @ [1, 1j]

    penned = rng.random(shape) < rng.permutation([0, 0, 0.3, 0.3, 0.9, 1]).reshape(2, 3, 1)
    dogs = points(24, n_dogs)
    dogs[0, 0] += 120j  # out of reach, so that one flock grazes
    state = State(points(24, 12), np.sign(rng.normal(size=shape) + 1j), penned, dogs)
    moves, weights = 9 * np.sign(rng.normal(size=dogs.shape) - 1j), rng.uniform(1, 5, (4, *shape))
    given = state, moves, Weights(*weights), draw(rng, shape, 0.3, 0.5), rng.random(shape) < 0.3

    def advance(state, moves, weights, draws, members):
        return step(state, moves, weights, world, draws, {aligning: members})

    def one(value, flock):
        if isinstance(value, tuple):
            return value._make(each[flock] for each in value)
        return value[flock]

    before, together = deepcopy(given), advance(*given)
    for flock in np.ndindex(2, 3):
        alone = advance(*(one(value, flock) for value in given))
        np.testing.assert_equal(alone, one(together, flock))
        assert has_arrived(alone, 12 + 12j, world) == has_arrived(together, 12 + 12j, world)[flock]
    np.testing.assert_equal(given, before)
    assert_array_equal(together.sheep[penned], state.sheep[penned])
    assert np.mean((together.sheep != state.sheep)[~penned]) > 0.5


@pytest.mark.parametrize(("n_sheep", "n_neighbours"), [(20, 12), (70, 40), (170, 99), (170, 5)])
def test_forces_are_the_same_to_the_last_bit_in_any_batch(n_sheep, n_neighbours):
    rng, world = np.random.default_rng(0), World(n_neighbours=n_neighbours, sensing_radius=15)
    flocks = rng.uniform(0, 25, (6, n_sheep, 2)) @ [1, 1j]
    dogs = np.array([0, 5, 12, 12 + 12j, 30, 99])[:, None]
    together = directions(flocks, dogs, world)
    assert 0.1 < together.senses_dog.mean() < 0.9 and together.from_neighbours.any()
    for some in (0, 3, 5, slice(1), slice(1, 3)):
        alone = directions(flocks[some], dogs[some], world)
        np.testing.assert_equal(tuple(alone), tuple(each[some] for each in together))


def senses_of(position, heading, dogs=(0,), n_neighbours=2):
    arrays = (np.array(values, complex) for values in (position, heading, dogs))
    return Senses(None, None, None, None, *arrays, n_neighbours)


@pytest.mark.parametrize(
    ("position", "n_neighbours", "expected"),
    [
        ([0, 1, 3, 10], 1, [1j, 1, 1j, -1]),
        ([0, 1, 3, 10], 2, [(1j - 1) / 2, 0, (1 + 1j) / 2, (1j - 1) / 2]),
        ([0, 1, 3, 10], 50, [-1 / 3, -1j / 3, 1 / 3, 1j / 3]),
        ([0, 1, 3, 10], 0, [0, 0, 0, 0]),
        ([0, 0, 10, 10], 1, [1j, 1, -1j, -1]),  # on one point, as in a corner
        ([5], 3, [0]),
    ],
)
def test_the_neighbours_mean_heading(position, n_neighbours, expected):
    senses = senses_of(position, [1, 1j, -1, -1j][: len(position)], n_neighbours=n_neighbours)
    assert_allclose(senses.neighbour_heading, expected, atol=1e-12)


def test_the_distance_to_the_nearest_dog():
    alone, team = (senses_of([3 + 4j, 300], [1, 1], dogs) for dogs in ([0], [0, 300 + 7j]))
    assert (alone.dog, alone.dog_distance.tolist()) == (0, [5, 300])
    assert (team.dog.tolist(), team.dog_distance.tolist()) == ([0, 300 + 7j], [5, 7])
