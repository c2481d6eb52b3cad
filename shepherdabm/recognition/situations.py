"""The situation in each frame, read from what the dog does.

`conduct` says whether the dog is herding at all. If it is, a classifier tells collecting from
driving by the `cues` of its last steps. A dog that often runs for neither of Strömbom's aims has
another style, and is collecting while the flock has a stray.
"""

from math import log, sqrt
from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array, carry_forward
from shepherdabm.core.geometry import Ground
from shepherdabm.core.kinds import APPROACHING, COLLECTING, DRIVING, FINISHED, IDLE, UNSEEN
from shepherdabm.core.tracks import Tracks
from shepherdabm.core.world import World
from shepherdabm.recognition.conduct import AT_WORK, BESIDE, Conduct, ConductReader
from shepherdabm.recognition.cues import (
    CUES,
    FADE,
    HABITS,
    NOTHING,
    SHARPNESS,
    DogStep,
    Habit,
    Shown,
    dog_steps,
    read_cues,
)
from shepherdabm.recognition.network import Classifier

TIGHT = 0.85  # of r_a sqrt(m): a flock within this of its centre has no stray
GATHERED = 0.25  # of r_s: a flock whose spread is less shows the scale of the tracks
LEG_RANGE = 1.4, 1.8  # of that spread
OWN_STYLE = 0.05  # a dog with a greater share of odd steps is not Strömbom's
STYLE_MEMORY = 200  # steps
MEMORY = 24  # frames
# What the classifier sees of the cues: the last four frames, and means over 8 and 24.
LAGS = np.arange(MEMORY)[::-1]
SUMMARIES = np.array([*(lag == LAGS for lag in range(4)), (LAGS < 8) / 8, (LAGS < 24) / 24])
SPANS = ("now", "1 ago", "2 ago", "3 ago", "over 8", "over 24")
FEATURE_NAMES = [  # new ones go last: files of format 1 count on this order
    *("has goal", "has world", *HABITS),
    *(f"{cue} {span}" for span in SPANS for cue in CUES),
]
NO_DOG = Conduct()


class Seen(NamedTuple):
    """T frames, as far as they can be read without the classifier."""

    plain: Array  # (T,) the situation where it is plain, and otherwise AT_WORK
    features: Array  # (T, F)
    conduct: list[Conduct]
    free: Array  # (T, N) sheep that are present and still in play


class SituationReader:
    """Follows one run. It may be fed a frame at a time or many, with the same result.

    What concerns all the sheep is measured for many frames at once. The rest is plain Python, a
    step at a time, which for one frame is several times as quick as NumPy.
    """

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
        self._knows = goal is not None, world is not None
        self._oddness = 2 * OWN_STYLE  # any dog may run straight at first
        self._conduct: ConductReader | None = None
        self._n_frames = 0
        self._out = np.zeros((1, n_sheep), bool)
        self._cues = np.zeros((MEMORY - 1, len(CUES)))
        self._lately, self._ever = map(Habit, SHARPNESS, FADE)

    def see(self, sheep: Array, dog: Array) -> Seen:
        """Take in T new frames. The (T + 1, N) and (T + 1,) points start with the frame before."""
        out, missing = np.concatenate([self._out, self._out_of_play(sheep, dog)]), np.isnan(sheep)
        self._out = out[-1:]
        worked = free = ~(out | missing)
        pinned = [False] * len(dog)
        if self.world is None:
            free |= ~free.any(axis=1, keepdims=True) & ~missing  # a flock at rest is still a flock
            beside = np.abs(sheep - dog[:, None]) < BESIDE * self.spacing
            # Sheep that stay put right beside the dog may be pinned.
            worked, pinned = free | beside, beside.any(axis=1).tolist()
        in_view = (np.logical_or.reduce(free, axis=1) & ~np.isnan(dog)).tolist()
        conduct = self._follow(np.where(worked, sheep, np.nan), dog, in_view)

        situations, rows = [], []
        for at, step in enumerate(dog_steps(sheep, dog, free, self.ground)):
            shown, situation = NOTHING, UNSEEN
            if in_view[at] and in_view[at + 1]:
                shown = read_cues(step, self.goal, self.spacing, self.ground)
                situation = self._plain(step, shown, conduct[at], pinned[at])
            cues, strayed, leaning, _ = shown
            habits = self._lately.compare(strayed, leaning) + self._ever.compare(strayed, leaning)
            situations.append(situation)
            rows.append([*self._knows, *habits, *cues])
        plain = np.array(situations, np.int8)
        plain[self._finished(sheep[1:], out[1:])] = FINISHED
        return Seen(plain, self._features(np.array(rows, float)), conduct, free[1:])

    def _plain(self, step: DogStep, shown: Shown, conduct: Conduct, pinned: bool) -> int:
        gap, guessing = abs(step.nearest), not all(self._knows)
        # Beside the sheep, a guess at its aims is poor.
        if (
            shown.odd is not None
            and gap < self.reach
            and (not guessing or gap > BESIDE * self.spacing)
        ):
            self._oddness += (shown.odd - self._oddness) / STYLE_MEMORY
        if conduct.verdict != AT_WORK:
            return conduct.verdict
        if gap >= self.reach and not pinned:  # no dog herds sheep that cannot sense it
            return APPROACHING if conduct.closing else IDLE
        if self._oddness > OWN_STYLE:
            return COLLECTING if abs(step.stray - step.centre) > self.flock_radius else DRIVING
        # Without goal and world, a dog that weaves behind a tight flock can look as if it collects.
        if guessing and shown.strayed < log(TIGHT * self.spacing * sqrt(step.n_free)):
            return DRIVING
        return AT_WORK

    def _features(self, rows: Array) -> Array:
        """From rows that end in each frame's own cues."""
        cues = np.concatenate([self._cues, rows[:, -len(CUES) :]])
        self._cues = cues[1 - MEMORY :]
        recent = cues.take(np.arange(MEMORY - 1, len(cues))[:, None] - LAGS, axis=0)
        summaries = (SUMMARIES @ recent).reshape(len(rows), -1)
        return np.concatenate([rows[:, : -len(CUES)], summaries], axis=1)

    def _follow(self, sheep: Array, dog: Array, in_view: list[bool]) -> list[Conduct]:
        """The dog's conduct as of each new frame."""
        conduct = [NO_DOG] * len(dog)
        # The frame before is new only at the very start.
        new = [at for at in range(self._n_frames > 0, len(dog)) if in_view[at]]
        if new:
            if self._conduct is None:
                length = self._leg_length(sheep[new[0]])
                self._conduct = ConductReader(length, self.reach, self.goal, self.world, self.alone)
            frames = [self._n_frames - 1 + at for at in new]
            found = self._conduct.see(frames, sheep.take(new, axis=0), dog.take(new))
            for at, each in zip(new, found, strict=True):
                conduct[at] = each
        self._n_frames += len(dog) - 1
        return conduct[1:]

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
        return carry_forward(ignores, ignores | (step > EPS), self._out[0])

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


def classify_situations(seen: Seen, classifier: Classifier) -> Array:
    """(T,) places in SITUATIONS."""
    codes, (at_work,) = seen.plain.copy(), (seen.plain == AT_WORK).nonzero()
    if len(at_work):
        collects = classifier.predict_proba(seen.features.take(at_work, axis=0))[:, 1] > 0.5
        codes[at_work] = np.where(collects, COLLECTING, DRIVING)
    return codes
