"""LMNN as a semidefinite program, for a general solver.

    minimise    ⟨C, M⟩ + c Σ ξᵢⱼₗ
    subject to  ⟨Cᵢₗ − Cᵢⱼ, M⟩ ≥ 1 − ξᵢⱼₗ,   ξᵢⱼₗ ≥ 0,   M ⪰ 0

Few of the triples matter at the optimum, so they are added in rounds. A solution
that violates none of the others is the optimum of the whole program.
"""

import warnings

import numpy as np

from ._extras import require
from ._typing import Array
from .distances import pair_distances
from .dual import Certificate
from .loss import target_distances, target_pairs
from .objective import Objective
from .optimize import Report, Solution, minimise
from .projected import root
from .steps import LBFGS
from .validation import check_limit

INSTEAD = 'Use solver="lbfgs", whose lower_bound_ proves its accuracy.'


def solve_program(C: Array, X: Array, triples: Array, c: float) -> tuple[Array, Array]:
    """Solve the program for the triples (i, j, l). Return M and their multipliers."""
    cp = require("cvxpy", extra="sdp")
    i, j, l = triples.T
    far, near = X[i] - X[l], X[i] - X[j]
    gaps = far[:, :, None] * far[:, None] - near[:, :, None] * near[:, None]

    M, xi = cp.Variable(C.shape, PSD=True), cp.Variable(len(triples), nonneg=True)
    margins = gaps.reshape(len(triples), -1) @ cp.vec(M, order="C") >= 1 - xi
    loss = cp.sum(cp.multiply(C, M)) + c * cp.sum(xi)
    with warnings.catch_warnings():  # lower_bound_ says how accurate the result is
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        try:
            cp.Problem(cp.Minimize(loss), [margins]).solve(solver="CLARABEL")
        except cp.SolverError as error:
            raise ValueError(f"The SDP is too badly scaled. {INSTEAD}") from error
    return M.value, margins.dual_value


def solve_sdp(
    objective: Objective,
    W: Array,
    max_iter: int,
    report: Report,
    certificate: Certificate,
) -> Solution:
    """Solve in rounds, and hand each round's multipliers to the certificate."""
    coordinates, targets = objective.coordinates, objective.targets
    scale, (i, j) = np.sqrt(targets.size), target_pairs(targets)
    P, X = coordinates.embed(scale * np.eye(len(W)))  # whitened: C is near n·k·I
    C = (X[i] - X[j]).T @ (X[i] - X[j]) + coordinates.ridge * P @ P.T

    triples = likely_triples(objective, W)
    best, curve = W, [objective(W).value]
    for n_iter in range(1, max_iter + 1):
        M, multipliers = solve_program(C, X, triples, objective.c)
        certificate.try_multipliers(triples, multipliers)
        loss = objective(W := scale * root(M))
        report(n_iter, loss)
        best = W if loss.value < curve[-1] else best
        curve.append(min(loss.value, curve[-1]))

        new = triples_within(objective, W, 1 - 1e-6, known=triples)
        if not len(new):
            break
        triples = np.concatenate([triples, new[: targets.size]])
    return Solution(best, curve, n_iter, not len(new))


def likely_triples(objective: Objective, W: Array) -> Array:
    """Guess the first round's triples from a quick fit. A bad guess only costs time."""
    W = minimise(objective, W, LBFGS(), 200, 0.003, lambda n_iter, loss: None).W
    none = np.empty((0, 3), dtype=np.intp)
    for margin in 1.3 ** np.arange(1, 100):
        if len(triples := triples_within(objective, W, margin, known=none)):
            break
    size = len(triples) * max(len(W), 8) ** 2
    check_limit(size, 5_000_000, "For the SDP, active triples × D²", INSTEAD)
    return triples


def triples_within(
    objective: Objective, W: Array, margin: float, known: Array
) -> Array:
    """Return the new triples (i, j, l) with d²ᵢₗ < d²ᵢⱼ + margin, the worst first."""
    Z, targets = objective.coordinates.embed(W)[1], objective.targets
    d2_target, found, excess = target_distances(Z, targets), [known[:0]], [np.empty(0)]
    for i, l in objective.close(Z, margin):
        s = d2_target[:, i] - pair_distances(Z, i, Z, l) + margin
        rank, pair = np.nonzero(s > 0)
        found.append(np.column_stack([i[pair], targets[i[pair], rank], l[pair]]))
        excess.append(s[rank, pair])
    triples = np.concatenate(found)[np.argsort(-np.concatenate(excess))]
    key = len(Z) ** np.arange(3)
    return triples[~np.isin(triples @ key, known @ key)]
