"""The observer's findings as pandas tables."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from shepherdabm.arrays import Array
from shepherdabm.checks import InputError
from shepherdabm.kinds import SITUATIONS
from shepherdabm.markers import MARKER_NAMES, SHAPE, in_time_units
from shepherdabm.observation.analysis import Analysis
from shepherdabm.settings import Settings
from shepherdabm.tracks import Tracks
from shepherdabm.world import World

TABLES = ("flock", "markers")


def observe(tracks: Tracks, world: World | None = None, **settings: Any) -> "Report":
    """Observe whole tracks, exactly as a model's observer does live.

    Args:
        tracks: The positions.
        world: What may be assumed. By default that of the tracks, if they know one.
        **settings: `window`, `overlap`, `eta`, `estimator`, `body_radius` and `recogniser`.
    """
    if not isinstance(tracks, Tracks):
        raise InputError(f"observe needs Tracks, not {type(tracks).__name__}")
    chosen = Settings(**settings)
    sheep, dog, goal = tracks.points()
    analysis = Analysis(tracks.n_sheep, goal, world or tracks.world, chosen)
    analysis.update(sheep, dog)
    return Report(analysis, tracks, chosen)


class Report:
    """What was found up to one moment. In every table, `frame` is the last that a row could see."""

    def __init__(self, analysis: Analysis, tracks: Tracks, settings: Settings) -> None:
        self.tracks, self.settings, self.world = tracks, settings, analysis.world
        self.findings = analysis.findings
        self.window_ends = (
            settings.window - 1 + settings.stride * np.arange(len(self.findings.markers))
        )

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in TABLES}

    @cached_property
    def flock(self) -> pd.DataFrame:
        """A row for each frame: the situation and the flock's shape."""
        found = self.findings
        columns = {"situation": _words(SITUATIONS, found.situation)} | _named(SHAPE, found.shape)
        return self._table(np.arange(len(found.situation)), columns)

    @cached_property
    def markers(self) -> pd.DataFrame:
        """A row for each window and sheep: the 42 markers."""
        return self._per_sheep(
            _named(MARKER_NAMES, in_time_units(self.findings.markers, self.tracks.dt))
        )

    def _per_sheep(self, columns: dict[str, Any]) -> pd.DataFrame:
        n_sheep = self.tracks.n_sheep
        ids = pd.Index(self.tracks.ids).take(np.tile(np.arange(n_sheep), len(self.window_ends)))
        return self._table(self.window_ends.repeat(n_sheep), {"sheep": ids} | columns)

    def _table(self, frames: Array, columns: dict[str, Any]) -> pd.DataFrame:
        return pd.DataFrame({"frame": frames, "time": self.tracks.times[frames]} | columns)


def _words(vocabulary: Sequence[str], codes: Array) -> Any:
    return pd.array(vocabulary, dtype="str").take(codes.ravel())


def _named(names: Sequence[str], values: Array) -> dict[str, Array]:
    return dict(zip(names, values.reshape(-1, len(names)).T, strict=True))
