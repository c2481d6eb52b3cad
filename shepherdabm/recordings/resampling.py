"""Tracks at another sampling rate."""

from dataclasses import replace

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.tracks import Tracks
from shepherdabm.recordings.clock import MAX_POSITIONS

NEAR = 0.01  # of a frame: a time this close to one is that frame's


def resampled(tracks: Tracks, dt: float) -> Tracks:
    """With frames `dt` apart. One that falls between two is interpolated, or missing if either is."""
    ratio = dt / tracks.dt
    n_frames = int((tracks.n_frames - 1 + NEAR) / ratio) + 1
    if n_frames * tracks.n_sheep > max(MAX_POSITIONS, tracks.n_frames * tracks.n_sheep):
        raise InputError(f"frames {dt:g} apart would be {n_frames:,}, which is too many")
    places = ratio * np.arange(n_frames)
    places = np.where(np.abs(places - np.rint(places)) <= NEAR, np.rint(places), places)
    places = places.clip(max=tracks.n_frames - 1)
    before, after = np.floor(places).astype(int), np.ceil(places).astype(int)

    def between(xy: Array) -> Array:
        return xy[before] + (places - before)[:, None, None] * (xy[after] - xy[before])

    return replace(tracks.with_positions(between), dt=dt)
