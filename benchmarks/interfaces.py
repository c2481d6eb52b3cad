"""Milliseconds an observed step, by flock, window and interface.

Usage: python benchmarks/interfaces.py [RECORDING ...]
"""

import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import mesa
import numpy as np
from timing import heading, race, row

from shepherdabm import ShepherdModel, Tracks, World, observe, read_tracks
from shepherdabm.app import views
from shepherdabm.app.session import Session
from shepherdabm.cli import main
from shepherdabm.core.arrays import to_xy

FLOCKS = {
    "herded": {"scenario": "S2", "max_steps": 500},
    "grazing": {"scenario": "S2", "dog_speed": 0, "max_steps": 500},
    "to the step limit": {"scenario": "S9"},
}


def page(options):
    """The server's share: a step and the views of it, with the panels at every window."""
    session = Session(**options)
    while not session.ended:
        session.advance(1)
        views.field_view(session), views.player_view(session)
        if session.frame % 5 == 4:
            views.panels_view(session)


def times(options):
    model = ShepherdModel(**options, observed=False)
    model.run_model()
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    jobs = [
        lambda: ShepherdModel(**options).run_model(),
        lambda: mesa.batch_run(ShepherdModel, options, max_steps=10**6),
        lambda: main(["run", *flags]),
        lambda: page(options),
        lambda: observe(model.tracks, window=options["window"]).tables,
    ]
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        seconds = race(
            *(lambda job=job: job for job in jobs), rounds=3 if options["n_sheep"] < 2000 else 1
        )
    return [f"{1000 * each / model.tick:.3g}" for each in seconds]


def penned(n_sheep):
    """All on the pen's rim, as sheep end up, but for one that the dog still chases."""
    rim = 15 + 15j + 14.9 * np.exp(1j * np.random.default_rng(0).uniform(-0.5, 2, n_sheep))
    points = np.tile(np.append(rim, 0), (500, 1))
    points[:, -2:] = 150 + 150j + 50 * np.exp(0.02j * (np.arange(500)[:, None] - [0, 8]))
    return Tracks(to_xy(points)[:, :-1], to_xy(points)[:, -1], (15, 15), world=World())


def observing(name, tracks):
    (seconds,) = race(lambda: lambda: observe(tracks).tables, rounds=3)
    row(f"{tracks.n_sheep:,}", 20, name, "", "", "", "", f"{1000 * seconds / tracks.n_frames:.3g}")


if __name__ == "__main__":
    heading(
        "sheep", "window", "flock", "Python", "`batch_run`", "command", "page", "`observe` alone"
    )
    for n_sheep in (5, 20, 200, 2000):
        cases = [(20, "herded"), (100, "herded"), (20, "grazing")]
        for window, flock in cases + [(20, "to the step limit")] * (n_sheep == 20):
            options = FLOCKS[flock] | {"n_sheep": n_sheep, "window": window, "run_seed": 2027}
            options |= {"n_neighbours": 12} if n_sheep == 2000 else {}
            row(f"{n_sheep:,}", window, flock, *times(options))
        observing("penned", penned(n_sheep))
    for path in sys.argv[1:]:
        observing(Path(path).name, read_tracks(path))
