"""Each sheep's weights, estimated from its steps, with standard errors.

The part e of F that lies across a step is pure noise under the true weights. Least squares would
shrink the weights to hide it, so two things that are known about it are solved for instead:

- It is unrelated to anything known before the step, such as the part of each force that lies
  across the *expected* step. These instruments give the ratios of the weights.
- Its mean square is half the square of the world's noise. This gives their scale.

The estimate pools all steps since the sheep last changed. A change shows as a run of steps that
no noise could explain, or that are too straight; the estimate then starts again from those steps.
"""

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.kinds import KINDS, TRAIT_RANGE, TRAITS
from shepherdabm.core.world import World
from shepherdabm.recognition.steps import SLACK, Steps, misfit

# The rows and columns of the moments: each force across the step, the instruments, and a one.
FORCES, INSTRUMENTS, ONE, N_TERMS = slice(0, 4), slice(4, 7), 7, 8
FREE = slice(1, 4)  # of the forces and their weights: all but inertia, which the World gives
FIRST_GUESS = KINDS["A7"][:3]
PRECISION = 2.0  # of the first guess, and of the old estimate after a change
PRIOR = PRECISION * np.eye(3)
USUAL_WEIGHT = 4.0  # far above this, the guess says little
WEAKEST_FORCE = 0.4  # below this, or 4/3 of the noise, the noise decides the step
MEMORY = 1500  # steps, so that even a change too small to detect is followed in the end
# Two running sums watch for a change: of steps that no noise explains, and of less noise than
# there should be. Each is allowed so much a step, and raises its alarm at so much in all.
TOLERATED = np.array([0.06, -0.75])
ALARM = np.array([1.8, 5.5])
TRUST = 0.3  # in the steps that raised an alarm: they were picked for being odd
FIT_MEMORY = 120  # steps over which the fit is judged
FEWEST_STEPS = 25
LARGEST_ERROR = 0.09  # of a weight, or of SMALL_WEIGHT if it is less: it has then been measured
SMALL_WEIGHT = 0.55


class Traits:
    """Follows the cohesion, separation, dog repulsion and speed of N sheep."""

    def __init__(self, n_sheep: int, world: World) -> None:
        self.world = world
        self.variance = max(world.noise, SLACK) ** 2 / 2  # of the noise across a step
        self.noisy = world.noise >= SLACK  # or there is no mean square to go by
        self.weights = np.tile([world.inertia, *FIRST_GUESS], (n_sheep, 1))
        self.guess = self.weights[:, FREE].copy()
        self.information = np.tile(PRIOR, (n_sheep, 1, 1))
        self.covariance = np.linalg.inv(self.information)
        # Sums of products of the terms: since the last change, and since each alarm began to rise.
        self.moments = np.zeros((n_sheep, N_TERMS, N_TERMS))
        self.suspect = np.zeros((n_sheep, len(ALARM), N_TERMS, N_TERMS))
        self.alarm = np.zeros((n_sheep, len(ALARM)))
        # Fading counts of steps, poor steps and changes.
        self.fit = np.zeros((3, n_sheep))
        self.speed = np.zeros((2, n_sheep))  # mean and standard error, in the latest block

    @property
    def settled(self) -> Array:
        """(N,) the estimate rests on enough steps for its errors to be true."""
        return self.moments[:, ONE, ONE] >= FEWEST_STEPS

    def add(self, steps: Steps, tested: Array) -> None:
        """Take in a few steps. For `tested` sheep the test of fit watches the bound, more keenly."""
        forces = steps.forces.transpose(1, 0, 2)  # (N, T, 4)
        expected = forces @ self.weights[..., None]  # F, (N, T, 1)
        size = np.abs(expected)
        instruments = (forces[..., FREE] * expected.conj()).imag / (size + EPS)
        strong = size > max(WEAKEST_FORCE, 4 / 3 * self.world.noise)
        terms = np.concatenate([forces.imag, instruments, strong], axis=-1) * strong
        new = terms.mT @ terms

        across = forces.imag[..., FREE]
        doubt = np.sqrt(np.vecdot(across @ self.covariance, across))
        surprises = misfit(expected[..., 0]) > self.world.noise + SLACK + 2 * doubt
        count = steps.reacted.sum(axis=0)
        signs = [surprises * ~tested[:, None], -(expected[..., 0].imag ** 2) / self.variance]
        signs = ((np.stack(signs, axis=-1) - TOLERATED) * strong).sum(axis=1) * (1, self.noisy)
        self.alarm = np.maximum(self.alarm + signs / ALARM, 0)
        self.suspect = (self.suspect + new[:, None]) * (self.alarm > 0)[..., None, None]
        self.moments = self.moments * np.exp(count / -MEMORY)[:, None, None] + new
        changed, alarm = np.nonzero(self.alarm > 1)
        if len(changed):
            self.moments[changed] = self.suspect[changed, alarm] * TRUST
            self.guess[changed] = self.weights[changed, FREE]
            self.suspect[changed] = self.alarm[changed] = 0
        # Once there are a few steps the guess only steadies the estimate, and does not pull it.
        np.copyto(
            self.guess,
            self.weights[:, FREE],
            where=tested[:, None] & (self.moments[:, ONE, ONE:] > 5),
        )
        self._solve()

        poor = surprises.T | (np.abs(steps.change) > 0.05 * steps.length)
        self.fit *= np.exp(count / -FIT_MEMORY)
        self.fit[:2] += count, poor.sum(axis=0)
        self.fit[2, changed] += 1
        divisor = np.maximum(count, 1)
        mean = steps.length.sum(axis=0) / divisor
        scatter = np.sqrt(((steps.length - mean * steps.reacted) ** 2).sum(axis=0))
        np.copyto(self.speed, (mean, scatter / divisor), where=count > 0)

    def start_from(self, weights: Array) -> None:
        """Take (N, 3) weights as the first guess, before any steps."""
        self.weights[:, FREE] = self.guess[:] = weights

    def restart(self, sheep: Array) -> None:
        """Forget the steps of some sheep."""
        self.moments[sheep] = self.suspect[sheep] = self.alarm[sheep] = 0
        self.weights[sheep, FREE] = self.guess[sheep] = FIRST_GUESS
        self.information[sheep], self.covariance[sheep] = PRIOR, np.linalg.inv(PRIOR)

    def estimate(self) -> Array:
        """(N, 2, 4) each trait and its standard error, if the sheep follows the model's rule."""
        found = np.empty((len(self.weights), 2, 4))
        found[:, 0, :3], found[:, :, 3] = self.weights[:, FREE], self.speed.T
        found[:, 1, :3] = np.sqrt(self.covariance.diagonal(axis1=1, axis2=2))
        found[~self.settled, :, :3] = np.nan
        return found

    def distance(self, weights: Array) -> Array:
        """(N, K) χ² of (K, 3) or (N, K, 3) weights from each sheep's estimate."""
        gap = weights - self.weights[:, None, FREE]
        return np.vecdot(gap @ self.information, gap)

    def markers(self, kinds: Array) -> Array:
        """(N, K + 8) for a classifier: how far the estimate is from each of (K, 4) types, given
        its errors; the estimate and its errors; and how poor the fit is."""
        logged = [
            1 + self.distance(kinds[:, :3]),
            0.2 + self.weights[:, FREE],
            self.covariance.diagonal(axis1=1, axis2=2),
            (0.01 + self.fit[1:] / (self.fit[0] + 1)).T,
        ]
        return np.log(np.concatenate(logged, axis=1))

    def _solve(self) -> None:
        """One Gauss-Newton step toward both conditions, each weighed by its precision."""
        moments, count = self.moments / self.variance, self.moments[:, ONE, ONE:]
        sums = np.vecdot(moments[:, :ONE, FORCES], self.weights[:, None])  # of e times each term
        excess = np.vecdot(sums[:, FORCES], self.weights)[:, None] - count  # of the sum of squares
        slope = 2 * sums[:, FREE]
        weighed = slope * (2 * self.noisy / np.maximum(count, 1))  # each square has variance 1/2
        prior = PRECISION / np.maximum(self.weights[:, FREE] / USUAL_WEIGHT, 1) ** 4
        self.information = (
            moments[:, INSTRUMENTS, INSTRUMENTS] + weighed[..., None] * slope[:, None]
        )
        self.information += prior[..., None] * np.eye(3)
        self.covariance = np.linalg.inv(self.information)
        pull = (
            sums[:, INSTRUMENTS] + weighed * excess + (self.weights[:, FREE] - self.guess) * prior
        )
        weights = self.weights[:, FREE] - np.vecdot(self.covariance, pull[:, None])
        self.weights[:, FREE] = np.minimum(np.maximum(weights, 0), TRAIT_RANGE.high)


def trait_marker_names(kinds: list[str]) -> list[str]:
    """Of the columns of `Traits.markers`."""
    distances, weights = [f"distance from {kind}" for kind in kinds], TRAITS[:3]
    return [
        *distances,
        *weights,
        *(f"{name} variance" for name in weights),
        "poor steps",
        "changes",
    ]


def measured(estimates: Array) -> Array:
    """(..., 2, 4) estimates, with NaN for each that is too uncertain."""
    values, errors = estimates[..., :1, :], estimates[..., 1:, :]
    return np.where(errors < LARGEST_ERROR * np.maximum(values, SMALL_WEIGHT), estimates, np.nan)
