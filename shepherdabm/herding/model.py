"""The run loop."""

import secrets
from collections import deque
from collections.abc import Collection, Iterable
from typing import Any, ClassVar

import mesa
import numpy as np

from shepherdabm.arrays import Array, Rows, to_xy
from shepherdabm.checks import InputError
from shepherdabm.herding.flock import Flock
from shepherdabm.herding.observer import Observer
from shepherdabm.herding.options import NAMES, read_options, weight_names
from shepherdabm.herding.sheep import Sheep
from shepherdabm.kinds import FINISHED, KINDS, TRAITS, share_out
from shepherdabm.parameters import LAYOUTS, SEEDS
from shepherdabm.scoring import SCORES, Marks
from shepherdabm.tracks import Tracks
from shepherdabm.truth import DOG, DOG_SETTINGS, OBSERVER, Change, Truth

DRAWN_AHEAD = 64  # steps of random numbers; one large draw is far quicker than many small ones
FIXED = {"world", "parameters", "options", "scenario", "run_seed", "observed"}
FIXED |= {"sheep", "flock", "dog", "observer"}
OUTCOMES = {True: "success", False: "step limit", None: "unfinished"}


class ShepherdModel(mesa.Model):
    """A dog herds sheep to a goal while an observer watches.

    Args:
        run_seed: Fixes the run bit for bit. If None, one is drawn and kept in `run_seed`.
        rng: Mesa's name for the seed, which its batch runner may pass.
        observed: If False, positions are recorded and nothing is computed from them.
        **options: Any field of `Parameters` or of the observer's `Settings`, and any type's
            weights by names such as `A4_dog_repulsion`.
    """

    # Subclass the model to collect more; `batch_run` would sweep a dict that was a parameter.
    model_reporters: ClassVar[dict[str, Any]] = {
        name: name for name in ("run_seed", "tick", "succeeded", "outcome")
    }
    agent_reporters: ClassVar[dict[str, Any]] = {}
    _weight_names: Collection[str] = ()

    def __init__(
        self, *, run_seed: int | None = None, rng: Any = None, observed: bool = True, **options: Any
    ) -> None:
        self.run_seed = _seed(run_seed, rng)
        super().__init__(rng=self.run_seed)
        self._n_agents = 0
        self.options = read_options(options | {"observed": observed})
        self.observed = self.options.observed
        self.parameters = self.options.parameters
        self.world, self._step_limit = self.parameters.world, self.parameters.step_limit

        self._weight_names = set(weight_names([*KINDS, *(cls.kind for cls in self.options.mix)]))
        self.tick = 0
        self.succeeded: bool | None = None
        self.changes: list[Change] = []
        self._script: deque[Change] = deque()
        self._populate()
        self.scores: dict[str, float] = {}  # how right the observer was, once the model has stopped
        scores = {name: [dict.get, [self.scores, name]] for name in SCORES if self.observed}
        self.datacollector = mesa.DataCollector(scores | self.model_reporters, self.agent_reporters)

    def _populate(self) -> None:
        options = self.options
        settings, mix, dog, own_weights = (
            options.settings,
            options.mix,
            options.dog,
            options.weights,
        )
        layout, n_sheep = LAYOUTS[self.parameters.layout], self.parameters.n_sheep
        in_order = [cls for cls, n in share_out(mix, n_sheep).items() for _ in range(n)]
        types = [in_order[place] for place in self.rng.permutation(n_sheep)]
        self._birth_weights = np.array([
            [own_weights.get(f"{cls.kind}_{name}", getattr(cls, name)) for name in TRAITS]
            for cls in types
        ], float)  # fmt: skip
        position, heading = self._scatter(layout.sheep_box, n_sheep), self._directions(n_sheep)
        self.flock = Flock(types, self._birth_weights.T.copy(), position, heading, self.world)
        self.sheep: tuple[Sheep, ...] = tuple(cls(self, index) for index, cls in enumerate(types))
        self.dog = dog(self, self._scatter(layout.dog_box, 1).item())
        self.observer = Observer(self, layout.goal, settings, self.observed)

        self._situations, self._aims = Rows((), np.int8), Rows((), complex)
        situation, aim, _ = self.dog.decide(position, 0j)
        self._record(situation, aim)

    def step(self) -> None:
        """Everyone decides from where everyone is, then everyone moves."""
        if self.succeeded is not None:
            self.running = False
            return
        ahead = self.tick % DRAWN_AHEAD
        if ahead == 0:
            self.options.check_size(min(self.tick + DRAWN_AHEAD, self._step_limit))
            self._draw()
        flock, dog = self.flock, self.dog
        situation, aim, point = dog.decide(flock.position[flock.free], self._wobble[ahead])
        flock.move(dog.point, self._noise[ahead], self._grazes[ahead])
        dog.point = point

        self.tick += 1
        arrived = flock.has_reached(dog.goal)
        if arrived or self.tick >= self._step_limit:
            self.succeeded, self.running = bool(arrived), False
        self._record(FINISHED if arrived else situation, aim)
        if self._script:
            self._follow_script()
        if self.observed and not self.running:
            self.scores.update(Marks(self.observer.report(), self.truth).scores())
        self.datacollector.collect(self)

    def run_model(self) -> None:
        """Step until the flock is home or the step limit is reached."""
        self.options.check_size()
        super().run_model()

    def __setattr__(self, name: str, value: Any) -> None:
        if name in FIXED and "datacollector" in vars(self):
            raise InputError(f"{name} is fixed for a run; make a new model to change it")
        if name in self._weight_names:
            raise InputError(f"{name} is a keyword of a new model; now set it on each sheep")
        super().__setattr__(name, value)

    @property
    def outcome(self) -> str:
        return OUTCOMES[self.succeeded]

    @property
    def tracks(self) -> Tracks:
        """Every position so far."""
        return self.observer.tracks

    @property
    def truth(self) -> Truth:
        """What the observer cannot see, for scoring and display."""
        return Truth(
            situation_codes=self._situations.array,
            aims=to_xy(self._aims.array),
            birth_kinds=tuple(sheep.kind for sheep in self.sheep),
            birth_weights=self._birth_weights.copy(),
            own_rule=tuple(cls.kind for cls in self.flock.own_rules),
            known=self.observer.known_kinds,
            changes=tuple(self.changes),
        )

    @property
    def recipe(self) -> dict[str, Any]:
        """Plain values from which `ShepherdModel(**recipe)` starts the same run."""
        return self.options.recipe | {"run_seed": self.run_seed}

    def log_change(self, target: int | str, name: str, value: Any) -> None:
        """Agents call this when one of their parameters is set."""
        self.changes.append(Change(self.tick, target, name, value))

    def schedule_changes(self, changes: Iterable[Change]) -> None:
        """Make each change when its step comes, as when a saved run is repeated."""
        checked = [Change(*change).checked(len(self.sheep)) for change in changes]
        self._script = deque(sorted([*self._script, *checked], key=lambda change: change.step))
        self._follow_script()

    def register_agent(self, agent: mesa.Agent) -> None:
        super().register_agent(agent)
        # Mesa 3.3 numbers agents in a global table that keeps every model, tracks and all, for ever.
        agent.unique_id = self._n_agents = self._n_agents + 1
        getattr(mesa.Agent, "_ids", {}).pop(self, None)

    def _follow_script(self) -> None:
        while self._script and self._script[0].step <= self.tick:
            _, target, name, value = self._script.popleft()
            others = {DOG: self.dog, OBSERVER: self.observer}
            setattr(others[target] if isinstance(target, str) else self.sheep[target], name, value)

    def _record(self, situation: int, aim: complex) -> None:
        self._situations.append(situation)
        self._aims.append(aim)
        self.observer.see(self.flock.position, self.dog.point)

    def _draw(self) -> None:
        shape = DRAWN_AHEAD, len(self.sheep)
        self._noise = self.world.noise * self._directions(shape)
        self._grazes = self.rng.random(shape) < self.parameters.grazing_chance
        self._wobble = self._directions(DRAWN_AHEAD).tolist()

    def _directions(self, shape: int | tuple[int, ...]) -> Array:
        return np.exp(2j * np.pi * self.rng.random(shape))

    def _scatter(self, box: tuple[complex, complex], n_points: int) -> Array:
        low, high = box
        x, y = self.rng.uniform((low.real, low.imag), (high.real, high.imag), (n_points, 2)).T
        return x + 1j * y


def _parameter(name: str) -> property:
    """A parameter as an attribute of the model, so that setting it either acts or says why not."""
    live = {source: ("dog", own) for own, source in DOG_SETTINGS.items()} | {
        "eta": ("observer", "eta")
    }

    def read(model: ShepherdModel) -> Any:
        if name in live:
            return getattr(getattr(model, live[name][0]), live[name][1])
        start = vars(model.parameters) | vars(model.options.settings) | vars(model.world)
        return model._step_limit if name == "max_steps" else start[name]

    def write(model: ShepherdModel, value: Any) -> None:
        if name not in live:
            raise InputError(f"{name} is fixed for a run; make a new model with {name}={value!r}")
        setattr(getattr(model, live[name][0]), live[name][1], value)

    return property(read, write)


for _name in set(NAMES) - {"dog", "scenario"}:  # those two are the agent, and Mesa's own
    setattr(ShepherdModel, _name, _parameter(_name))


def _seed(run_seed: Any, rng: Any) -> int:
    if run_seed is not None and rng is not None:
        raise InputError("give run_seed or rng, not both")
    given = rng if run_seed is None else run_seed
    if isinstance(given, np.random.Generator | np.random.SeedSequence):
        return int(np.random.default_rng(given).integers(2**32))
    return secrets.randbits(32) if given is None else SEEDS.check("run_seed", given)
