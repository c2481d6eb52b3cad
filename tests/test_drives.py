"""The worked example of docs/drives.md, on recordings that are not part of the project."""

from contextlib import chdir

import numpy as np
import pytest
from test_docs import blocks

from shepherdabm.experiments.surveys.intraclass import intraclass
from shepherdabm.markers import MARKER_NAMES

pytestmark = pytest.mark.slow
# There is no goal, and a direction is no plain number.
MARKERS = [name for name in MARKER_NAMES if name not in ("goal_progress", "heading_mean")]


@pytest.fixture(scope="module")
def page(real):
    """The names that its examples leave."""
    names = {}
    with chdir(real):
        exec("\n".join(blocks("drives.md", "py")), names)
    return names


@pytest.fixture(scope="module")
def apart(page):
    """(drives, sheep, markers) differences from the flock, and each drive's trial from 0."""
    rows = page["found"].animals
    values = rows[MARKERS].to_numpy().reshape(14, 14, -1)
    return values - values.mean(axis=1, keepdims=True), rows["group"].factorize()[0][::14]


def trial_means(values, trials):
    return np.array([values[trials == trial].mean(axis=0) for trial in range(4)])


def shuffled(values, trials, rng):
    """With the ids dealt afresh in each trial."""
    orders = [rng.permutation(14) for _ in range(4)]
    return np.array([drive[orders[trial]] for drive, trial in zip(values, trials, strict=True)])


def test_the_answer_is_as_the_page_gives_it(page):
    dog = page["fit"].flock.set_index("trait").loc["dog_response"]
    assert dog["low"] > 0
    assert not dog["animals_differ"]
    found = page["found"].repeatability.set_index(["across", "measure"])
    assert found.loc[("groups", "dog_response"), "low"] == 0
    assert found.loc[("recordings", "situation_awareness_mean"), "p_adjusted"] < 0.001
    assert page["between"] / (page["between"] + page["model"].scale) == pytest.approx(
        found.loc[("recordings", "dog_response"), "repeatability"], abs=0.005
    )


def test_something_of_an_id_carries_over_from_trial_to_trial(apart):
    def agreement(values):
        """The correlation between two trials, averaged over the pairs and the markers."""
        means = trial_means(values, apart[1])
        return (((means / means.std(axis=1, keepdims=True)).sum(axis=0) ** 2).mean() - 4) / 12

    rng, found = np.random.default_rng(0), agreement(apart[0])
    n_as_high = sum(agreement(shuffled(*apart, rng)) >= found for _ in range(2000))
    print(f"agreement {found:.2f}, reached by {n_as_high} of 2,000 shuffles")
    assert n_as_high < 20


def test_shuffled_ids_look_repeatable_across_drives_but_not_across_trials(apart):
    rng, p_values = np.random.default_rng(0), []
    for _ in range(20):
        drives = shuffled(*apart, rng)
        levels = drives, trial_means(drives, apart[1])
        p_values += [[intraclass(each[..., at]).p_value for each in levels] for at in range(40)]
    across_drives, across_trials = (np.array(p_values) <= 0.05).mean(axis=0)
    print(f"p <= 0.05 in {across_drives:.0%} across drives, and {across_trials:.0%} across trials")
    assert across_drives > 0.15
    assert across_trials < 0.08
