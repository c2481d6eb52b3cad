"""Least squares from sums of products, so that leaving data out is a subtraction."""

import numpy as np

from shepherdabm.core.arrays import Array, divide

JITTER = 1e-9  # keeps terms that always coincide from making a system singular


def products(columns: Array) -> Array:
    """(..., K, K) sums of the dot products of (..., K, rows) vectors."""
    flat = np.ascontiguousarray(columns).view(float)
    return flat @ flat.mT


def own_products(columns: Array, rows: slice) -> Array:
    """(N, rows, K) each animal's sums of the dot products of some of (K, F, N) vectors with all."""
    flat = columns.transpose(2, 0, 1).copy().view(float)
    return flat[:, rows] @ flat.mT


def inverse(moments: Array, ridge: float = JITTER) -> Array:
    """Of (..., K, K) sums of products, whatever their units. A term that never occurs gives 0."""
    scale = divide(1, np.sqrt(np.abs(np.linalg.diagonal(moments))), 0)
    scales = scale[..., None] * scale[..., None, :]
    return np.linalg.inv(moments * scales + ridge * np.eye(moments.shape[-1])) * scales


def solve(moments: Array) -> Array:
    """(..., K - 1) coefficients that best give the last column from the others."""
    return (inverse(moments[..., :-1, :-1]) @ moments[..., :-1, -1:])[..., 0]


def jackknife(left_out: Array) -> Array:
    """The variance of an estimate, from its (B, ...) values with each block left out."""
    return left_out.var(axis=0) * (len(left_out) - 1)
