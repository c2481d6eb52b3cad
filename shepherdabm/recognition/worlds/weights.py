"""Each witness's four weights, in units of the noise, and how likely they make its steps."""

import numpy as np

from shepherdabm.core.arrays import EPS, Array

STRONG = 4 / 3  # times the noise: a weaker force leaves the step to chance
MOST = 200  # times the noise, which keeps the weights finite where there is none
BLUR = 0.1  # of the noise, by which estimated weights miss its bound
STRAY = 1e-3  # density of a step that nothing explains


def log_density(force: Array) -> Array:
    """Of a step along +x, from a summed force and noise of length 1 in any direction."""
    along, across = force.real, np.abs(force.imag)
    root = np.sqrt(np.maximum(1 - across**2, 2 * BLUR))
    beyond = np.minimum(np.maximum(across - 1, 0) / BLUR, 10)
    density = np.maximum(np.maximum(along, (along + root) / 2), 0) / (np.pi * root)
    return np.log(density * np.exp(-(beyond**2) / 2) + STRAY)


def rough_weights(forces: Array) -> tuple[Array, Array]:
    """For (W, K, 4) forces: the weights that put least across the steps for what they put along
    them, and the logarithm of that ratio. They are biased, but need no first guess."""
    along = forces.real.sum(axis=-2)
    moments = forces.imag.mT @ forces.imag + 0.01 * np.eye(4)
    weights = np.linalg.solve(moments, along[..., None])[..., 0]
    return weights, -np.log(np.vecdot(weights, along) + EPS)


def fit_weights(forces: Array, taken: Array) -> Array:
    """(W, 4) by the two conditions of `traits`, but with the inertia free."""
    weights = np.abs(rough_weights(forces)[0]) + EPS
    weights[:, 2] = weights[:, 1] + weights[:, 3]  # rare crowding would show little of it
    strong = taken
    for _ in range(8):
        weights = _in_noises(weights, forces, strong)
        expected = forces @ weights[..., None]
        strong = np.abs(expected[..., 0]) > STRONG
        instruments = (forces * np.sign(expected).conj()).imag * strong[..., None]
        information = instruments.mT @ instruments + 0.5 * np.eye(4)
        step = np.linalg.solve(information, instruments.mT @ expected.imag)[..., 0]
        weights = np.maximum(weights - step, EPS)
    return _in_noises(weights, forces, strong)


def _in_noises(weights: Array, forces: Array, steps: Array) -> Array:
    across = np.vecdot(forces.imag, weights[:, None]) * steps
    noise = np.sqrt(2 * (across**2).sum(axis=1) / np.maximum(steps.sum(axis=1), 1))
    noise = np.where(steps.any(axis=1), noise, 1)
    return weights / np.maximum(noise, weights.max(axis=1) / MOST)[:, None]
