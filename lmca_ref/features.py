"""Dense, wide, sparse or kernel input, as features F with Z = FVᵀ, and the way back.

The features give the same distances and the same loss as the input. They are on
one scale, and they never have more columns than rows.
"""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse
from sklearn.utils.extmath import safe_sparse_dot

from ._typing import Array, Matrix
from .distances import CACHE, NOISE, blocks, middle, pair_distances, shifted
from .loss import target_pairs


class Features(NamedTuple):
    """Features F, (n, r), and the translation between V and the user's L or Ω."""

    F: Matrix
    back: Callable[[Array], Array]  # V → L
    into: Callable[[Array, Array], Array]  # L and its embedding Z → V


def spread(X: Matrix, targets: Array) -> Array:
    """Return v, each feature's mean squared difference between target pairs.

    Wild pairs, over 30 times as long as the 90th percentile, are left out. Where
    repeated rows make v zero, the variances stand in.
    """
    i, j = target_pairs(targets)
    squares = pair_distances(X, i, X, j)
    tame = squares <= 30**2 * (np.quantile(squares, 0.9) or np.inf)
    i, j = i[tame], j[tame]
    v = np.zeros(X.shape[1])
    for part in blocks(len(i), X.size / X.shape[0], CACHE):
        v += ((X[i[part]] - X[j[part]]) ** 2).sum(axis=0) / len(i)
    few_rows = X[:: 1 + X.shape[0] // 100]
    return v if v.sum() > NOISE * variances(few_rows).sum() else variances(X)


def variances(X: Matrix) -> Array:
    """Return each feature's variance, for dense or sparse X."""
    F = centred(X)
    return ((F**2).mean(axis=0) - F.mean(axis=0) ** 2).clip(0)


def floored(v: Array, X: Matrix) -> Array:
    """Raise v to its median, so that a feature which seldom varies is not cheap.

    The floor is at most (range / 4)², or it would price out a feature in small units.
    """
    low, high = X.min(axis=0), X.max(axis=0)
    if sparse.issparse(X):
        low, high = low.toarray().ravel(), high.toarray().ravel()
    varies = high - low > 1e-13 * np.abs(high)  # by more than rounding
    cap = np.where(varies, ((high - low) / 4) ** 2, np.inf)
    return np.maximum(v, np.minimum(np.median(v[v > 0]), cap))


def centred(X: Matrix) -> Matrix:
    """Subtract the mean or, where that would fill a sparse matrix, the median."""
    if sparse.issparse(X):
        return shifted(X, middle(X))
    F = X - X[0]  # first, so that a constant column becomes exactly zero
    F -= F.mean(axis=0)
    return F


def plain_features(X: Matrix) -> Features:
    """Keep the user's axes, for the papers' own solvers: V is L."""
    return Features(centred(X), lambda V: V, lambda L, Z: L)


def scaled_features(X: Matrix, scale: Array) -> Features:
    """Divide each feature by its scale. If D > n, move into the span of the rows."""
    F = centred(X)
    if sparse.issparse(F):
        F.data /= scale[F.indices]
    else:
        F /= scale
    if X.shape[1] <= X.shape[0]:
        return Features(F, lambda V: V / scale, lambda L, Z: L * scale)
    span = kernel_features(safe_sparse_dot(F, F.T, dense_output=True))
    return Features(span.F, lambda V: span.back(V) @ F / scale, span.into)


def kernel_features(K: Array) -> Features:
    """Factor the centred kernel matrix as FFᵀ. The way back gives Ω; K is used up.

    F holds the kernel principal components, up to a rotation. A pivoted Cholesky
    factorisation finds it ten times faster than an eigendecomposition.
    """
    n, noise = len(K), 1e-14 * max(K.max(), -K.min())
    K -= K.mean(axis=0)
    K -= K.mean(axis=1, keepdims=True)
    diagonal, probe = K.diagonal().copy(), np.cos(np.arange(n) ** 2)
    expected, negligible = K @ probe, max(noise, 1e-12 * diagonal.max())

    R, order, rank, _ = linalg.lapack.dpstrf(K.T, tol=negligible, overwrite_a=True)
    F, pivots = np.empty((n, rank)), order[:rank] - 1
    for part in blocks(n, rank):
        F[order[part] - 1] = np.tril(R.T[part, :rank], part.start)
    if not rank or not np.allclose(F @ (probe @ F), expected, 0, 10 * n * negligible):
        np.fill_diagonal(R, diagonal)  # the other triangle of K is still there
        values, U = linalg.eigh(R, lower=True)
        return _positive_part(values, U, noise)

    def back(V: Array) -> Array:
        Omega = np.zeros((len(V), n))
        Omega[:, pivots] = linalg.solve_triangular(F[pivots].T, V.T).T
        return Omega - Omega.mean(axis=1, keepdims=True)

    def into(Omega: Array, Z: Array) -> Array:
        return linalg.solve_triangular(F[pivots], centred(Z)[pivots], lower=True).T

    return Features(F, back, into)


def _positive_part(values: Array, U: Array, noise: float) -> Features:
    """Make features from the positive eigenvalues of an indefinite kernel matrix."""
    if values[-1] <= len(U) * noise:
        raise ValueError(
            "The kernel cannot tell the rows apart: its centred matrix has no "
            "positive eigenvalue. Check gamma, and that it is not a distance."
        )
    if (ratio := -values[0] / values[-1]) > 1e-5:
        warnings.warn(
            f"The kernel is indefinite: its most negative eigenvalue is {ratio:.2g} "
            "times its largest. Only the positive part is used.",
            stacklevel=2,
        )
    keep = values > max(np.clip(ratio, 1e-12, 1e-5) * values[-1], len(U) * noise)
    U, root = centred(U[:, keep]), np.sqrt(values[keep])
    return Features(
        U * root, lambda V: V / root @ U.T, lambda Omega, Z: centred(Z).T @ U / root
    )


def landmark_features(K: Array, landmarks: Array) -> Features:
    """Project every point on the span of m landmarks (Nyström). K is (n, m)."""
    span = kernel_features(K[landmarks])
    F = K @ span.back(np.eye(span.F.shape[1])).T
    F -= F.mean(axis=0)
    return Features(F, span.back, lambda Omega, Z: span.into(Omega, Z[landmarks]))
