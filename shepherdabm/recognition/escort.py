"""Whether a dog keeps up with a flock that goes straight away from it.

A dog that holds station, weaves or circles runs much further than the flock, so its own legs say
little. Here legs are joined into stretches, which the flock's progress measures out.
"""

from cmath import phase
from collections import deque
from typing import NamedTuple

from shepherdabm.recognition.legs import Leg

STRETCH = 2.0  # lengths of a leg that the flock's centre goes
MOST_LEGS = 30  # after which a stretch ends, because the flock is getting nowhere
RECENT = 4  # stretches that show whether the dog keeps up
KEEPS_UP = 0.5  # of the flock's way: it falls back by less
IN_LINE = 0.25  # radians off straight away from the dog, at which a stretch adds nothing
WORST = -2.0  # that a stretch adds; the best is 1
FALLS_BACK = -1.0  # is less bad, because a dog may choose to stand further off
LIMITS = -4.0, 10.0  # of the score
CREDIT = 2.0  # its least while the dog is plainly at work, as on a flock too scattered to line up


class Stretch(NamedTuple):
    start: float  # frames
    end: float
    retreat: complex  # of the flock's centre, turned so that straight away from the dog is 1
    lost: float  # how much further from that centre the dog ended


class Escort:
    """Follows the legs of one dog."""

    def __init__(self, length: float, reach: float) -> None:
        """`length` is that of a leg, and `reach` how far away a sheep may sense the dog."""
        self.length, self.reach = length, reach
        self.score = 0.0
        self.lately = Stretch(0, 0, 0j, 0.0)  # the recent stretches, as one
        self._legs: list[Leg] = []
        self._recent: deque[Stretch] = deque(maxlen=RECENT)

    @property
    def keeps_up(self) -> bool:
        return max(self.lately.lost, 0) < KEEPS_UP * self.lately.retreat.real

    def see(self, leg: Leg, belongs: bool) -> None:
        """`belongs` says that the legs themselves show a dog at work."""
        if leg.gap >= self.reach:
            return
        legs = self._legs
        legs.append(leg)
        retreat = sum(leg.retreat for leg in legs)
        if abs(retreat) < STRETCH * self.length and len(legs) < MOST_LEGS:
            return
        lost = -sum(leg.closed[0] for leg in legs)
        self._recent.append(Stretch(legs[0].start, leg.end, retreat, lost))
        starts, _, retreats, losses = zip(*self._recent, strict=True)
        self.lately = Stretch(starts[0], leg.end, sum(retreats), sum(losses))
        least = CREDIT if belongs else LIMITS[0]
        self.score = min(max(self.score + self._evidence(retreat), least), LIMITS[1])
        self._legs = []

    def _evidence(self, retreat: complex) -> float:
        """What the stretch that has just ended adds to the score."""
        if any(leg.unheeded for leg in self._legs):
            return WORST
        if not self.keeps_up:
            return FALLS_BACK
        gets_on = abs(retreat) >= STRETCH * self.length
        in_line = 1 - (phase(retreat) / IN_LINE) ** 2 if gets_on else WORST
        hindered = any(leg.blocked or leg.detour for leg in self._legs)
        return max(in_line, 0 if hindered else WORST)
