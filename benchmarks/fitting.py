"""Fitting and the tests against chance: python benchmarks/fitting.py [PART ...]

With no part it prints their timings, which are `python` and `commands`. `accuracy` is the figures of
docs/fitting.md, which are `planted`, `orders`, `alike` and `real`. The real drives are read from the
folder that SHEPHERDABM_RECORDINGS names.
"""

import os
import subprocess
import sys
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from flocks import drive
from timing import heading, row, seconds, spell

from shepherdabm import ShepherdModel, fit_rule, observe, read_tracks
from shepherdabm.experiments import rule_controls as controls
from shepherdabm.experiments.planted import RULES, plant, record, simulate
from shepherdabm.recognition.rules import RULE_TRAITS

SEED = 1000  # the fit was tuned on seeds below 100
N_ANIMALS = 14
RATES = {"10 Hz": 1, "2 Hz": 5}


def recordings(factors, duration, n_runs, first_seed=SEED):
    for seed, rule in enumerate(RULES, first_seed):
        runs = simulate(rule, factors, duration, n_runs, seed)
        for rate, every in RATES.items():
            yield rule, rate, [record(run, every, SEED + n) for n, run in enumerate(runs)]


def model_run(seed, n_sheep=20):
    model = ShepherdModel(scenario="S5", n_sheep=n_sheep, rng=seed, max_steps=500, observed=False)
    model.run_model()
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
        seen = [tracks for name, tracks in drives if name != trial]
        unseen = [tracks for name, tracks in drives if name == trial]
        row(trial, *(f"{ratio:.2f}" for ratio in controls.error_ratios(seen, unseen)))
    print("\n" + fit_rule([tracks for _, tracks in drives]).summary)


def peak_memory(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:.0f} MB"


def timings(tracks):
    """By job. `world` is what reading it adds to a fit."""
    report, fit = observe(tracks), fit_rule(tracks)
    jobs = {
        "observe": partial(observe, tracks),
        "fit_rule": partial(fit_rule, tracks),
        "world": lambda: fit.world,
        "predict": partial(fit.predict, tracks),
        "chance": report.chance,
        "leaders": report.leaders,
        "lead_scores": report.lead_scores,
    }
    times = {f"`{name}`": spell(seconds(job)) for name, job in jobs.items()}
    return times | {"a fit's memory": peak_memory(jobs["fit_rule"])}


def python():
    heading("tracks", "frames", "animals", *timings(drive(0, 100, 5)))  # which also warms up
    runs = [("the model's", model_run(SEED, n_sheep)) for n_sheep in (20, 150)]
    drives = [("a drive", drive(SEED, *size)) for size in ((300, 14), (10_000, 20), (1000, 200))]
    for name, tracks in runs + drives:
        row(name, f"{tracks.n_frames:,}", tracks.n_sheep, *timings(tracks).values())


def commands():
    heading("frames", "animals", "`fit`", "`fit --out`", "`observe`", "`observe --out`")
    for n_frames, n_sheep in ((300, 14), (10_000, 20)):
        with TemporaryDirectory() as folder:
            tracks = drive(SEED, n_frames, n_sheep)
            np.save(Path(folder, "drive.npy"), np.hstack([tracks.sheep, tracks.dogs]))
            given = ["drive.npy", "--dog", str(n_sheep), "--fps", "10"]
            lines = [
                [sys.executable, "-m", "shepherdabm", command, *given, *out]
                for command in ("fit", "observe")
                for out in ([], ["--out", command])
            ]
            run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
            row(f"{n_frames:,}", n_sheep, *(spell(seconds(partial(run, line))) for line in lines))


def accuracy():
    for part in (planted, orders, alike, real):
        part()


if __name__ == "__main__":
    parts = (python, commands, accuracy, planted, orders, alike, real)
    for name in sys.argv[1:] or ("python", "commands"):
        {part.__name__: part for part in parts}[name]()
