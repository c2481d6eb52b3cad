"""Many runs of one setup, stepped together. Each is the model's run of its seed, bit for bit."""

from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import Weights
from shepherdabm.core.parameters import STEP_BACK
from shepherdabm.dynamics import Draws, State, dog_direction, from_nearest_sheep, has_arrived, step
from shepherdabm.dynamics.quick import any_of
from shepherdabm.envs.pictures import picture
from shepherdabm.envs.spaces import observation_space, observations
from shepherdabm.envs.watching import Watcher
from shepherdabm.herding.mix import own_rules
from shepherdabm.herding.setup import Setup
from shepherdabm.herding.streams import AHEAD, Streams

STEP_COST, ARRIVAL = 0.01, 10.0  # rewards, in metres of progress


class Flocks:
    """B flocks of N sheep and D dogs, each with its own seed and its own clock."""

    def __init__(self, setup: Setup, n_flocks: int) -> None:
        n_sheep, n_dogs = setup.parameters.n_sheep, len(setup.team)
        self.setup, self.step_limit = setup, setup.step_limit
        self.observation_space = observation_space(n_sheep, n_dogs, setup.observed)
        sheep, heading = np.zeros((2, n_flocks, n_sheep), complex)
        dogs = np.zeros((n_flocks, n_dogs), complex)
        self.state = State(sheep, heading, np.zeros(sheep.shape, bool), dogs)
        self.seeds, self.ticks = np.zeros((2, n_flocks), np.int64)
        self.arrived, self.timed_out = np.zeros((2, n_flocks), bool)

        self._types = np.zeros(sheep.shape, int)  # places in `setup.types`
        self._type_weights = setup.birth_weights(setup.types).T
        self._type_rules = own_rules(setup.types)
        self._weights = np.zeros((len(Weights._fields), *sheep.shape), complex)

        self._streams: dict[int, Streams] = {}
        self._watchers: dict[int, Watcher] = {}
        self._noise = np.zeros((n_flocks, AHEAD, n_sheep), complex)
        self._grazes = np.zeros(self._noise.shape, bool)
        self._wobbles = np.zeros((n_flocks, AHEAD, n_dogs), complex)
        self._ways, self._distance = setup.world.ground.ways(setup.goal, 0.0), np.zeros(n_flocks)

    @property
    def ended(self) -> Array:
        return self.arrived | self.timed_out

    def start(self, flock: int, seed: int) -> None:
        """Begin one flock's next run."""
        self._streams[flock] = streams = Streams(seed, self.setup)
        order, sheep, heading, dogs = streams.start()
        for values, first in zip(self.state, (sheep, heading, False, dogs), strict=True):
            values[flock] = first
        self._types[flock], self._weights[:, flock] = order, self._type_weights[:, order]
        self.seeds[flock], self.ticks[flock] = seed, 0
        self.arrived[flock] = self.timed_out[flock] = False
        self._distance[flock] = self._way_left(flock)
        if self.setup.observed:
            self._watchers[flock] = Watcher(self.setup, sheep, dogs)

    def step(self, directions: Array, *, past_the_end: bool = False) -> Array:
        """(B,) rewards, once the dogs have run in (B, D) directions."""
        self._check_started()
        if not past_the_end and any_of(self.ended):
            raise ResetNeeded("the episode has ended: call reset before the next step")
        setup, (draws, wobbles) = self.setup, self._luck()
        rules = {rule: members[self._types] for rule, members in self._type_rules.items()}
        moves = self._moves(directions, wobbles)
        self.state = step(self.state, moves, Weights(*self._weights), setup.world, draws, rules)
        self.ticks += 1
        self.arrived = has_arrived(self.state, setup.goal, setup.world)
        self.timed_out = (self.ticks >= self.step_limit) & ~self.arrived
        for flock, watcher in self._watchers.items():
            watcher.see(self.state.sheep[flock], self.state.dogs[flock])
        before, self._distance = self._distance, self._way_left(slice(None))
        return before - self._distance - STEP_COST + ARRIVAL * self.arrived

    def observe(self) -> Array:
        """(B, D, size)."""
        penned = self.state.penned
        beliefs = [self._watchers[flock].belief(penned[flock]) for flock in sorted(self._watchers)]
        return observations(self.state, self.setup.goal, beliefs)

    def infos(self) -> dict[str, Array]:
        """(B,) of each."""
        infos = {"run_seed": self.seeds, "distance": self._distance, "is_success": self.arrived}
        return {name: values.copy() for name, values in infos.items()}

    def info(self, flock: int) -> dict[str, Any]:
        return {name: values.item(flock) for name, values in self.infos().items()}

    def picture(self, flock: int) -> Array:
        self._check_started()
        return picture(State(*(values[flock] for values in self.state)), self.setup.layout)

    def _check_started(self) -> None:
        if len(self._streams) < len(self.ticks):
            raise ResetNeeded("call reset first, for every flock")

    def _luck(self) -> tuple[Draws, Array]:
        """This step's draws and wobbles, out of each flock's own streams."""
        places = self.ticks % AHEAD
        for flock in (places == 0).nonzero()[0].tolist():
            draws, self._wobbles[flock] = self._streams[flock].draw_arrays()
            self._noise[flock], self._grazes[flock] = draws
        now = np.arange(len(places)), places
        return Draws(self._noise[now], self._grazes[now]), self._wobbles[now]

    def _moves(self, directions: Array, wobbles: Array) -> Array:
        body, world = self.setup.team[0].values, self.setup.world
        speed, noise, steps_back = body["speed"], body["noise"], body["when_near"] == STEP_BACK
        # As Python's numbers, which a `Dog` uses. NumPy rounds a division differently, and in time
        # the last bit makes another run.
        given = (
            each.ravel().tolist() for each in (directions, from_nearest_sheep(self.state), wobbles)
        )
        moves = [
            speed * dog_direction(to_aim, from_nearest, noise * wobble, steps_back, world)
            for to_aim, from_nearest, wobble in zip(*given, strict=True)
        ]
        return np.array(moves).reshape(directions.shape)

    def _way_left(self, flocks: int | slice) -> Any:
        """The mean over all sheep of the shortest way to the goal. A penned one has none left."""
        _, lengths = self._ways.at(self.state.sheep[flocks])
        return np.add.reduce(lengths * ~self.state.penned[flocks], -1) / lengths.shape[-1]
