"""Learning the planner's estimate of the steps left, from trial runs in random fields."""

import json
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.neural_network import MLPRegressor

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS, SCENARIOS, Weights, share_out
from shepherdabm.dynamics import State
from shepherdabm.files.outputs import OutputFile
from shepherdabm.recognition.network import Network, Scaled
from shepherdabm.tactics.outlook import FEW, FORMAT, describe, steps_left
from shepherdabm.tactics.trials import PLAYS, Task
from shepherdabm.training.fields import random_layout
from shepherdabm.training.fitting import fit_scaling, learning
from shepherdabm.training.rows import FIRST_SEED
from shepherdabm.workers.local import in_parallel

N_FIELDS = 120
SHEEP_IN_A_FIELD = 1300  # over all the flocks that are run in it together
LEG, MOST_LEGS = 20, 75  # steps from one row to the next, and rows of a run
EXPLORING = 0.3  # share of the legs in which another play is tried
# λ in each round: the weight of what really followed a leg, against what was expected then.
TRUST = (1, 1, 1, 0.9, 0.9, 0.8, 0.8, 0.7, 0.7, 0.7)


class Runs(NamedTuple):
    """The start of each of L legs, in B flocks. Those that are home have NaN features."""

    names: tuple[str, ...]
    features: Array  # (L + 1, B, F)
    steps: Array  # (L, B) taken in the leg
    by_rule: Array  # (L, B) no other play was tried in it


def train_outlook(progress: bool = True) -> str:
    """The text of an outlook file. It learns by temporal differences, TD(λ)."""
    seeds = range(FIRST_SEED, FIRST_SEED + N_FIELDS)
    return fit_outlook(in_parallel(herd_many, seeds, "herding", progress), progress)


def fit_outlook(fields: list[Runs], progress: bool) -> str:
    rows = np.concatenate([runs.features[:-1][runs.by_rule] for runs in fields])
    rough = rows[:, 0].copy()
    outlook = fit_scaling(fields[0].names, rows)
    outlook = replace(outlook, classifier=Network((np.zeros((rows.shape[1] + 1, 1)),)))
    network = MLPRegressor(hidden_layer_sizes=(64, 32), alpha=0.01, batch_size=512, warm_start=True)
    rates = np.geomspace(3e-3, 2e-4, len(TRUST))
    with learning(TRUST, progress) as trusts:
        for turn, trust in enumerate(trusts):
            left = np.concatenate([_returns(runs, outlook, trust) for runs in fields])
            network.set_params(learning_rate_init=rates[turn], max_iter=5, random_state=turn)
            network.fit(rows, np.log(left + FEW) - rough)
            outlook = replace(outlook, classifier=Network.from_sklearn(network))
    return json.dumps({"outlook": "steps left", "format": FORMAT} | outlook.to_plain())


def outlook_output(path: Path, overwrite: bool) -> OutputFile:
    return OutputFile(path, lambda old: old.read_bytes().startswith(b'{"outlook": '), overwrite)


def herd_many(seed: int) -> Runs:
    """Flocks of one size in one field, under the rule and now and then under another play."""
    rng = np.random.default_rng(seed)
    layout, n_sheep = random_layout(rng), int(rng.choice([8, 20, 20, 20, 20, 20, 40]))
    n_neighbours = round(n_sheep * (0.6 if rng.random() < 0.8 else rng.uniform(0.1, 1)))
    world, n_dogs = layout.world(n_neighbours=n_neighbours), rng.choice([1, 1, 1, 1, 2, 3, 3, 5])
    task = Task(world, complex(*layout.goal), steps_back=layout.fence is not None)
    n_flocks = SHEEP_IN_A_FIELD // n_sheep
    sheep, dogs = (
        layout.scatter(start, n_flocks * count, rng).reshape(n_flocks, 1, count)
        for start, count in (("sheep_start", n_sheep), ("dog_start", n_dogs))
    )
    state = State(sheep, 0 * sheep, np.zeros(sheep.shape, bool), dogs)
    weights = np.array([_random_flock(n_sheep, rng) for _ in sheep]).transpose(2, 0, 1)[:, :, None]

    names, out = tuple(describe(state, Weights(*weights), task)), np.arange(n_flocks)
    features = np.full((MOST_LEGS + 1, n_flocks, len(names)), np.nan, np.float32)
    steps, plays = np.zeros((2, MOST_LEGS, n_flocks), int)
    plays[:] = rng.integers(len(PLAYS), size=plays.shape) * (rng.random(plays.shape) < EXPLORING)
    for leg in range(MOST_LEGS + 1):
        own = Weights(*weights[:, out])
        features[leg, out] = np.hstack([*describe(state, own, task).values()])
        if leg == MOST_LEGS:
            break
        states, home = zip(*task.run(state, own, plays[leg, out, None], LEG, rng), strict=True)
        steps[leg, out] = LEG - np.sum(home[:-1], axis=0)[:, 0]
        goes_on = ~home[-1][:, 0]
        state, out = State(*(part[goes_on] for part in states[-1])), out[goes_on]
        if not len(out):
            break
    return Runs(names, features, steps, (plays == 0) & (steps > 0))


def _random_flock(n_sheep: int, rng: np.random.Generator) -> Array:
    """(N, 4) weights: mostly one of the scenarios, or else a mix of types that nobody has named."""
    if rng.random() < 0.75:
        counts = share_out(SCENARIOS[rng.choice([*SCENARIOS])], n_sheep)
        return np.repeat([KINDS[kind] for kind in counts], [*counts.values()], axis=0)
    types = rng.uniform((0.3, 1, 0.3, 0.6), (2.5, 3.5, 2.5, 1.5), (rng.integers(1, 4), 4))
    return rng.choice(types, n_sheep)


def _returns(runs: Runs, outlook: Scaled, trust: float) -> Array:
    """The steps left at each leg by the rule: those taken, mixed with the estimates on the way."""
    estimate = np.nan_to_num(steps_left(runs.features, outlook)).clip(0)
    left = estimate.copy()
    for leg in reversed(range(len(runs.steps))):
        onward = runs.steps[leg] + trust * left[leg + 1] + (1 - trust) * estimate[leg + 1]
        left[leg] = np.where(runs.by_rule[leg], onward, estimate[leg])
    return left[:-1][runs.by_rule]
