"""The terms of the rule. A response is a line through a few knots in distance, a column for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.recognition.rules.algebra import products, solve
from shepherdabm.recognition.rules.senses import N_NEAREST, Senses

RULE_TRAITS = ("inertia", "cohesion", "separation", "alignment", "dog_response")
COUNTS = (None, 2, 3, 4, 5, 6, N_NEAREST)  # of neighbours to try; None is the whole flock
NEAR = 0.25  # separation and the dog's effect are read over this share of distances, the shortest
LEAD = 0.75  # reactions, for animals in smooth motion
CLEARLY = 0.99  # a form fits clearly better if it leaves under this share of another's misfit


class Curve(NamedTuple):
    """The form of a response.

    Attributes:
        knots: (K,) rising distances. There are none if the response is never called for.
        weights: (K,) what each knot's value counts for in the trait.
        within: The trait is the mean response at the distances seen up to this one.
        end: The distance at which the response has fallen to nothing, if it must.
    """

    knots: Array
    weights: Array
    within: float = np.nan
    end: float | None = None

    @classmethod
    def over(
        cls, offsets: Array, quantiles: Sequence[float], share: float = 1, ends: bool = False
    ) -> "Curve":
        distances = np.abs(offsets[offsets != 0])
        if not len(distances):
            return cls(np.empty(0), np.empty(0))
        knots = np.quantile(distances, quantiles)
        knots = knots[np.diff(knots, prepend=0) > 0.02 * knots]
        within = float(np.quantile(distances, share))
        curve = cls(knots, knots, within, 2 * knots[-1] if ends else None)
        return curve._replace(weights=curve.shares(distances[distances <= within]).mean(axis=1))

    def shares(self, distances: Array) -> Array:
        """(K, ...) each knot's share in the response at some distances."""
        knots = self.knots if self.end is None else np.append(self.knots, self.end)
        peaks = np.eye(len(self.knots), len(knots))
        shares = [np.interp(distances, knots, peak) for peak in peaks]
        return np.reshape(shares, (len(peaks), *distances.shape))

    def along(self, offsets: Array) -> Array:
        """(K, ...) the directions of some offsets, shared among the knots."""
        return self.shares(np.abs(offsets)) * np.sign(offsets)


class Terms(NamedTuple):
    """The rule's form: its curves, and how many neighbours an animal joins and follows.

    In smooth motion, the neighbours' pull and push change while an animal reacts to them. That
    change would pass for alignment, and for a lack of inertia. So both are carried on along their
    trend for `lead` reactions, which is 0 for animals that move in jumps, as simulated ones may.
    """

    cohesion: Curve
    separation: Curve
    alignment: Curve
    dog_response: Curve
    n_joined: int | None = None
    n_followed: int | None = None
    lead: float = 0

    def columns(self, senses: Senses) -> Array:
        """(K, F, N) the terms of each trait in turn.

        Steady velocities are among them, or the way from a dog that was left behind would stand
        in for the flock's course.
        """
        push = -self.separation.along(senses.offsets).sum(axis=-1)
        if self.lead:
            earlier = senses.to_nearest(senses.here - senses.moved)
            push += self.lead * (push + self.separation.along(earlier).sum(axis=-1))
        return np.concatenate(
            [
                [senses.recent, senses.steady],
                self.cohesion.along(senses.to_centre(self.n_joined, self.lead)),
                push,
                _following(senses, self.alignment, self.n_followed),
                self.dog_response.along(senses.from_dogs).sum(axis=-1),
            ]
        )

    def readings(self) -> Array:
        """(5, K) turns the columns' coefficients into the traits."""
        return self._by_trait(
            np.ones(2),
            self.cohesion.weights,
            self.separation.weights,
            np.append(self.alignment.weights, 1),
            self.dog_response.weights,
        )

    def usual_shapes(self) -> Array:
        """(5, K) coefficients of a plausible response of each kind, whose trait is 1."""
        shapes = self._by_trait(
            np.array([1, 0]),
            np.ones_like(self.cohesion.knots),
            np.linspace(1, 0, len(self.separation.knots), endpoint=False) ** 2,
            np.append(np.ones_like(self.alignment.knots), 0),
            np.linspace(1, 0, len(self.dog_response.knots), endpoint=False) ** 2,
        )
        return self.scaled(shapes)

    def scaled(self, shapes: Array) -> Array:
        """(5, K) coefficients, scaled so that each trait is 1."""
        sizes = np.vecdot(shapes, self.readings())
        return shapes / np.where(sizes == 0, 1, sizes)[:, None]

    def spans(self) -> list[slice]:
        """Each trait's columns."""
        sizes = [len(curve.knots) for curve in self.curves().values()]
        ends = np.cumsum([0, 2, sizes[0], sizes[1], sizes[2] + 1, sizes[3]])
        return [slice(*ends[row : row + 2]) for row in range(len(RULE_TRAITS))]

    def curves(self) -> dict[str, Curve]:
        return {name: getattr(self, name) for name in RULE_TRAITS[1:]}

    def _by_trait(self, *parts: Array) -> Array:
        spans = self.spans()
        table = np.zeros((len(parts), spans[-1].stop))
        for row, span, part in zip(table, spans, parts, strict=True):
            row[span] = part
        return table


def choose_terms(sample: Sequence[tuple[Senses, Array]]) -> Terms:
    """Knots among the distances that occur, and the neighbour counts and lead that fit best.

    With each part of the sample come the (F, N) velocities that followed, or NaN.
    """

    def gather(parts: Sequence[Array]) -> Array:
        known = (np.isfinite(ahead) for _, ahead in sample)
        return np.concatenate([p[..., k] for p, k in zip(parts, known, strict=True)], axis=-1)

    seen = [senses for senses, _ in sample]
    nearest = np.concatenate([senses.offsets[..., 0].ravel() for senses in seen])
    from_dogs = np.concatenate([senses.from_dogs.ravel() for senses in seen])
    separation = Curve.over(nearest, (0.02, 0.15, 0.5, 0.85), NEAR, ends=True)
    dog = Curve.over(from_dogs, (0.01, 0.08, 0.18, 0.3, 0.45, 0.6, 0.75, 0.92), NEAR)
    nothing = Curve(np.empty(0), np.empty(0))
    others = gather([Terms(nothing, separation, nothing, dog).columns(senses) for senses in seen])
    ahead = gather([ahead[None] for _, ahead in sample])

    curves, joining, following = {}, {}, {}
    for count in COUNTS:
        centres = gather([senses.to_centre(count) for senses in seen])
        curves[count] = curve = Curve.over(centres, (0.03, 0.35, 0.7, 0.97))
        joining[count] = curve.along(centres)
        following[count] = gather([_following(senses, curve, count) for senses in seen])

    def unexplained(*columns: Array) -> float:
        moments = products(np.concatenate([*columns, ahead]))
        left = moments[-1, -1] - solve(moments) @ moments[-1, :-1]
        return round(left / (moments[-1, -1] or 1), 9)  # a tie goes to the whole flock

    joined = min(COUNTS, key=lambda count: unexplained(others, joining[count], following[4]))
    followed = min(COUNTS, key=lambda count: unexplained(others, joining[joined], following[count]))
    jumpy = Terms(curves[joined], separation, curves[followed], dog, joined, followed)
    smooth = jumpy._replace(lead=LEAD)
    left = [unexplained(gather([*map(terms.columns, seen)])) for terms in (jumpy, smooth)]
    return jumpy if left[0] < CLEARLY * left[1] else smooth


def _following(senses: Senses, curve: Curve, count: int | None) -> Array:
    """The neighbours' recent velocity by the distance to their centre, then their steady one."""
    recent, steady = senses.among(np.array([senses.recent, senses.steady]), count)
    return np.concatenate([curve.shares(np.abs(senses.to_centre(count))) * recent, [steady]])
