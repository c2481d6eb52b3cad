"""Each animal's rule of motion, learned from its tracks."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array, to_xy
from shepherdabm.core.checks import InputError, Range, count
from shepherdabm.core.tracks import Tracks, Units
from shepherdabm.core.world import World
from shepherdabm.observation import rule_summary
from shepherdabm.observation.rule_tables import error_table, response_table, trait_tables
from shepherdabm.recognition.rules import Rule, learn_rule
from shepherdabm.recognition.rules.senses import Clock, Paths
from shepherdabm.recognition.worlds import FoundWorld, fit_world

MOST_ANIMALS = 1_000
MOST_POSITIONS = 50_000_000
TABLES = ("traits", "raw_traits", "differences", "flock", "responses", "errors")
SAME_RATE = 0.01  # relative difference between clocks that counts as none


class RuleFit:
    """What `fit_rule` found. Every interval is 95%, and NaN is what the data cannot show.

    Attributes:
        traits: A row for each animal, with each trait and its interval, pooled toward the flock.
        raw_traits: The same, each from the animal's own steps alone.
        differences: A row for each animal and trait: how far it is from its flock's mean.
        flock: A row for each trait: the flock's mean, and whether the animals differ.
        responses: The flock's responses at several distances.
        errors: How far predictions miss on data that were left out, beside simpler predictors.
        horizon: How far ahead it predicts, rounded to whole frames.
        reaction: The time over which the traits are read: half of that, rounded up to whole frames.
    """

    def __init__(self, rule: Rule, ids: Sequence[Any], units: Units, tracks: list[Tracks]) -> None:
        self.ids, self.units = tuple(ids), units
        clock = rule.forecast.clock
        self.horizon, self.reaction = clock.horizon, clock.reaction * clock.dt
        self.flock, self.traits, self.raw_traits, self.differences = trait_tables(rule, ids, units)
        self.responses = response_table(rule, units)
        self.errors = error_table(rule, units)
        self._rule, self._recordings = rule, tracks

    def __repr__(self) -> str:
        animals = count(len(self.ids), "animal")
        recordings = count(self._rule.n_recordings, "recording")
        return f"<RuleFit of {animals} in {recordings}, {self.units.duration(self.horizon)} ahead>"

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @property
    def world(self) -> World | None:
        """The model's constants if its own rule explains the steps. It is sought when first read."""
        return self._found.world

    @cached_property
    def _found(self) -> FoundWorld:
        return fit_world(self._recordings)

    @cached_property
    def summary(self) -> str:
        """What was measured, a sentence to a line."""
        return "\n".join(
            [
                f"Fitted to {count(len(self.ids), 'animal')} in "
                f"{count(self._rule.n_recordings, 'recording')}, "
                f"looking {self.units.duration(self.horizon)} ahead, "
                f"with traits read over {self.units.duration(self.reaction)}.",
                *rule_summary.unstated(self.units),
                rule_summary.errors(self.errors, self.units),
                *rule_summary.dog(self.flock, self.responses, self.units),
                *rule_summary.differences(self.flock),
                self._found.reason,
            ]
        )

    def predict(self, tracks: Tracks) -> Array:
        """(frames, animals, 2) each position a horizon later, from the frames so far.

        An id that the fit has not seen gets the flock's rule. A missing position gives NaN. At the
        first frames and after a gap, the velocities that can be had stand in for the others, and
        an animal with none starts from rest. Each dog adds its push, and a missing one adds none.
        The tracks must be sampled at the fitted rate, or at a whole multiple of it.
        """
        if not isinstance(tracks, Tracks):
            raise InputError(f"predict takes Tracks, not {type(tracks).__name__}")
        _check_units([self.units, tracks.units])
        forecast = self._rule.forecast
        stride = _stride(tracks, forecast.clock.dt)
        return to_xy(forecast.predict(_paths(tracks, self.ids), stride))


def fit_rule(
    tracks: Tracks | Iterable[Tracks], horizon: float | None = None, *, progress: bool = True
) -> RuleFit:
    """Learn how each animal's motion follows from its own, its neighbours' and the dogs' places.

    Args:
        tracks: One recording or several, whose animals are matched by id. Recordings at a whole
            multiple of the slowest one's rate are thinned to it.
        horizon: How far ahead to predict, in the tracks' time. It is rounded to whole frames.
            The traits are read over half of it. By default 1, or a frame if that is longer.
        progress: Show a progress bar, if it takes a while.
    """
    recordings = _recordings(tracks)
    dt = max(each.dt for each in recordings)
    horizon = usual_horizon(recordings) if horizon is None else horizon
    span = round(Range(0, 10**12, above=True).check("horizon", horizon) / dt)
    if span < 1:
        raise InputError(f"horizon must be at least the {dt:g} between frames, not {horizon:g}")
    ids = list({str(name): name for each in recordings for name in each.ids}.values())
    Range(1, MOST_ANIMALS).check("the number of animals in a fit", len(ids))
    n_positions = sum(each.n_frames * each.n_sheep for each in recordings)
    Range(1, MOST_POSITIONS).check("the number of positions in a fit", n_positions)
    units = _check_units([each.units for each in recordings])
    paths = [_paths(_thinned(each, dt), ids) for each in recordings]
    rule = learn_rule(paths, len(ids), Clock(span, dt), progress)
    return RuleFit(rule, ids, units, recordings)


def usual_horizon(recordings: Iterable[Tracks]) -> float:
    """1, or a frame if that is longer, as it is between a collar's fixes."""
    return max(1.0, *(tracks.dt for tracks in recordings))


def _recordings(given: Any) -> list[Tracks]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    recordings = list(given) if several else [given]
    if not recordings:
        raise InputError("there are no recordings to fit")
    for each in recordings:
        if not isinstance(each, Tracks):
            raise InputError(
                f"fit_rule takes Tracks or a list of them, not {type(each).__name__}: "
                "read_tracks makes them from a file or a table"
            )
    return recordings


def _check_units(units: Sequence[Units]) -> Units:
    """The units that they share. One that is not stated agrees with any."""
    shared = []
    for names in zip(*units, strict=True):
        stated = sorted(set(names) - {*rule_summary.UNSTATED, "step"})
        if len(stated) > 1:
            raise InputError(f"the recordings are in different units: {' and '.join(stated)}")
        shared.append(stated[0] if stated else names[0])
    return Units(*shared)


def _stride(tracks: Tracks, dt: float) -> int:
    """How many of the tracks' frames make `dt`."""
    stride = round(dt / tracks.dt)
    if abs(stride * tracks.dt - dt) > SAME_RATE * dt:
        raise InputError(
            f"frames {tracks.dt:g} apart do not divide the fit's, which are {dt:g} apart: "
            "bring the recordings to one rate"
        )
    return stride


def _thinned(tracks: Tracks, dt: float) -> Tracks:
    stride = _stride(tracks, dt)
    return tracks if stride == 1 else replace(tracks.with_positions(lambda xy: xy[::stride]), dt=dt)


def _paths(tracks: Tracks, ids: Sequence[Any]) -> Paths:
    """Ids are compared as text, since a file may give 7 as "7"."""
    numbers = {str(name): number for number, name in enumerate(ids)}
    flock, dogs, _ = tracks.points()
    return Paths(flock, dogs, np.array([numbers.get(str(name), -1) for name in tracks.ids]))
