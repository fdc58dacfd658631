"""Minimisation in rounds: cheap steps on a working set, then a scan of all pairs."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.linalg import norm

from ._typing import Array
from .loss import Loss
from .objective import Objective, WorkingSet
from .schedule import Schedule
from .steps import Step

ROUND = 20  # the most steps between two scans
RADIUS = 0.5  # the furthest that a round may move W, as a share of its length

Report = Callable[[int, Loss], None]


class Solution(NamedTuple):
    """The best W that a scan has seen, and how the search went."""

    W: Array
    curve: list[float]  # the lowest loss so far, at the start and after each scan
    n_iter: int
    converged: bool
    width: float = 0.0  # of the hinge, at the end


def minimise(
    objective: Objective,
    W: Array,
    step: Step,
    max_iter: int,
    tol: float,
    report: Report,
    proven: Callable[[WorkingSet], bool] = lambda scan: True,
    width: float = 1.0,
) -> Solution:
    """Minimise the objective from W, to a relative accuracy of about `tol`.

    The hinge is `width` wide at first. `proven` may ask for more steps, until they
    gain a thousand times less.
    """
    schedule = Schedule(tol, step.patience, len(W), objective.targets.size, width)
    working, radius = WorkingSet(objective, W, width), RADIUS
    best, curve, converged = W, [working.loss.plain], False

    while schedule.n_steps < max_iter and not converged:
        steps = min(ROUND, max_iter - schedule.n_steps)
        W, hoped, settled = descend(working, step, schedule, steps, radius)
        scan = working.rescan(W, schedule.width)
        report(schedule.n_steps, scan.loss)
        best = W if scan.loss.plain < curve[-1] else best
        curve.append(min(scan.loss.plain, curve[-1]))

        gain = working.loss.value - hoped.value
        missed = scan.loss.value - hoped.value  # from pairs outside the working set
        converged = settled and abs(missed) <= schedule.negligible(scan.loss)
        if converged and not proven(scan) and schedule.strictness < 2000:
            converged, schedule.strictness = False, 10 * schedule.strictness

        if missed > gain / 2 > 0:  # the working set was trusted too far
            radius = float(norm(W - working.W) / norm(working.W)) / 2
        elif missed < gain / 4:
            radius = min(1.5 * radius, RADIUS)
        if missed <= gain:  # otherwise the round is taken back
            working = scan
    converged = converged and not schedule.failed(W, hoped)
    return Solution(best, curve, schedule.n_steps, converged, schedule.width)


def descend(
    working: WorkingSet, step: Step, schedule: Schedule, steps: int, radius: float
) -> tuple[Array, Loss, bool]:
    """Take one round of steps. Return W, its loss, and whether it has settled."""
    W, width, c = working.W, schedule.width, working.objective.c
    loss = working.loss if width == working.width else working(W, width)
    reach, settled = radius * float(norm(W)), False
    for _ in range(steps):
        before = loss.value
        if loss.gradient.any():
            W, loss = step(partial(working, width=width), W, loss, reach / 2)
        # With each hinge replaced by h′(s)·s, the loss would be this much lower.
        bias = loss.plain - float(np.vdot(loss.gradient, W)) / 2 - c * loss.active
        settled = schedule.settled(before - loss.value, loss, bias)
        if width != schedule.width:
            loss = working(W, width := schedule.width)
        if settled or norm(W - working.W) >= reach:
            break
    return W, loss, settled
