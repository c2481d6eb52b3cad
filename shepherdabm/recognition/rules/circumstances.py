"""Terms that let the whole flock's responses wax and wane with an animal's circumstances.

No real rule is a plain sum. Without these, a straggler would seem to have traits of its own, when
any animal in its place would move as it does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.recognition.rules.algebra import products, solve
from shepherdabm.recognition.rules.senses import Senses
from shepherdabm.recognition.rules.terms import Curve, Terms

QUANTILES = (0.05, 0.35, 0.65, 0.95)


class Circumstances(NamedTuple):
    """(5, K) coefficients of the flock's responses from a first fit, and each measure's knots."""

    shapes: Array
    curves: list[Curve]

    @property
    def n_columns(self) -> int:
        return len(self.shapes) * sum(len(curve.knots[1:]) for curve in self.curves)

    def columns(self, senses: Senses, rule: Array) -> Array:
        """(columns, F, N) each response, times each knot's share but the first's."""
        responses = np.tensordot(self.shapes, rule, 1)
        measures = zip(self.curves, _measures(senses, responses), strict=True)
        shares = np.concatenate([curve.shares(measure)[1:] for curve, measure in measures])
        return (shares[:, None] * responses).reshape(-1, *rule.shape[1:])


def choose_circumstances(sample: Sequence[tuple[Senses, Array]], terms: Terms) -> Circumstances:
    """With each part of the sample come the (F, N) velocities that followed, or NaN."""
    rules = [terms.columns(senses) for senses, _ in sample]
    known = [
        np.concatenate([rule, [ahead]])[:, np.isfinite(ahead)]
        for rule, (_, ahead) in zip(rules, sample, strict=True)
    ]
    first = solve(products(np.concatenate(known, axis=1)))
    shapes = np.zeros_like(terms.readings())
    for shape, span in zip(shapes, terms.spans(), strict=True):
        shape[span] = first[span]
    measures = [
        _measures(senses, np.tensordot(shapes, rule, 1))[:, np.isfinite(ahead)]
        for rule, (senses, ahead) in zip(rules, sample, strict=True)
    ]
    return Circumstances(shapes, [Curve.over(row, QUANTILES) for row in np.hstack(measures)])


def _measures(senses: Senses, responses: Array) -> Array:
    """(4, F, N) the distances to the nearest animal and dog, the speed, and the urge to move."""
    dogs = np.abs(senses.from_dogs)
    dog = np.where(dogs > 0, dogs, np.inf).min(axis=-1)
    dog[np.isinf(dog)] = 0
    return np.abs([senses.offsets[..., 0], dog, senses.recent, responses.sum(axis=0)])
