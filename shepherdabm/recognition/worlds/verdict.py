"""A search always ends somewhere. Here its World is put to the observer's own test of fit."""

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.recognition.fit import FitTest
from shepherdabm.recognition.steps import Steps, misfit
from shepherdabm.recognition.traits import Traits
from shepherdabm.recognition.worlds.bounds import NoWorldError
from shepherdabm.recognition.worlds.neighbourhood import Neighbourhood
from shepherdabm.recognition.worlds.sample import Sample

FEWEST_FITTING = 0.85  # of the witnesses: a few may have been changed on the way
FORGIVEN = 0.01  # of the steps: rounding can put a neighbour on the wrong side of r_a
LEAST_REPULSION = 0.2  # of the noise


def check_repulsion(weights: Array) -> None:
    """Noise alone explains any steps, so the dog must be seen to matter."""
    if np.median(weights[:, 3]) < LEAST_REPULSION:
        raise NoWorldError("most of the sheep do not head away from the dog")


def count_fitting(sample: Sample, near: Neighbourhood, world: World) -> tuple[int, int]:
    """How many witnesses have weights that explain their steps, if enough do, and of how many."""
    off = misfit(np.vecdot(near.weights[:, None], near.forces))
    rank = (-off).argsort(axis=1).argsort(axis=1)
    kept = sample.taken & (rank >= (FORGIVEN * sample.taken.sum(axis=1, keepdims=True)).round())
    forces, zeros = (near.forces * kept[..., None]).swapaxes(0, 1), np.zeros(kept.T.shape)
    steps = Steps(kept.T, forces, zeros, zeros, zeros > 0, np.ones(len(zeros), bool))

    traits, exact = Traits(len(kept), world), np.ones(len(kept), bool)
    inertia = np.median(near.weights[:, 0]) if traits.noisy else near.weights[:, :1]
    scale = (world.inertia + world.noise) / (inertia + 1)
    traits.start_from(scale * near.weights[:, 1:])
    traits.add(steps._replace(reacted=sample.taken.T, forces=near.forces.swapaxes(0, 1)), exact)
    tested, test = traits.settled, FitTest(traits, np.empty((0, 4)), world)
    test.add(steps, exact)
    fits = tested & (test.n_broken == 0)

    cause = "with the best constants found, the model's rule explains the steps of"
    if fits.sum() < max(FEWEST_FITTING * tested.sum(), len(fits) / 2):
        share = f"only {fits.sum()}" if fits.any() else "none"
        raise NoWorldError(f"{cause} {share} of the {len(fits)} sheep tested")
    for recording in np.unique(sample.recording):
        own = fits[tested & (sample.recording == recording)]
        if len(own) > 1 and not own.any():
            raise NoWorldError(f"{cause} none of the sheep tested in one of the recordings")
    return int(fits.sum()), int(tested.sum())
