"""Stable-Baselines3 trains on the environment as it stands, and is compared with a random dog.

    pip install stable-baselines3
    python benchmarks/learning.py [policy.zip]

Training takes about a minute. Given a file, it saves the policy there, or reuses what is there.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from scipy import stats
from stable_baselines3 import PPO
from stable_baselines3.common.env_util import make_vec_env
from timing import heading, row

from shepherdabm import Layout, batch
from shepherdabm.core.layouts import box
from shepherdabm.envs import as_dog

YARD = Layout(
    fence=box(0, 0, 100, 100), goal=(15, 15), sheep_start=box(35, 35, 65, 65), dog_start=(0, 100)
)
TASK = {"layout": YARD, "scenario": "S5", "n_sheep": 5, "max_steps": 300}
N_STEPS, SEEDS = 120_000, range(6000, 6100)  # training starts from seeds 0 to 7, then draws its own


def train():
    env = make_vec_env("shepherdabm/Herding-v0", n_envs=8, seed=0, env_kwargs=TASK)
    ppo = PPO("MlpPolicy", env, n_steps=256, batch_size=256, learning_rate=1e-3, gamma=0.98, seed=0)
    start = time.process_time()
    ppo.learn(N_STEPS)
    print(f"{ppo.num_timesteps:,} steps in {time.process_time() - start:.0f} s of processor time")
    return ppo


def at_random(seen):
    """Seeded by what it sees, so that a run is the same in any worker."""
    return np.random.default_rng(seen.view(np.uint32)).uniform(-1, 1, 2)


def main(file=None):
    torch.set_num_threads(1)
    if file and Path(file).exists():
        ppo = PPO.load(file)
    else:
        ppo = train()
        if file:
            ppo.save(file)
    dogs = [as_dog(at_random, "Random"), as_dog(ppo, "PPO"), "Dog"]
    with TemporaryDirectory() as out:
        options = TASK | {"dog": dogs, "observed": False}
        runs = batch(options, seeds=SEEDS, out=out, workers=1, progress=False).runs
    assert runs.error.isna().all(), runs.error.dropna().iloc[0]
    success = runs.pivot(index="seed", columns="dog", values="success").astype(float)

    heading("dog", "success", "95% interval", "median steps of successes")
    for dog, own in runs.groupby("dog", sort=False):
        low, high = stats.binomtest(int(own.success.sum()), len(own)).proportion_ci(method="wilson")
        steps = own.steps[own.success.astype(bool)].median()
        row(
            dog,
            f"{own.success.mean():.0%}",
            f"{low:.0%} to {high:.0%}",
            "none" if np.isnan(steps) else round(steps),
        )
    gain = 100 * (success.PPO - success.Random)
    low, high = stats.ttest_1samp(gain, 0).confidence_interval()
    print(f"\nPPO minus Random, paired by seed: {gain.mean():.0f} points ({low:.0f} to {high:.0f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
