"""Steps a second of the learning environments, beside one unobserved model.

    python benchmarks/envs.py

Each figure is from the least processor time of several rounds. In the first table the environments
replay the dog of that model, so their flocks are herded too. They pay for their resets, while the
models are built before the clock starts. In the second every dog runs at the flock's centre.
"""

import time
from functools import partial

import gymnasium
import numpy as np
from timing import heading, row

from shepherdabm import ShepherdModel
from shepherdabm.core.arrays import to_xy
from shepherdabm.envs import HerdingEnv, HerdingVectorEnv, as_dog, parallel_env

ROUNDS, N_STEPS, N_FLOCKS, N_MODELS = 5, 512, 256, 16
OPTIONS = {"scenario": "S4", "n_sheep": 20, "max_steps": N_STEPS}
SIZES = [(7, "paddock", False), (7, "gate", False), (20, "paddock", True), (300, "gate", False)]


def models():
    return [ShepherdModel(**OPTIONS, run_seed=seed, observed=False) for seed in range(N_MODELS)]


def finish(runs):
    for model in runs:
        model.run_model(progress=False)
    return sum(model.tick for model in runs)


def replay(env, seed, actions):
    env.reset(seed=seed)
    for action in actions:
        env.step(action)
    return actions.size // 2


def beside_the_model():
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


def chase(seen):
    if isinstance(seen, dict):
        return {dog: chase(each) for dog, each in seen.items()}
    return seen[..., 2:4]


def play(env, n_steps):
    seen, _ = env.reset(seed=0)
    for _ in range(n_steps):
        seen, *_ = env.step(chase(seen))


def rate_of(job, n_steps):
    def seconds():
        start = time.process_time()
        job()
        return time.process_time() - start

    return f"{n_steps / min(seconds() for _ in range(3)):,.0f}"


def by_size(n_steps=128, n_flocks=16):
    columns = "one environment", f"{n_flocks} flocks at once", "8 dogs", "the model, with `as_dog`"
    heading("steps a second, for sheep", "layout", "belief", *columns)
    for n_sheep, layout, belief in SIZES:
        herd = {"n_sheep": n_sheep, "layout": layout, "max_steps": n_steps}
        options, dog = herd | {"belief": belief}, as_dog(chase, belief=belief)
        model = partial(ShepherdModel, **herd, dog=dog, run_seed=0, observed=False)
        rates = (
            rate_of(partial(play, HerdingEnv(**options), n_steps), n_steps),
            rate_of(
                partial(play, HerdingVectorEnv(n_flocks, **options), n_steps), n_flocks * n_steps
            ),
            rate_of(partial(play, parallel_env(n_dogs=8, **options), n_steps), n_steps),
            rate_of(lambda model=model: finish([model()]), n_steps),
        )
        row(n_sheep, layout, "yes" if belief else "no", *rates)


if __name__ == "__main__":
    beside_the_model()
    by_size()
