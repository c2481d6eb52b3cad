"""The test of fit: could one set of weights have taken all these steps?

No step can stray further from its summed force than the noise is long, and steps near that bound
are the commonest. So where positions are exact, the smallest extra force soon carries a step over
it, whatever the force is. A *stretch* is a run of steps that one set of weights explains. Under the
model's rule it lasts until the sheep is changed; under another rule it breaks again and again.
"""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import SLACK, Steps, misfit
from shepherdabm.recognition.traits import Traits

KEPT = 400  # latest steps of a stretch, among which weights are sought
NEAR = 16.0  # χ² from the estimate, within which the true weights are in all but 1 case in 1,000
TOO_STRAIGHT = 9.0  # log odds that the steps have less noise than they should
FORGIVEN = 500  # steps over which a break fades
# A sheep whose stretches keep breaking must show a longer one before it is believed again.
STEPS_PER_BREAK, LONGEST_PROOF = 100, 300
WITNESS, CROWDED = 60, 10  # steps of one stretch, and crowded ones among them
FEWEST_WITNESSES, FEWEST_UNTROUBLED = 0.15, 0.75  # of the sheep that have been tested
FIRST_DOUBT, DOUBT_FADES = 0.25, 60  # in the world itself, and in how many of the flock's steps
ERRATIC = 2.5  # breaks, above which a sheep is not merely one that was changed
STILL = 3  # steps
NEWTON_STEPS, STEP_SIZES = 15, 0.4 ** np.arange(6)


class Fit(NamedTuple):
    """The state of the test, for N sheep. Leading axes may be added."""

    n_held: Array  # steps in the present stretch
    n_crowded: Array  # of those, the ones with a neighbour too close
    n_broken: Array  # stretches that have broken
    n_breaks: Array  # the same, with the older ones counting less
    n_stood: Array  # steps in which it should have moved and did not, since it last reacted
    possible: Array  # (N, K) each type could have taken every step of the stretch
    explained: Array  # some weights near the estimated ones could have done so

    @property
    def proof(self) -> Array:
        """How long a stretch must be for free weights. A type has none to adjust, and needs less.

        No length is enough for an erratic sheep on its own, whose forces hardly change.
        """
        length = np.minimum(STEPS_PER_BREAK * np.maximum(self.n_breaks - 0.5, 0), LONGEST_PROOF)
        return np.where((self.n_breaks > 2) & (self.n_crowded < CROWDED // 2), np.inf, length)

    @property
    def tenable(self) -> Array:
        """(N, K) the types that it may be."""
        return self.possible & ((5 * self.n_held >= self.proof) & (self.n_stood == 0))[..., None]

    @property
    def follows_rule(self) -> Array:
        return self.tenable.any(axis=-1) | (self.explained & (self.n_held >= self.proof))

    @property
    def is_witness(self) -> Array:
        """It shows that the world and the recording are as assumed. Only crowding can: while the
        flock is scattered, other weights can make up for a wrong direction."""
        return self.follows_rule & (self.n_held >= WITNESS) & (self.n_crowded >= CROWDED)

    @property
    def n_tested(self) -> Array:
        """(1,) sheep that have taken a step that could be tested."""
        return (self.n_held + self.n_breaks > 0).sum(axis=-1, keepdims=True)

    @property
    def mostly_typical(self) -> Array:
        """(1,) most sheep have always fitted a type, and for long, which no wrong world allows."""
        typical = self.tenable.any(axis=-1) & (self.n_held >= WITNESS) & (self.n_broken == 0)
        fewest = np.maximum(0.6 * self.n_tested, min(5, typical.shape[-1] / 2))
        return typical.sum(axis=-1, keepdims=True) >= fewest

    @property
    def confirmed(self) -> Array:
        """(1,) there are enough witnesses that any misfit is the sheep's own."""
        n_witnesses = self.is_witness.sum(axis=-1, keepdims=True)
        return self.mostly_typical | (n_witnesses > FEWEST_WITNESSES * self.n_tested)

    @property
    def trust(self) -> Array:
        """From 0 to 1: that what fits this sheep is no coincidence in a world that is wrong."""
        untroubled = self.tenable.any(axis=-1) & (self.n_breaks < 0.5) & (self.n_held > 0)
        calm = untroubled.sum(axis=-1, keepdims=True) >= FEWEST_UNTROUBLED * self.n_tested
        # Many sheep show more than many steps of one, whose neighbours hardly change.
        counted = np.minimum(self.n_held, max(20, 200 // untroubled.shape[-1])) * untroubled
        doubt = FIRST_DOUBT * np.exp(counted.sum(axis=-1, keepdims=True) / -DOUBT_FADES)
        return np.where(self.confirmed | self.is_witness, 1, calm * (1 - doubt))

    @property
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


class FitTest:
    """Follows N sheep, and starts a sheep's traits afresh when its stretch breaks."""

    def __init__(self, traits: Traits, kinds: Array, world: World) -> None:
        """`kinds` is (K, 4), in the order of TRAITS."""
        n_sheep = len(traits.weights)
        self.traits, self.kinds, self.noise = traits, kinds, world.noise
        self.of_kinds = np.array([np.full(len(kinds), world.inertia), *kinds.T[:3]], complex)
        self.n_held, self.n_crowded, self.n_broken, self.n_stood = np.zeros((4, n_sheep), int)
        self.n_breaks = np.zeros(n_sheep)
        self.n_upsets = 0  # times that a stretch broke or ruled out its last type, in all the flock
        self.allowed = np.ones((n_sheep, len(kinds)), bool)  # by the steps' directions
        self.straight = np.zeros(self.allowed.shape)
        self.across = np.zeros((n_sheep, KEPT, 4))  # a ring of the forces across each step
        self.witness = traits.weights.copy()  # weights that explain them, where no type does

    def add(self, steps: Steps, exact: Array) -> None:
        """Take in a few steps, after the traits have. Only `exact` sheep can be tested."""
        tested = steps.reacted & exact & steps.complete[:, None]
        count, forces = tested.sum(axis=0), steps.forces * tested[..., None]
        had_type = self.allowed.any(axis=1)
        self._try_kinds(forces @ self.of_kinds)
        at = _, sheep = np.nonzero(tested)
        self.across[sheep, (self.n_held + tested.cumsum(axis=0))[at] % KEPT] = forces[at].imag
        self.n_held = self.n_held + count
        self.n_crowded = self.n_crowded + np.count_nonzero(forces[..., 2], axis=0)
        self.n_breaks = self.n_breaks * np.exp(count / -FORGIVEN)
        reacts_later = np.logical_or.accumulate(steps.reacted[::-1])[::-1]
        self.n_stood = self.n_stood * ~reacts_later[0] + (steps.stood & ~reacts_later).sum(axis=0)

        # A sheep that has long fitted a type and stops has changed, although weights between the
        # old and the new might explain all its steps.
        lost_type = had_type & ~self.allowed.any(axis=1)
        broken = lost_type & (self.n_held >= WITNESS)
        untyped = (count > 0) & self.traits.settled & ~self.allowed.any(axis=1) & ~broken
        if untyped.any():
            broken[untyped] = ~self._has_witness(np.flatnonzero(untyped))
        self.n_upsets += int((lost_type | broken).sum())
        self.n_broken, self.n_breaks = self.n_broken + broken, self.n_breaks + broken
        changed = broken | (tested & (np.abs(steps.change) > SLACK)).any(axis=0)
        if changed.any():
            self._restart(changed)

    def state(self) -> Fit:
        as_fast = np.abs(self.traits.speed[0, :, None] - self.kinds[:, 3]) <= SLACK
        counts = self.n_held, self.n_crowded, self.n_broken, self.n_breaks, self.n_stood
        return Fit(*counts, self.allowed & as_fast, self.allowed.any(axis=1) | self.traits.settled)

    def _try_kinds(self, force: Array) -> None:
        """For (T, N, K) summed forces. Weights that are too small keep within the bound, but do
        not crowd up against it: a running sum weighs an even spread against the noise's own."""
        self.allowed &= (misfit(force) <= self.noise + SLACK).all(axis=0)
        if self.noise > 5 * SLACK:
            room = np.maximum(1 - (force.imag / self.noise) ** 2, 0.005)
            odds = np.log(np.pi / 2 * np.sqrt(room)) * (force.real > self.noise)
            self.straight = np.maximum(self.straight + odds.sum(axis=0), 0)
            self.allowed &= self.straight < TOO_STRAIGHT

    def _has_witness(self, sheep: Array) -> Array:
        """Whether some weights near the estimate explain the stretch. The last often still do."""
        stale = sheep[~self._serves(sheep)]
        if len(stale):
            self._seek(stale)
        return self._serves(sheep)

    def _serves(self, sheep: Array) -> Array:
        off = np.abs(self.across[sheep] @ self.witness[sheep, :, None]).max(axis=(1, 2))
        near = self.traits.distance(self.witness[:, None, 1:])[sheep, 0] < NEAR
        return near & (off <= self.noise + SLACK)

    def _seek(self, sheep: Array) -> None:
        """Newton's method for the weights nearest the estimate that keep the steps within bounds.

        It minimises their χ² plus NEAR for each square of SLACK by which a step is outside, so steps
        stay outside only if all weights that would bring them in are far from the estimate.
        """
        across, information = self.across[sheep], self.traits.information[sheep]
        estimate, stiffness = self.traits.weights[sheep, :, None], NEAR / SLACK**2

        def outside(weights: Array) -> tuple[Array, Array]:
            """For (sheep, 4, trials) weights: each step's excess, and the gap to the estimate."""
            off = across @ weights
            return off - off.clip(-self.noise, self.noise), (weights - estimate)[:, 1:]

        weights, free = estimate, across[..., 1:]
        for _ in range(NEWTON_STEPS):
            excess, gap = outside(weights)
            pushed = (free * (excess != 0)).mT * stiffness
            step = np.linalg.solve(information + pushed @ free, information @ gap + pushed @ excess)
            if np.abs(step).max() < 1e-6:
                break
            trials = weights - np.insert(step, 0, 0, axis=1) * STEP_SIZES
            excess, gap = outside(trials)
            cost = stiffness * (excess**2).sum(axis=1) + (gap * (information @ gap)).sum(axis=1)
            weights = np.take_along_axis(trials, cost.argmin(axis=1)[:, None, None], axis=2)
        self.witness[sheep] = weights[..., 0]

    def _restart(self, sheep: Array) -> None:
        self.traits.restart(sheep)
        self.n_held[sheep] = self.n_crowded[sheep] = self.across[sheep] = 0
        self.allowed[sheep], self.straight[sheep] = True, 0
