"""Where each animal will be a horizon later: the rule's terms, and the latest single steps too."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, chunks, divide
from shepherdabm.core.progress import progress_bar
from shepherdabm.recognition.rules.algebra import own_products, products, solve
from shepherdabm.recognition.rules.senses import Clock, Paths, Senses, or_zero
from shepherdabm.recognition.rules.terms import RULE_TRAITS, Terms

ROWS_AT_ONCE = 4096
N_CLOSEST = 3
RIDGE = 3  # horizons of one animal's data that the belief in no effect is worth
OWN_RIDGE = 300  # and the belief that an animal follows the flock's rule
PREDICTORS = ("fitted rule", "own motion alone", "constant velocity", "latest step's velocity")


def forecast_columns(senses: Senses, rule: Array) -> Array:
    """(K, F, N) the animal's own motion first, and the `rule`'s columns last."""
    own = senses.velocities
    heading = np.sign(own[0] + senses.course)
    closest, flock = senses.among(own, N_CLOSEST), senses.among(own, None)
    distances = np.abs(senses.from_dogs)
    nearness = divide(1, distances**2, 0)
    nearness = divide(nearness, nearness.sum(axis=-1, keepdims=True), 0)
    dogs = np.einsum("lfd,fnd->lfn", senses.dog_velocities[::3], nearness)
    # Speeding up and turning need not go at the same rate.
    forward = heading * (np.concatenate([own, flock[::2]]) * heading.conj()).real
    n_lags = len(own)
    return np.concatenate(
        [own, forward[:n_lags], [heading], forward[n_lags:], closest[::2], flock, dogs, rule[2:]]
    )


class Forecast(NamedTuple):
    """The flock's (K,) coefficients, and each animal's (N, 5) excess in the usual responses."""

    clock: Clock
    terms: Terms
    shared: Array
    excess: Array

    def predict(self, paths: Paths, stride: int = 1) -> Array:
        """(T, N) points. An animal whose number is -1 follows the flock's rule."""
        clock = self.clock._replace(stride=stride)
        excess = np.vstack([self.excess, np.zeros(len(RULE_TRAITS))])[paths.animals]
        own = excess @ self.terms.usual_shapes()
        ahead = np.empty_like(paths.flock)
        batches = list(chunks(len(ahead), ROWS_AT_ONCE // len(excess)))
        for some in progress_bar("predicting", batches, unit="batch"):
            senses = Senses(paths, np.arange(some.start, some.stop), clock)
            rule = self.terms.columns(senses)
            velocity = np.tensordot(self.shared, forecast_columns(senses, rule), 1)
            velocity += np.einsum("nk,kfn->fn", own, rule)
            ahead[some] = senses.here + clock.horizon * velocity
        return np.where(np.isnan(ahead), complex(np.nan, np.nan), ahead)


class Forecaster:
    """Gathers sums of products by fold, from which come the Forecast and its errors."""

    def __init__(self, clock: Clock, terms: Terms, n_folds: int, n_animals: int) -> None:
        self.clock, self.terms = clock, terms
        self.counts = np.zeros((n_folds, n_animals))
        self._shapes = terms.usual_shapes()
        self._flock: Array = np.empty(0)  # sized by the first columns
        self._own: Array = np.empty(0)

    def add(self, fold: int, animals: Array, senses: Senses, rule: Array, ahead: Array) -> None:
        """`ahead` are the (F, N) velocities that followed, or NaN."""
        known = np.isfinite(ahead)
        columns = np.concatenate([forecast_columns(senses, rule), [or_zero(ahead)]])
        columns *= known
        own = np.tensordot(self._shapes, rule, 1) * known
        if not self._flock.size:
            self._flock = np.zeros((len(self.counts), len(columns), len(columns)))
            self._own = np.zeros((*self.counts.shape, len(own), len(own) + len(columns)))
        self.counts[fold, animals] += known.sum(axis=0)
        self._flock[fold] += products(columns.reshape(len(columns), -1))
        self._own[fold, animals] += own_products(np.concatenate([own, columns]), slice(len(own)))

    def forecast(self) -> Forecast:
        return Forecast(self.clock, self.terms, *self._fit(np.ones(len(self.counts), bool))[:2])

    def errors(self) -> Array:
        """Each of the `PREDICTORS`' root mean square distance from the truth in unseen folds."""
        n_folds, n_traits = len(self.counts), len(RULE_TRAITS)
        if n_folds < 2:
            return np.full(len(PREDICTORS), np.nan)
        squares = np.zeros(len(PREDICTORS))
        for fold, (flock, own) in enumerate(zip(self._flock, self._own, strict=True)):
            shared, excess, alone = self._fit(np.arange(n_folds) != fold)
            misses = np.zeros((len(PREDICTORS), len(flock)))
            misses[0, :-1], misses[1, : len(alone)], misses[:, -1] = shared, alone, -1
            misses[2, self.clock.lags.index(self.clock.span)] = misses[3, 0] = 1
            squares += np.vecdot(misses @ flock, misses)
            squares[0] += np.einsum("ni,nij,nj", excess, own[..., :n_traits], excess)
            squares[0] += 2 * np.vdot(excess, own[..., n_traits:] @ misses[0])
        return self.clock.horizon * np.sqrt(np.maximum(squares, 0) / self.counts.sum())

    def _fit(self, folds: Array) -> tuple[Array, Array, Array]:
        """The flock's coefficients, the animals' excess, and coefficients for own motion alone."""
        flock, own = self._flock[folds].sum(axis=0), self._own[folds].sum(axis=0)
        n_horizons, n_traits = self.counts[folds].sum() / self.clock.span, len(RULE_TRAITS)
        # A term's size is taken from all folds, since in these it may hardly occur.
        flock += np.diag(np.diag(self._flock.sum(axis=0))) * RIDGE / n_horizons
        shared = solve(flock)
        alone = [*range(2 * len(self.clock.lags) + 1), -1]
        squares = own[..., :n_traits]
        prior = np.diag(self._own[..., :n_traits].sum(axis=(0, 1))) * OWN_RIDGE / n_horizons
        left = own[..., n_traits:] @ np.append(-shared, 1)
        excess = np.linalg.solve(squares + np.diag(np.where(prior > 0, prior, 1)), left[..., None])
        return shared, excess[..., 0], solve(flock[np.ix_(alone, alone)])
