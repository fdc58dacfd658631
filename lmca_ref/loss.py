"""The margin loss ε and its gradient, written once, on an embedding Z.

    ε = Σᵢ Σ_{j∈T(i)} d²ᵢⱼ + c Σᵢ Σ_{j∈T(i)} Σ_{l: y_l≠y_i} h(d²ᵢⱼ − d²ᵢₗ + 1)

LMNN, LMCA and kernel LMCA differ only in how they make Z.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from ._typing import Array, Matrix, Pairs
from .distances import pair_distances
from .impostors import impostors
from .validation import check_map, check_number, check_points, check_targets, encode


class Loss(NamedTuple):
    """What one pass over the triples finds."""

    value: float  # ε, with the smooth hinge
    gradient: Array  # its gradient
    plain: float  # ε, with the plain hinge and a margin of 1
    active: float  # Σ h′, the number of triples that push


def hinge(s: Array, smoothing: float = 0.0) -> tuple[Array, Array]:
    """Return h(s) and h′(s). The corner is rounded off between 0 and `smoothing`."""
    if smoothing == 0:
        return np.maximum(s, 0), (s > 0).astype(s.dtype)
    slope = np.clip(s / smoothing, 0, 1)
    return slope * (s - smoothing / 2 * slope), slope


def target_pairs(targets: Array) -> Pairs:
    """List the pairs (i, j) with j ∈ T(i)."""
    i, rank = np.nonzero(targets >= 0)
    return i, targets[i, rank]


def target_distances(Z: Array, targets: Array) -> Array:
    """Return d²ᵢⱼ as a (k, n) array. A missing target gets −∞: it never pushes."""
    n, k = targets.shape
    squares = pair_distances(Z, np.tile(np.arange(n), k), Z, targets.T.ravel())
    return np.where(targets.T >= 0, squares.reshape(k, n), -np.inf)


def laplacian_product(i: Array, j: Array, weights: Array, Z: Matrix) -> Matrix:
    """Return AZ, for A = diag(S1) − S and S = V + Vᵀ, where V[i, j] = weights."""
    n = Z.shape[0]
    degree = np.bincount(i, weights, n) + np.bincount(j, weights, n)
    entries = np.concatenate([degree, -weights, -weights], dtype=Z.dtype)
    diagonal = np.arange(n)
    where = np.concatenate([diagonal, i, j]), np.concatenate([diagonal, j, i])
    return sparse.coo_array((entries, where), shape=(n, n)) @ Z


def close_pairs(
    Z: Array, labels: Array, targets: Array, reach: float = 1.0, slack: float = 1.0
) -> Iterator[Pairs]:
    """Yield the pairs (i, l) that can push: d²ᵢₗ < slack · (maxⱼ d²ᵢⱼ + reach)."""
    radius = target_distances(Z, targets).max(axis=0) + reach
    return impostors(Z, labels, slack * radius)


def loss_on_pairs(
    Z: Array,
    targets: Array,
    batches: Iterable[Pairs],
    c: float,
    smoothing: float = 0.0,
    margin: float = 1.0,
    onto: Array | None = None,
) -> Loss:
    """Sum ε over the targets and the given pairs (i, l), and find ∂ε/∂Z = 2AZ.

    With `onto=X` the gradient is 2AX instead, from which ∂ε/∂M = XᵀAX.
    """
    n, onto = len(Z), Z if onto is None else onto
    d2_target = target_distances(Z, targets)  # (k, n)
    V_target = np.ones(d2_target.shape)
    value = plain = d2_target.sum(where=targets.T >= 0, dtype=float)  # the pull
    AZ, active = np.zeros_like(onto), 0.0

    for i, l in batches:
        d2_impostor = pair_distances(Z, i, Z, l)
        inside = np.flatnonzero(d2_impostor < (d2_target.max(axis=0) + margin)[i])
        i, l, d2_impostor = i[inside], l[inside], d2_impostor[inside]

        s = np.maximum(d2_target.take(i, axis=1) - d2_impostor + margin, 0)  # (k, m)
        h, slope = hinge(s, smoothing)
        value += c * h.sum(dtype=float)  # the push
        plain += c * np.maximum(s - (margin - 1), 0).sum(dtype=float)
        active += slope.sum(dtype=float)

        V_target += c * np.array([np.bincount(i, row, n) for row in slope])  # c Σₗ h′
        AZ += laplacian_product(i, l, -c * slope.sum(axis=0), onto)  # Vᵢₗ = −c Σⱼ h′

    AZ += laplacian_product(*target_pairs(targets), V_target.T[targets >= 0], onto)
    return Loss(float(value), 2 * AZ, float(plain), float(active))


def margin_loss(
    Z: ArrayLike,
    y: ArrayLike,
    targets: ArrayLike,
    c: float = 1.0,
    smoothing: float = 0.0,
) -> tuple[float, Array]:
    r"""Compute the large-margin loss of an embedding, and its gradient.

    .. math::

        \varepsilon = \sum_i \sum_{j \in T(i)} \Big[ d_{ij}^2
        + c \sum_{l:\, y_l \ne y_i} h(d_{ij}^2 - d_{il}^2 + 1) \Big],
        \qquad d_{ij} = \|z_i - z_j\|

    See :ref:`ch-loss` for the loss and :ref:`ch-lmca` for the gradient.

    Parameters
    ----------
    Z : array-like of shape (n, d)
        The embedded points.
    y : array-like of shape (n,)
        Their labels.
    targets : array-like of shape (n, k)
        The result of :func:`target_neighbors`.
    c : float, default=1.0
        The weight of the push term.
    smoothing : float, default=0.0
        The width w of the smooth hinge, whose slope is ``clip(s / w, 0, 1)``.
        0 gives the plain hinge, ``max(s, 0)``, with slope 0 at its corner.

    Returns
    -------
    loss : float
        :math:`\varepsilon`, over all triples.
    gradient : ndarray of shape (n, d)
        :math:`\partial\varepsilon / \partial Z`.

    Examples
    --------
    >>> from lmca_ref import margin_loss
    >>> margin_loss([[0], [1], [2]], ["a", "a", "b"], [[1], [0], [-1]])[0]
    3.0
    """
    check_number(c, "c")
    check_number(smoothing, "smoothing")
    Z, y = check_points(Z, y, accept_sparse=False)
    targets = check_targets(targets, len(y))
    loss = loss_on_pairs(Z, targets, close_pairs(Z, encode(y), targets), c, smoothing)
    return loss.value, loss.gradient


def lmca_loss(
    L: ArrayLike,
    X: ArrayLike,
    y: ArrayLike,
    targets: ArrayLike,
    c: float = 1.0,
    smoothing: float = 0.0,
) -> tuple[float, Array]:
    r"""Compute the large-margin loss of a linear map, and its gradient.

    .. math::

        Z = X L^\top, \qquad \frac{\partial\varepsilon}{\partial L}
        = \Big(\frac{\partial\varepsilon}{\partial Z}\Big)^{\!\top} X

    See :ref:`ch-lmca`.

    Parameters
    ----------
    L : array-like of shape (d, D)
        The map.
    X : array-like or sparse matrix of shape (n, D)
        The points.
    y, targets, c, smoothing
        As for :func:`margin_loss`.

    Returns
    -------
    loss : float
        :math:`\varepsilon`, over all triples.
    gradient : ndarray of shape (d, D)
        :math:`\partial\varepsilon / \partial L`.

    Examples
    --------
    >>> from lmca_ref import lmca_loss
    >>> lmca_loss([[1]], [[0], [1], [2]], ["a", "a", "b"], [[1], [0], [-1]])
    (3.0, array([[4.]]))
    """
    L, X = check_map(L, X)
    loss, gradient = margin_loss(X @ L.T, y, targets, c, smoothing)
    return loss, gradient.T @ X


def klmca_loss(
    Omega: ArrayLike,
    K: ArrayLike,
    y: ArrayLike,
    targets: ArrayLike,
    c: float = 1.0,
    smoothing: float = 0.0,
) -> tuple[float, Array]:
    r"""Compute the large-margin loss of a kernel map, and the direction Γ.

    .. math::

        L = \Omega\Phi, \qquad Z = K\Omega^\top, \qquad
        \frac{\partial\varepsilon}{\partial L} = \Gamma\Phi, \qquad
        \Gamma = \Big(\frac{\partial\varepsilon}{\partial Z}\Big)^{\!\top}

    Γ is not the gradient with respect to Ω, which is ΓK. See :ref:`ch-kernel`.

    Parameters
    ----------
    Omega : array-like of shape (d, n)
        The coefficients of the map.
    K : array-like of shape (n, n)
        The kernel matrix.
    y, targets, c, smoothing
        As for :func:`margin_loss`.

    Returns
    -------
    loss : float
        :math:`\varepsilon`, over all triples.
    Gamma : ndarray of shape (d, n)
        The direction of the update :math:`\Omega \leftarrow \Omega - \lambda\Gamma`.

    Examples
    --------
    >>> from lmca_ref import klmca_loss
    >>> K = [[0, 0, 0], [0, 1, 2], [0, 2, 4]]
    >>> klmca_loss([[0, 1, 0]], K, ["a", "a", "b"], [[1], [0], [-1]])
    (3.0, array([[-6.,  8., -2.]]))
    """
    Omega, K = check_map(Omega, K)
    loss, gradient = margin_loss(K @ Omega.T, y, targets, c, smoothing)
    return loss, gradient.T
