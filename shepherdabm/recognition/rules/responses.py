"""The flock's curves, and how far each animal's responses stand above or below them."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, divide
from shepherdabm.recognition.rules.algebra import inverse, jackknife, own_products, products, solve
from shepherdabm.recognition.rules.terms import Terms

FEWEST_BLOCKS = 4  # in effect, or an estimate is withheld
MOST_INFLATION = 1000  # of a variance, by other terms that go with its own, or it is withheld
ANCHOR = 1e-4  # a ridge that gives the flock what all its animals share
N_ROUNDS = 2
MOST_STEADY = 0.5  # of a response to recent velocity, so that the steady one cannot cancel it
BORROWED = 10  # degrees of freedom that the flock lends to each animal's variance


class Estimate(NamedTuple):
    """Values, NaN where withheld, with their variances and those variances' degrees of freedom."""

    value: Array
    variance: Array
    freedom: Array


class Responses(NamedTuple):
    """The flock's (5,) traits, each curve at its knots, and each animal's (N, 5) excess, with the
    (N, 5, 5) correlations among its errors."""

    flock: Estimate
    curves: dict[str, Estimate]
    excess: Estimate
    correlations: Array


class Moments(NamedTuple):
    """Sums of products of C columns, the last K + 1 of which are the rule's terms and the velocity
    that followed. Any before those are the circumstances'.

    Attributes:
        flock: (blocks, C, C).
        own: (blocks, N, K + 1, C).
    """

    flock: Array
    own: Array

    @classmethod
    def empty(cls, n_blocks: int, n_animals: int, n_circumstances: int, terms: Terms) -> "Moments":
        n_own = terms.spans()[-1].stop + 1
        size = n_circumstances + n_own
        return cls(np.zeros((n_blocks, size, size)), np.zeros((n_blocks, n_animals, n_own, size)))

    def add(self, block: int, animals: Array, columns: Array) -> None:
        """Add the (C, F, N) columns of some animals to a block."""
        self.flock[block] += products(columns.reshape(len(columns), -1))
        self.own[block, animals] += own_products(columns, slice(-self.own.shape[2], None))

    def plain(self) -> "Moments":
        """Without the circumstances."""
        first = -self.own.shape[2]
        return Moments(self.flock[:, first:, first:], self.own[..., first:])


def fit_responses(moments: Moments, counts: Array, terms: Terms) -> Responses:
    """`counts` are each animal's (N,) steps.

    An animal's response is the flock's curve, scaled. With a fixed curve instead, animals that
    keep to different places in the flock would seem to differ.
    """
    plain, readings, usual = moments.plain(), terms.readings(), terms.usual_shapes()
    shapes = usual
    for _ in range(N_ROUNDS):
        shared, excess = _fit(plain, shapes)
        shapes = _shapes(shared, terms)
    shared, excess = _fit(plain, shapes)

    by_block = plain.flock[:, :-1, :-1]
    own = shapes @ plain.own[..., :-1, :-1] @ shapes.T  # (blocks, N, 5, 5)
    evidence = np.linalg.diagonal(readings @ by_block @ readings.T)
    total = by_block.sum(axis=0)
    inflation = np.vecdot(readings @ inverse(total), readings) * np.vecdot(usual @ total, usual)
    flock_freedom = _freedom(evidence, inflation < MOST_INFLATION)
    knot_freedom = _freedom(np.linalg.diagonal(by_block), True)
    curves = {}
    for trait, (name, curve) in enumerate(terms.curves().items(), 1):
        span = terms.spans()[trait]
        knots = np.arange(span.start, span.start + len(curve.knots))
        picks = np.eye(shared.shape[1])[knots]
        picks[:, span.start + len(knots) : span.stop] = 1  # the steady velocity, at any distance
        freedom = np.minimum(knot_freedom[knots], flock_freedom[trait])
        curves[name] = _estimate(shared @ picks.T, freedom)

    misses = np.column_stack([shared[0] + excess[0] @ shapes, -np.ones(len(counts))])
    noise = divide(np.einsum("ni,nij,nj->n", misses, plain.own.sum(axis=0), misses), counts, 0)
    unscaled = inverse(own.sum(axis=0))
    widths = np.sqrt(np.linalg.diagonal(unscaled))
    distinct = np.linalg.diagonal(own.sum(axis=0)) * widths**2 < MOST_INFLATION
    freedom = _freedom(np.linalg.diagonal(own), distinct & (flock_freedom > 0))
    fair = _steadied(_estimate(_fit(moments, shapes)[1], freedom), noise[:, None] * widths**2)
    # The circumstances' terms are rough too: what they miss may be as large as what they mend.
    mended = (fair.value - excess[0]) ** 2
    allowance = divide(np.nansum(mended, axis=0), np.isfinite(mended).sum(axis=0))
    return Responses(
        _estimate(shared @ readings.T, flock_freedom),
        curves,
        fair._replace(variance=fair.variance + allowance),
        divide(unscaled, widths[..., None] * widths[:, None], 0),
    )


def _shapes(shared: Array, terms: Terms) -> Array:
    """(5, K) the flock's responses, from its coefficients in all blocks and then without each."""
    readings, usual = terms.readings(), terms.usual_shapes()
    present, steady = usual > 0, (usual == 0) & (readings > 0)
    traits = shared @ (readings * present).T
    found = np.sign(traits[0, :, None]) * shared[0]
    # Where the flock's response is lost in its error, the usual shape takes over.
    doubts = np.sqrt(jackknife(traits[1:]))[:, None] + 1e-12
    shapes = np.maximum(found, 0) * present + doubts * usual
    most = MOST_STEADY * np.abs(traits[0, :, None])
    return terms.scaled(shapes + np.clip(found, -most, most) * steady)


def _steadied(rough: Estimate, textbook: Array) -> Estimate:
    """A variance from a few blocks is itself unsure. It is drawn toward the `textbook` one for
    independent steps, times the factor by which that falls short in the whole flock."""
    shown = np.isfinite(rough.value)
    factors = np.where(shown, divide(rough.variance, textbook, 0), 0)
    expected = textbook * divide(factors.sum(axis=0), shown.sum(axis=0), 0)
    lent = BORROWED * (1 - divide(1, shown.sum(axis=0), 1))
    freedom = rough.freedom + lent
    return Estimate(
        rough.value, (rough.freedom * rough.variance + lent * expected) / freedom, freedom
    )


def _fit(moments: Moments, shapes: Array) -> tuple[Array, Array]:
    """The flock's coefficients and the animals' excess: from all blocks, then without each.

    It is one regression for the whole flock, with each animal's five terms eliminated first.
    """
    own = shapes @ moments.own[:, :, :-1]  # (blocks, N, 5, C)
    all_flock, all_own = moments.flock.sum(axis=0), own.sum(axis=0)
    shared, excess = [], []
    for block_flock, block_own in [(0, 0), *zip(moments.flock, own, strict=True)]:
        crossed = all_own - block_own
        absorbed = inverse(crossed[..., -shapes.shape[1] - 1 : -1] @ shapes.T, ANCHOR) @ crossed
        left = all_flock - block_flock - np.tensordot(crossed, absorbed, ((0, 1), (0, 1)))
        shared.append(solve(left))
        excess.append(absorbed @ np.append(-shared[-1], 1))
    return np.array(shared), np.array(excess)


def _freedom(evidence: Array, distinct: Array | bool) -> Array:
    """One less than Kish's effective number of blocks, or 0 if they are too few."""
    n_blocks = divide(evidence.sum(axis=0) ** 2, (evidence**2).sum(axis=0), 0)
    return np.where(distinct & (n_blocks >= FEWEST_BLOCKS), n_blocks - 1, 0)


def _estimate(fits: Array, freedom: Array) -> Estimate:
    parts = (fits[0], jackknife(fits[1:]), freedom)
    return Estimate(*(np.where(freedom > 0, part, np.nan) for part in parts))
