"""Each sheep's labels beside the truth. Several views show them, and they seldom change."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from shepherdabm.core.truth import Truth
from shepherdabm.observation import Moment


class Labels(NamedTuple):
    found: list[str]
    true: list[str] | None
    wrong: list[int]  # places of sheep
    attention: list[int]


class LabelKeeper:
    """Keeps one run's latest labels until another window is in view, or a change has acted."""

    def __init__(self) -> None:
        self._basis: tuple[int, float, int] | None = None

    def at(self, moment: Moment, truth: Truth | None) -> Labels:
        changes = truth.changes if truth else ()
        n_acted = bisect_left(changes, moment.frame, key=lambda change: change.step)
        if (basis := (moment.window, moment.eta, n_acted)) != self._basis:
            self._labels, self._basis = _labels(moment, truth), basis
        return self._labels


def _labels(moment: Moment, truth: Truth | None) -> Labels:
    found, attention = moment.kinds, np.flatnonzero(moment.attention).tolist()
    if truth is None:
        return Labels(found, None, [], attention)
    wrong = truth.mislabelled(found, moment.frame, moment.analysis.recogniser.kinds)
    return Labels(found, truth.kinds_at(moment.frame).tolist(), wrong.tolist(), attention)
