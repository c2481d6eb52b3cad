"""The two scales that positions leave open: that of the weights, and the length of a metre."""

from typing import NamedTuple

import numpy as np

from shepherdabm.core.arrays import Array
from shepherdabm.core.kinds import KINDS
from shepherdabm.core.world import Constants
from shepherdabm.recognition.steps import SLACK, misfit
from shepherdabm.recognition.worlds.bounds import Bounds
from shepherdabm.recognition.worlds.walks import Walk

INERTIA, NOISE = Constants.inertia, Constants.noise
KNOWN = np.array(list(KINDS.values()))[:, :3]
SPEEDS = np.unique([kind.speed for kind in KINDS.values()])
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
    """Steps show only the ratio of inertia to noise, so one keeps the model's value.

    That is the inertia, unless the sheep are of known types only if it is the noise. Known
    types also give the ratio far more exactly than free weights do.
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
    noise = round(float(np.median(needed(INERTIA).min(axis=1))), 3)
    if noise > NOISE - SLACK and is_typical(usual):
        return usual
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


def fit_metre(walks: list[Walk], separation: Bounds, sensing: Bounds) -> float:
    """A type has a speed in metres, and sheep that are merely fast look like tracks in another
    unit. So a metre is 1 unless another length gives known speeds and more of the model's radii:
    both, if the speeds are known ones already."""
    own = np.concatenate([walk.own for walk in walks])
    own = np.sort(own[~np.isnan(own)])
    radii = (separation, Constants.separation_radius), (sensing, Constants.sensing_radius)

    def has_known_speeds(metre: float) -> bool:
        return (np.abs(own[:, None] / metre - SPEEDS).min(axis=1) <= SLACK).mean() >= 0.5

    def n_usual(metre: float) -> int:
        return sum(bounds.pin(r * metre) and bounds.allow(r * metre) for bounds, r in radii)

    best = max(filter(has_known_speeds, own[len(own) // 2] / SPEEDS), key=n_usual, default=1.0)
    return float(f"{best:.5g}") if n_usual(best) > n_usual(1) + has_known_speeds(1) else 1.0
