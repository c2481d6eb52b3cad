"""Each job beside its baseline. Usage: python benchmarks/speed.py [JOB ...]"""

import inspect
import io
import subprocess
import sys
import tracemalloc
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ennemi
import mesa
import numpy as np
import pandas as pd
from baseline import library_markers
from mesa.examples.basic.boid_flockers import model as boid_example
from timing import heading, race, row, spell

from shepherdabm import ShepherdModel, Tracks, observe, read_tracks
from shepherdabm.cli import main
from shepherdabm.core.settings import Settings
from shepherdabm.markers import kraskov, sliding_markers, window_markers
from shepherdabm.observation import Analysis

SEED = 2027


def compare(job, ours, theirs, target):
    row(job, spell(ours), spell(theirs), f"{theirs / ours:.3g}", target)


def boids(n_agents):
    options = {"population_size": n_agents}
    if "scenario" in inspect.signature(boid_example.BoidFlockers).parameters:
        return boid_example.BoidFlockers(boid_example.BoidsScenario(**options, rng=SEED))
    return boid_example.BoidFlockers(**options, seed=SEED)


def stepping(model, n_steps):
    return lambda: [model.step() for _ in range(n_steps)]


def herd(n_sheep=20, **options):
    neighbours = {"n_neighbours": 12} if n_sheep >= 2000 else {}
    return ShepherdModel(**{"n_sheep": n_sheep, "run_seed": SEED} | neighbours | options)


def tracks_of(n_steps, **options):
    model = herd(**options, observed=False)
    stepping(model, n_steps)()
    return model.tracks


def step():
    for n, n_boid_steps, target in ((20, 500, 14), (100, 100, 25), (2000, 5, 25)):
        ours, theirs = race(
            lambda n=n: stepping(herd(n, observed=False), 500),
            lambda n=n, steps=n_boid_steps: stepping(boids(n), steps),
        )
        compare(f"unobserved step, {n:,} agents", ours / 500, theirs / n_boid_steps, target)


def markers():
    tracks = tracks_of(1000)
    for window, target in ((20, 20), (100, 10)):
        cuts = [slice(at, at + window) for at in range(0, 900, 45)]
        cases = [(tracks.sheep[cut], tracks.dog[cut], tracks.goal) for cut in cuts]
        settings = Settings(window=window)
        ours, theirs, whole = race(
            lambda cases=cases: lambda: [window_markers(*case) for case in cases],
            lambda cases=cases: lambda: [library_markers(*case) for case in cases],
            lambda settings=settings: lambda: sliding_markers(*tracks.points(), settings),
        )
        compare(f"one window of {window}", ours / len(cases), theirs / len(cases), target)
        whole /= settings.n_windows(tracks.n_frames)
        compare(
            f"whole run, each window of {window}",
            whole,
            theirs / len(cases),
            50 if window == 20 else "",
        )


def kraskov_estimator():
    for n_samples in (2000, 7800):  # the second is one window of 20 sheep
        x, y, past = np.random.default_rng(SEED).normal(size=(3, n_samples)).cumsum(axis=0)
        ours = partial(kraskov, x, y, past)
        theirs = partial(ennemi.estimate_mi, y, x, cond=past, k=4, max_threads=1)
        assert abs(ours().mean() * np.log(2) - theirs().item()) < 1e-3
        compare(
            f"Kraskov, {n_samples:,} samples, against ennemi",
            *race(lambda f=ours: f, lambda f=theirs: f),
            2,
        )


def observed_run():
    def watch(model):
        while model.running:
            model.step()
            if model.tick % 5 == 4:
                model.observer.labels()
        return model.observer.report().tables

    for scenario in ("S2", "S5"):
        options = {"scenario": scenario, "max_steps": 700}
        watch(model := herd(**options))
        times = race(
            lambda o=options: partial(watch, herd(**o)), lambda n=model.tick: stepping(boids(20), n)
        )
        compare(
            f"observed run of {scenario}, labels read at every window, against boids alone",
            *times,
            1,
        )


def recognition():
    """What a live window costs beyond its markers."""
    tracks, settings = tracks_of(1000), Settings()
    sheep, dog, goal = tracks.points()
    ends = settings.window_ends(tracks.n_frames) + 1

    def live():
        analysis = Analysis(tracks, settings)
        return lambda: [
            (analysis.update(sheep[:end], dog[:end]), analysis.kinds_at(window))
            for window, end in enumerate(ends)
        ]

    def markers_alone():
        return lambda: [
            sliding_markers(sheep[end - 20 : end], dog[end - 20 : end], goal, settings)
            for end in ends
        ]

    both, alone = race(live, markers_alone)
    row(
        "recognition, each live window of 20 sheep",
        spell((both - alone) / len(ends)),
        "",
        "",
        "about 1 ms",
    )


def interfaces():
    """A run to the step limit, with its summary."""
    options = {"scenario": "S9", "run_seed": SEED}
    flags = ["run", "--scenario", "S9", "--seed", str(SEED)]
    assert tracks_of(10_000, scenario="S9").n_frames == 5151

    def quietly(job, *args, **kwargs):
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            job(*args, **kwargs)

    python, batched, commanded = race(
        lambda: lambda: ShepherdModel(**options).run_model(),
        lambda: partial(quietly, mesa.batch_run, ShepherdModel, options, max_steps=10**6),
        lambda: partial(quietly, main, flags),
        rounds=7,
    )
    compare("a run to the step limit through batch_run, against Python", batched, python, 0.91)
    compare("the same through the command, against Python", commanded, python, 0.91)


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
        model.observer.labels()
        assert model.running
        return lambda: [(stepping(model, 5)(), model.observer.labels()) for _ in range(100)]

    compare(
        "steps 19,000 to 19,500, against 500 to 1,000",
        *race(partial(stretch, 19_000), partial(stretch, 500), rounds=3),
        0.83,
    )


def scaling():
    for window in (20, 100):
        cases = []
        for n in (200, 2000):
            tracks = tracks_of(500, n_sheep=n, n_neighbours=12)
            cuts = [slice(at, at + window) for at in (0, 200, 400)]
            cases.append([(tracks.sheep[cut], tracks.dog[cut], tracks.goal) for cut in cuts])
        small, large = race(
            *(lambda c=c: lambda: [window_markers(*case) for case in c] for c in cases)
        )
        peak = peak_memory(lambda case=cases[1][-1]: window_markers(*case))
        job = f"window of {window}: 2,000 sheep against 200 ({large / small:.1f} times the time, {peak})"
        compare(job, large / 3, small / 3, "0.067, and 1 GB")


def help_text():
    commands = ["-m", "shepherdabm", "--help"], ["-c", "import pandas"]
    jobs = [
        partial(subprocess.run, [sys.executable, *words], capture_output=True, check=True)
        for words in commands
    ]
    compare(
        "shepherdabm --help, against importing pandas",
        *race(*(lambda job=job: job for job in jobs)),
        1,
    )


def reading():
    for n_frames in (2000, 50_000):
        frame, animal = np.divmod(np.arange(20 * n_frames), 20)
        x, y = (
            np.random.default_rng(SEED).normal(size=(2, n_frames, 20)).cumsum(axis=1).reshape(2, -1)
        )
        ids = np.char.add("sheep", animal.astype(str))
        tables = {
            "x and y": {
                "time": frame / 10,
                "id": ids,
                "role": "sheep",
                "x": x.round(3),
                "y": y.round(3),
            },
            "timestamps and degrees": {
                "timestamp": pd.to_datetime(frame + 16 * 10**8, unit="s"),
                "id": ids,
                "lon": (15 + x / 1e5).round(7),
                "lat": (-22 + y / 1e5).round(7),
            },
        }
        for name, columns in tables.items():
            with TemporaryDirectory() as folder:
                pd.DataFrame(columns).to_csv(path := Path(folder, "flock.csv"), index=False)
                times = race(lambda: partial(read_tracks, path), lambda: partial(pd.read_csv, path))
            compare(f"reading {len(frame):,} rows of {name}, against read_csv", *times, 0.5)


def frames():
    steps = np.random.default_rng(SEED).normal(size=(30_000, 21, 2)).cumsum(axis=0)
    short, long = (Tracks(steps[:n, :20], steps[:n, 20]) for n in (3000, 30_000))
    times = race(lambda: partial(observe, long), lambda: partial(observe, short), rounds=3)
    peaks = " and ".join(peak_memory(partial(observe, tracks)) for tracks in (long, short))
    compare(f"observing 30,000 frames against 3,000 (working memory {peaks})", *times, 0.083)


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
    markers,
    observed_run,
    recognition,
    interfaces,
    long_run,
    scaling,
    kraskov_estimator,
    help_text,
    reading,
    frames,
]

if __name__ == "__main__":
    heading("job", "ours", "baseline", "times as fast", "target")
    for job in JOBS:
        if job.__name__ in sys.argv[1:] or not sys.argv[1:]:
            job()
