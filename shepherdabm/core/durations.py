"""A window's length, in frames or as a time such as "2 s"."""

import re
from dataclasses import dataclass
from math import floor
from typing import Any

from shepherdabm.core.arrays import EPS
from shepherdabm.core.checks import InputError, Range
from shepherdabm.core.reading import SECONDS
from shepherdabm.core.tracks import Tracks

UNITS = SECONDS | {"sec": 1, "second": 1, "seconds": 1, "minute": 60, "minutes": 60}
_TIME = re.compile(r"\s*(\d{1,12}(?:\.\d{0,20})?|\.\d{1,20})\s*([a-z]+)\s*")


def read_seconds(text: Any) -> float | None:
    """Such as 0.5 for "500 ms", and None for what is no time."""
    time = _TIME.fullmatch(text.lower()) if isinstance(text, str) else None
    return float(time[1]) * UNITS[time[2]] if time and time[2] in UNITS else None


@dataclass(frozen=True)
class FramesOrTime(Range):
    """A number of frames, or a time, which stays text until there are tracks to count it in."""

    def __str__(self) -> str:
        return f"{super().__str__()}, or a time such as '2 s'"

    def check(self, name: str, value: Any) -> Any:
        return value.strip() if read_seconds(value) else super().check(name, value)

    def in_frames(self, name: str, value: Any, tracks: Tracks | None) -> int:
        """The nearest whole number of frames. None stands for a simulated run."""
        seconds = read_seconds(value := self.check(name, value))
        if seconds is None:
            return int(value)
        if tracks is None or (tracks.world and tracks.units.time == "step"):
            raise InputError(
                f"{name} cannot be {value}: a simulated run has steps and no seconds; "
                "give a number of frames"
            )
        if tracks.time_unit not in UNITS:
            raise InputError(
                f"{name} cannot be {value}: these tracks are not timed in seconds; give a number "
                "of frames, or say how they are timed with fps (--fps) or time_unit (--time-unit)"
            )
        dt = tracks.dt * UNITS[tracks.time_unit]
        frames = floor(seconds / dt + 0.5 + EPS)
        if not self.low <= frames <= self.high:
            raise InputError(
                f"a {name} of {value} is {frames:,} of these frames, which are {dt:.6g} s apart; "
                f"it needs {self.low:,} to {self.high:,}, which is {self.low * dt:.6g} s to "
                f"{self.high * dt:.6g} s"
            )
        return frames
