import pytest

from shepherdabm import ShepherdModel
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


@pytest.fixture
def command(capsys):
    """Runs the command, and gives its exit status, output and errors."""

    def run(*words):
        status = main([str(word) for word in words])
        return status, *capsys.readouterr()

    return run
