"""Whether a dog is herding at all, whatever its style.

Two things must hold. It is active: it makes for the sheep, or waits right beside them. And it
belongs with this flock: over many legs the sheep give way to it and the two turn together.
A dog that runs much further than its flock may show both by its `Escort` instead.
"""

from collections import deque
from math import inf, log
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array
from shepherdabm.core.kinds import APPROACHING, IDLE, UNSEEN
from shepherdabm.core.world import World
from shepherdabm.recognition.escort import Escort
from shepherdabm.recognition.legs import Leg, LegCutter

AT_WORK = -1  # collecting or driving: the classifier decides
RECENT = 4  # legs that show whether it is active
# Distances, in lengths of a leg.
HEADWAY = 0.5  # that an active dog makes in its recent legs
HALT = 0.1  # a dog that covers less in two legs has stopped
BESIDE = 4.0  # within which it may wait; Strömbom's dog halts at 3, or steps back from there
CLOSE = 2.0  # plus the flock's radius: beyond this it must line up ever more exactly
# The score for belonging. A leg in perfect line adds 1.
SURE = 2.5  # above this it belongs, and below minus this it does not
STRICTNESS = 1.1, 13.0  # the cost of being out of line when close, and more per log of distance
OWN_LINE = 0.75  # the dog's line counts for less than the sheep's, because a dog flanks
TOGETHER = 5.0  # the gain from a right-angled turn that dog and sheep both make
LEG_LIMITS, SCORE_LIMITS = (-8.0, 2.0), (-25.0, 55.0)  # so that no leg, and no past, is decisive
STAND_OFF = 0.8  # of its closest approach: a dog that never comes close is judged from there
FORGETTING = 1.01  # by which that closest approach recedes in each leg


class Conduct(NamedTuple):
    """What the recent legs show. Lengths are in the recording's unit."""

    verdict: int = UNSEEN  # a place in SITUATIONS or AT_WORK, if sheep are within reach
    closing: bool = False
    active: bool = False
    score: float = 0.0
    start: float = np.nan  # frames
    end: float = np.nan
    run: float = np.nan  # the length of the dog's legs
    target: float = np.nan  # the place in TARGETS of the one that it made most headway toward
    headway: float = np.nan
    closed: float = np.nan  # by how much the distance to that target shrank
    flight: float = np.nan  # how far the sheep near it moved away from it
    escorts: bool = False  # it is at work only because it keeps up with the flock
    escort_start: float = np.nan  # the frames that show this
    escort_end: float = np.nan
    retreat: float = np.nan  # how far the flock's centre went away from it in those
    lost: float = np.nan  # how much further from that centre it ended


class ConductReader:
    """Follows one run. It may be fed a frame at a time or many, with the same result."""

    def __init__(
        self, length: float, reach: float, goal: complex | None, world: World | None, alone: bool
    ) -> None:
        """`length` is that of a leg, and `reach` how far away a sheep may sense the dog."""
        self.length, self.reach = length, reach
        self._cutter = LegCutter(length, goal, world, alone)
        self._escort = Escort(length, reach)
        self._recent: deque[Leg] = deque(maxlen=RECENT)
        self._n_legs, self._closest = 0, inf
        self._latest = Conduct()

    def see(self, frames: list[int], sheep: Array, dog: Array) -> list[Conduct]:
        """As of each of these frames, all of which have a dog and some of (T, N) sheep."""
        legs = {leg.end: leg for leg in self._cutter.cut(frames, sheep, dog)}
        return [self._judge(legs[frame]) if frame in legs else self._latest for frame in frames]

    def _judge(self, leg: Leg) -> Conduct:
        score = _clip(self._latest.score + self._evidence(leg), SCORE_LIMITS)
        if leg.stalled:  # what went before is too long ago
            self._recent.clear()
        elif self._recent and abs(self._recent[-1].run) + abs(leg.run) < HALT * self.length:
            self._recent = deque([self._recent[-1]], RECENT)  # the dog has stopped since
        self._recent.append(leg)
        self._n_legs += 1

        recent = self._recent
        headways = [*map(sum, zip(*[each.headway for each in recent], strict=True))]
        headway = max(headways)
        target = [each >= headway - EPS for each in headways].index(True)
        run = closed = flight = 0.0
        for each in recent:
            run += abs(each.run)
            closed += each.closed[target]
            flight += each.flight.real

        # A quick dog steps back further, so it is allowed the length of its last leg too.
        beside = min(leg.gap_before, leg.gap) < BESIDE * self.length + abs(leg.run)
        waits = self._latest.active and beside
        active = waits or headway > HEADWAY * self.length
        closing = min(headway, closed) > max(HEADWAY * self.length, run / 2)
        belongs = active and score > SURE
        self._escort.see(leg, belongs)
        moves = run >= HALT * self.length
        keeps_up = moves and leg.gap < self.reach and self._escort.keeps_up
        escorts = not belongs and moves and self._escort.score > SURE
        if belongs or escorts:
            verdict = AT_WORK
        elif closing:
            verdict = APPROACHING
        elif (keeps_up and self._escort.score > -SURE) or (
            score > -SURE and (active or (run > EPS and self._n_legs <= RECENT))
        ):
            verdict = UNSEEN
        else:
            verdict = IDLE
        measures = recent[0].start, leg.end, run, target, headway, closed, flight
        start, end, retreat, lost = self._escort.lately
        escort = escorts, start, end, retreat.real, lost
        self._latest = Conduct(verdict, closing, active, score, *measures, *escort)
        return self._latest

    def _evidence(self, leg: Leg) -> float:
        """What a leg adds to the score. One in which the dog stands still adds nothing."""
        self._closest = min(self._closest * FORGETTING, leg.gap_before, leg.gap)
        if leg.detour:  # the way round a wall may lead away from the sheep
            return 0
        presses = max(leg.headway) / max(abs(leg.run), self.length)
        if leg.gap_before >= self.reach:  # no sheep can answer, but a run at them is a start
            return max(min(presses, 2 * SURE - self._latest.score), 0)

        flees = 1 if leg.blocked else _unit(leg.flight).real
        out_of_line = 1 - flees + OWN_LINE * (1 - presses)
        # From afar, any dog that happens to go the flock's way is roughly in line.
        close = max(CLOSE * self.length + leg.radius, STAND_OFF * self._closest)
        strictness = STRICTNESS[0] + STRICTNESS[1] * log(max(leg.gap / close, 1))
        last = self._recent[-1] if self._recent else leg
        together = _turn(last.run, leg.run) * _turn(last.drift, leg.drift)
        evidence = _clip(1 - strictness * out_of_line + TOGETHER * together, LEG_LIMITS)

        weight = min(abs(leg.run) / self.length, 1)
        if leg.gap < BESIDE * self.length:  # sheep that are pinned cannot give way
            weight *= not leg.blocked
            return evidence * weight * min(2 * abs(leg.flight) / self.length, 1)
        if leg.blocked:  # nothing shows that the sheep answer it
            evidence = min(evidence, 0)
        return weight * (LEG_LIMITS[0] if leg.unheeded else evidence)


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if abs(vector) > EPS else 0j


def _turn(before: complex, after: complex) -> float:
    """The sine of the turn from one move to the next."""
    return (_unit(before).conjugate() * _unit(after)).imag


def _clip(value: float, limits: tuple[float, float]) -> float:
    low, high = limits
    return low if value < low else high if value > high else value
