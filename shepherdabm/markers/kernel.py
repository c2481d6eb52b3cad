"""All 42 markers, for one window or for many in a pass."""

from typing import Any

import numpy as np

from shepherdabm.core.arrays import Array, chunks, stretches
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers.complexity import complexity
from shepherdabm.markers.distances import distances
from shepherdabm.markers.exposure import Exposures
from shepherdabm.markers.flow import flow
from shepherdabm.markers.motion import motion
from shepherdabm.markers.similarity import similarity
from shepherdabm.markers.table import MARKERS
from shepherdabm.markers.transfer import transfer
from shepherdabm.markers.windows import Windows

POSITIONS_PER_PASS = 48_000  # enough to spread NumPy's overhead, and few enough to stay in cache
POSITIONS_SHARED = 300_000  # in the windows that share the work on their frames
TIME_POWERS = np.array([marker.time_power for marker in MARKERS])
NEEDS_MOTION = np.isin([marker.number for marker in MARKERS], [5, 6, 14, 15, 16, *range(21, 43)])


def window_markers(
    sheep: Any,
    dog: Any = None,
    goal: Any = None,
    dt: float = 1.0,
    *,
    estimator: str = "binned",
    body_radius: float = 2.0,
) -> Array:
    """The 42 markers of one window.

    Args:
        sheep: (W, N, 2) positions, with W at least 6. A sheep with a NaN is absent.
        dog: (W, 2) positions, or (W, D, 2) for several dogs. A dog with a NaN is not there.
        goal: (x, y).
        dt: Time from one frame to the next.
        estimator: "binned" or "kraskov", for information transfer and storage.
        body_radius: Distance within which a sheep blocks a line of sight or crowds another.

    Returns:
        (N, 42) values, M1 first. What is undefined is NaN.
    """
    tracks = Tracks(sheep, dog, goal, dt)
    settings = Settings(window=tracks.n_frames, estimator=estimator, body_radius=body_radius)
    settings.check_flock(tracks.n_sheep)
    return in_time_units(sliding_markers(*tracks.points(), settings)[0], tracks.dt)


def in_time_units(markers: Array, dt: float) -> Array:
    """Turn (..., 42) markers whose unit of time is one frame into those of frames `dt` apart."""
    return markers / dt**TIME_POWERS


def sliding_markers(
    sheep: Array, dogs: Array, goal: complex | None, settings: Settings, which: Array | None = None
) -> Array:
    """(B, N, 42) markers of whole windows of (T, N) and (T, D) points, in frames as time.

    `which` gives the windows' numbers in rising order, and by default all.
    """
    length, n_sheep = settings.window, sheep.shape[1]
    which = np.arange(settings.n_windows(len(sheep))) if which is None else which
    markers = np.full((len(which), n_sheep, len(MARKERS)), np.nan)
    for batch in chunks(len(which), POSITIONS_SHARED // (n_sheep * length)):
        frames = which[batch, None] * settings.stride + np.arange(length)  # (B, W)
        used = np.unique(frames)
        missing = np.isnan(np.hstack([sheep[used], dogs[used]]))
        absent = missing[used.searchsorted(frames.T)].any(axis=0)
        # Windows that lack the same animals go through together, without those animals.
        for some in stretches(absent):
            present, dogs_there = ~absent[some.start, :n_sheep], ~absent[some.start, n_sheep:]
            if present.any():
                used = np.unique(frames[some])
                points = sheep[used][:, present], dogs[used][:, dogs_there]
                starts = used.searchsorted(frames[some, 0])
                markers[batch][some, present] = _markers(*points, starts, goal, settings)
    return markers


def _markers(
    sheep: Array, dogs: Array, starts: Array, goal: complex | None, settings: Settings
) -> Array:
    n_sheep, exposures = sheep.shape[1], Exposures(sheep, dogs, settings.body_radius)
    markers = np.empty((len(starts), n_sheep, len(MARKERS)))
    for some in chunks(len(starts), POSITIONS_PER_PASS // (n_sheep * settings.window)):
        windows = Windows(sheep, dogs, starts[some], settings.window)
        found = motion(windows, goal) | distances(windows) | exposures.over(windows)
        if len(windows.moving_sheep):
            found |= similarity(windows) | flow(windows) | complexity(windows)
            found |= transfer(windows, settings.estimator)
        undefined = np.full(windows.size, np.nan)
        values = np.array([found.get(marker.number, undefined) for marker in MARKERS]).T
        values[np.ix_(~windows.moves, NEEDS_MOTION)] = np.nan
        markers[some] = values.reshape(windows.n_windows, -1, len(MARKERS))[:, :n_sheep]
    return markers
