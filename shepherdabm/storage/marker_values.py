"""A saved run keeps the values of the user's own markers, and never their code."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from shepherdabm.core.arrays import Array
from shepherdabm.core.checks import InputError
from shepherdabm.core.settings import Settings
from shepherdabm.core.tracks import Tracks
from shepherdabm.markers import OwnMarker, Window, read_markers

Words = dict[str, str]  # a marker's name, unit and meaning


@dataclass(frozen=True, eq=False)
class SavedValues:
    """Stands in for a marker's function, in the very windows that it was saved for."""

    name: str
    values: Array  # (B, N)
    tracks: Tracks
    settings: Settings

    def __call__(self, window: Window) -> Array:
        start = window.frame + 1 - self.settings.window
        place, off = divmod(start, self.settings.stride)
        saved = self.tracks.sheep[start : window.frame + 1]
        if start < 0 or off or not np.array_equal(saved, window.sheep, equal_nan=True):
            raise InputError(
                f"the marker {self.name} was saved as values, for the saved frames in windows of "
                f"{self.settings.window} that are {self.settings.stride} apart; give its function "
                f"(--file mine.py --markers {self.name}), or no markers (--markers alone)"
            )
        return self.values[place]


def marker_words(markers: tuple[OwnMarker, ...]) -> list[Words]:
    return [{"name": each.name, "unit": each.unit, "meaning": each.meaning} for each in markers]


def saved_markers(
    words: list[Words], table: pd.DataFrame, tracks: Tracks, settings: Settings
) -> tuple[OwnMarker, ...]:
    """From the record's words and the table of markers."""
    markers = []
    for each in words:
        name, values = each["name"], table[each["name"]].to_numpy(float)
        saved = SavedValues(name, values.reshape(-1, tracks.n_sheep), tracks, settings)
        markers.append(OwnMarker(name, str(each["unit"]), str(each["meaning"]), saved))
    return read_markers(markers)
