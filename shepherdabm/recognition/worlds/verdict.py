"""A search always ends somewhere. Here its World is put to the observer's own test of fit."""

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import Steps, as_types, misfit
from shepherdabm.recognition.stretches import FitTest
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
    traits, exact = Traits(len(kept), world), np.ones((1, len(kept)), bool)
    inertia = np.median(near.weights[:, 0]) if traits.noisy else near.weights[:, :1]
    scale = (world.inertia + world.noise) / (inertia + 1)
    traits.start_from((scale * near.weights[:, 1:]).T)
    next(traits.follow(_one_block(near.forces, sample.taken), exact))
    tested, test = traits.estimate.settled, FitTest(traits, 0, world)
    block = _one_block(near.forces * kept[..., None], kept)
    next(test.follow(block, as_types(block, np.empty((0, 4)), world), exact))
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


def _one_block(forces: Array, taken: Array) -> Steps:
    """From (N, T, 4) forces and (N, T) steps."""
    zeros, forces = np.zeros((1, *taken.T.shape)), np.ascontiguousarray(forces.transpose(1, 2, 0))
    return Steps(taken.T[None], forces[None], zeros, zeros, zeros > 0, zeros[..., 0] > 0)
