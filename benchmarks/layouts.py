"""What walls, teams and tactics cost, through each interface. Usage: python benchmarks/layouts.py

Each figure is the least processor time of several rounds, taken in turns. No run is observed. The
walls are those of the paddock and of eight round obstacles in the flock's way.
"""

import io
import time
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import mesa
import numpy as np
from timing import heading, row, spell

from shepherdabm import Layout, ShepherdModel, cli
from shepherdabm.core.geojson import to_geojson
from shepherdabm.core.geometry import ground_of
from shepherdabm.core.kinds import Weights
from shepherdabm.core.layouts import PADDOCK
from shepherdabm.dynamics import State, draw, step

N_STEPS, SEEDS = 600, range(3)
PLACES = [(55, 55), (110, 40), (40, 110), (100, 100), (160, 70), (70, 160), (150, 150), (200, 120)]
# Steps, and the sheep of a large flock. With over 100 a Planner would not plan.
DOGS = {"Dog": (600, 300), "Furthest": (300, 300), "Planner": (100, 60)}


def ponds(n_walls):
    """The paddock with eight round obstacles in the flock's way, and so many walls in all."""
    sides = map(len, np.array_split(range(n_walls - 4), len(PLACES)))
    rims = [9 * np.exp(2j * np.pi * np.arange(n) / n) for n in sides]
    obstacles = [np.c_[x + r.real, y + r.imag] for (x, y), r in zip(PLACES, rims, strict=True)]
    return Layout(**PADDOCK, obstacles=obstacles)


def least(jobs, rounds=5):
    def seconds(job):
        start = time.process_time()
        job()
        return time.process_time() - start

    return np.min([[seconds(make()) for make in jobs] for _ in range(rounds)], axis=0)


def model_in(layout, seed):
    return ShepherdModel(layout=layout, scenario="S4", run_seed=seed, observed=False)


def steps(layout, seed):
    model = model_in(layout, seed)
    return lambda: [model.step() for _ in range(N_STEPS)]


def batch_steps(layout, n_flocks):
    """The flocks are moments from all through a run, so a usual share of them is at a wall."""
    model, states = model_in(layout, 0), []
    for _ in range(N_STEPS):
        model.step()
        states.append(model.state)
    picked = [states[at] for at in np.linspace(0, N_STEPS - 1, n_flocks, dtype=int)]
    state, rng = State(*map(np.array, zip(*picked, strict=True))), np.random.default_rng(0)
    weights = Weights(*(np.tile(each, (n_flocks, 1)) for each in model.weights))
    draws = draw(rng, state.sheep.shape, 0.3, 0.05)
    moves = 1.5 * np.sign(state.sheep[:, :1] - state.dogs)
    return lambda: [step(state, moves, weights, model.world, draws) for _ in range(20)]


def first_step(n_walls):
    ground_of.cache_clear()
    return lambda: model_in(ponds(n_walls), 0).step()


def compare(what, times):
    row(what, spell(times[0]), *(f"{spell(each)} ({each / times[0]:.1f}×)" for each in times[1:]))


def walls():
    layouts = ["paddock", ponds(50), ponds(1000)]
    heading("a step of 20 sheep", "paddock", "50 walls", "1,000 walls")
    runs = [least([partial(steps, each, seed) for each in layouts]) for seed in SEEDS]
    compare("the model", np.mean(runs, axis=0) / N_STEPS)
    for n_flocks in (16, 256):
        jobs = [batch_steps(each, n_flocks) for each in layouts]
        compare(f"`dynamics.step`, {n_flocks} flocks", least([lambda j=j: j for j in jobs]) / 20)
    heading("walls", "from the corners to the end of the first step")
    for n_walls in (50, 1000, 2000):
        row(n_walls, spell(least([partial(first_step, n_walls)], rounds=3)[0]))


def interfaces(**options):
    """Seconds a step in each, with the making of the model but not the start of Python."""
    keywords = options | {"run_seed": 0, "observed": False}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]

    def python():
        model = ShepherdModel(**keywords)
        model.run_model(progress=False)
        return model.tick

    def batch_run():
        mesa.batch_run(ShepherdModel, keywords, max_steps=10**6, display_progress=False)

    def command():
        with redirect_stdout(io.StringIO()):
            assert cli.main(["run", *flags, "--seed=0", "--unobserved"]) == 0

    n_steps = python()
    return least([lambda: python, lambda: batch_run, lambda: command], rounds=2) / n_steps


def dogs(folder):
    (file := folder / "ponds.geojson").write_text(to_geojson(ponds(1000)))
    layouts = {"paddock": "paddock", "gate": "gate", "1,000 walls": str(file)}
    heading("a step with", "dogs", "sheep", "layout", "Python", "`batch_run`", "command")
    for dog, (n_steps, many) in DOGS.items():
        cases = (1, 7, "paddock"), (8, 7, "gate"), (1, many, "1,000 walls"), (8, many, "paddock")
        for n_dogs, n_sheep, layout in cases:
            herd = {"dog": dog, "n_dogs": n_dogs, "n_sheep": n_sheep, "layout": layouts[layout]}
            times = interfaces(**herd, max_steps=n_steps)
            row(f"`{dog}`", n_dogs, n_sheep, layout, *map(spell, times))


if __name__ == "__main__":
    walls()
    with TemporaryDirectory() as folder:
        dogs(Path(folder))
