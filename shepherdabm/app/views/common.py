"""Colours, levels and numbers, as more than one view shows them."""

from typing import Any

import numpy as np

from shepherdabm.app.session import Session
from shepherdabm.core.arrays import EPS, Array, divide
from shepherdabm.core.palette import kind_colours

View = dict[str, Any]
UNDEFINED = 255  # the level of a value that is NaN


def colours(session: Session) -> dict[str, str]:
    true_kinds = session.truth.known if session.truth else ()
    return kind_colours([*session.analysis.recogniser.labels, *true_kinds])


def coded(palette: dict[str, str], kinds: list[str]) -> View:
    """Each sheep's colour as its place in a list, which is far quicker to send."""
    places = {kind: place for place, kind in enumerate(palette)}
    codes = np.array([places[kind] for kind in kinds], np.uint16)
    return {"palette": [*palette.values()], "codes": codes.tobytes()}


def recent_markers(session: Session) -> Array:
    """(windows, N, markers): a sample of the run so far, which ends with the window in view."""
    if (window := session.moment.window) < 0:
        return session.moment.markers[None]
    n_samples = max(400 // session.analysis.n_sheep, 2)
    # The spacing only ever doubles, so the sample, and a scale drawn from it, seldom jumps.
    spacing = 1 << (window // n_samples).bit_length()
    windows = [*range(0, window, spacing), window]
    return session.analysis.marker_values(windows)


def levels(sample: Array) -> tuple[bytes, Array, Array]:
    """The last of (windows, N, ...) values from 0 to 254, sheep innermost, and the scale's ends."""
    low, high = np.fmin.reduce(sample, axis=(0, 1)), np.fmax.reduce(sample, axis=(0, 1))
    scaled = 254 * divide(sample[-1] - low, (high - low) * (high - low > EPS), otherwise=0.5)
    return np.where(np.isnan(sample[-1]), UNDEFINED, scaled).astype(np.uint8).T.tobytes(), low, high


def spell(value: Any, unit: str = "") -> str:
    return "–" if np.isnan(value) else f"{round(value, 9) + 0:.3g} {unit}".rstrip()
