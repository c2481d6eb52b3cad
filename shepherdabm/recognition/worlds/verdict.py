"""A search always ends somewhere. Here its World is put to the observer's own test of fit."""

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.world import World
from shepherdabm.recognition.sheep import Reading
from shepherdabm.recognition.steps import Steps
from shepherdabm.recognition.worlds.bounds import NoWorldError
from shepherdabm.recognition.worlds.sample import Sample

FEWEST_FITTING = 0.85  # of the witnesses: a few may have been changed on the way
LEAST_REPULSION = 0.2  # of the noise


def check_repulsion(weights: Array) -> None:
    """Noise alone explains any steps, so the dog must be seen to matter."""
    if np.median(weights[:, 3]) < LEAST_REPULSION:
        raise NoWorldError("most of the sheep do not head away from the dog")


def count_fitting(sample: Sample, forces: Array, world: World) -> int:
    """How many witnesses have one set of weights that explains all their steps, if enough do."""
    taken, n_witnesses = sample.taken.T, len(sample.taken)
    zeros, complete = np.zeros(taken.shape), np.ones(len(taken), bool)
    steps = Steps(taken, forces.swapaxes(0, 1), zeros, zeros, zeros > 0, complete)
    reading = Reading(n_witnesses, np.array(list(KINDS.values())), world)
    reading.add(steps, np.ones(n_witnesses, bool))
    state = reading.test.state()
    fits = state.explained & (state.n_broken == 0)
    misfit = "with the best constants found, the model's rule explains the steps of"
    if fits.mean() < FEWEST_FITTING:
        raise NoWorldError(f"{misfit} only {fits.sum()} of the {n_witnesses} sheep tested")
    for recording in np.unique(sample.recording):
        if not fits[sample.recording == recording].any():
            raise NoWorldError(f"{misfit} none of the sheep tested in one of the recordings")
    return int(fits.sum())
