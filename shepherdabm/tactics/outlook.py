"""How many more steps the plain rule will need: a rough count, times a learned correction."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from shepherdabm.core.arrays import TINY, Array
from shepherdabm.core.kinds import Weights
from shepherdabm.dynamics import State
from shepherdabm.dynamics.forces import BERTH
from shepherdabm.recognition.network import Scaled
from shepherdabm.tactics.furthest import Style, behind_furthest
from shepherdabm.tactics.trials import Task

BUILT_IN = Path(__file__).with_name("outlook.json")
FORMAT = 1
FEW = 20  # steps that are added to any count, so that its logarithm is tame near the end


@cache
def load_outlook() -> Scaled:
    return Scaled.from_plain(json.loads(BUILT_IN.read_text("utf-8")))


def estimate_steps(state: State, weights: Weights, task: Task) -> Array:
    """For each of (...) flocks."""
    found, outlook = describe(state, weights, task), load_outlook()
    return steps_left(np.stack([found[name] for name in outlook.features], axis=-1), outlook)


def steps_left(features: Array, outlook: Scaled) -> Array:
    """From (..., F) features, the first of which is the logarithm of the rough count."""
    return np.exp(features[..., 0] + outlook.outputs(features)[..., -1]) - FEW


def describe(state: State, weights: Weights, task: Task) -> dict[str, Array]:
    """Features of (...) flocks, none of which depends on where the field lies or how it is turned."""
    world, sheep, dogs, free = task.world, state.sheep, state.dogs, ~state.penned
    ground, n_free = world.ground, np.maximum(free.sum(axis=-1), 1)
    share = free / n_free[..., None]

    def mean(values: Array) -> Array:
        return np.vecdot(share, values)

    def most(values: Array) -> Array:
        return (values * free).max(axis=-1)

    onward, to_go = ground.ways(task.goal, BERTH * world.separation_radius).at(sheep)
    centre, turn = mean(sheep)[..., None], np.sign(mean(onward)).conj()[..., None]
    place, dog_place = (sheep - centre) * turn, (dogs - centre) * turn  # x is the flock's way
    run = abs(behind_furthest(sheep, free, dogs, task.goal, world, Style()) - dogs)
    away = sheep[..., None] - dogs[..., None, :]
    gap = abs(away).min(axis=-1)
    senses = gap < world.sensing_radius
    push = (
        np.sign((np.sign(away) * (abs(away) < world.sensing_radius)).sum(axis=-1)) * onward.conj()
    )
    cohesion, separation, repulsion, speed = (np.real(each) + 0 * share for each in weights)
    loose, pace = repulsion / (repulsion + cohesion + TINY), np.maximum(speed, 0.1)
    rough = (
        most(to_go / pace) + mean(to_go / pace) + run.min(axis=-1) / max(np.min(task.speed), 0.1)
    )
    at_wall, hemmed = ~ground.clear(sheep, 1), ~ground.clear(sheep, 15)
    found = {
        "rough_count": np.log(rough + FEW),
        "n_free": np.log(n_free),
        "neighbour_share": np.minimum(world.neighbours(sheep.shape[-1]) / n_free, 1),
        "n_dogs": np.log(dogs.shape[-1]),
        "pen_radius": world.pen[2] if world.pen else 0,
        "pen_in_the_open": sum(ground.clear(np.array([task.goal]), r)[0] for r in (20, 35, 60)),
        "to_go": mean(to_go),
        "most_to_go": most(to_go),
        "least_to_go": np.where(free, to_go, most(to_go)[..., None]).min(axis=-1),
        "detour": mean(to_go - abs(sheep - task.goal)),
        "most_detour": most(to_go - abs(sheep - task.goal)),
        "agreement": abs(mean(onward)),
        "length": np.sqrt(mean(place.real**2)),
        "width": np.sqrt(mean(place.imag**2)),
        "most_width": most(abs(place.imag)),
        "spread": np.log(mean(abs(place)) + 3),
        "most_astray": most(abs(place)),
        "run": run.mean(axis=-1),
        "least_run": run.min(axis=-1),
        "dog_ahead": dog_place.real.mean(axis=-1),
        "dog_aside": abs(dog_place.imag).mean(axis=-1),
        "dog_gap": mean(gap),
        "most_dog_gap": most(gap),
        "sensing": mean(senses),
        "push": mean(push.real),
        "push_aside": abs(mean(push.imag)),
        "at_wall": mean(at_wall),
        "furthest_at_wall": most(at_wall * to_go),
        "hemmed": mean(hemmed),
        "loose": mean(loose),
        "loosest": most(loose),
        "loose_to_go": mean(loose * to_go),
        "loose_spread": mean(loose * abs(place)),
        "separation": mean(separation),
        "strength": mean(cohesion + repulsion),
        "speed": mean(speed),
    }
    return dict(zip(found, np.broadcast_arrays(*found.values()), strict=True))
