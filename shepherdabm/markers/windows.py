"""What the marker families share: headings and partners, for many windows at once.

A *body* is a sheep, the flock's centre or a dog, in one window and in that order. B windows of N
sheep and D dogs have S = B (N + 1 + D) bodies. Every series is (time, S), and every family returns
(S,) values by marker number, so one array operation serves all sheep of all windows.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from shepherdabm.core.arrays import EPS, Array, divide, to_xy, wrap

N_PARTNERS = 20
TREE_FROM = 400  # sheep; in a smaller flock it is quicker to measure every pair

Values = dict[int, Array]


class Windows:
    """Windows of `length` frames from each of `starts`, in (T, N) and (T, D) points with none
    missing. There may be no dogs."""

    def __init__(self, sheep: Array, dogs: Array, starts: Array, length: int) -> None:
        self.n_windows, self.n_sheep = len(starts), sheep.shape[1]
        self.n_steps = length - 1  # L
        self.lag_limit = max(1, length // 5)  # K
        self.n_dogs, self.width = dogs.shape[1], self.n_sheep + 1 + dogs.shape[1]
        self.frame_index = starts + np.arange(length)[:, None]  # (W, B)

        flock = sheep.take(self.frame_index, axis=0)
        bodies = flock, flock.sum(axis=2, keepdims=True) / self.n_sheep, dogs[self.frame_index]
        self.position = np.concatenate(bodies, axis=2).reshape(length, -1)  # (W, S)
        self.size = self.position.shape[1]
        self.bodies = np.arange(self.size)
        self.window_of, self.place = np.divmod(self.bodies, self.width)
        self.step = self.position[1:] - self.position[:-1]  # (L, S)
        self.step_length = np.abs(self.step)

        # A step of zero length takes the last real step's heading, or else the first one's.
        real = self.step_length > EPS
        self.moves = real.any(axis=0)
        self.is_moving_sheep = self.moves & (self.place < self.n_sheep)
        self.moving_sheep = np.flatnonzero(self.is_moving_sheep)
        source = np.where(real, np.arange(self.n_steps)[:, None], real.argmax(axis=0))
        source = np.maximum.accumulate(source) * self.size + self.bodies
        held = self.step.take(source)
        self.direction = held / np.maximum(self.step_length.take(source), EPS)
        self.heading = np.arctan2(held.imag, held.real)  # (L, S)
        self.turn = wrap(self.heading[1:] - self.heading[:-1])  # (L - 1, S)

        self.pairs = self._partners()  # (2, P), each pair once
        self.moving_pairs = self.pairs.compress(self.moves[self.pairs].all(axis=0), axis=1)
        self.centre = self.bodies - self.place + self.n_sheep  # (S,) that of each body's window
        self.nearest_dog = self._nearest_dogs()  # (S,) from 0 to D - 1

    def cut(self, per_frame: Array) -> Array:
        """(T, N + 1 + D) values for each frame as (W, S) series."""
        return per_frame[self.frame_index].reshape(len(self.frame_index), -1)

    def over_partners(self, values: Array, counted: Array | None = None) -> tuple[Array, Array]:
        """Each sheep's mean and variance, (Q, S), of Q measures over its moving partners.

        `values` is (Q, 2, P), as each end of a moving pair sees it, and `counted` is (2, P).
        """
        owner, values = self.moving_pairs.ravel(), values.reshape(len(values), -1)
        if counted is not None:
            owner, values = owner[counted.ravel()], values.compress(counted.ravel(), axis=1)
        share = divide(1.0, np.bincount(owner, minlength=self.size))
        cell = (owner + self.size * np.arange(len(values))[:, None]).ravel()

        def average(terms: Array) -> Array:
            return np.bincount(cell, terms, len(values) * self.size).reshape(-1, self.size) * share

        mean = average(values.ravel())
        return mean, average(np.square(values.ravel() - mean.take(cell)))

    def _nearest_dogs(self) -> Array:
        """By mean distance over the window, ties going by index."""
        if self.n_dogs < 2:
            return np.zeros(self.size, int)
        paths = (self.position.take(self.centre + 1 + dog, axis=1) for dog in range(self.n_dogs))
        distance = np.array([np.abs(self.position - path).mean(axis=0) for path in paths])
        return (distance <= distance.min(axis=0) + EPS).argmax(axis=0)

    def _partners(self) -> Array:
        first_body = self.bodies[:: self.width]
        if self.n_sheep <= N_PARTNERS + 1:
            return (_all_pairs(self.n_sheep)[:, None] + first_body[:, None]).reshape(2, -1)
        homes = self.position.mean(axis=0)
        return np.hstack([_near_pairs(homes[at : at + self.n_sheep]) + at for at in first_body])


@lru_cache
def _all_pairs(n_sheep: int) -> Array:
    return np.array(np.triu_indices(n_sheep, 1))


def _near_pairs(homes: Array) -> Array:
    """(2, P) pairs in which either sheep is among the other's nearest, ties going by index."""
    n_sheep, xy = len(homes), to_xy(homes)
    if n_sheep < TREE_FROM:
        distance = cdist(xy, xy)
        last = np.partition(distance, N_PARTNERS)[:, N_PARTNERS]
        near = distance <= last[:, None] + EPS
        for sheep in np.flatnonzero(
            near.view(np.uint8).sum(axis=1, dtype=np.int16) > N_PARTNERS + 1
        ):
            near[sheep] = False
            near[sheep, _break_tie(homes, sheep, last[sheep])] = True
        codes = np.flatnonzero(np.triu(near | near.T, 1))
    else:
        # Each finds itself, its partners and one more, which shows whether the last place ties.
        distance, nearest = KDTree(xy).query(xy, N_PARTNERS + 2)
        for sheep in np.flatnonzero(distance[:, -1] - distance[:, -2] <= EPS):
            nearest[sheep, :-1] = _break_tie(homes, sheep, distance[sheep, -2])
        own, other = np.arange(n_sheep)[:, None], nearest[:, :-1]
        codes = np.sort((np.minimum(own, other) * n_sheep + np.maximum(own, other))[own != other])
        codes = codes[np.diff(codes, prepend=-1) > 0]
    return np.array(np.divmod(codes, n_sheep))


def _break_tie(homes: Array, sheep: Any, last: float) -> Array:
    """A sheep and its partners, where several are at the `last` one's distance."""
    beyond = np.abs(homes - homes[sheep]) - last
    beyond[sheep] = -np.inf
    in_line = np.flatnonzero(beyond < -EPS), np.flatnonzero(np.abs(beyond) <= EPS)
    return np.concatenate(in_line)[: N_PARTNERS + 1]
