"""What a notebook shows of a model and its results."""

import numpy as np

from shepherdabm import Tracks, observe


def test_reprs_are_one_useful_line(simulate):
    model = simulate(30, n_sheep=4, n_dogs=2, layout="gate", max_steps=30)
    assert repr(model) == (
        "<ShepherdModel: 4 sheep (S4), 2 dogs (Dog), gate, seed 1; step limit at step 30>"
    )
    assert repr(model.tracks) == "<Tracks: 4 sheep, 2 dogs, 31 frames>"
    assert repr(model.observer.report()).startswith("<Report: 4 sheep, 31 frames, 3 windows; last")
    gappy = Tracks([[[0, 0], [np.nan, np.nan]], [[1, 0], [1, 1]]], dt=0.5, time_unit="s")
    assert repr(gappy) == (
        "<Tracks: 2 sheep, 0 dogs, 2 frames, 0.5 s, 25% of the sheep's positions missing>"
    )
    assert "2 frames, 0 windows" in repr(observe(gappy))
