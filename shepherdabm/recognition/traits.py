"""Each sheep's weights, estimated from its steps, with standard errors.

The part e of F that lies across a step is pure noise under the true weights. Least squares would
shrink the weights to hide it, so two things that are known about it are solved for instead:

- It is unrelated to anything known before the step, such as the part of each force that lies
  across the *expected* step. These instruments give the ratios of the weights.
- Its mean square is half the square of the world's noise. This gives their scale.

The estimate pools all steps since the sheep last changed. A change shows as a run of steps that
no noise could explain, or that are too straight; the estimate then starts again from those steps.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.kinds import KINDS, TRAIT_RANGE, TRAITS
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import SLACK, Steps, misfit

# The rows and columns of the moments: each force across the step, the instruments, and a one.
FORCES, INSTRUMENTS, ONE, N_TERMS = slice(0, 4), slice(4, 7), 7, 8
FREE = slice(1, 4)  # of the forces and their weights: all but inertia, which the World gives
FIRST_GUESS = np.array(KINDS["A7"][:3])[:, None]
PRECISION = 2.0  # of the first guess, and of the old estimate after a change
IDENTITY = np.eye(3)[..., None]
USUAL_WEIGHT = 4.0  # far above this, the guess says little
WEAKEST_FORCE = 0.4  # below this, or 4/3 of the noise, the noise decides the step
MEMORY = 1500  # steps, so that even a change too small to detect is followed in the end
# Two running sums watch for a change: of steps that no noise explains, and of less noise than
# there should be. Each is allowed so much a step, and raises its alarm at so much in all.
TOLERATED = np.array([0.06, -0.75])[:, None, None]
ALARM = np.array([1.8, 5.5])[:, None]
TRUST = 0.3  # in the steps that raised an alarm: they were picked for being odd
FIT_MEMORY = 120  # steps over which the fit is judged
FEWEST_STEPS = 25
LARGEST_ERROR = 0.09  # of a weight, or of SMALL_WEIGHT if it is less: it has then been measured
SMALL_WEIGHT = 0.55


class Estimate(NamedTuple):
    """What is known of each sheep's traits. The shapes are those for one sheep."""

    weights: Array  # (3,) cohesion, separation and dog repulsion
    information: Array  # (3, 3)
    covariance: Array  # (3, 3)
    n_steps: Array  # on which they rest
    fit: Array  # (3,) fading counts of steps, poor steps and changes
    speed: Array  # (2,) mean and standard error, in the latest block

    @property
    def settled(self) -> Array:
        """It rests on enough steps for its errors to be true."""
        return self.n_steps >= FEWEST_STEPS

    def measured(self) -> Array:
        """(2, 4) each trait and its standard error, or NaN where that is too large."""
        found = np.empty((*self.n_steps.shape, 2, 4))
        values, errors = found[..., :1, :], found[..., 1:, :]
        found[..., 0, :3], found[..., 3] = self.weights, self.speed
        found[..., 1, :3] = np.sqrt(self.covariance.diagonal(axis1=-2, axis2=-1))
        found[~self.settled, :, :3] = np.nan
        return np.where(errors < LARGEST_ERROR * np.maximum(values, SMALL_WEIGHT), found, np.nan)

    def markers(self, kinds: Array) -> Array:
        """(K + 8,) for a classifier: how far the estimate is from each of (K, 4) types, given
        its errors; the estimate and its errors; and how poor the fit is."""
        logged = [
            1 + chi_square(kinds[:, :3] - self.weights[..., None, :], self.information),
            0.2 + self.weights,
            self.covariance.diagonal(axis1=-2, axis2=-1),
            0.01 + self.fit[..., 1:] / (self.fit[..., :1] + 1),
        ]
        return np.log(np.concatenate(logged, axis=-1))


def chi_square(gaps: Array, information: Array) -> Array:
    """Of (..., K, 3) gaps from estimates with (..., 3, 3) information."""
    return np.vecdot(gaps @ information, gaps)


class Traits:
    """Follows the cohesion, separation, dog repulsion and speed of N sheep."""

    def __init__(self, n_sheep: int, world: World) -> None:
        self.world = world
        self.variance = max(world.noise, SLACK) ** 2 / 2  # of the noise across a step
        self.noisy = world.noise >= SLACK  # or there is no mean square to go by
        self.weights = np.full((4, n_sheep), world.inertia, float)
        self.guess = np.empty((3, n_sheep))
        self.information, self.covariance = np.empty((2, 3, 3, n_sheep))
        # Sums of products of the terms: since the last change, and since each alarm began to rise.
        self.moments = np.empty((N_TERMS, N_TERMS, n_sheep))
        self.suspect = np.empty((len(ALARM), *self.moments.shape))
        self.alarm = np.empty((len(ALARM), n_sheep))
        self.fit, self.speed = np.zeros((3, n_sheep)), np.zeros((2, n_sheep))
        self.restart(np.arange(n_sheep))

    @property
    def estimate(self) -> Estimate:
        """With the sheep last. Later blocks leave it as it is."""
        errors = self.information, self.covariance
        return Estimate(self.weights[FREE], *errors, self.moments[ONE, ONE], self.fit, self.speed)

    def start_from(self, weights: Array) -> None:
        """Take (3, N) weights as the first guess, before any steps."""
        self.weights[FREE] = self.guess[:] = weights

    def restart(self, sheep: Array) -> None:
        """Forget the steps of some sheep."""
        self.moments[..., sheep] = self.suspect[..., sheep] = self.alarm[..., sheep] = 0
        self.weights[FREE, sheep] = self.guess[:, sheep] = FIRST_GUESS
        self.information[..., sheep] = IDENTITY * PRECISION
        self.covariance[..., sheep] = IDENTITY / PRECISION

    def follow(self, blocks: Steps, tested: Array) -> Iterator[None]:
        """Take in B blocks of a few steps, pausing after each. For (B, N) `tested` sheep the test
        of fit watches the bound, more keenly."""
        count = blocks.reacted.sum(axis=1)
        fading, fit_fading = np.exp(count / -MEMORY), np.exp(count / -FIT_MEMORY)
        uneven, speeds = np.abs(blocks.change) > 0.05 * blocks.length, _speeds(blocks, count)
        all_terms = np.ones((len(count), N_TERMS, *blocks.reacted.shape[1:]))
        all_forces = np.ascontiguousarray(blocks.forces.swapaxes(1, 2))
        all_terms[:, FORCES] = all_forces.imag
        untested, reacted = ~tested, count > 0
        weakest = max(WEAKEST_FORCE, 4 / 3 * self.world.noise)

        for at, (forces, terms) in enumerate(zip(all_forces, all_terms, strict=True)):
            expected = np.add.reduce(forces * self.weights[:, None])  # F, (T, N)
            size = np.abs(expected)
            doubt = np.einsum("itn,ijn,jtn->tn", terms[FREE], self.covariance, terms[FREE])
            surprises = misfit(expected) > self.world.noise + SLACK + 2 * np.sqrt(doubt)
            terms[INSTRUMENTS] = (forces[FREE] * expected.conj()).imag / (size + EPS)
            terms *= size > weakest
            new = np.einsum("itn,jtn->ijn", terms, terms)
            self.moments = self.moments * fading[at] + new
            self.fit = self.fit * fit_fading[at]
            self.fit[0] += count[at]
            self.fit[1] += np.add.reduce(surprises | uneven[at])
            self.speed = np.where(reacted[at], speeds[at], self.speed)

            signs = np.array([surprises & untested[at], expected.imag**2 / -self.variance])
            self._watch(np.einsum("atn,tn->an", signs - TOLERATED, terms[ONE]), new)
            # Once there are a few steps the guess only steadies the estimate, and does not pull it.
            steady = tested[at] & (self.moments[ONE, ONE] > 5)
            np.copyto(self.guess, self.weights[FREE], where=steady)
            self._solve()
            yield

    def _watch(self, signs: Array, new: Array) -> None:
        """Add to the alarms. Where one goes off, start again from the steps that raised it."""
        if not self.noisy:
            signs[1] = 0
        self.alarm = np.maximum(self.alarm + signs / ALARM, 0)
        self.suspect += new
        self.suspect *= np.sign(self.alarm)[:, None, None]
        alarm, changed = (self.alarm > 1).nonzero()
        if len(changed):
            self.moments[..., changed] = self.suspect[alarm, ..., changed].T * TRUST
            self.guess[:, changed] = self.weights[FREE, changed]
            self.suspect[..., changed] = self.alarm[:, changed] = 0
            self.fit[2, changed] += 1

    def _solve(self) -> None:
        """One Gauss-Newton step toward both conditions, each weighed by its precision."""
        moments, count = self.moments[:ONE] / self.variance, self.moments[ONE, ONE]
        free = self.weights[FREE]
        sums = np.einsum("ifn,fn->in", moments[:, FORCES], self.weights)  # of e times each term
        excess = np.add.reduce(sums[FORCES] * self.weights) - count  # of the sum of squares
        slope = 2 * sums[FREE]
        weighed = slope * (2 * self.noisy / np.maximum(count, 1))  # each square has variance 1/2
        prior = PRECISION / np.square(np.square(np.maximum(free / USUAL_WEIGHT, 1)))
        self.information = moments[INSTRUMENTS, INSTRUMENTS] + weighed[:, None] * slope
        self.information += prior * IDENTITY
        self.covariance = np.linalg.inv(self.information.T).T
        pull = sums[INSTRUMENTS] + weighed * excess + (free - self.guess) * prior
        free = free - np.einsum("ijn,jn->in", self.covariance, pull)
        self.weights = self.weights.copy()
        np.minimum(np.maximum(free, 0), TRAIT_RANGE.high, out=self.weights[FREE])


def _speeds(blocks: Steps, count: Array) -> Array:
    """(B, 2, N) the mean length of each block's steps, and its standard error."""
    divisor = np.maximum(count, 1)
    mean = blocks.length.sum(axis=1) / divisor
    scatter = np.sqrt(((blocks.length - mean[:, None] * blocks.reacted) ** 2).sum(axis=1))
    return np.array([mean, scatter / divisor]).swapaxes(0, 1)


def trait_marker_names(kinds: list[str]) -> list[str]:
    """Of the columns of `Estimate.markers`."""
    distances, weights = [f"distance from {kind}" for kind in kinds], TRAITS[:3]
    return [
        *distances,
        *weights,
        *(f"{name} variance" for name in weights),
        "poor steps",
        "changes",
    ]
