"""What is measured of one recording, in a worker process."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shepherdabm.core.checks import InputError
from shepherdabm.core.kinds import SITUATIONS
from shepherdabm.core.tracks import Tracks
from shepherdabm.experiments.surveys.repeatability import CIRCULAR
from shepherdabm.markers import SHAPE
from shepherdabm.observation import Report, fit_rule, observe
from shepherdabm.recognition.rules import RULE_TRAITS

TRAIT_COLUMNS = [trait + end for trait in RULE_TRAITS for end in ("", "_low", "_high")]
TAKEN = ["recording", "group", "animal", "n_frames", *TRAIT_COLUMNS]  # beside the markers


class Measured(NamedTuple):
    flock: dict[str, Any]  # for the recording's row
    animals: pd.DataFrame  # by id, as text
    notes: list[str]


@dataclass(frozen=True)
class Job:
    settings: dict[str, Any]  # the observer's
    horizon: float

    def __call__(self, case: tuple[str, Tracks]) -> Measured | str:
        """The measures, or the cause of a failure, so that one recording cannot end the survey."""
        try:
            return self._measure(case[1])
        except InputError as error:
            return str(error)
        except Exception as error:
            return f"{type(error).__name__}: {error}"

    def _measure(self, tracks: Tracks) -> Measured:
        report, notes = observe(tracks, **self.settings), []
        if not len(report.window_ends):
            raise InputError(
                f"it has {tracks.n_frames:,} frames, and a window needs "
                f"{report.settings.window} (see --window)"
            )
        ids = pd.Index(tracks.names[: tracks.n_sheep], name="animal")
        markers = _marker_means(report).set_axis(ids)
        try:
            # Unpooled, because pooling shrinks each recording's differences by its own amount.
            traits = fit_rule(tracks, self.horizon).raw_traits.set_axis(ids)
        except InputError as error:
            traits = pd.DataFrame(index=ids)
            notes.append(f"There are no traits: {error}.")
        else:
            if traits.filter(RULE_TRAITS).isna().all(axis=None):
                notes.append("Too short or too sparse for traits, which are left empty.")
        seen = pd.Series(np.isfinite(tracks.sheep).all(axis=2).sum(axis=0), ids, name="n_frames")
        animals = pd.concat([seen, traits.reindex(columns=TRAIT_COLUMNS), markers], axis=1)
        return Measured(_flock(report), animals, notes)


def _marker_means(report: Report) -> pd.DataFrame:
    """Each sheep's mean over the windows. That of an angle is its mean direction."""
    windows = report.markers.drop(columns=["frame", "time"]).set_index("sheep")
    place = np.arange(len(windows)) % report.tracks.n_sheep
    means = windows.groupby(place).mean()
    for name in CIRCULAR:
        sin, cos = (part(windows[name]).groupby(place).mean() for part in (np.sin, np.cos))
        means[name] = np.arctan2(sin, cos)
    return means


def _flock(report: Report) -> dict[str, Any]:
    shares = report.flock["situation"].value_counts(normalize=True)
    situations = {f"share_{name}": shares.get(name, 0.0) for name in SITUATIONS}
    return report.flock[1:][list(SHAPE)].mean().to_dict() | situations
