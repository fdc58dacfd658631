"""DANN's local metric Σ = W⁻¹BW⁻¹ + εW⁻¹, for a block of m queries at once.

X is (n, D) and centred, and there are C classes. B has a rank below C, so it is
kept as a root: B = RᵀR, with R of shape (C, D).
"""

from typing import NamedTuple

import numpy as np

from ._typing import Array


class LocalMetrics(NamedTuple):
    """Σ = UᵀU + εW⁻¹ for each query, where U = RW⁻¹."""

    U: Array  # (m, C, D)
    soft: Array  # εW⁻¹: (m, D) if it is diagonal, else (m, D, D)

    def matrices(self) -> Array:
        """Return Σ, (m, D, D)."""
        U, soft = self
        soft = soft if soft.ndim == 3 else soft[:, None] * np.eye(U.shape[2])
        return U.mT @ U + soft

    def distances(self, Q: Array, X: Array) -> Array:
        """Return (x − q)ᵀ Σ (x − q) for each query q and each x, (m, n)."""
        U, soft = self
        across = (U.reshape(-1, X.shape[1]) @ X.T).reshape(*U.shape[:2], -1)
        across -= U @ Q[:, :, None]  # U(x − q), (m, C, n)
        squares = np.einsum("mcn,mcn->mn", across, across)
        if soft.ndim == 3:
            difference = X - Q[:, None]
            return squares + np.einsum("mnf,mnf->mn", difference @ soft, difference)
        squares += soft @ (X**2).T - (2 * soft * Q) @ X.T
        return np.maximum(squares + (soft * Q**2).sum(axis=1, keepdims=True), 0)


def tricube(squares: Array, size: int) -> Array:
    """Return weights (1 − (distance/h)³)³ that sum to 1; h is the size-th distance.

    If no point is nearer than h (h = 0, say), those at h share the weight equally.
    """
    h2 = np.partition(squares, size - 1, axis=1)[:, [size - 1]]
    ratio = np.minimum(squares, h2) / np.where(h2 > 0, h2, 1)
    cube = 1 - ratio * np.sqrt(ratio)
    weights = cube * cube * cube
    flat = (h2[:, 0] == 0) | (weights.max(axis=1) < 1e-27)
    weights[flat] = squares[flat] <= h2[flat] * (1 + 1e-9)
    return weights / weights.sum(axis=1, keepdims=True)


def between(X: Array, members: list[Array], weights: Array) -> tuple[Array, Array]:
    """Return R, with rows √π_c (m_c − m), and the local mean m, (m, D)."""
    pi = np.stack([weights[:, rows].sum(axis=1) for rows in members], axis=1)[..., None]
    sums = np.stack([weights[:, rows] @ X[rows] for rows in members], axis=1)
    mean, class_means = sums.sum(axis=1), sums / np.where(pi > 0, pi, 1)
    return np.sqrt(pi) * (class_means - mean[:, None]), mean


def local_metrics(
    X: Array,
    members: list[Array],
    weights: Array,
    epsilon: float,
    floor: Array,
    full: bool,
) -> LocalMetrics:
    """Estimate Σ from the weights, (m, n). W is the total covariance less B."""
    R, mean = between(X, members, weights)
    if not full:
        W = np.maximum(weights @ X**2 - mean**2 - (R**2).sum(axis=1), floor)
        return LocalMetrics(R / W[:, None], epsilon / W)
    root = np.sqrt(weights)[:, :, None] * (X - mean[:, None])
    W = root.mT @ root - R.mT @ R
    unit = np.outer(np.sqrt(floor), np.sqrt(floor))  # here the floor is 1
    values, axes = np.linalg.eigh(W / unit)
    W_inverse = (axes / np.maximum(values, 1)[:, None]) @ axes.mT / unit
    return LocalMetrics(R @ W_inverse, epsilon * W_inverse)
