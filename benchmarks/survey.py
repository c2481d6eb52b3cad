"""Time `survey` and `fit` from files to tables, at the size of the real drives and at ten times it.

`python benchmarks/survey.py [RECORDINGS]`, by default 4. Each figure is one run.
"""

import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.signal import lfilter
from timing import heading, row, seconds, spell

from shepherdabm import Tracks, fit_rule, survey
from shepherdabm.core.reading import Reading
from shepherdabm.files.tables import write_table
from shepherdabm.recordings.many import read_recordings
from shepherdabm.storage.saved import SavedRun, run_tables

SIZES = [(300, 14), (3000, 14), (300, 140), (3000, 140)]  # frames, animals
UNITS = {"length_unit": "m", "time_unit": "s"}


def drive(seed, n_frames, n_sheep):
    """A flock that wanders at 10 Hz, with a dog behind it."""
    rng = np.random.default_rng(seed)
    turns = lfilter([1], [1, -0.95], rng.normal(0, 0.1, (n_frames, 1)), axis=0)
    centre = np.cumsum(0.1 * np.exp(1j * turns), axis=0)
    sway = lfilter([1], [1, -1.89, 0.891], rng.normal(0, 0.005, (n_frames, n_sheep + 1, 2)), axis=0)
    places = np.append(rng.normal(0, (n_sheep / 14) ** 0.5, (n_sheep, 2)), [[-5, 0]], axis=0)
    xy = (np.stack([centre.real, centre.imag], axis=-1) + places + sway).round(3)
    return Tracks(xy[:, :-1], xy[:, -1], dt=0.1)


def timed(job):
    """The time that passes and, in brackets, that of the processors, workers included."""
    before = sum(os.times()[:4])
    passed = seconds(job)
    return f"{spell(passed)} ({spell(sum(os.times()[:4]) - before)})"


def main(n_recordings=4):
    heading("frames", "animals", "reading", "`survey`", "`fit_rule`")
    for n_frames, n_sheep in SIZES:
        with TemporaryDirectory() as folder:
            for seed in range(n_recordings):
                rows = run_tables(SavedRun(drive(seed, n_frames, n_sheep), {}))["tracks"]
                write_table(rows, Path(folder, f"drive{seed}.csv"))
            read = partial(read_recordings, folder, Reading(**UNITS))
            fit = partial(fit_rule, list(read().tracks.values()))
            jobs = read, partial(survey, folder, **UNITS), fit
            row(f"{n_frames:,}", n_sheep, *map(timed, jobs))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
