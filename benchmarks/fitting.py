"""The figures in docs/fitting.md: python benchmarks/fitting.py [planted orders alike real speed]

The real drives are read from the folder that SHEPHERDABM_RECORDINGS names.
"""

import os
import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from timing import heading, row, spell

from shepherdabm import ShepherdModel, Tracks, fit_rule, read_tracks
from shepherdabm.experiments import rule_controls as controls
from shepherdabm.experiments.planted import RULES, plant, record, simulate
from shepherdabm.recognition.rules import RULE_TRAITS

SEED = 1000  # the fit was tuned on seeds below 100
N_ANIMALS = 14
RATES = {"10 Hz": 1, "2 Hz": 5}


def recordings(factors, seconds, n_runs, first_seed=SEED):
    for seed, rule in enumerate(RULES, first_seed):
        runs = simulate(rule, factors, seconds, n_runs, seed)
        for rate, every in RATES.items():
            yield rule, rate, [record(run, every, SEED + n) for n, run in enumerate(runs)]


def model_run(seed):
    model = ShepherdModel(scenario="S5", n_sheep=20, rng=seed)
    while model.running and model.tick < 500:
        model.step()
    return model.tracks


def planted():
    factors = plant(N_ANIMALS, SEED)
    heading("rule", "rate", "covers long run", "covers planted", "mean rank", *RULE_TRAITS)
    for rule, rate, runs in recordings(factors, 600, 12):
        scores = controls.score_planted(runs, factors)
        covers = (
            f"{shares.mean():.0%} ({100 * shares.min():.0f} to {100 * shares.max():.0f})"
            for shares in (scores["covers long run"], scores["covers planted"])
        )
        ranks = (scores["rank"].mean(), *scores["rank"])
        row(rule, rate, *covers, *(f"{rank:.2f}" for rank in ranks))


def orders():
    ranks = []
    for seed in range(SEED + 1, SEED + 7):
        factors = pd.DataFrame(plant(N_ANIMALS, seed), columns=RULE_TRAITS)
        for rule, rate, (run,) in recordings(factors.to_numpy(), 600, 1, 10 * seed):
            found = factors.corrwith(fit_rule(run).traits[[*RULE_TRAITS]], method="spearman")
            ranks.append({"rule": rule, "rate": rate, **found})
    heading("rule", "rate", *RULE_TRAITS)
    for names, means in pd.DataFrame(ranks).groupby(["rule", "rate"], sort=False).mean().iterrows():
        row(*names, *(f"{rank:.2f}" for rank in means))


def alike():
    heading("rule", "rate", "any difference", "own dog", "shown in", "unrelated dog", "shown in")
    for rule, rate, runs in recordings(np.ones((N_ANIMALS, 5)), 120, 30):
        fits = [fit_rule(run) for run in runs]
        cells = [f"{sum(map(controls.shows_differences, fits))} of {len(fits)}"]
        for group in (fits, map(fit_rule, controls.with_unrelated_dogs(runs))):
            values, shown = zip(*map(controls.dog_response, group), strict=True)
            cells += [f"{np.nanmean(values):.2f}", f"{sum(shown)} of {len(shown)}"]
        row(rule, rate, *cells)
    shown = [controls.shows_differences(fit_rule(model_run(SEED + n))) for n in range(60)]
    row("the model's, S5", "each step", f"{sum(shown)} of {len(shown)}", *[""] * 4)


def real():
    if "SHEPHERDABM_RECORDINGS" not in os.environ:
        return
    paths = sorted(Path(os.environ["SHEPHERDABM_RECORDINGS"], "sheep_drives").iterdir())
    drives = [(path.name.split("_")[0], read_tracks(path)) for path in paths]
    heading("left out", "of constant velocity's error", "of the latest step's")
    for trial in sorted({name for name, _ in drives}):
        seen = [drive for name, drive in drives if name != trial]
        unseen = [drive for name, drive in drives if name == trial]
        row(trial, *(f"{ratio:.2f}" for ratio in controls.error_ratios(seen, unseen)))
    print("\n" + fit_rule([drive for _, drive in drives]).summary)


def speed():
    def walks(n_frames, n_animals):
        xy = np.random.default_rng(SEED).normal(size=(n_frames, n_animals + 1, 2)).cumsum(axis=0)
        return Tracks(xy[:, 1:], xy[:, 0])

    heading("tracks", "frames", "animals", "processor time", "peak memory")
    sizes = ((5000, 20), (500, 200), (5000, 200))
    for name, tracks in [("the model's", model_run(SEED)), *(("walks", walks(*n)) for n in sizes)]:
        start = time.process_time()
        fit_rule(tracks)
        duration = time.process_time() - start
        tracemalloc.start()
        fit_rule(tracks)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        row(name, tracks.n_frames, tracks.n_sheep, spell(duration), f"{peak / 1e6:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (planted, orders, alike, real, speed)}
    for name in sys.argv[1:] or parts:
        parts[name]()
