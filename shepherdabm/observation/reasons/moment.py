"""What a reason is asked about."""

from typing import NamedTuple

from shepherdabm.observation.analysis import Analysis


class Moment(NamedTuple):
    analysis: Analysis
    frame: int
    eta: float
    sheep: int  # its place in the tracks

    @property
    def window(self) -> int:
        """The latest whole window, or -1."""
        return self.analysis.settings.window_at(self.frame)
