"""Large margin component analysis (Torresani and Lee, 2006)."""

from typing import Any

from ._typing import Array, Matrix
from .learner import with_rows
from .linear import LinearLearner
from .objective import Objective
from .optimize import Report, Solution
from .starts import (
    check_init,
    named_start,
    principal_components,
)
from .steps import STEPS
from .validation import check_components, check_limit, check_option


class LMCA(LinearLearner):
    r"""Large margin component analysis: a rectangular map for the kNN rule.

    ``alpha=0`` is the paper's objective, and ``alpha=0, init="pca", solver="gd"``
    is the paper's method. The default adds a ridge, because that objective overfits:

    .. math::

        \min_{L \in \mathbb{R}^{d \times D}} \; \varepsilon(X L^\top)
        + \alpha\, n k \sum_f v_f \|L_{:f}\|^2

    Here :math:`\varepsilon` is :func:`margin_loss`, and :math:`v_f` is the mean
    squared difference of feature f between target pairs (wild outliers aside),
    raised to a floor: the median of the positive :math:`v_f` or, if it is smaller,
    the square of a quarter of the feature's range. X may be sparse. See
    :ref:`ch-lmca`, and :ref:`ch-choosing` for the ridge.

    Parameters
    ----------
    n_components : int, optional
        The output dimension d. By default D, but at most 100.
    n_neighbors : int, default=3
        The number of target neighbours, and of voters, k.
    c : float, default=1.0
        The weight of the push term.
    alpha : float, default=1.0
        The weight of the ridge. It does not depend on the data's units.
    init : {"auto", "pca", "random"} or array of shape (d, D), default="auto"
        The start. "pca" is plain PCA. "auto" is PCA after whitening the differences
        between target pairs, with extra weight on the class means; with
        ``solver="gd"``, which does not whiten, it is "pca". These are scaled to suit
        the margin. An array is taken as it is, unless it is over ten times too
        small and scaling it up halves the loss.
    solver : {"lbfgs", "gd"}, default="lbfgs"
        L-BFGS in whitened coordinates, or the paper's gradient descent on L.
    rule : {"vote", "energy"}, default="vote"
        How to predict. "energy" picks the label that adds least to the loss, with
        no margin asked of the query itself. The fit is the same for both, so
        `set_params` can switch rules afterwards.
    n_passes : int, default=1
        Each further pass chooses the targets again under the learned map, and refits.
    max_iter : int, default=5000
        The most steps in a pass.
    tol : float, default=0.01
        The relative accuracy to aim for in the loss.
    verbose : bool, default=False
        Whether to show a progress bar.
    random_state : int or RandomState, optional
        The seed of ``init="random"``. Nothing else is random.

    Attributes
    ----------
    components_ : ndarray of shape (d, D)
        The map L.
    loss_ : float
        The objective at L: the plain hinge, over all triples, with the ridge.
    loss_curve_ : ndarray
        The lowest objective so far, at the start and after each scan of all pairs,
        in the last pass. From 24,000 rows on, the start includes a rough fit.
    ridge_ : ndarray of shape (D,)
        The ridge's weight on each column of L, :math:`\alpha n k v_f`.
    n_iter_ : int
        The number of steps, in all passes.
    target_neighbors_ : ndarray of shape (n, k)
        The targets of the last pass.
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.

    Notes
    -----
    The smaller of n and D may be at most 20,000.

    Examples
    --------
    >>> from lmca_ref import LMCA, datasets
    >>> X, y = datasets.load_wine()
    >>> model = LMCA(n_components=2).fit(X[::2], y[::2])
    >>> model.transform(X[1::2]).shape
    (89, 2)
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_neighbors: int = 3,
        c: float = 1.0,
        alpha: float = 1.0,
        init: Any = "auto",
        solver: str = "lbfgs",
        rule: str = "vote",
        n_passes: int = 1,
        max_iter: int = 5000,
        tol: float = 0.01,
        verbose: bool = False,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.n_neighbors = n_neighbors
        self.c = c
        self.alpha = alpha
        self.init = init
        self.solver = solver
        self.rule = rule
        self.n_passes = n_passes
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state

    def _prepare(self, X: Matrix) -> None:
        check_option(self.solver, "solver", STEPS)
        check_components(self.n_components, X.shape[1], "features")
        check_limit(
            min(X.shape),
            20_000,
            "The smaller of the numbers of rows and of features",
            "Reduce X with TruncatedSVD first, or use KLMCA with n_landmarks.",
        )

    def _learn(
        self, X: Matrix, targets: Array, start: Array | None, report: Report
    ) -> tuple[Array, Solution]:
        L = start
        if L is None:
            L = check_init(self.init, self.n_components, X.shape[1])
        d = (self.n_components or min(X.shape[1], 100)) if L is None else len(L)
        features, coordinates = self._coordinates(X, targets, self.solver == "lbfgs")

        if L is not None:
            W = coordinates.from_map(features.into(L, X @ L.T))
        elif self.init == "pca" or (self.init, self.solver) == ("auto", "gd"):
            axes = principal_components(X, d)
            W = coordinates.from_map(features.into(axes, X @ axes.T))
        else:
            W = named_start(self.init, coordinates, self._labels, d, self.random_state)

        objective = Objective(coordinates, self._labels, targets, self.c)
        V, solution = self._solve(
            objective, W, self.solver, report, given=L is not None
        )
        return with_rows(features.back(V), d), solution
