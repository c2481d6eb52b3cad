"""Steps a second of the learning environments, beside one unobserved model.

    python benchmarks/envs.py

Each figure is from the least processor time of several rounds, taken in turn. The environments
replay the dog of that model, so their flocks are herded too. They pay for their resets, while
the models are built before the clock starts.
"""

import time
from functools import partial

import gymnasium
import numpy as np
from timing import heading, row

import shepherdabm.envs  # noqa: F401
from shepherdabm import ShepherdModel
from shepherdabm.core.arrays import to_xy

ROUNDS, N_STEPS, N_FLOCKS, N_MODELS = 5, 512, 256, 16
OPTIONS = {"scenario": "S4", "n_sheep": 20, "max_steps": N_STEPS}


def models():
    return [ShepherdModel(**OPTIONS, run_seed=seed, observed=False) for seed in range(N_MODELS)]


def finish(runs):
    for model in runs:
        model.run_model()
    return sum(model.tick for model in runs)


def replay(env, seed, actions):
    env.reset(seed=seed)
    for action in actions:
        env.step(action)
    return actions.size // 2


def main():
    finish(runs := models())
    aims = np.array([model.truth.dog_aims[1:, 0] - model.tracks.dog[:-1] for model in runs])
    seeds = [flock % N_MODELS for flock in range(N_FLOCKS)]
    actions = aims[seeds].swapaxes(0, 1).copy()
    one = gymnasium.make("shepherdabm/Herding-v0", **OPTIONS)
    many = gymnasium.make_vec("shepherdabm/Herding-v0", N_FLOCKS, **OPTIONS)
    makers = {
        "one unobserved model": lambda: partial(finish, models()),
        "one environment": lambda: partial(replay, one, 0, aims[0]),
        f"{N_FLOCKS} flocks at once": lambda: partial(replay, many, seeds, actions),
    }
    rates = dict.fromkeys(makers, 0.0)
    for _ in range(ROUNDS):
        for name, make in makers.items():
            job, start = make(), time.process_time()
            rates[name] = max(rates[name], job() / (time.process_time() - start))
    ends = [model.tracks.sheep[-1] for model in runs]
    assert np.array_equal(to_xy(many.flocks.state.sheep[:N_MODELS]), ends), "not the same runs"

    heading("20 sheep, paddock", "steps a second", "times the model")
    for name, rate in rates.items():
        row(name, f"{rate:,.0f}", f"{rate / rates['one unobserved model']:.2f}")


if __name__ == "__main__":
    main()
