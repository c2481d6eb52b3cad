"""What the test of fit, in `stretches`, shows of each sheep and of the world that was assumed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shepherdabm.core.arrays import Array

# A sheep whose stretches keep breaking must show a longer one before it is believed again.
STEPS_PER_BREAK, LONGEST_PROOF = 100, 300
WITNESS, CROWDED = 60, 10  # steps of one stretch, and crowded ones among them
FEWEST_WITNESSES, FEWEST_UNTROUBLED = 0.15, 0.75  # of the sheep that have been tested
FIRST_DOUBT, DOUBT_FADES = 0.25, 60  # in the world itself, and in how many of the flock's steps
ERRATIC = 2.5  # breaks, above which a sheep is not merely one that was changed
STILL = 3  # steps


@dataclass
class Fit:
    """The state of the test, for N sheep. Leading axes may be added."""

    n_held: Array  # steps in the present stretch
    n_crowded: Array  # of those, the ones with a neighbour too close
    n_broken: Array  # stretches that have broken
    n_breaks: Array  # the same, with the older ones counting less
    n_stood: Array  # steps in which it should have moved and did not, since it last reacted
    possible: Array  # (N, K) each type could have taken every step of the stretch
    explained: Array  # some weights near the estimated ones could have done so

    @cached_property
    def proof(self) -> Array:
        """How long a stretch must be for free weights. A type has none to adjust, and needs less.

        No length is enough for an erratic sheep on its own, whose forces hardly change.
        """
        length = np.minimum(STEPS_PER_BREAK * np.maximum(self.n_breaks - 0.5, 0), LONGEST_PROOF)
        return np.where((self.n_breaks > 2) & (self.n_crowded < CROWDED // 2), np.inf, length)

    @cached_property
    def tenable(self) -> Array:
        """(N, K) the types that it may be."""
        return self.possible & ((5 * self.n_held >= self.proof) & (self.n_stood == 0))[..., None]

    @cached_property
    def fits_a_type(self) -> Array:
        return np.logical_or.reduce(self.tenable, axis=-1)

    @cached_property
    def follows_rule(self) -> Array:
        return self.fits_a_type | (self.explained & (self.n_held >= self.proof))

    @cached_property
    def is_witness(self) -> Array:
        """It shows that the world and the recording are as assumed. Only crowding can: while the
        flock is scattered, other weights can make up for a wrong direction."""
        return self.follows_rule & (self.n_held >= WITNESS) & (self.n_crowded >= CROWDED)

    @cached_property
    def n_tested(self) -> Array:
        """(1,) sheep that have taken a step that could be tested."""
        return (self.n_held + self.n_breaks > 0).sum(axis=-1, keepdims=True)

    @cached_property
    def mostly_typical(self) -> Array:
        """(1,) most sheep have always fitted a type, and for long, which no wrong world allows."""
        typical = self.fits_a_type & (self.n_held >= WITNESS) & (self.n_broken == 0)
        fewest = np.maximum(0.6 * self.n_tested, min(5, typical.shape[-1] / 2))
        return typical.sum(axis=-1, keepdims=True) >= fewest

    @cached_property
    def confirmed(self) -> Array:
        """(1,) there are enough witnesses that any misfit is the sheep's own."""
        n_witnesses = self.is_witness.sum(axis=-1, keepdims=True)
        return self.mostly_typical | (n_witnesses > FEWEST_WITNESSES * self.n_tested)

    @cached_property
    def trust(self) -> Array:
        """From 0 to 1: that what fits this sheep is no coincidence in a world that is wrong."""
        untroubled = self.fits_a_type & (self.n_breaks < 0.5) & (self.n_held > 0)
        calm = untroubled.sum(axis=-1, keepdims=True) >= FEWEST_UNTROUBLED * self.n_tested
        # Many sheep show more than many steps of one, whose neighbours hardly change.
        counted = np.minimum(self.n_held, max(20, 200 // untroubled.shape[-1])) * untroubled
        doubt = FIRST_DOUBT * np.exp(counted.sum(axis=-1, keepdims=True) / -DOUBT_FADES)
        return np.where(self.confirmed | self.is_witness, 1, calm * (1 - doubt))

    @cached_property
    def is_strange(self) -> Array:
        """If no type fits, it is the sheep that is unusual, and not the world or the recording.

        An untracked neighbour upsets every sheep now and then, so some must never have been upset.
        """
        n_steady = (self.is_witness & (self.n_breaks < 0.05)).sum(axis=-1, keepdims=True)
        has_own_weights = self.follows_rule & (self.n_stood == 0)
        misbehaves = (self.n_breaks > ERRATIC) | (self.n_stood >= STILL)
        steady = self.mostly_typical | (n_steady > FEWEST_WITNESSES * self.n_tested)
        proven = has_own_weights & self.is_witness & (self.n_held >= LONGEST_PROOF)
        return proven | (steady & (has_own_weights | misbehaves))
