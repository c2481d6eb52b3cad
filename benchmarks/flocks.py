"""Recordings that are made without the model."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from shepherdabm import Tracks


def drive(seed, n_frames, n_sheep):
    """A flock that wanders at 10 Hz, with a dog behind it."""
    rng = np.random.default_rng(seed)
    turns = lfilter([1], [1, -0.95], rng.normal(0, 0.1, (n_frames, 1)), axis=0)
    centre = np.cumsum(0.1 * np.exp(1j * turns), axis=0)
    sway = lfilter([1], [1, -1.89, 0.891], rng.normal(0, 0.005, (n_frames, n_sheep + 1, 2)), axis=0)
    places = np.append(rng.normal(0, (n_sheep / 14) ** 0.5, (n_sheep, 2)), [[-5, 0]], axis=0)
    xy = (np.stack([centre.real, centre.imag], axis=-1) + places + sway).round(3)
    return Tracks(xy[:, :-1], xy[:, -1], dt=0.1)


def long_table(tracks):
    """A row for each time and animal."""
    xy = np.concatenate([tracks.sheep, tracks.dogs], axis=1).reshape(-1, 2)
    frame, animal = np.divmod(np.arange(len(xy)), tracks.n_sheep + 1)
    ids = np.array([*(f"ewe{number}" for number in tracks.ids), "dog"])[animal]
    return pd.DataFrame({"time": frame / 10, "id": ids, "x": xy[:, 0], "y": xy[:, 1]})
