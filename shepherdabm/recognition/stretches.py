"""The test of fit: could one set of weights have taken all these steps?

No step can stray further from its summed force than the noise is long, and steps near that bound
are the commonest. So where positions are exact, the smallest extra force soon carries a step over
it, whatever the force is. A *stretch* is a run of steps that one set of weights explains. Under the
model's rule it lasts until the sheep is changed; under another rule it breaks again and again.
"""

from collections.abc import Iterator

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.world import World
from shepherdabm.recognition.fit import WITNESS
from shepherdabm.recognition.steps import SLACK, AsTypes, Steps
from shepherdabm.recognition.traits import Traits, chi_square

KEPT = 400  # latest steps of a stretch, among which weights are sought
NEAR = 16.0  # χ² from the estimate, within which the true weights are in all but 1 case in 1,000
TOO_STRAIGHT = 9.0  # log odds that the steps have less noise than they should
FORGIVEN = 500  # steps over which a break fades
NEWTON_STEPS, STEP_SIZES = 15, 0.4 ** np.arange(6)


class FitTest:
    """Follows N sheep, and starts a sheep's traits afresh when its stretch breaks."""

    def __init__(self, traits: Traits, n_kinds: int, world: World) -> None:
        n_sheep = traits.weights.shape[1]
        self.traits, self.noise = traits, world.noise
        self.n_held, self.n_crowded, self.n_broken, self.n_stood = np.zeros((4, n_sheep), int)
        self.n_breaks = np.zeros(n_sheep)
        self.n_upsets = 0  # times that a stretch broke or ruled out its last type, in all the flock
        self.allowed = np.ones((n_kinds, n_sheep), bool)  # by the steps' directions
        self.straight = np.zeros(self.allowed.shape)
        # A ring of the forces across each step. Its first place takes those that were not tested.
        self.across = np.zeros((n_sheep, 1 + KEPT, 4))
        self.witness = traits.weights.T.copy()  # weights that explain them, where no type does

    @property
    def state(self) -> tuple[Array, ...]:
        """The counts of a Fit, and the types allowed. Later blocks leave them as they are."""
        return self.n_held, self.n_crowded, self.n_broken, self.n_breaks, self.n_stood, self.allowed

    def follow(self, blocks: Steps, typed: AsTypes, exact: Array) -> Iterator[None]:
        """Take in B blocks of a few steps, each after the traits have, pausing after each. Only
        (B, N) `exact` sheep can be tested."""
        tested = blocks.reacted & exact[:, None] & ~blocks.incomplete[..., None]
        number, across = tested.cumsum(axis=1), (blocks.forces.imag * tested[:, :, None]).mT
        count, crowded = number[:, -1], (tested & (blocks.forces[:, :, 2] != 0)).sum(axis=1)
        within, odds = self._try_kinds(typed, tested[:, :, None])
        fading, sheep = np.exp(count / -FORGIVEN), np.arange(exact.shape[1])
        idle = ~np.logical_or.accumulate(blocks.reacted[:, ::-1], axis=1)[:, ::-1]  # from here on
        stood = (blocks.stood & idle).sum(axis=1)
        # Its speed was changed.
        jolted = np.logical_or.reduce(tested & (np.abs(blocks.change) > SLACK), axis=1)

        has_type = self.allowed.any(axis=0)
        for at, any_jolted in enumerate(jolted.any(axis=1).tolist()):
            # A stretch that has long fitted a type ends when that stops, so it needs no ring.
            if np.count_nonzero(self.n_held * has_type < WITNESS):
                places = ((self.n_held + number[at]) % KEPT + 1) * tested[at]
                self.across[sheep, places] = across[at]
            self.n_held, self.n_crowded = self.n_held + count[at], self.n_crowded + crowded[at]
            self.n_breaks = self.n_breaks * fading[at]
            self.n_stood = self.n_stood * idle[at, 0] + stood[at]
            self.straight = np.maximum(self.straight + odds[at], 0)
            before = self.allowed
            self.allowed = before & within[at] & (self.straight < TOO_STRAIGHT)
            has_type = np.logical_or.reduce(self.allowed)
            if any_jolted or np.count_nonzero(has_type) < len(sheep):
                broken = self._find_breaks(np.logical_or.reduce(before), has_type, count[at] > 0)
                self._restart(np.flatnonzero(broken | jolted[at]))
            yield

    def _try_kinds(self, typed: AsTypes, tested: Array) -> tuple[Array, Array]:
        """(B, K, N) whether a type keeps all of a block within the bound, and the log odds that its
        steps are too straight. Weights that are too small keep within the bound, but do not crowd
        up against it: the odds weigh an even spread against the noise's own."""
        within = ~np.logical_or.reduce((typed.misfit > self.noise + SLACK) & tested, axis=1)
        if self.noise <= 5 * SLACK:
            return within, np.zeros(within.shape)
        room = np.maximum(1 - (typed.misfit / self.noise) ** 2, 0.005) * (np.pi / 2) ** 2
        odds = np.log(room) * ((typed.force.real > self.noise) & tested)
        return within, odds.sum(axis=1) / 2

    def _find_breaks(self, had_type: Array, has_type: Array, stepped: Array) -> Array:
        # A sheep that has long fitted a type and stops has changed, although weights between the
        # old and the new might explain all its steps.
        lost_type = had_type & ~has_type
        broken = lost_type & (self.n_held >= WITNESS)
        untyped = stepped & self.traits.estimate.settled & ~has_type & ~broken
        if untyped.any():
            broken[untyped] = ~self._has_witness(np.flatnonzero(untyped))
        self.n_upsets += int((lost_type | broken).sum())
        self.n_broken, self.n_breaks = self.n_broken + broken, self.n_breaks + broken
        return broken

    def _has_witness(self, sheep: Array) -> Array:
        """Whether some weights near the estimate explain the stretch. The last often still do."""
        serves = self._serves(sheep)
        if not serves.all():
            self._seek(sheep[~serves])
            serves = self._serves(sheep)
        return serves

    def _serves(self, sheep: Array) -> Array:
        witness, traits = self.witness[sheep], self.traits
        off = np.abs(self.across[sheep] @ witness[..., None]).max(axis=(1, 2))
        gap = (witness - traits.weights.T[sheep])[:, None, 1:]
        near = chi_square(gap, traits.information.T[sheep])[:, 0] < NEAR
        return near & (off <= self.noise + SLACK)

    def _seek(self, sheep: Array) -> None:
        """Newton's method for the weights nearest the estimate that keep the steps within bounds.

        It minimises their χ² plus NEAR for each square of SLACK by which a step is outside, so steps
        stay outside only if all weights that would bring them in are far from the estimate.
        """
        across, information = self.across[sheep], self.traits.information.T[sheep]
        estimate, stiffness = self.traits.weights.T[sheep, :, None], NEAR / SLACK**2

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
        if len(sheep):
            self.traits.restart(sheep)
            self.n_held[sheep] = self.n_crowded[sheep] = self.across[sheep] = 0
            self.allowed[:, sheep], self.straight[:, sheep] = True, 0
