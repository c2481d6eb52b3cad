"""The situation in each frame, read from what the dog does.

`conduct` says whether the dog is herding at all. If it is, the observer works out where a dog
would run to collect and where to drive, and a classifier compares the dog's last steps with both.
It is never told how far a sheep must stray: it learns that, for each dog, from the steps that
leave no doubt. A dog that often runs for neither point has another style, and is collecting
while the flock has a stray.
"""

from itertools import accumulate
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array, carry_forward
from shepherdabm.core.geometry import Ground
from shepherdabm.core.kinds import APPROACHING, COLLECTING, DRIVING, FINISHED, IDLE, UNSEEN
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import World
from shepherdabm.dynamics.forces import collecting_point, driving_point
from shepherdabm.recognition.conduct import AT_WORK, BESIDE, CONDUCT, Conduct, ConductReader
from shepherdabm.recognition.network import Classifier

TIGHT = 0.85  # of r_a sqrt(m): a flock within this of its centre has no stray
GATHERED = 0.25  # of r_s: a flock whose spread is less shows the scale of the tracks
LEG_RANGE = 1.4, 1.8  # of that spread
ODD = 0.7  # radians off both of Strömbom's aims, which is more than his dog's noise explains
OWN_STYLE = 0.05  # a dog with a greater share of such steps is not his
STYLE_MEMORY = 200  # steps
CUES = (  # of a step, in the order in which `_read` measures them
    *(f"run against {way}" for way in ("collecting", "driving", "backing", "centre", "drift")),
    *(f"centre against {way}" for way in ("drift", "goal", "stray")),
    *(f"stray over {length}" for length in ("distance", "spread", "packing")),
    *("nearest", "purposeful", "unfenced", "leaning"),
)
CLEAR = 0.5  # radians by which a step must favour one aim to show the dog's mind
# What it showed is kept twice: coarsely for a short time, and finely for long.
FADE = np.array([1e-3, 1e-3, 3e-5, 3e-5])  # log distance a frame
SHARPNESS = np.array([5, 5, 30, 30])
SIDE = np.array([1, -1, 1, -1])  # driving shows how far a sheep may stray, collecting how far not
MEMORY = 24  # frames
# What the classifier sees of the cues: the last four frames, and means over 8 and 24.
LAGS = np.arange(MEMORY)[::-1]
SUMMARIES = np.array([*(lag == LAGS for lag in range(4)), (LAGS < 8) / 8, (LAGS < 24) / 24])
SPANS = ("now", "1 ago", "2 ago", "3 ago", "over 8", "over 24")
FEATURE_NAMES = [  # new ones go last: files of format 1 count on this order
    *("has goal", "has world", "lately left", "lately fetched", "ever left", "ever fetched"),
    *(f"{cue} {span}" for span in SPANS for cue in CUES),
]


class Seen(NamedTuple):
    """T frames, as far as they can be read without the classifier."""

    plain: Array  # (T,) the situation where it is plain, and otherwise AT_WORK
    features: Array  # (T, F)
    conduct: Array  # (T, C) in the order of CONDUCT, and NaN where no dog is seen
    free: Array  # (T, N) sheep that are present and still in play


class SituationReader:
    """Follows one run. It may be fed a frame at a time or many, with the same result."""

    def __init__(self, tracks: Tracks, scale: float) -> None:
        """With no world, lengths are those of the default one, with `scale` for its r_a."""
        n_sheep, goal, world = tracks.n_sheep, tracks.points()[2], tracks.world
        self.goal, self.world = goal, world
        reach = World.sensing_radius * scale / World.separation_radius
        self.spacing = world.separation_radius if world else scale
        self.reach = world.sensing_radius if world else reach
        self.ground = world.ground if world else Ground()
        self.alone = tracks.n_dogs <= 1
        self.flock_radius = self.spacing * n_sheep ** (2 / 3)
        self._oddness = 2 * OWN_STYLE  # any dog may run straight at first
        self._conduct: ConductReader | None = None
        self._n_frames = 0
        self._out = np.zeros(n_sheep, bool)
        self._cues = np.zeros((MEMORY - 1, len(CUES)))
        self._habits = np.full((1, len(FADE)), -np.inf)

    def see(self, sheep: Array, dog: Array) -> Seen:
        """Take in T new frames. The (T + 1, N) and (T + 1,) points start with the frame before."""
        out = np.concatenate([self._out[None], self._out_of_play(sheep, dog)])
        self._out = out[-1]
        free = ~(out | np.isnan(sheep))
        if self.world is None:  # a flock that has all come to rest is still the dog's flock
            free |= ~free.any(axis=1, keepdims=True) & ~np.isnan(sheep)

        in_view = free.any(axis=1) & ~np.isnan(dog)
        watched = in_view[:-1] & in_view[1:]
        cues = np.zeros((len(watched), len(CUES)))
        strayed, leaning = np.zeros((2, len(watched)))
        plain = np.full(len(watched), UNSEEN, np.int8)
        before, after = np.flatnonzero(watched), np.flatnonzero(watched) + 1
        flock = np.where(free[before], sheep[before] - dog[before, None], np.inf)
        cues[before], nearest, strayed[before], leaning[before], outermost, odd = self._read(
            flock, sheep[after] - sheep[before], dog[before], dog[after] - dog[before]
        )
        # Without goal and world, a dog that weaves behind a tight flock can look as if it collects.
        packed = self.spacing * np.sqrt(free[before].sum(axis=1))
        no_stray = (strayed[before] < np.log(TIGHT * packed)) & (
            self.goal is None or self.world is None
        )
        by_flock = np.where(outermost > self.flock_radius, COLLECTING, DRIVING)
        work = np.where(self._has_own_style(odd), by_flock, np.where(no_stray, DRIVING, AT_WORK))
        worked, within_reach = free, nearest < self.reach
        if self.world is None:  # sheep that stay put right beside the dog may be pinned
            beside = np.abs(sheep - dog[:, None]) < BESIDE * self.spacing
            worked, within_reach = free | beside, within_reach | beside[before].any(axis=1)
        conduct = self._follow(np.where(worked, sheep, np.nan), dog, np.flatnonzero(in_view))
        plain[before] = _plain(Conduct._make(conduct[before].T), within_reach, work)
        plain[self._finished(sheep[1:], out[1:])] = FINISHED

        cues = np.concatenate([self._cues, cues])
        self._cues = cues[1 - MEMORY :]
        recent = cues[np.arange(len(plain))[:, None] + np.arange(MEMORY)]  # (T, MEMORY, cues)
        features = np.empty((len(plain), len(FEATURE_NAMES)))
        features[:, 2 + len(FADE) :] = (SUMMARIES @ recent).reshape(len(plain), -1)
        features[:, :2] = self.goal is not None, self.world is not None
        features[:, 2 : 2 + len(FADE)] = self._against_habit(strayed, leaning)
        return Seen(plain, features, conduct, free[1:])

    def _follow(self, sheep: Array, dog: Array, in_view: Array) -> Array:
        """(T, C) the dog's conduct as of each new frame."""
        conduct = np.full((len(dog), len(CONDUCT)), np.nan)
        if len(in_view):
            if self._conduct is None:
                length = self._leg_length(sheep[in_view[0]])
                self._conduct = ConductReader(length, self.reach, self.goal, self.world, self.alone)
            frames = self._n_frames - 1 + in_view
            conduct[in_view] = self._conduct.see(frames, sheep[in_view], dog[in_view])
        self._n_frames += len(dog) - 1
        return conduct[1:]

    def _has_own_style(self, odd: Array) -> Array:
        """As of each step, given which were odd, and NaN for those that show nothing."""
        counted = ~np.isnan(odd)
        shares = [*accumulate(odd[counted].tolist(), _fade, initial=self._oddness)]
        self._oddness = shares[-1]
        return np.array(shares)[counted.cumsum()] > OWN_STYLE

    def _leg_length(self, flock: Array) -> float:
        """r_a. With no world that is a guess, which the first sight of a gathered flock corrects."""
        spread = float(np.nanmean(np.abs(flock - np.nanmean(flock))))
        if self.world is not None or not EPS < spread < GATHERED * self.reach:
            return self.spacing
        return min(max(self.spacing, LEG_RANGE[0] * spread), LEG_RANGE[1] * spread)

    def _out_of_play(self, sheep: Array, dog: Array) -> Array:
        """Sheep that have been in the pen or, with no world, that stay put as the dog comes near."""
        if self.world is not None:
            return np.logical_or.accumulate(self.world.in_pen(sheep[1:])) | self._out
        step = np.abs(sheep[1:] - sheep[:-1])
        ignores = (step <= EPS) & (np.abs(sheep[:-1] - dog[:-1, None]) < self.reach)
        return carry_forward(ignores, ignores | (step > EPS), self._out)

    def _against_habit(self, strayed: Array, leaning: Array) -> Array:
        """How far the stray is past the furthest that this dog has plainly left alone, and short
        of the nearest that it has plainly fetched."""
        signed = strayed[:, None] * SIDE
        shown = np.where(leaning[:, None] * -SIDE > CLEAR, signed, -np.inf)
        faded = FADE * np.arange(len(shown) + 1)[:, None]
        habits = np.maximum.accumulate(np.concatenate([self._habits, shown]) + faded) - faded
        self._habits = habits[-1:]
        return np.tanh(SHARPNESS * (signed - habits[:-1]))

    def _finished(self, sheep: Array, out: Array) -> Array:
        if self.world is not None and self.world.pen is not None:
            return np.logical_and.reduce(out, axis=1)
        if self.goal is None:
            return np.zeros(len(sheep), bool)
        present = ~np.isnan(sheep)
        count = present.sum(axis=1)
        packed = self.spacing * np.sqrt(count)
        radius = packed if self.world is None else self.world.goal_radius or packed
        total = np.where(present, sheep - self.goal, 0).sum(axis=1)
        return (np.abs(total) <= radius * count) & (count > 0)

    def _read(self, flock: Array, steps: Array, dog: Array, run: Array) -> tuple[Array, ...]:
        """For each step: its cues, the dog's distance to the nearest sheep, the log distance of the
        stray from the centre, the angle by which the step favours collecting, the stray's plain
        distance, and whether the step is odd for Strömbom's dog.

        `flock` is measured from the dog, and infinite for sheep that are out of play.
        """
        frames, free = np.arange(len(flock)), np.isfinite(flock)
        nearest = flock[frames, np.abs(flock).argmin(axis=1)]
        count = free.sum(axis=1)
        flock = np.where(free, flock, 0)
        centre = flock.sum(axis=1) / count
        outward = np.abs(flock - centre[:, None]) * free
        stray = flock[frames, np.where(free, outward, -1).argmax(axis=1)]
        drift = np.where(free & ~np.isnan(steps), steps, 0).sum(axis=1)

        collect = collecting_point(centre, stray, self.spacing)
        goal = drive = centre  # for want of a goal
        if self.goal is not None:
            drive = driving_point(centre + dog, self.goal, count, self.spacing, self.ground) - dog
            goal = 2 * centre - drive  # somewhere along the flock's way
        # Angles between the dog's step and each thing that it might be running to or from...
        starts = np.array([run, run, run, run, run, centre, centre, centre])
        ends = np.array(
            [collect, drive, -nearest, centre, drift, drift, goal - centre, centre - stray]
        )
        turn = starts.conj() * ends
        # ...on a scale that is finest near zero. A direction that is undefined is a right angle.
        angles = np.where(np.abs(turn) > EPS, np.abs(np.angle(turn)), np.pi / 2) ** 0.5
        purposeful = (np.abs(run) > EPS) & (angles[2] > 0.1)  # not merely backing away
        unfenced = purposeful & self.ground.clear(dog + run)

        furthest = np.abs(stray - centre) + self.spacing / 4
        lengths = np.array([np.abs(centre), outward.sum(axis=1) / count, self.spacing * count**0.5])
        cues = [
            *angles,
            *np.log(furthest / (lengths + self.spacing / 4)),
            np.log(1 + np.abs(nearest) / self.spacing),
            purposeful,
            unfenced,
            purposeful * (angles[1] - angles[0]),
        ]
        # With no goal the driving point is a guess, and no step is beyond doubt.
        leaning = unfenced * (angles[1] ** 2 - angles[0] ** 2) * (self.goal is not None)
        gap = np.abs(nearest)
        shows_style = unfenced & (gap < self.reach)
        if self.goal is None or self.world is None:  # beside the sheep, a guess at its aims is poor
            shows_style &= gap > BESIDE * self.spacing
        odd = shows_style & (np.minimum(angles[0], angles[1]) ** 2 > ODD)
        if odd.any():  # unless it is on its way round a wall
            ways = [self.ground.towards(dog[odd], (dog + aim)[odd]) for aim in (collect, drive)]
            odd[odd] = np.abs(np.angle((ways - dog[odd]) / run[odd])).min(axis=0) > ODD
        style = np.abs(stray - centre), np.where(shows_style, odd, np.nan)
        return np.array(cues).T, gap, np.log(furthest), leaning, *style


def _fade(share: float, latest: float) -> float:
    return share + (latest - share) / STYLE_MEMORY


def _plain(conduct: Conduct, within_reach: Array, work: Array) -> Array:
    """The situations that a Conduct of arrays shows. No dog herds sheep that cannot sense it."""
    far = np.where(conduct.closing, APPROACHING, IDLE)
    return np.where(conduct.verdict == AT_WORK, np.where(within_reach, work, far), conduct.verdict)


def classify_situations(seen: Seen, classifier: Classifier) -> Array:
    """(T,) places in SITUATIONS."""
    codes, at_work = seen.plain.copy(), seen.plain == AT_WORK
    if at_work.any():
        collects = classifier.predict_proba(seen.features[at_work])[:, 1] > 0.5
        codes[at_work] = np.where(collects, COLLECTING, DRIVING)
    return codes
