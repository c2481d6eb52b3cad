"""The flock's curves, and how far each animal's responses stand above or below them."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array, divide
from shepherdabm.recognition.rules.algebra import inverse, jackknife, solve
from shepherdabm.recognition.rules.terms import Terms

FEWEST_BLOCKS = 4  # in effect, or an estimate is withheld
LEAST_DISTINCT = 1e-3  # share of a term that the other terms must leave unexplained
ANCHOR = 1e-4  # a ridge that gives the flock what all its animals share
N_ROUNDS = 2


class Estimate(NamedTuple):
    """Values, NaN where withheld, with their variances and those variances' degrees of freedom."""

    value: Array
    variance: Array
    freedom: Array


class Responses(NamedTuple):
    """The flock's (5,) traits, each curve at its knots, and each animal's (N, 5) excess."""

    flock: Estimate
    curves: dict[str, Estimate]
    excess: Estimate


def fit_responses(moments: Array, terms: Terms) -> Responses:
    """From (blocks, N, K + 1, K + 1) sums of products of the terms and the velocity that followed.

    An animal's response is the flock's curve, scaled. With a fixed curve instead, animals that
    keep to different places in the flock would seem to differ.
    """
    readings, usual = terms.readings(), terms.usual_shapes()
    total = moments.sum(axis=0)
    shapes = usual
    for _ in range(N_ROUNDS):
        shared, _, shared_out, _ = _fit(moments, total, shapes)
        doubt = np.sqrt(jackknife(shared_out @ readings.T))
        sides = np.where(readings @ shared < 0, -1, 1)
        found = np.zeros_like(usual)
        for trait, span in enumerate(terms.spans()):
            found[trait, span] = np.maximum(sides[trait] * shared[span], 0)
        # Where the flock's response is lost in its error, the usual shape takes over.
        shapes = terms.scaled(found * (usual > 0) + (doubt[:, None] + 1e-12) * usual)
    shared, excess, shared_out, excess_out = _fit(moments, total, shapes)

    own = shapes @ moments[..., :-1, :-1] @ shapes.T  # (blocks, N, 5, 5)
    evidence = np.linalg.diagonal(own)
    excess_freedom = _freedom(evidence, _distinct(own.sum(axis=0)))
    flock_freedom = _freedom(evidence.sum(axis=1), _distinct(own.sum(axis=(0, 1))))

    by_block = moments.sum(axis=1)[:, :-1, :-1]
    knot_freedom = _freedom(np.linalg.diagonal(by_block), True)
    curves = {}
    for trait, (name, curve) in enumerate(terms.curves().items(), 1):
        span = terms.spans()[trait]
        knots = np.arange(span.start, span.start + len(curve.knots))
        picks = np.eye(len(shared))[knots]
        picks[:, span.start + len(knots) : span.stop] = 1  # the steady velocity, at any distance
        freedom = np.minimum(knot_freedom[knots], flock_freedom[trait])
        curves[name] = _estimate(picks @ shared, shared_out @ picks.T, freedom)
    return Responses(
        _estimate(readings @ shared, shared_out @ readings.T, flock_freedom),
        curves,
        _estimate(excess, excess_out, np.where(flock_freedom > 0, excess_freedom, 0)),
    )


def _fit(moments: Array, total: Array, shapes: Array) -> tuple[Array, Array, Array, Array]:
    """The flock's coefficients and the animals' excess, then both with each block left out."""
    shared, excess = zip(*(_solve(total - block, shapes) for block in (0, *moments)), strict=True)
    return shared[0], excess[0], np.array(shared[1:]), np.array(excess[1:])


def _solve(moments: Array, shapes: Array) -> tuple[Array, Array]:
    """One regression for the whole flock, with each animal's five terms eliminated first."""
    crossed = shapes @ moments[:, :-1]  # (N, 5, K + 1)
    absorbed = inverse(crossed[..., :-1] @ shapes.T, ANCHOR) @ crossed
    shared = solve(moments.sum(axis=0) - np.tensordot(crossed, absorbed, ((0, 1), (0, 1))))
    return shared, absorbed @ np.append(-shared, 1)


def _distinct(moments: Array) -> Array:
    """Whether each term can be told from the others."""
    inflation = np.linalg.diagonal(moments) * np.linalg.diagonal(inverse(moments))
    return inflation < 1 / LEAST_DISTINCT


def _freedom(evidence: Array, distinct: Array | bool) -> Array:
    """One less than Kish's effective number of blocks, or 0 if they are too few."""
    n_blocks = divide(evidence.sum(axis=0) ** 2, (evidence**2).sum(axis=0), 0)
    return np.where(distinct & (n_blocks >= FEWEST_BLOCKS), n_blocks - 1, 0)


def _estimate(value: Array, left_out: Array, freedom: Array) -> Estimate:
    parts = (value, jackknife(left_out), freedom)
    return Estimate(*(np.where(freedom > 0, part, np.nan) for part in parts))
