"""Large margin nearest neighbours (Weinberger, Blitzer and Saul, 2005)."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags

from ._typing import Array, Matrix
from .dual import Certificate
from .learner import with_rows
from .linear import MOST_FEATURES, LinearLearner
from .objective import Objective
from .optimize import Report, Solution
from .projected import projected_subgradient
from .rehearsal import rehearse_and_minimise
from .sdp import INSTEAD, solve_sdp
from .starts import at_the_margin, clear_of_zero
from .steps import LBFGS
from .validation import check_limit, check_option


class LMNN(LinearLearner):
    r"""Large margin nearest neighbours: a full metric, with a proof of its quality.

    ``alpha=0`` is the papers' objective, and ``alpha=0, solver="projected"`` is the
    authors' method. The default adds a ridge, because that objective overfits:

    .. math::

        \min_{M \succeq 0} \; \varepsilon(M) + \alpha\, n k \sum_f v_f M_{ff}

    Here :math:`\varepsilon` is :func:`margin_loss` under :math:`M = L^\top L`, and
    :math:`v_f` is as in :class:`LMCA`. See :ref:`ch-loss` and :ref:`ch-sdp`.

    Parameters
    ----------
    n_neighbors : int, default=3
        The number of target neighbours, and of voters, k.
    c : float, default=1.0
        The weight of the push term.
    alpha : float, default=1.0
        The weight of the ridge. It does not depend on the data's units.
    solver : {"lbfgs", "projected", "sdp"}, default="lbfgs"
        L-BFGS on a square L; the authors' projected subgradient, from a multiple of
        the identity; or the semidefinite program, through cvxpy (the `sdp` extra).
    rule, n_passes, verbose
        As for :class:`LMCA`.
    max_iter : int, default=5000
        The most steps in a pass; for "sdp", the most rounds of adding triples.
    tol : float, default=0.008
        The relative accuracy to aim for in the loss. "lbfgs" goes on until
        `lower_bound_` proves it, or the steps gain almost nothing. "sdp" ignores it.
    random_state : int or RandomState, optional
        Accepted so that the three learners can be swapped. No solver is random.

    Attributes
    ----------
    components_ : ndarray of shape (D, D)
        A map L with :math:`M = L^\top L`.
    lower_bound_ : float
        No map, of any rank, has a lower objective than this for the same targets.
        It comes from the SDP's dual. For "projected" it is valid, but often loose.
    loss_, loss_curve_, ridge_, n_iter_, target_neighbors_, classes_
        As for :class:`LMCA`.

    Notes
    -----
    X must be dense, with at most 5,000 features. "sdp" takes at most 2,000 rows,
    40 features, and 5 million for D² times the number of nearly active triples.

    Examples
    --------
    >>> from lmca_ref import LMNN, datasets
    >>> model = LMNN().fit(*datasets.load_iris())
    >>> model.get_mahalanobis_matrix().shape
    (4, 4)
    >>> 0.99 * model.loss_ < model.lower_bound_ <= model.loss_
    True
    """

    def __init__(
        self,
        n_neighbors: int = 3,
        *,
        c: float = 1.0,
        alpha: float = 1.0,
        solver: str = "lbfgs",
        rule: str = "vote",
        n_passes: int = 1,
        max_iter: int = 5000,
        tol: float = 0.008,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_neighbors = n_neighbors
        self.c = c
        self.alpha = alpha
        self.solver = solver
        self.rule = rule
        self.n_passes = n_passes
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state

    def _prepare(self, X: Matrix) -> None:
        check_option(self.solver, "solver", ["lbfgs", "projected", "sdp"])
        if sparse.issparse(X):
            raise TypeError("LMNN does not take sparse X. LMCA, KLMCA and KNN do.")
        n, D = X.shape
        what = "For a D×D metric, the number of features"
        check_limit(D, MOST_FEATURES, what, "Use LMCA, which learns a rectangular L.")
        if self.solver == "sdp":
            check_limit(n, 2000, "For the SDP, the number of rows", INSTEAD)
            check_limit(D, 40, "For the SDP, the number of features", INSTEAD)

    def _learn(
        self, X: Matrix, targets: Array, start: Array | None, report: Report
    ) -> tuple[Array, Solution]:
        whiten = self.solver != "projected"
        features, coordinates = self._coordinates(X, targets, whiten, single=False)
        objective = Objective(coordinates, self._labels, targets, self.c)
        certificate = Certificate(objective, gap=self.tol)
        # An earlier pass's L may have lost rank, which no gradient step restores.
        W = at_the_margin(np.eye(features.F.shape[1]), coordinates, targets)
        W = clear_of_zero(W, objective)

        limits = self.max_iter, self.tol / 2, report  # half is left for the proof
        if self.solver == "lbfgs":
            solution = rehearse_and_minimise(
                objective, W, LBFGS(), *limits, certificate.proves
            )
        elif self.solver == "projected":
            solution = projected_subgradient(objective, W, *limits)
        else:
            solution = solve_sdp(objective, W, self.max_iter, report, certificate)
        if self.solver == "projected" or not solution.converged:
            for width in (1, 0.1, 0.01):
                certificate.try_slopes(solution.W, width)

        self.lower_bound_ = min(certificate.bound, solution.curve[-1])
        V = coordinates.embed(solution.W)[0]
        return with_rows(features.back(V), X.shape[1]), solution

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = False
        return tags
