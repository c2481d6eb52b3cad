"""The share of a measure's variance that lies between animals, once each recording's mean is out.

The model is `value = recording + animal + residual`, with fixed recordings and random animals. With
no animal missing, this is Shrout and Fleiss's ICC(3,1) and their interval.
"""

from typing import NamedTuple

import numpy as np
from scipy import optimize, stats

from shepherdabm.core.arrays import Array

LEVEL = 0.95
NEARLY_ONE = 1 - 1e-9
ROUNDING = 1e-10  # of the values' size: differences below this are the arithmetic's own


class Intraclass(NamedTuple):
    """The correlation is NaN where it cannot be told."""

    repeatability: float = np.nan
    low: float = np.nan
    high: float = np.nan
    p_value: float = np.nan  # of no differences between animals


def intraclass(values: Array) -> Intraclass:
    """From (recordings, animals) values, which are NaN where an animal is missing.

    The estimate is REML's. The interval is Wald's, which is exact for normal values whatever
    is missing.
    """
    values = values[np.isfinite(values).sum(axis=1) > 1]  # a lone animal differs from nobody
    present = np.isfinite(values)
    if not (present.sum(axis=0) > 1).any():
        return Intraclass()
    centred = np.where(present, values - np.mean(values, 1, where=present, keepdims=True), 0)
    if np.abs(centred).max() <= ROUNDING * np.abs(values[present]).max():
        return Intraclass()
    centred /= np.abs(centred).max()

    # Independent contrasts between animals: each has the variance of a residual, plus so many
    # `repeats` of the variance between animals.
    sizes = present.sum(axis=1, keepdims=True)
    repeats, contrasts = np.linalg.eigh(
        np.diag(present.sum(axis=0)) - present.T @ (present / sizes)
    )
    used = repeats > 1e-8
    repeats = repeats[used]
    squares = (centred.sum(axis=0) @ contrasts[:, used]) ** 2 / repeats
    n_between, n_within = len(repeats), int((sizes - 1).sum()) - len(repeats)
    if n_within < 1:
        return Intraclass()
    within = max((centred**2).sum() - squares.sum(), 1e-14)

    def variances(correlation: float) -> Array:
        return 1 + repeats * correlation / (1 - correlation)

    def deviance(correlation: float) -> float:
        total = (squares / variances(correlation)).sum() + within
        return np.log(variances(correlation)).sum() + (n_between + n_within) * np.log(total)

    def tail(correlation: float) -> float:
        """The chance of differences this large, which rises with the correlation."""
        ratio = (squares / variances(correlation)).mean() / (within / n_within)
        return stats.f.sf(ratio, n_between, n_within)

    def bound(chance: float) -> float:
        if tail(0) >= chance:
            return 0.0
        if tail(NEARLY_ONE) <= chance:
            return 1.0
        return optimize.brentq(lambda correlation: tail(correlation) - chance, 0, NEARLY_ONE)

    best = optimize.minimize_scalar(deviance, bounds=(0, NEARLY_ONE), options={"xatol": 1e-8}).x
    estimate = 0.0 if deviance(0) <= deviance(best) else float(best)
    low, high = bound((1 - LEVEL) / 2), bound((1 + LEVEL) / 2)
    return Intraclass(estimate, min(low, estimate), max(high, estimate), float(tail(0)))
