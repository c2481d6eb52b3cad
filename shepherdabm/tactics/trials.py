"""Trial runs: many flocks herded forward at once, through the one `step`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.defaults import DOG_NOISE, DOG_SPEED, GRAZING_CHANCE
from shepherdabm.core.kinds import Weights
from shepherdabm.core.world import World
from shepherdabm.dynamics import (
    Draws,
    State,
    dog_direction,
    draw,
    from_nearest_sheep,
    has_arrived,
    random_directions,
    step,
)
from shepherdabm.tactics.furthest import Style, behind_furthest

AIM_EVERY = 4  # steps of a trial run


class Play(NamedTuple):
    """A way to herd: the rule in some style, with the dogs' course turned by `veer` radians."""

    name: str
    style: Style = Style()
    veer: float = 0.0


PLAYS = (
    Play("following the rule"),
    Play("pressing close", Style(standoff=0.18)),
    Play("standing back", Style(standoff=0.7)),
    Play("taking the left flank", Style(side=0.7)),
    Play("taking the right flank", Style(side=-0.7)),
    Play("fetching the furthest", Style(handy=0.1)),
    Play("pushing the nearest", Style(handy=1.1, standoff=0.3)),
    Play("driving them all from afar", Style(focus=0.6, handy=0, standoff=0.9)),
    Play("driving them all", Style(focus=0.6, handy=0, standoff=0.25, inward=0)),
    Play("gathering", Style(inward=0.6, stray=1)),
    Play("veering left", veer=0.7),
    Play("veering right", veer=-0.7),
)
_STYLES = np.array([play.style for play in PLAYS]).T[..., None]
_TURNS = np.exp(1j * np.array([play.veer for play in PLAYS]))[:, None]


@dataclass(frozen=True)
class Task:
    """All that trial runs assume, apart from the sheep's weights. The body is the dogs'.

    The chance of grazing is taken to be the default, since positions hardly show it.
    """

    world: World
    goal: complex
    speed: Any = DOG_SPEED
    noise: Any = DOG_NOISE
    steps_back: Any = True

    def aims(self, state: State, plays: Any) -> Array:
        """(..., D) where the dogs head now, under (...) places in PLAYS."""
        dogs, world, turn = state.dogs, self.world, _TURNS[plays]
        aims = behind_furthest(
            state.sheep, ~state.penned, dogs, self.goal, world, Style(*_STYLES[:, plays])
        )
        course = world.ground.towards(dogs, aims, berth=world.separation_radius) - dogs
        return dogs + np.where(turn == 1, course, AIM_EVERY * self.speed * turn * np.sign(course))

    def run(
        self, state: State, weights: Weights, plays: Array, n_steps: int, rng: np.random.Generator
    ) -> Iterator[tuple[State, Array]]:
        """Each next state of (..., K) flocks, and which of them are home by then.

        Along the last batch axis the luck is the same, so that plays are compared fairly.
        """
        *batch, _, n_sheep = state.sheep.shape
        draws = draw(rng, (n_steps, *batch, 1, n_sheep), self.world.noise, GRAZING_CHANCE)
        wobbles = self.noise * random_directions(rng, (n_steps, *batch, 1, state.dogs.shape[-1]))
        home = has_arrived(state, self.goal, self.world)
        for at, (wobble, *luck) in enumerate(zip(wobbles, *draws, strict=True)):
            if at % AIM_EVERY == 0:
                aims = self.aims(state, plays)
            from_nearest = from_nearest_sheep(state)
            moves = dog_direction(
                aims - state.dogs, from_nearest, wobble, self.steps_back, self.world
            )
            state = step(state, self.speed * moves, weights, self.world, Draws(*luck))
            home = home | has_arrived(state, self.goal, self.world)
            yield state, home
