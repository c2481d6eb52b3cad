"""How a sheep moves: M1 to M6 and M11 to M14."""

import numpy as np

from shepherdabm.core.arrays import EPS, mean_and_variance
from shepherdabm.markers.windows import Values, Windows


def motion(windows: Windows, goal: complex | None) -> Values:
    first, last = windows.position[0], windows.position[-1]
    n_steps = windows.n_steps
    m: Values = {1: np.abs(last - first) / n_steps}
    if goal is not None:
        m[2] = (np.abs(first - goal) - np.abs(last - goal)) / n_steps
    m[3], m[4] = mean_and_variance(windows.step_length)

    resultant = windows.direction.sum(axis=0) / n_steps
    angle, length = np.arctan2(resultant.imag, resultant.real), np.abs(resultant)
    angle[angle < EPS - np.pi] = np.pi
    angle[length <= EPS] = np.nan
    m[5], m[6] = angle, np.maximum(1 - length, 0)

    m[11], m[12] = mean_and_variance(np.abs(windows.step[1:] - windows.step[:-1]))
    m[13] = m[11] * (n_steps - 1)
    m[14] = np.abs(windows.turn).sum(axis=0) / (n_steps - 1)
    return m
