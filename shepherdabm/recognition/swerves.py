"""Swerves: the part of each turn that an animal's own past does not predict.

Two animals that each hold a course match at every lag, and so their headings cannot be tested as
if each frame were new evidence. Their swerves can.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from shepherdabm.core.arrays import EPS, Array, divide
from shepherdabm.markers.leading import Paths

ORDER = 10  # past turns from which the next is predicted
STEPS_PER_TERM = 10  # a short track gets a lower order
LARGEST = 3  # standard deviations, so that no few swerves outweigh the rest
ROUNDING = 1e-6  # radians


def swerves(paths: Paths) -> Array:
    """(N, T - 2) swerves, left positive, scaled to each animal's usual size.

    They are zero where an animal stands or is missing.
    """
    found = np.zeros((len(paths), max(len(paths[0]) - 2, 0)), np.float32)
    for swerve, path in zip(found, paths, strict=True):
        step = np.diff(path)
        moves = np.flatnonzero(np.abs(step) > EPS)
        if len(moves) > STEPS_PER_TERM:
            swerve[moves[1:] - 1] = _unpredicted(_turns(step[moves]))
    return found


def _turns(steps: Array) -> Array:
    """The sine of each turn. It fades for short steps, whose direction is mostly noise."""
    length = np.abs(steps)
    heading = steps / np.maximum(length, np.quantile(length, 0.75))
    return (heading[:-1].conj() * heading[1:]).imag


def _unpredicted(turns: Array) -> Array:
    """The residuals of an autoregression, standardised and clipped."""
    order = min(ORDER, len(turns) // STEPS_PER_TERM)
    past = sliding_window_view(turns[:-1], order)
    terms = np.column_stack([past, np.ones(len(past))])
    rest = turns[order:] - terms @ np.linalg.lstsq(terms, turns[order:])[0]
    size = rest.std()
    scaled = divide(rest, size * (size > ROUNDING), otherwise=0).clip(-LARGEST, LARGEST)
    return np.concatenate([np.zeros(order), scaled - scaled.mean()])
