"""The energy rule: give a query the label that adds least to the loss.

Weinberger and Saul (2009), equation 15. For the query t and the label y,

    E = Σ_{j∈T(t)} d²ₜⱼ                                    its pull
      + c Σ_{j∈T(t)} Σ_{l: y_l≠y} h(d²ₜⱼ − d²ₜₗ + 1)        its impostors
      + c Σ_{i: y_i≠y} Σ_{j∈T(i)} h(d²ᵢⱼ − d²ᵢₜ + 1)        those it intrudes on
"""

import numpy as np

from ._typing import Array, Matrix
from .distances import blocks
from .loss import target_distances
from .neighbors import Search, class_members


def query_targets(X: Matrix, labels: Array, Q: Matrix | None, k: int) -> Array:
    """Return each query's k nearest rows of X in each class, (m, C, k), −1 if none.

    With no queries, the rows of X are the queries, and none is its own target.
    """
    classes = class_members(labels)
    targets = np.full(((X if Q is None else Q).shape[0], len(classes), k), -1)
    for label, members in enumerate(classes):
        search = Search(X[members])
        rows = search.nearest(X if Q is None else Q, min(k, len(members)))[1]
        targets[:, label, : rows.shape[1]] = members[rows]
        if Q is None:
            targets[members, label] = -1
            if count := min(k, len(members) - 1):
                targets[members, label, :count] = members[
                    search.nearest(None, count)[1]
                ]
    return targets


def energies(
    Z: Array, labels: Array, targets: Array, Q: Array | None, Q_targets: Array, c: float
) -> Array:
    """Return E, (m, C), for the embedded queries Q (None: Z, each row left out).

    A class with fewer than k members offers fewer targets. Its first two terms are
    scaled up to k targets, or small classes would be cheap.
    """
    centre, (m, C, k) = Z.mean(axis=0), Q_targets.shape
    queries, Z = (Z if Q is None else Q) - centre, Z - centre
    norms, reach = (Z**2).sum(axis=1), target_distances(Z, targets) + 1  # (k, n)
    E = np.empty((m, C))
    for part in blocks(m, len(Z) + C * k, 2**19):
        q, T = queries[part], Q_targets[part]
        d2 = (q**2).sum(axis=1)[:, None] - 2 * q @ Z.T + norms  # (m, n)
        if Q is None:
            np.fill_diagonal(d2[:, part], np.inf)
        d2_target = np.where(T >= 0, d2[np.arange(len(q))[:, None, None], T], -np.inf)

        own = np.where(T >= 0, d2_target, 0).sum(axis=2)
        own += c * _impostor_hinges(d2, d2_target + 1, labels).sum(axis=2)
        count = (T >= 0).sum(axis=2)
        own = np.where(count > 0, own * k / np.maximum(count, 1), np.inf)

        t, i = np.nonzero(d2 < reach.max(axis=0))
        hinges = np.maximum(reach[:, i] - d2[t, i], 0).sum(axis=0)
        by_class = np.bincount(t * C + labels[i], hinges, len(q) * C).reshape(-1, C)
        E[part] = own + c * (by_class.sum(axis=1, keepdims=True) - by_class)
    return E


def _impostor_hinges(d2: Array, reach: Array, labels: Array) -> Array:
    """Return Σₗ h(reach[t, y, j] − d2[t, l]) over the l not of class y, (m, C, k)."""
    total = _hinge_sums(d2, reach.reshape(len(d2), -1)).reshape(reach.shape)
    for label, members in enumerate(class_members(labels)):
        inside = reach[:, label, :, None] - d2[:, None, members]
        total[:, label] -= np.maximum(inside, 0).sum(axis=2)
    return total


def _hinge_sums(d2: Array, reach: Array) -> Array:
    """Return Σₗ h(reach[t, a] − d2[t, l]), as count × reach less a running sum."""
    d2 = np.sort(d2, axis=1)
    row = np.arange(len(d2))[:, None]
    count = np.zeros(reach.shape, dtype=np.intp)
    for bit in 2 ** np.arange(d2.shape[1].bit_length())[::-1]:  # a binary search
        trial = np.minimum(count + bit, d2.shape[1])
        count = np.where(d2[row, trial - 1] < reach, trial, count)
    below = np.cumsum(d2, axis=1)[row, count - 1]
    return np.where(count > 0, count * np.maximum(reach, 0) - below, 0)
