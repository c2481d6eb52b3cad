"""Each job beside its baseline. Usage: python benchmarks/speed.py [JOB ...]"""

import inspect
import sys

from baseline import library_markers
from mesa.examples.basic.boid_flockers import model as boid_example
from timing import heading, race, row, spell

from shepherdabm import ShepherdModel
from shepherdabm.markers import sliding_markers, window_markers
from shepherdabm.settings import Settings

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


JOBS = {job.__name__: job for job in (step, markers)}

if __name__ == "__main__":
    heading("job", "ours", "baseline", "times as fast", "target")
    for name in sys.argv[1:] or JOBS:
        JOBS[name]()
