"""The observer's settings, the same for a model and for `observe`."""

from dataclasses import dataclass, replace
from math import floor
from typing import Any, Self

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.checks import Choice, InputError, Options, Range, option
from shepherdabm.core.durations import FramesOrTime
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import LENGTH

ETA = Range(0, 1, above=True)
WINDOW = FramesOrTime(6, 1000, whole=True)
MAX_WINDOW_POSITIONS = 1_000_000
MAX_BYTES = 4 * 10**9  # of one run's positions and findings
POSITION_BYTES, FINDINGS_BYTES = 17, 530  # for each animal in a frame, and each sheep in a window


@dataclass(frozen=True, kw_only=True)
class Settings(Options):
    """How the observer watches. A window that is a time needs `in_frames` before it is used."""

    window: Any = option(20, "frames in a window, or for a recording a time such as 2s", WINDOW)
    overlap: float = option(0.75, "share of a window that the next one repeats", Range(0, 0.999))
    eta: float = option(0.5, "share of the interaction that the attention points hold, η", ETA)
    estimator: str = option("binned", "how information is estimated", Choice(("binned", "kraskov")))
    body_radius: float = option(
        2.0, "distance within which a sheep blocks or crowds another", LENGTH
    )
    recogniser: Any = option(None, "a file from `shepherdabm train` (default: the built-in one)")
    markers: Any = option(None, "markers of your own: functions of a window")

    def in_frames(self, tracks: Tracks | None) -> Self:
        """With the window in the frames of some tracks or, for None, of a simulated run."""
        if isinstance(self.window, int):
            return self
        return replace(self, window=WINDOW.in_frames("window", self.window, tracks))

    @property
    def stride(self) -> int:
        """Frames from one window to the next."""
        return max(1, floor(self.window * (1 - self.overlap) + 0.5 + EPS))

    def n_windows(self, n_frames: int) -> int:
        """How many whole windows lie in so many frames."""
        return max(0, (n_frames - self.window) // self.stride + 1)

    def window_at(self, frame: int) -> int:
        """The latest window that is whole at a frame, or -1."""
        return self.n_windows(frame + 1) - 1

    def window_ends(self, n_frames: int) -> Array:
        """The last frame of each of them."""
        return np.arange(self.window - 1, n_frames, self.stride)

    def check_flock(self, n_sheep: int) -> None:
        """Refuse a window that would not fit in memory."""
        if n_sheep * self.window > MAX_WINDOW_POSITIONS:
            longest = MAX_WINDOW_POSITIONS // n_sheep
            raise InputError(
                f"window must be at most {longest} for {n_sheep:,} sheep, not {self.window}"
            )

    def check_frames(self, n_sheep: int, n_frames: int) -> None:
        """Refuse tracks whose findings would not fit in memory."""
        if n_frames > (most := self.most_frames(n_sheep)):
            raise InputError(
                f"the findings on {n_frames:,} frames of {n_sheep:,} sheep would not fit in "
                f"{MAX_BYTES // 10**9} GB; give a smaller overlap, or at most {most:,} frames"
            )

    def most_frames(self, n_sheep: int, observed: bool = True) -> int:
        """How many frames of a flock fit in MAX_BYTES."""
        n_own = len(self.markers) if isinstance(self.markers, tuple) else 0
        findings = (FINDINGS_BYTES + 8 * n_own) * n_sheep / self.stride + 200 if observed else 0
        return int(MAX_BYTES / (POSITION_BYTES * (n_sheep + 2) + findings))
