"""What the steps leave open of a constant, and how the search gives up."""

from typing import NamedTuple

import numpy as np

ROUNDING = 0.001  # of a bound, by which rounded positions may shift it
FOUND_WITHIN = 0.03  # of the truth, wherever between the bounds that lies


class NoWorldError(Exception):
    """Its message is the cause, as a clause."""


class Bounds(NamedTuple):
    """A radius lies between these. One that nothing bounds is 0 below, or infinite above."""

    low: float
    high: float

    @property
    def value(self) -> float:
        """The roundest number between them. People choose round constants, and the one that they
        chose also explains the steps that were not sampled."""
        low = self.low or self.high / 2
        high = self.high if np.isfinite(self.high) else 2 * low
        middle = float(low + high) / 2
        first = -int(np.floor(np.log10(middle)))
        rounded = (round(middle, digits) for digits in range(first, first + 12))
        return next((each for each in rounded if low < each <= high), middle)

    def allow(self, value: float) -> bool:
        return (1 - ROUNDING) * self.low <= value <= (1 + ROUNDING) * self.high

    def pin(self, value: float) -> bool:
        """Whether the radius is known to be about this long."""
        return (1 - FOUND_WITHIN) * self.high <= value <= (1 + FOUND_WITHIN) * self.low

    def words(self, name: str) -> str:
        if self.pin(value := self.value):
            return f"a {name} of {value:.4g}"
        limits = [f"over {self.low:.4g}"] if self.low else []
        limits += [f"under {self.high:.4g}"] if np.isfinite(self.high) else []
        return f"a {name} known only to be {' and '.join(limits)} (taken as {value:.4g})"
