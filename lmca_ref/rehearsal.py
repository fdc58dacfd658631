"""A start for large problems, from a rehearsal on a share of the pairs.

Deal the points at random into folds, and let only points of the same fold be each
other's impostors, with c multiplied by the number of folds. That estimates the loss
at a fraction of the cost of a scan, so the real scans are few and start near the end.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ._typing import Array, Pairs
from .impostors import impostors
from .loss import target_distances
from .objective import Objective, WorkingSet
from .optimize import Report, Solution, minimise
from .steps import Step

FOLD = 3000  # points; with fewer than eight folds there is no rehearsal


@dataclass
class Rehearsal(Objective):
    """The objective with impostors from a point's own fold only."""

    folds: list[Array]

    def close(self, Z: Array, reach: float = 1, slack: float = 1) -> Iterator[Pairs]:
        radius = slack * (target_distances(Z, self.targets).max(axis=0) + reach)
        for rows in self.folds:
            for i, l in impostors(Z[rows], self.labels[rows], radius[rows]):
                yield rows[i], rows[l]


def rehearse_and_minimise(
    objective: Objective,
    W: Array,
    step: Step,
    max_iter: int,
    tol: float,
    report: Report,
    proven: Callable[[WorkingSet], bool] = lambda scan: True,
) -> Solution:
    """Do as `minimise` does, after a rehearsal if the problem is large."""
    labels, targets = objective.labels, objective.targets
    if (count := len(labels) // FOLD) < 8 or max_iter < 2:
        return minimise(objective, W, step, max_iter, tol, report, proven)
    folds = np.array_split(np.random.default_rng(0).permutation(len(labels)), count)
    rehearsal = Rehearsal(
        objective.coordinates, labels, targets, objective.c * count, folds
    )
    W, _, spent, _, width = minimise(
        rehearsal, W, step, max_iter // 2, max(tol, 0.01), report
    )
    solution = minimise(
        objective,
        W,
        step,
        max_iter - spent,
        tol,
        lambda n_iter, loss: report(spent + n_iter, loss),
        proven,
        width,
    )
    return solution._replace(n_iter=spent + solution.n_iter)
