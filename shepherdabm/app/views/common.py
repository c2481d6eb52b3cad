"""Colours, levels and numbers, as more than one view shows them."""

from typing import Any

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.arrays import EPS, Array, divide
from shepherdabm.drawing.palette import kind_colours
from shepherdabm.kinds import UNKNOWN
from shepherdabm.markers import MARKERS, in_time_units

View = dict[str, Any]
UNDEFINED = 255  # the level of a value that is NaN


def colours(session: Session) -> dict[str, str]:
    return kind_colours(session.analysis.recogniser.labels)


def recognised_kinds(session: Session) -> list[str]:
    if session.window < 0:
        return [UNKNOWN] * session.analysis.n_sheep
    labels = session.analysis.recogniser.labels
    return [labels[code] for code in session.analysis.findings.kind[session.window].tolist()]


def wrong(found: list[str], true: list[str] | None) -> list[int]:
    """The sheep whose label is wrong. "unknown" is no label."""
    return [i for i, kind in enumerate(true or ()) if found[i] not in (kind, UNKNOWN)]


def recent_markers(session: Session) -> Array:
    """(windows, N, 42): a sample of the run so far, which ends with the window in view."""
    if session.window < 0:
        return np.full((1, session.analysis.n_sheep, len(MARKERS)), np.nan)
    n_samples = max(400 // session.analysis.n_sheep, 2)
    # The spacing only ever doubles, so the sample, and a scale drawn from it, seldom jumps.
    spacing = 1 << (session.window // n_samples).bit_length()
    windows = [*range(0, session.window, spacing), session.window]
    return in_time_units(session.analysis.findings.markers[windows], session.saved.tracks.dt)


def levels(sample: Array) -> tuple[bytes, Array, Array]:
    """The last of (windows, N, ...) values from 0 to 254, sheep innermost, and the scale's ends."""
    low, high = np.fmin.reduce(sample, axis=(0, 1)), np.fmax.reduce(sample, axis=(0, 1))
    scaled = 254 * divide(sample[-1] - low, (high - low) * (high - low > EPS), otherwise=0.5)
    return np.where(np.isnan(sample[-1]), UNDEFINED, scaled).astype(np.uint8).T.tobytes(), low, high


def spell(value: Any, unit: str = "") -> str:
    return "–" if np.isnan(value) else f"{round(value, 9) + 0:.3g} {unit}".rstrip()
