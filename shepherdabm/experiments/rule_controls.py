"""How well `fit_rule` finds planted traits, and how often it finds what is not there."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import stats

from shepherdabm.core.arrays import Array
from shepherdabm.core.tracks import Tracks
from shepherdabm.observation import RuleFit, fit_rule
from shepherdabm.recognition.rules import RULE_TRAITS


def score_planted(runs: Sequence[Tracks], factors: Array) -> dict[str, Array]:
    """Each trait's coverage and rank correlation, over runs of a flock with (N, 5) `factors`.

    The planted factors are not in the fit's units, so there are two truths. The long-run one is
    the unpooled fit to the other half of the runs together. The planted one is the factors,
    multiplied by the one slope for each trait that brings them nearest to that.
    """
    halves = [_column(fit_rule(runs[half::2]), "raw") for half in (1, 0)]
    long_run = np.array([halves[number % 2] for number in range(len(runs))])
    planted = factors - factors.mean(axis=0)
    slopes = (long_run * planted).sum(axis=1, keepdims=True) / (planted**2).sum(axis=0)
    fits = [fit_rule(run) for run in runs]
    found, low, high = (
        np.array([_column(fit, name) for fit in fits]) for name in ("difference", "low", "high")
    )
    shown = np.isfinite(found)
    ranks = [
        [
            stats.spearmanr(*pair, nan_policy="omit")[0]
            for pair in zip(run.T, planted.T, strict=True)
        ]
        for run in found
    ]
    return {
        "covers long run": ((low <= long_run) & (long_run <= high)).mean((0, 1), where=shown),
        "covers planted": ((low <= slopes * planted) & (slopes * planted <= high)).mean(
            (0, 1), where=shown
        ),
        "rank": np.mean(ranks, axis=0),
        "shown": shown.mean(axis=(0, 1)),
    }


def shows_differences(fit: RuleFit) -> bool:
    return bool(fit.flock["animals_differ"].any() or fit.differences["differs"].any())


def with_unrelated_dogs(runs: Sequence[Tracks]) -> list[Tracks]:
    """Each run with the next one's dog in place of its own."""
    others = [*runs[1:], runs[0]]
    return [replace(run, dog=other.dog) for run, other in zip(runs, others, strict=True)]


def dog_response(fit: RuleFit) -> tuple[float, bool]:
    """The flock's, and whether its interval leaves out 0."""
    row = fit.flock.iloc[RULE_TRAITS.index("dog_response")]
    return row["value"], bool(row["low"] > 0 or row["high"] < 0)


def error_ratios(seen: Sequence[Tracks], unseen: Sequence[Tracks]) -> Array:
    """The error of a fit to some recordings on others, which have no gaps, over the errors of
    keeping the last horizon's velocity and the latest step's."""
    fit, squares = fit_rule(seen), np.zeros(3)
    for tracks in unseen:
        span, xy = round(fit.horizon / tracks.dt), tracks.sheep
        now = np.arange(span, len(xy) - span)
        kept = (xy[now] + (xy[now] - xy[now - lag]) * span / lag for lag in (span, 1))
        guesses = (fit.predict(tracks)[now], *kept)
        squares += [((guess - xy[now + span]) ** 2).sum() for guess in guesses]
    return np.sqrt(squares[0] / squares[1:])


def _column(fit: RuleFit, name: str) -> Array:
    return fit.differences[name].to_numpy().reshape(-1, len(RULE_TRAITS))
