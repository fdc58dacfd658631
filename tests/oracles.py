"""The definitions as literal loops. Nothing here uses the package."""

from collections import Counter

import numpy as np


def squared_distances(A, B):
    return ((A[:, None] - B[None]) ** 2).sum(axis=2)


def nearest(X, query, k, among=None):
    """Return the k nearest rows. Equal distances go to the earlier row."""
    among = np.arange(len(X)) if among is None else np.asarray(among, dtype=int)
    squares = ((X[among] - query) ** 2).sum(axis=1)
    return among[np.argsort(squares, kind="stable")[:k]].tolist()


def vote(labels):
    """Retry a tied vote without its farthest voter."""
    top = Counter(labels).most_common(2)
    tied = len(top) == 2 and top[0][1] == top[1][1]
    return vote(labels[:-1]) if tied else top[0][0]


def targets(X, y, k):
    table = np.full((len(X), k), -1)
    for i in range(len(X)):
        found = nearest(X, X[i], k, [j for j in np.flatnonzero(y == y[i]) if j != i])
        table[i, : len(found)] = found
    return table


def pairs(T):
    return [(i, j) for i, row in enumerate(T) for j in row if j >= 0]


def triples(y, T):
    return [(i, j, l) for i, j in pairs(T) for l in np.flatnonzero(y != y[i])]


def hinge(s, width=0.0):
    if s <= 0:
        return 0.0
    return s**2 / (2 * width) if s < width else s - width / 2


def slope(s, width=0.0):
    return float(s > 0) if width == 0 else min(max(s / width, 0.0), 1.0)


def loss(Z, y, T, c=1.0, width=0.0):
    d2 = squared_distances(Z, Z)
    pull = sum(d2[i, j] for i, j in pairs(T))
    push = sum(hinge(d2[i, j] - d2[i, l] + 1, width) for i, j, l in triples(y, T))
    return pull + c * push


def large_loss(Z, y, T, c=1.0):
    """The same with the plain hinge, one point at a time, for thousands of rows."""
    total = 0.0
    for i, row in enumerate(T):
        d2 = ((Z - Z[i]) ** 2).sum(axis=1)
        pull = d2[row[row >= 0]]
        total += pull.sum() + c * (pull[:, None] - d2[y != y[i]] + 1).clip(0).sum()
    return total


def gradient_in_L(L, X, y, T, c=1.0, width=0.0):
    """The slides' sum of outer products."""
    d2 = squared_distances(X @ L.T, X @ L.T)

    def outer(a, b):
        return np.outer(X[a] - X[b], X[a] - X[b])

    total = sum(outer(i, j) for i, j in pairs(T))
    for i, j, l in triples(y, T):
        if weight := slope(d2[i, j] - d2[i, l] + 1, width):
            total = total + c * weight * (outer(i, j) - outer(i, l))
    return 2 * L @ total


def gamma(Omega, K, y, T, c=1.0, width=0.0, margin=1.0):
    """The direction of the kernel update, with φᵢ = Φᵀeᵢ."""
    d2, E = squared_distances(K @ Omega.T, K @ Omega.T), np.eye(len(K))

    def term(a, b):
        return 2 * np.outer(Omega @ (K[a] - K[b]), E[a] - E[b])

    total = sum(term(i, j) for i, j in pairs(T))
    for i, j, l in triples(y, T):
        if weight := slope(d2[i, j] - d2[i, l] + margin, width):
            total = total + c * weight * (term(i, j) - term(i, l))
    return total


def finite_differences(f, A, step=1e-6):
    gradient = np.zeros_like(A)
    for index in np.ndindex(A.shape):
        E = np.zeros_like(A)
        E[index] = step
        gradient[index] = (f(A + E) - f(A - E)) / (2 * step)
    return gradient


def ridge(X, T, alpha):
    """Return the ridge's weight on each feature, α·n·k·v."""
    v = np.mean([(X[i] - X[j]) ** 2 for i, j in pairs(T)], axis=0)
    v = v if v.any() else (X - X[0]).var(axis=0)
    caps = [(np.ptp(column) / 4) ** 2 or np.inf for column in X.T]
    return alpha * T.size * np.maximum(v, np.minimum(np.median(v[v > 0]), caps))


def sdp_optimum(X, y, T, c=1.0, weights=0.0):
    """Hand cvxpy a slack for every triple. Return the loss at its M, made PSD.

    That is the loss of a real metric, so it is never below the true optimum.
    """
    import cvxpy as cp

    def flat(a, b):
        return np.outer(X[a] - X[b], X[a] - X[b]).ravel()

    D = X.shape[1]
    pull = sum(flat(i, j) for i, j in pairs(T)) + (weights * np.eye(D)).ravel()
    gaps = np.array([flat(i, l) - flat(i, j) for i, j, l in triples(y, T)])
    M, xi = cp.Variable((D, D), PSD=True), cp.Variable(len(gaps), nonneg=True)
    m = cp.vec(M, order="C")
    problem = cp.Problem(cp.Minimize(pull @ m + c * cp.sum(xi)), [gaps @ m >= 1 - xi])
    problem.solve(solver="CLARABEL")
    values, U = np.linalg.eigh(M.value)
    m = (U * values.clip(0) @ U.T).ravel()
    return pull @ m + c * (1 - gaps @ m).clip(0).sum()


def local_covariances(X, y, distance, size):
    """Return DANN's B and W under tri-cube weights."""
    h = np.sort(distance)[size - 1]
    w = np.where(distance < h, (1 - (distance / h) ** 3) ** 3, 0)
    w /= w.sum()
    mean, B, W = w @ X, 0, 0
    for label in np.unique(y[w > 0]):
        points, weights = X[y == label], w[y == label]
        centre = weights @ points / weights.sum()
        B = B + weights.sum() * np.outer(centre - mean, centre - mean)
        W = W + (points - centre).T * weights @ (points - centre)
    return B, W


def dann(X, y, query, k=5, size=50, epsilon=1.0, full=False, n_iter=1, variance=None):
    """Return Σ, and the distances and rows of the k nearest, for one query."""
    unit = np.sqrt(1e-3 * (X.var(axis=0) if variance is None else variance))
    distance = np.linalg.norm(X - query, axis=1)
    for _ in range(n_iter):
        B, W = local_covariances(X, y, distance, size)
        values, U = np.linalg.eigh(
            (W if full else np.diag(np.diag(W))) / unit / unit[:, None]
        )
        W = (U * np.maximum(values, 1)) @ U.T * unit * unit[:, None]
        values, U = np.linalg.eigh(W)
        half = U / np.sqrt(values) @ U.T  # W^(−1/2)
        Sigma = half @ (half @ B @ half + epsilon * np.eye(len(W))) @ half
        distance = np.sqrt((((X - query) @ Sigma) * (X - query)).sum(axis=1))
    rows = np.argsort(distance, kind="stable")[:k]
    return Sigma, distance[rows], rows


def energy(Z, y, T, z, label, c=1.0, without=None):
    """The energy of Weinberger's program for the embedded query z.

    Its targets are chosen in Z, and its own hinges have no margin. A class too small
    for k targets is scaled up to k.
    """
    k, rows = T.shape[1], [i for i in range(len(Z)) if i != without]
    d2 = ((Z - z) ** 2).sum(axis=1)
    own = nearest(Z, z, k, [j for j in rows if y[j] == label])
    others = [l for l in rows if y[l] != label]
    if not own:
        return np.inf
    pull = sum(d2[j] for j in own)
    suffered = sum(hinge(d2[j] - d2[l]) for j in own for l in others)
    caused = sum(
        hinge(((Z[i] - Z[j]) ** 2).sum() - d2[i] + 1)
        for i in others
        for j in T[i]
        if j >= 0
    )
    return (pull + c * suffered) * k / len(own) + c * caused
