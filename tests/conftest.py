import os
from pathlib import Path

import pytest

from shepherdabm import ShepherdModel, read_tracks
from shepherdabm.cli import main


def run_for(n_steps, **options):
    model = ShepherdModel(**{"run_seed": 1} | options)
    for _ in range(n_steps):
        model.step()
    return model


@pytest.fixture(scope="session")
def simulate():
    """A model that has taken so many steps."""
    return run_for


@pytest.fixture(scope="session")
def herded():
    """A mixed flock, well into its run. Tests must not change it."""
    return run_for(500, scenario="S4", run_seed=3)


@pytest.fixture(scope="session")
def real():
    """The folder of other people's recordings, which docs/recordings.md credits."""
    beside = Path(__file__).parents[2] / "shared/recordings"
    folder = Path(os.environ.get("SHEPHERDABM_RECORDINGS", beside))
    if not folder.exists():
        pytest.skip("set SHEPHERDABM_RECORDINGS to the real recordings")
    return folder


@pytest.fixture(scope="session")
def drives(real):
    return {path.stem: read_tracks(path) for path in sorted((real / "sheep_drives").iterdir())}


@pytest.fixture
def no_pictures(monkeypatch):
    """For tests of a report's words and tables: rendering its figures takes most of the time."""
    monkeypatch.setattr("shepherdabm.plots.document.Document.figure", lambda *_: None)


@pytest.fixture
def command(capsys):
    """Runs the command, and gives its exit status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
