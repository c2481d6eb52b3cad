"""The run loop."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, ClassVar

import mesa
import numpy as np

from shepherdabm.core.checks import InputError, count
from shepherdabm.core.kinds import KINDS, Weights
from shepherdabm.core.layouts import name_or_layout
from shepherdabm.core.parameters import Parameters
from shepherdabm.core.progress import progress_bar
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.truth import Change, Truth
from shepherdabm.dynamics import State, has_arrived, step
from shepherdabm.dynamics.quick import any_of
from shepherdabm.herding.collector import REPORTERS, Collector
from shepherdabm.herding.dog import Dog, keyword
from shepherdabm.herding.history import ChangeLog, Intentions, Positions
from shepherdabm.herding.mix import own_rules, write_mix
from shepherdabm.herding.observer import Observer
from shepherdabm.herding.scoring import SCORES, Scores
from shepherdabm.herding.setup import NAMES, read_setup, weight_names
from shepherdabm.herding.sheep import Sheep
from shepherdabm.herding.space import Space
from shepherdabm.herding.streams import AHEAD, Streams, read_seed
from shepherdabm.herding.team import write_team
from shepherdabm.herding.truth import read_truth

OUTCOMES = {True: "success", False: "step limit", None: "unfinished"}
FILE_EVERY = 8 * AHEAD  # steps; history takes less memory in arrays than it does in lists
FIXED = {*NAMES, "run_seed", "observed", "setup", "world", "sheep", "dogs", "observer"}


class ShepherdModel(mesa.Model):
    """Dogs herd sheep to a goal while an observer watches.

    The keywords are described in `Parameters` and `Settings`, and `recipe` has the herd's values.
    Those of the dogs, and `eta`, can also be set during a run.

    Args:
        run_seed: Fixes the run bit for bit. If None, one is drawn and kept in `run_seed`.
        rng: Mesa's name for the seed, which its batch runner may pass.
        observed: If False, positions are recorded and nothing is computed from them.
        **kwargs: Types' weights, such as `A4_dog_repulsion`, and your own dog's parameters.
    """

    # Subclass the model to collect more; `batch_run` would sweep a dict that was a parameter.
    model_reporters: ClassVar[dict[str, Any]] = dict(REPORTERS)
    agent_reporters: ClassVar[dict[str, Any]] = {}
    # If Mesa 3.5 finds a scenario of its own here, SolaraViz passes it in place of our keyword.
    scenario: Any = None
    # The first dog's values, which `Dog.on_change` keeps up to date.
    dog_speed: float
    dog_noise: float
    flock_radius_factor: float
    dog_when_near: str
    _guarded: Any = ()  # names that cannot simply be assigned, once the model is made

    def __init__(
        self,
        *,
        scenario: Any = Parameters.scenario,
        n_sheep: int = Parameters.n_sheep,
        layout: Any = Parameters.layout,
        dog: Any = None,
        n_dogs: int | None = None,
        run_seed: int | None = None,
        rng: Any = None,
        max_steps: int | None = None,
        observed: bool = True,
        n_neighbours: int | None = None,
        separation_radius: float = Parameters.separation_radius,
        sensing_radius: float = Parameters.sensing_radius,
        inertia: float = Parameters.inertia,
        noise: float = Parameters.noise,
        grazing_chance: float = Parameters.grazing_chance,
        dog_speed: float | None = None,
        dog_noise: float | None = None,
        flock_radius_factor: float | None = None,
        dog_when_near: str | None = None,
        window: int = Settings.window,
        overlap: float = Settings.overlap,
        eta: float = Settings.eta,
        estimator: str = Settings.estimator,
        body_radius: float = Settings.body_radius,
        recogniser: Any = None,
        markers: Any = None,
        **kwargs: Any,  # SolaraViz takes any other name for a required parameter
    ) -> None:
        given = locals()
        self.setup = setup = read_setup(
            {name: given[name] for name in [*NAMES, "observed"]} | kwargs
        )
        self.run_seed = read_seed(run_seed, rng)
        super().__init__(rng=self.run_seed)
        self.scenario = None
        self._streams = Streams(self.run_seed, setup)
        self.rng = self._streams.for_users
        self._keep_keywords()

        self.tick = 0
        self.succeeded: bool | None = None
        self.log = ChangeLog()
        self._populate()
        self.scores: dict[str, float] = {}  # how right the observer was, once the model has stopped
        self.datacollector = Collector(self, SCORES if self.observed else ())
        self._of_dogs = {keyword(name): name for dog in self.dogs for name in dog.parameters}
        kinds = [*KINDS, *(each.kind for each in setup.mix)]
        self._guarded = {*FIXED, *self._of_dogs, *weight_names(kinds)}
        self.log.from_outside = True

    def __repr__(self) -> str:
        if "dog" not in vars(self):  # its keywords were refused
            return super().__repr__()
        team = f"{count(self.n_dogs, 'dog')} ({write_team(self.setup.team)})"
        return (
            f"<{type(self).__name__}: {self.n_sheep:,} sheep ({write_mix(self.setup.mix)}), {team}, "
            f"{self.setup.layout.name or 'own layout'}, seed {self.run_seed}; "
            f"{self.outcome} at step {self.tick:,}>"
        )

    def _keep_keywords(self) -> None:
        setup, world, settings = self.setup, self.setup.world, self.setup.settings
        self.world, self.observed, self.max_steps = world, setup.observed, setup.step_limit
        self.n_sheep, self.n_dogs = setup.parameters.n_sheep, len(setup.team)
        self.layout = name_or_layout(setup.layout)
        self.n_neighbours, self.inertia, self.noise = world.n_neighbours, world.inertia, world.noise
        self.separation_radius, self.sensing_radius = world.separation_radius, world.sensing_radius
        self.grazing_chance = setup.parameters.grazing_chance
        self.window, self.overlap = settings.window, settings.overlap
        self.estimator, self.body_radius = settings.estimator, settings.body_radius
        self.recogniser, self.markers = settings.recogniser, settings.markers

    def _populate(self) -> None:
        setup = self.setup
        order, sheep, heading, dogs = self._streams.start()
        self.state = State(sheep, heading, np.zeros(self.n_sheep, bool), dogs)
        in_order = setup.types
        self.types = [in_order[place] for place in order]
        self._birth_weights = setup.birth_weights(self.types)
        self._weights = Weights(*self._birth_weights.T.astype(complex, order="C"))
        self._own_rules = own_rules(self.types)

        self._n_agents = 0
        self.sheep: tuple[Sheep, ...] = tuple(
            each.cls(self, i) for i, each in enumerate(self.types)
        )
        self.dogs: tuple[Dog, ...] = ()
        for (cls, _), point in zip(setup.team, dogs.tolist(), strict=True):
            self.dogs += (cls(self, point),)
        self.dog = self.dogs[0]
        for agent in (*self.sheep, *self.dogs):
            agent.check_made()

        self._positions, self._intentions = Positions(len(sheep), len(dogs)), Intentions(len(dogs))
        self._positions.latest.append((sheep, dogs))
        self.observer = Observer(self, self._positions)
        self._drawn: list[Any] = []
        self._finished = False
        self._intentions.latest += self._decide([0j] * self.n_dogs)[0]

    def step(self) -> None:
        """Everyone decides from where everyone is, then everyone moves."""
        if self.succeeded is not None:
            self._finish()
            return
        if not self._drawn:
            self._prepare()
        (draws, wobbles), log = self._drawn[-1], self.log
        log.from_outside = False
        try:
            intentions, moves = self._decide(wobbles)
            state = step(self.state, moves, self._weights, self.world, draws, self._own_rules)
        finally:
            log.from_outside = True
        self._drawn.pop()

        own = self.__dict__  # far quicker than `__setattr__`
        own["state"] = state
        own["tick"] = log.tick = log.tick + 1
        self._positions.latest.append((state.sheep, state.dogs))
        self._intentions.latest += intentions
        arrived = has_arrived(state, self.dog.goal, self.world)
        if log.waiting:
            log.make_due()
        if arrived or self.tick >= self.max_steps:
            self.succeeded = bool(arrived)
            self._finish()
        else:
            self.datacollector.collect(self)

    def _finish(self) -> None:
        """Scoring takes a moment. If it is interrupted, the next step does it again."""
        if self._finished:
            self.running = False
            return
        if self.observed:
            self.scores.update(Scores(self.observer.report(), self.truth).shares())
        self.running, self._finished = False, True
        self.datacollector.collect(self)

    def run_model(self, *, progress: bool = True) -> None:
        """Step until the flock is home or the step limit is reached."""
        self.setup.check_size()
        steps = iter(lambda: bool(self.running), False)
        counts = {"initial": self.tick, "total": self.max_steps, "unit": "step"}
        for _ in progress_bar("herding", steps, shown=progress, **counts):
            self.step()

    def schedule_changes(self, changes: Iterable[Change]) -> None:
        """Make each change when its step comes, as when a saved run is repeated."""
        checked = [Change(*change).checked(self.n_sheep) for change in changes]
        self.log.schedule(checked, [*self.sheep, *self.dogs, self.observer])

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.succeeded]

    @property
    def weights(self) -> Weights:
        """Each is an array over the sheep."""
        return Weights(*(each.real for each in self._weights))

    @property
    def tracks(self) -> Tracks:
        """Every position so far."""
        return self.observer.tracks

    @property
    def truth(self) -> Truth:
        """What the observer cannot see, for scoring and display."""
        return read_truth(
            self.setup.mix,
            self.types,
            self._birth_weights,
            self._intentions,
            self.log,
            self.succeeded,
        )

    @property
    def recipe(self) -> dict[str, Any]:
        """Plain values from which `ShepherdModel(**recipe)` starts the same run."""
        return self.setup.recipe | {"run_seed": self.run_seed}

    @cached_property
    def space(self) -> Space:
        """For Mesa's drawing and its queries of neighbours."""
        return Space(self)

    @property
    def eta(self) -> float:
        return self.observer.eta

    def __setattr__(self, name: str, value: Any) -> None:
        """Setting a keyword either acts, on every dog that has it, or says why not."""
        if name == "steps":  # which Mesa sets in every step
            self.__dict__[name] = value
        elif name not in self._guarded:
            object.__setattr__(self, name, value)
        elif name == "eta":
            self.observer.eta = value
        elif own := self._of_dogs.get(name):
            for dog in self.dogs:
                if own in dog.parameters:
                    setattr(dog, own, value)
        else:
            raise InputError(f"{name} is fixed for a run; make a new model to change it")

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)
        # Mesa 3.3 numbers agents in a global table that keeps every model, tracks and all, for ever.
        agent.unique_id = self._n_agents = self._n_agents + 1
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def _prepare(self) -> None:
        """What is quicker done once for many steps."""
        self.setup.check_size(min(self.tick + AHEAD, self.max_steps))
        self._drawn = self._streams.draw_ahead()
        if self.tick % FILE_EVERY == 0:
            self._positions.arrays()
            self._intentions.file_latest()
        self.observer.keep_up()

    def _decide(self, wobbles: list[complex]) -> tuple[list[Any], list[complex]]:
        """Each dog's situation, mode and aim, and each dog's move."""
        sheep, penned = self.state.sheep, self.state.penned
        flock = sheep[~penned] if any_of(penned) else sheep
        intentions, moves = [], []
        for dog in self.dogs:
            intention, move = dog.decide(flock, wobbles[dog.index])
            intentions.append(intention)
            moves.append(move)
        return intentions, moves
