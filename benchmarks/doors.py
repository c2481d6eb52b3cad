"""Milliseconds an observed step, by flock, window and interface. Usage: python benchmarks/doors.py"""

import io
from contextlib import redirect_stderr, redirect_stdout

import mesa
from timing import heading, race, row

from shepherdabm import ShepherdModel, observe
from shepherdabm.app import views
from shepherdabm.app.session import Session
from shepherdabm.cli import main

FLOCKS = {  # each is cut at 500 steps
    "herded": {"scenario": "S2"},
    "grazing": {"scenario": "S2", "dog_speed": 0},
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
        lambda: mesa.batch_run(ShepherdModel, options),
        lambda: main(["run", *flags]),
        lambda: page(options),
        lambda: observe(model.tracks, window=options["window"]).tables,
    ]
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        seconds = race(
            *(lambda job=job: job for job in jobs), rounds=3 if options["n_sheep"] < 2000 else 1
        )
    return [f"{1000 * each / model.tick:.3g}" for each in seconds]


if __name__ == "__main__":
    heading(
        "sheep", "window", "flock", "Python", "`batch_run`", "command", "page", "`observe` alone"
    )
    for n_sheep in (5, 20, 200, 2000):
        for window, flock in ((20, "herded"), (100, "herded"), (20, "grazing")):
            options = FLOCKS[flock] | {
                "n_sheep": n_sheep,
                "window": window,
                "run_seed": 2027,
                "max_steps": 500,
            }
            row(
                f"{n_sheep:,}",
                window,
                flock,
                *times(options | ({"n_neighbours": 12} if n_sheep == 2000 else {})),
            )
