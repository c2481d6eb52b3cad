"""Each job beside its baseline. Usage: python benchmarks/speed.py [JOB ...]"""

import inspect
import subprocess
import sys
import tracemalloc
from functools import partial

import ennemi
import numpy as np
from baseline import library_markers
from mesa.examples.basic.boid_flockers import model as boid_example
from timing import heading, race, row, spell

from shepherdabm import ShepherdModel, Tracks, observe
from shepherdabm.core.settings import Settings
from shepherdabm.markers import kraskov, sliding_markers, window_markers
from shepherdabm.markers.exposure import _count_by_wedges

SEED = 2027


def compare(job, ours, theirs):
    row(job, spell(ours), spell(theirs), f"{theirs / ours:.3g}")


def boids(n_agents):
    options = {"population_size": n_agents}
    if "scenario" in inspect.signature(boid_example.BoidFlockers).parameters:
        return boid_example.BoidFlockers(boid_example.BoidsScenario(**options, rng=SEED))
    return boid_example.BoidFlockers(**options, seed=SEED)


def stepping(model, n_steps):
    def job():
        for _ in range(n_steps):
            model.step()
        assert model.running, "the steps after a run's end would cost nothing"

    return job


def herd(n_sheep=20, **options):
    neighbours = {"n_neighbours": 12} if n_sheep >= 2000 else {}
    return ShepherdModel(**{"n_sheep": n_sheep, "run_seed": SEED} | neighbours | options)


def tracks_of(n_steps, **options):
    model = herd(**options, observed=False, max_steps=n_steps)
    model.run_model()
    return model.tracks


def read_everything(model):
    now = model.observer.labels()
    return now.situation, now.kinds, now.scenario, now.attention


def step():
    for n, n_boid_steps in ((20, 500), (100, 100), (2000, 3)):
        ours, theirs = race(
            lambda: stepping(herd(n, observed=False), 500), lambda: stepping(boids(n), n_boid_steps)
        )
        compare(f"unobserved step, {n:,} agents", ours / 500, theirs / n_boid_steps)


def step_tries():
    """The same for 20 agents, in every scenario and with a seed for each."""
    ratios = []
    for number in range(1, 12):
        options = {"scenario": f"S{number}", "run_seed": SEED + number, "observed": False}
        ours, theirs = race(
            lambda: stepping(herd(**options), 300), lambda: stepping(boids(20), 500)
        )
        ratios.append((theirs / 500) / (ours / 300))
    row(
        "the same for 20, in each of the 11 scenarios",
        "",
        "",
        f"{min(ratios):.3g} to {max(ratios):.3g}",
    )


def markers():
    tracks = tracks_of(1000)
    for window in (20, 100):
        cuts = [slice(at, at + window) for at in range(0, 900, 90)]
        cases = [(tracks.sheep[cut], tracks.dog[cut], tracks.goal) for cut in cuts]
        settings = Settings(window=window)
        ours, theirs, whole = race(
            lambda: lambda: [window_markers(*case) for case in cases],
            lambda: lambda: [library_markers(*case) for case in cases],
            lambda: lambda: sliding_markers(*tracks.points(), settings),
        )
        compare(f"one window of {window}", ours / len(cases), theirs / len(cases))
        whole /= settings.n_windows(tracks.n_frames)
        compare(f"whole run, each window of {window}", whole, theirs / len(cases))


def kraskov_estimator():
    for n_samples in (2000, 7800):  # the second is one window of 20 sheep
        x, y, past = np.random.default_rng(SEED).normal(size=(3, n_samples)).cumsum(axis=0)
        ours = partial(kraskov, x, y, past)
        theirs = partial(ennemi.estimate_mi, y, x, cond=past, k=4, max_threads=1)
        assert abs(ours().mean() * np.log(2) - theirs().item()) < 1e-3
        compare(
            f"Kraskov, {n_samples:,} samples, against ennemi",
            *race(lambda f=ours: f, lambda f=theirs: f),
        )


def observed_run():
    def watch(model):
        while model.running:
            model.step()
            if model.tick % 5 == 4:
                read_everything(model)
        return model.observer.report().tables

    for scenario in ("S2", "S5"):
        options = {"scenario": scenario, "max_steps": 700}
        watch(model := herd(**options))
        times = race(
            lambda o=options: partial(watch, herd(**o)), lambda n=model.tick: stepping(boids(20), n)
        )
        compare(f"observed run of {scenario}, read at every window, against boids alone", *times)


def long_run():
    """Two stretches of one run in which every sheep moves at every step."""

    def stretch(start):
        model = herd(
            scenario="S2",
            layout="open_field",
            grazing_chance=1,
            max_steps=20_000,
            dog_speed=0.05,
            sensing_radius=10**6,
        )
        stepping(model, start)()
        read_everything(model)
        return lambda: [(stepping(model, 5)(), read_everything(model)) for _ in range(100)]

    compare(
        "steps 19,000 to 19,500, against 500 to 1,000",
        *race(partial(stretch, 19_000), partial(stretch, 500), rounds=3),
    )


def scaling():
    def afresh(cases):
        _count_by_wedges.cache_clear()
        return lambda: [window_markers(*case) for case in cases]

    for window in (20, 100):
        cases = []
        for n in (200, 2000):
            tracks = tracks_of(500, n_sheep=n, n_neighbours=12)
            cuts = [slice(at, at + window) for at in (0, 200, 400)]
            cases.append([(tracks.sheep[cut], tracks.dog[cut], tracks.goal) for cut in cuts])
        small, large = race(*(partial(afresh, each) for each in cases))
        peak = peak_memory(afresh(cases[1][-1:]))
        job = f"window of {window}: 2,000 sheep against 200 ({large / small:.1f} times the time, {peak})"
        compare(job, large / 3, small / 3)


def help_text():
    commands = ["-m", "shepherdabm", "--help"], ["-c", "import pandas"]
    jobs = [
        partial(subprocess.run, [sys.executable, *words], capture_output=True, check=True)
        for words in commands
    ]
    compare(
        "shepherdabm --help, against importing pandas",
        *race(*(lambda job=job: job for job in jobs)),
    )


def frames():
    steps = np.random.default_rng(SEED).normal(size=(30_000, 21, 2)).cumsum(axis=0)
    short, long = (Tracks(steps[:n, :20], steps[:n, 20]) for n in (3000, 30_000))
    times = race(lambda: partial(observe, long), lambda: partial(observe, short), rounds=3)
    peaks = " and ".join(peak_memory(partial(observe, tracks)) for tracks in (long, short))
    compare(f"observing 30,000 frames against 3,000 (working memory {peaks})", *times)


def peak_memory(job):
    """Beyond the job's input and its result."""
    tracemalloc.start()
    result = job()
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    del result
    return f"{(peak - kept) / 1e6:.0f} MB"


JOBS = [
    step,
    step_tries,
    markers,
    observed_run,
    long_run,
    scaling,
    kraskov_estimator,
    help_text,
    frames,
]

if __name__ == "__main__":
    heading("job", "ours", "baseline", "times as fast")
    for job in JOBS:
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job()
