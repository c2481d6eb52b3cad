"""Gathers the evidence on each sheep, window by window."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from shepherdabm.core.arrays import EPS, Array, chunks
from shepherdabm.core.settings import Settings
from shepherdabm.core.world import World
from shepherdabm.markers import MARKER_NAMES, MARKERS
from shepherdabm.recognition.fit import STILL, Fit, FitTest
from shepherdabm.recognition.lengths import Lengths, Recording
from shepherdabm.recognition.neighbours import likely_counts
from shepherdabm.recognition.responses import (
    COUNT,
    LENGTH,
    MEMORIES,
    N_GENERAL,
    RECENT,
    Responses,
    response_markers,
    response_names,
)
from shepherdabm.recognition.steps import Steps, read_steps, shows_types
from shepherdabm.recognition.traits import Traits, measured, trait_marker_names

BLOCK = 5  # steps between updates, however far apart the windows are
POOLED = [RECENT, len(MEMORIES) - 1]  # the memories that are also read for the flock as a whole
FEWEST_STEPS = 3  # of reacting, before anything is said of a sheep's type
FEWEST_UPSETS = 3  # in the flock, before the neighbour count is doubted
LOOK_BACK = 150  # frames, in which a better one is sought
LENGTH_POWERS = np.array([{"m": 1, "m²": 2}.get(each.unit.split("/")[0], 0) for each in MARKERS])
CHECKS = np.dtype(  # what is kept of the evidence, for scores and reasons
    [(name, np.int32) for name in ("n_reacted", "n_crowded", "n_held", "n_broken", "n_stood")]
    + [("n_neighbours", np.int16), ("step_length", np.float32), ("uneven", np.float32)]
    + [(name, bool) for name in ("fits_a_type", "follows_rule", "exact", "resampled")]
)


class Past(NamedTuple):
    """The T frames so far."""

    sheep: Array  # (T, N)
    dogs: Array  # (T, D)
    free: Array  # (T, N) present and not penned

    def steps(self, start: int, stop: int, world: World) -> Steps:
        """Into these frames. A step needs one before it, so the first is into frame 2."""
        origins = slice(start - 1, stop - 1)
        return read_steps(
            self.sheep[start - 2 : stop], self.dogs[origins], self.free[origins], world
        )


class Evidence(NamedTuple):
    """On N sheep, at the end of each of B windows."""

    n_reacted: Array  # (B, N) steps so far
    n_crowded: Array  # (B, N) those of them that were taken with a neighbour too close
    n_neighbours: Array  # (B,) the count that the steps were read with
    sums: Array  # (B, N, memories, S) see `Responses`
    estimates: Array  # (B, N, 2, 4) traits and standard errors, whether or not they hold
    trait_markers: Array  # (B, N, K + 8)
    fit: Fit
    recording: Recording
    metre: float  # in the tracks' unit; `traits` and `checks` are in that, and the rest in metres

    @property
    def traits(self) -> Array:
        """(B, N, 2, 4) the estimates that hold, and NaN for the rest."""
        exact, fit = self.recording.exact, self.fit
        holds = exact & fit.follows_rule & (fit.n_stood == 0) & (fit.n_held >= FEWEST_STEPS)
        holds &= np.where(fit.tenable.any(axis=-1), fit.trust > 0.97, fit.confirmed)
        traits = np.where(holds[..., None, None], measured(self.estimates), np.nan)
        traits[exact & (fit.n_stood >= STILL), :, 3] = 0
        traits[..., 3] *= self.metre
        return traits

    @property
    def checks(self) -> Array:
        """(B, N) records of CHECKS."""
        fit, recording = self.fit, self.recording
        values = fit._asdict() | {
            "n_reacted": self.n_reacted,
            "n_crowded": self.n_crowded,
            "step_length": self._recent(slice(LENGTH, LENGTH + 1))[..., 0] * self.metre,
            "fits_a_type": fit.tenable.any(axis=-1),
            "follows_rule": fit.follows_rule,
            "uneven": recording.uneven,
            "exact": recording.exact,
            "resampled": recording.resampled[:, None],
            "n_neighbours": self.n_neighbours[:, None],
        }
        checks = np.empty(self.n_reacted.shape, CHECKS)
        for name in CHECKS.names or ():
            checks[name] = values[name]
        return checks

    def steerable(self, n_kinds: int) -> Array:
        """(B, N, K) share of the recent reacting steps whose direction each type could take."""
        return 1 - self._recent(slice(N_GENERAL, N_GENERAL + n_kinds))

    def _recent(self, columns: slice) -> Array:
        return self.sums[:, :, RECENT, columns] / (self.sums[:, :, RECENT, COUNT, None] + EPS)


class Reading:
    """What the steps show if one World is assumed."""

    def __init__(self, n_sheep: int, kinds: Array, world: World) -> None:
        self.world = world
        self.responses, self.traits = Responses(n_sheep, kinds, world), Traits(n_sheep, world)
        self.test = FitTest(self.traits, kinds, world)

    def add(self, steps: Steps, exact: Array) -> None:
        for some in chunks(len(steps.reacted), BLOCK):
            block = steps.cut(some)
            if block.reacted.any() or block.stood.any():
                self.responses.add(*self.responses.terms(block))
                self.traits.add(block, exact & block.complete.all())
                self.test.add(block, exact)


class SheepReader:
    """Follows one run. It may be fed a window at a time or many, with the same result."""

    def __init__(self, n_sheep: int, kinds: Array, world: World | None) -> None:
        self._n_sheep, self._kinds, self._legible = n_sheep, kinds, shows_types(world)
        self._reading, self._lengths = Reading(n_sheep, kinds, world or World()), Lengths(n_sheep)
        self._counts = np.zeros((2, n_sheep), np.int32)  # of reacting steps, and of crowded ones
        self._start = 2
        self._doubt_at, self._patience = FEWEST_UPSETS, FEWEST_UPSETS

    def see(self, past: Past, ends: Array) -> Evidence:
        """Take in the steps since the last window. `ends` is one past each new one's last frame."""
        if not self._legible:
            past = past._replace(free=np.broadcast_to(False, past.free.shape))
        first = self._start
        steps = past.steps(first, ends[-1], self._reading.world)
        recording = Recording(*(each[ends - first - 1] for each in self._lengths.see(steps)))
        flags = np.stack([steps.reacted, steps.forces[..., 2] != 0], axis=1)
        counts = self._counts + flags.cumsum(axis=0, dtype=np.int32)[ends - first - 1]
        self._counts = counts[-1]

        states, fits = [], []
        for end, exact in zip(ends, recording.exact, strict=True):
            self._reading.add(steps.cut(slice(self._start - first, end - first)), exact)
            self._start = end
            if self._reading.test.n_upsets >= self._doubt_at and self._recount(past, exact):
                steps = past.steps(first, ends[-1], self._reading.world)
            states.append(self._state())
            fits.append(self._reading.test.state())
        metre = self._reading.world.metre
        return Evidence._make(
            [*counts.swapaxes(0, 1), *_stack(states), Fit(*_stack(fits)), recording, metre]
        )

    def _state(self) -> tuple[Any, ...]:
        reading = self._reading
        count, traits = reading.world.neighbours(self._n_sheep), reading.traits
        return count, reading.responses.sums, traits.estimate(), traits.markers(self._kinds)

    def _recount(self, past: Past, exact: Array) -> bool:
        """Go over to another neighbour count, if it mends most of the breaks in the latest steps."""
        start, stop, world = max(self._start - LOOK_BACK, 2), self._start, self._reading.world
        self._patience += self._patience // 2
        self._doubt_at = self._reading.test.n_upsets + self._patience
        if self._n_sheep < 3:
            return False
        steps = past.steps(start, stop, world)
        flock = np.where(past.free[start - 1 : stop], past.sheep[start - 1 : stop], np.nan)
        present = min(world.neighbours(self._n_sheep), self._n_sheep - 1)
        for count in sorted(likely_counts(flock, steps, self._kinds, world) - {present}):
            other = replace(world, n_neighbours=count)
            old, new = (Reading(self._n_sheep, self._kinds, each) for each in (world, other))
            old.add(steps, exact)
            new.add(past.steps(start, stop, other), exact)
            if 2 * new.test.n_upsets + FEWEST_UPSETS <= old.test.n_upsets:
                self._reading, self._doubt_at = new, new.test.n_upsets + FEWEST_UPSETS
                return True
        return False


def _stack(rows: list[Any]) -> list[Array]:
    return [np.array(column) for column in zip(*rows, strict=True)]


def sheep_features(markers: Array, evidence: Evidence, fresh: Array, settings: Settings) -> Array:
    """A row for each sheep with fresh evidence: its 42 markers, its response markers, those of
    the flock as a whole, and the sizes of the flock and the window."""
    window, sheep = np.nonzero(fresh)
    sums, n_rows = evidence.sums, len(window)
    flock = response_markers(sums[:, :, POOLED].mean(axis=1)).reshape(len(sums), -1)
    own = response_markers(sums[window, sheep]).reshape(n_rows, sums[0, 0].size)
    sizes = np.tile(np.log([markers.shape[1], settings.window]), (n_rows, 1))
    in_metres = markers[window, sheep] / evidence.metre**LENGTH_POWERS
    parts = in_metres, own, evidence.trait_markers[window, sheep], flock[window], sizes
    return np.concatenate(parts, axis=1)


def sheep_feature_names(kinds: list[str]) -> list[str]:
    """Of the columns of `sheep_features`. New ones go last: files of format 1 count on this order."""
    own = [name for memory in range(len(MEMORIES)) for name in response_names(kinds, memory)]
    flock = [f"flock {name}" for memory in POOLED for name in response_names(kinds, memory)]
    return [*MARKER_NAMES, *own, *trait_marker_names(kinds), *flock, "n_sheep", "window"]
