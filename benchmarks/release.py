"""This version beside a release. Usage: python benchmarks/release.py [JOB ...]

Each lives in a process of its own, and they take turns. The release comes from git.
"""

import subprocess
import sys
import tarfile
from io import BytesIO
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from timing import heading, row, seconds, spell

RELEASE, ROOT = "256fa7a", Path(__file__).parents[1]
RUNS = [{"scenario": scenario, "run_seed": 2027} for scenario in ("S1", "S5", "S9")]
ROUNDS = 5


def observing(package, n_sheep, n_steps):
    tracks = []
    for options in RUNS:
        model = package.ShepherdModel(**options, n_sheep=n_sheep, max_steps=n_steps, observed=False)
        model.run_model()
        tracks.append(model.tracks)
    return lambda: [package.observe(each).tables for each in tracks]


def stepping(package, *fields):
    def job():
        for options in RUNS:
            model = package.ShepherdModel(**options, max_steps=1500)
            while model.running:
                model.step()
                labels = model.observer.labels()
                for name in fields:
                    getattr(labels, name)

    return job


def batch(package):
    def job():
        with TemporaryDirectory() as folder:
            sweep = {"scenario": [options["scenario"] for options in RUNS]}
            package.batch(sweep, seeds=4, out=Path(folder) / "runs", workers=1, progress=False)

    return job


EVERY_LABEL = "situation", "kinds", "confidence", "scenario", "mixed"
JOBS = {
    "small": ("`observe`, every table, 20 sheep", observing, 20, 1500),
    "large": ("`observe`, every table, 150 sheep", observing, 150, 800),
    "kinds": ("runs that read `labels().kinds` at each step", stepping, "kinds"),
    "labels": ("runs that read every label at each step", stepping, *EVERY_LABEL),
    "batch": ("an observed batch of 12 runs, one worker", batch),
}


def serve(folder, name):
    """Do the job for each line that comes in, and answer with its seconds."""
    sys.path.insert(0, folder)
    import shepherdabm

    assert Path(shepherdabm.__file__).is_relative_to(folder)
    _, make, *options = JOBS[name]
    job = make(shepherdabm, *options)
    for _ in sys.stdin:
        print(seconds(job), flush=True)


def race(name, *folders):
    commands = [[sys.executable, __file__, "--serve", folder, name] for folder in folders]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}

    def lap(process):
        print(file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with (
        subprocess.Popen(commands[0], **pipes) as one,
        subprocess.Popen(commands[1], **pipes) as other,
    ):
        laps = [(lap(one), lap(other)) for _ in range(1 + ROUNDS)][1:]  # the first warms up
    return [median(times) for times in zip(*laps, strict=True)]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        sys.exit(serve(*sys.argv[2:]))
    with TemporaryDirectory() as released:
        archive = subprocess.check_output(["git", "archive", RELEASE, "shepherdabm"], cwd=ROOT)
        with tarfile.open(fileobj=BytesIO(archive)) as files:
            files.extractall(released, filter="data")
        heading("job", "now", "0.1.0", "times as fast")
        for name in sys.argv[1:] or JOBS:
            ours, theirs = race(name, str(ROOT), released)
            row(JOBS[name][0], spell(ours), spell(theirs), f"{theirs / ours:.2f}")
