"""The inertia and the noise. Steps show only their ratio, so one keeps the model's value."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.world import Constants
from shepherdabm.recognition.steps import SLACK, misfit

INERTIA, NOISE = Constants.inertia, Constants.noise
KNOWN = np.array(list(KINDS.values()))[:, :3]
NEAR = np.linspace(0.8, 1.2, 21)  # times the first estimate
LEAST_INERTIA = 0.1  # of the noise, for it to set the scale


class Scale(NamedTuple):
    inertia: float
    noise: float
    held: str  # the one that was not measured

    def words(self) -> str:
        inertia, noise = f"inertia {self.inertia:.3g}", f"noise {self.noise:.3g}"
        found, held = (noise, inertia) if self.held == "inertia" else (inertia, noise)
        return f"{found} for an assumed {held}"


def fit_scale(forces: Array, taken: Array, weights: Array) -> Scale:
    """The inertia is held, unless the sheep are of known types only if the noise is.

    Known types also give the ratio far more exactly than free weights do.
    """
    ratio = float(np.median(weights[:, 0]))
    scatter = 1.5 * np.median(np.abs(weights[:, 0] - ratio))
    error = 1.25 * scatter / np.sqrt(len(weights))
    pulls = forces[..., 1:] @ KNOWN.T  # (W, K, types)

    def needed(inertia: float) -> Array:
        """(W, types) the least noise that would explain all but a few of the steps."""
        return np.sort(misfit(inertia * forces[..., :1] + pulls), axis=1)[:, -3]

    def is_typical(scale: Scale) -> bool:
        """Most sheep keep within the bound as some type, and have about as much noise."""
        across = (scale.inertia * forces[..., :1] + pulls).imag
        noise = np.sqrt(2 * (across**2).sum(axis=1) / taken.sum(axis=1)[:, None])
        fits = (needed(scale.inertia) <= scale.noise + SLACK) & (noise >= 0.85 * scale.noise)
        return fits.any(axis=1).mean() >= 0.5

    usual = Scale(INERTIA, NOISE, "inertia")
    if is_typical(usual) and np.median(needed(INERTIA).min(axis=1)) > NOISE - SLACK:
        return usual
    noise = round(float(np.median(needed(INERTIA).min(axis=1))), 3)
    if is_typical(scale := Scale(INERTIA, noise, "inertia")):
        return scale
    inertia = min(NOISE * ratio * NEAR, key=lambda each: np.median(needed(each).min(axis=1)))
    if is_typical(scale := Scale(round(float(inertia), 3), NOISE, "noise")):
        return scale
    if abs(ratio - INERTIA / NOISE) < 3 * error:
        return usual
    if ratio < LEAST_INERTIA:
        return Scale(round(NOISE * ratio, 3), NOISE, "noise")
    return Scale(INERTIA, round(INERTIA / ratio, 3), "inertia")
