"""Kernel large margin component analysis (Torresani and Lee, 2006)."""

from typing import Any

import numpy as np
from sklearn.utils import Tags, check_random_state

from ._typing import Array, Matrix
from .coordinates import Coordinates
from .distances import blocks
from .features import Features, kernel_features, landmark_features, spread
from .kernels import Kernel
from .learner import MarginLearner, with_rows
from .objective import Objective
from .optimize import Report, Solution
from .starts import check_init, named_start
from .steps import STEPS
from .validation import check_components, check_count, check_limit, check_option


class KLMCA(MarginLearner):
    r"""Kernel LMCA: a large-margin map from the feature space of a kernel.

    ``alpha=0`` is the paper's objective, and ``alpha=0, init="pca", solver="gd"``
    is the paper's method. The default adds a ridge, because that objective overfits.
    With :math:`L = \Omega\Phi`, a point maps to :math:`\Omega k(x)`, and

    .. math::

        \min_{\Omega \in \mathbb{R}^{d \times n}} \; \varepsilon(K \Omega^\top)
        + \alpha \frac{P}{r} \operatorname{tr}(\Omega K \Omega^\top)

    Here :math:`\varepsilon` is :func:`margin_loss`, P is the sum of the squared
    target distances in feature space, and r is the rank of the centred K. The
    kernel weighs all features alike, so put them on one scale first. X may be
    sparse. See :ref:`ch-kernel`.

    Parameters
    ----------
    n_components : int, optional
        The output dimension d. By default 30, but at most n.
    kernel : str or callable, default="rbf"
        A name that scikit-learn's ``pairwise_kernels`` knows,
        "precomputed", or a function of two rows. Target neighbours are the nearest
        in X or, for "precomputed", in feature space.
    gamma : float, optional
        The kernel's parameter, as in :math:`\exp(-\gamma \|x - x'\|^2)`. By default 1
        over the median squared distance ("laplacian" and "chi2" use their own).
    n_landmarks : int, optional
        Build L from this many random training points, not all (Nyström's method).
    n_neighbors : int, default=3
        The number of target neighbours, and of voters, k.
    c : float, default=1.0
        The weight of the push term.
    alpha : float, default=2.0
        The weight of the ridge. It does not depend on the data's units.
    init : {"auto", "pca", "random"} or array like `dual_coef_`, default="auto"
        As for :class:`LMCA`, with kernel PCA for PCA.
    solver : {"lbfgs", "gd"}, default="lbfgs"
        L-BFGS in whitened coordinates, or the paper's update
        :math:`\Omega \leftarrow \Omega - \lambda\Gamma`, which is carried out as the
        gradient descent on L that it is.
    rule, n_passes, max_iter, tol, verbose
        As for :class:`LMCA`.
    random_state : int or RandomState, optional
        The seed of the landmarks and of ``init="random"``.

    Attributes
    ----------
    dual_coef_ : ndarray of shape (d, n) or (d, n_landmarks)
        Ω. Each row sums to zero.
    landmarks_ : ndarray
        The training rows to which its columns belong.
    gamma_ : float or None
        The gamma that was used, if the kernel has one.
    ridge_ : float
        The ridge's weight, :math:`\alpha P / r`.
    loss_, loss_curve_, n_iter_, target_neighbors_, classes_
        As for :class:`LMCA`.

    Notes
    -----
    The kernel matrix may have at most 400 million entries: 20,000 rows without
    landmarks. For "rbf" and "linear", X is centred on its median first, which
    changes no distance.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from lmca_ref import KLMCA
    >>> X, y = make_circles(200, noise=0.05, factor=0.5, random_state=0)
    >>> model = KLMCA(n_components=1).fit(X[:100], y[:100])
    >>> model.score(X[100:], y[100:])
    1.0
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: Any = "rbf",
        gamma: float | None = None,
        n_landmarks: int | None = None,
        n_neighbors: int = 3,
        c: float = 1.0,
        alpha: float = 2.0,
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
        self.kernel = kernel
        self.gamma = gamma
        self.n_landmarks = n_landmarks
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

    @property
    def dual_coef_(self) -> Array:
        """The coefficients Ω, with one column for each of `landmarks_`."""
        return self._matrix

    def _prepare(self, X: Matrix) -> None:
        check_option(self.solver, "solver", STEPS)
        check_count(self.n_landmarks, "n_landmarks", optional=True, least=2)
        n = X.shape[0]
        m = min(self.n_landmarks or n, n)
        check_components(self.n_components, m, "rows" if m == n else "landmarks")
        check_limit(
            n * m,
            20_000**2,
            "The number of entries in the kernel matrix",
            f"Use KLMCA(n_landmarks={min(1000, 20_000**2 // n)}).",
        )
        self.landmarks_ = np.arange(n)
        if m < n:
            rng = check_random_state(self.random_state)
            self.landmarks_ = np.sort(rng.choice(n, m, replace=False))
        self._kernel = Kernel(self.kernel, self.gamma, X, self.landmarks_)
        self.gamma_ = self._kernel.gamma

    def _features(self, X: Matrix) -> Features:
        if len(self.landmarks_) == X.shape[0]:
            return kernel_features(self._kernel(X))
        return landmark_features(self._kernel(X), self.landmarks_)

    def _width(self, X: Matrix) -> int:
        return len(self.landmarks_)

    def _first_target_space(self, X: Matrix) -> Matrix:
        if self.kernel != "precomputed":
            return X
        features = self._features(X)
        return self._apply(X, features.back(np.eye(features.F.shape[1])))

    def _apply(self, X: Matrix, matrix: Array) -> Array:
        parts = blocks(X.shape[0], matrix.shape[1], 2**23)
        return np.concatenate([self._kernel(X[part]) @ matrix.T for part in parts])

    def _learn(
        self, X: Matrix, targets: Array, start: Array | None, report: Report
    ) -> tuple[Array, Solution]:
        Omega, m = start, len(self.landmarks_)
        if Omega is None:
            Omega = check_init(self.init, self.n_components, m)
        d = (self.n_components or min(m, 30)) if Omega is None else len(Omega)
        features = self._features(X)
        n_pairs = (targets >= 0).sum()
        self.ridge_ = float(self.alpha * n_pairs * spread(features.F, targets).mean())
        coordinates = Coordinates(features.F, self.ridge_)
        if self.solver == "lbfgs":
            coordinates.whiten(targets)

        if Omega is not None:
            W = coordinates.from_map(features.into(Omega, self._apply(X, Omega)))
        else:
            name = "pca" if (self.init, self.solver) == ("auto", "gd") else self.init
            W = named_start(name, coordinates, self._labels, d, self.random_state)

        objective = Objective(coordinates, self._labels, targets, self.c)
        V, solution = self._solve(
            objective, W, self.solver, report, given=Omega is not None
        )
        return with_rows(features.back(V), d), solution

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
