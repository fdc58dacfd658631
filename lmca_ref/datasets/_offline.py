"""Data that need no network: shipped, generated, or part of scikit-learn."""

from importlib.resources import files
from itertools import product
from numbers import Integral

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.utils import Bunch, check_random_state, check_scalar


def load_iris() -> tuple[NDArray, NDArray]:
    """Load Iris: four lengths measured on 150 flowers of three species.

    Returns
    -------
    X : ndarray of shape (150, 4)
        The lengths, in centimetres.
    y : ndarray of shape (150,)
        The species, as text.

    Notes
    -----
    Used in :ref:`ch-sdp` and :ref:`ch-experiment-2`.

    Examples
    --------
    >>> from lmca_ref.datasets import load_iris
    >>> X, y = load_iris()
    >>> X.shape, sorted(set(y.tolist()))
    ((150, 4), ['setosa', 'versicolor', 'virginica'])
    """
    return _with_named_classes(datasets.load_iris())


def load_wine() -> tuple[NDArray, NDArray]:
    """Load Wine: 13 chemical measurements on 178 wines of three cultivars.

    Returns
    -------
    X : ndarray of shape (178, 13)
        The measurements, each in its own unit.
    y : ndarray of shape (178,)
        The cultivar, as text.

    Notes
    -----
    Proline, the last column, dominates Euclidean distances: see :ref:`ch-knn`.

    Examples
    --------
    >>> from lmca_ref.datasets import load_wine
    >>> X, y = load_wine()
    >>> X.shape, sorted(set(y.tolist()))
    ((178, 13), ['class_0', 'class_1', 'class_2'])
    """
    return _with_named_classes(datasets.load_wine())


def load_breast_cancer() -> tuple[NDArray, NDArray]:
    """Load the Wisconsin breast cancer set: 30 features of cell nuclei in 569 images.

    Returns
    -------
    X : ndarray of shape (569, 30)
        The features, each in its own unit.
    y : ndarray of shape (569,)
        The diagnosis, as text.

    Notes
    -----
    :ref:`data` gives its origin.

    Examples
    --------
    >>> from lmca_ref.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer()
    >>> X.shape, sorted(set(y.tolist()))
    ((569, 30), ['benign', 'malignant'])
    """
    return _with_named_classes(datasets.load_breast_cancer())


def load_digits() -> tuple[NDArray, NDArray]:
    """Load 1797 handwritten digits of 8 × 8 pixels.

    Returns
    -------
    X : ndarray of shape (1797, 64)
        Grey levels from 0 to 16, row by row.
    y : ndarray of shape (1797,)
        The digit, as an integer.

    Notes
    -----
    Used in :ref:`ch-lmca`.

    Examples
    --------
    >>> from lmca_ref.datasets import load_digits
    >>> X, y = load_digits()
    >>> X.shape, y[:5].tolist()
    ((1797, 64), [0, 1, 2, 3, 4])
    """
    return datasets.load_digits(return_X_y=True)


def load_balance() -> tuple[NDArray, NDArray]:
    """Generate Balance: which way a scale tips, for each of 625 ways to load it.

    Each side has a weight and a distance from the pivot, both from 1 to 5. The side
    with the larger product goes down.

    Returns
    -------
    X : ndarray of shape (625, 4)
        Left weight, left distance, right weight and right distance.
    y : ndarray of shape (625,)
        ``"left"``, ``"balanced"`` or ``"right"``.

    Notes
    -----
    Used in :ref:`ch-experiment-2`.

    Examples
    --------
    >>> from lmca_ref.datasets import load_balance
    >>> X, y = load_balance()
    >>> X[1].tolist(), str(y[1])
    ([1.0, 1.0, 1.0, 2.0], 'right')
    """
    X = np.array(list(product(range(1, 6), repeat=4)), dtype=np.float64)
    left, right = X[:, 0] * X[:, 1], X[:, 2] * X[:, 3]
    return X, np.select([left > right, left < right], ["left", "right"], "balanced")


def load_ionosphere() -> tuple[NDArray, NDArray]:
    """Load Ionosphere: 351 radar returns, which show structure ("good") or do not.

    The data are by Sigillito, Wing, Hutton and Baker (1989), under CC BY 4.0.

    Returns
    -------
    X : ndarray of shape (351, 34)
        Two numbers in [-1, 1] for each of 17 pulses. The second column is all zero.
    y : ndarray of shape (351,)
        ``"good"`` or ``"bad"``.

    Notes
    -----
    Used in :ref:`ch-experiment-2`.

    Examples
    --------
    >>> from lmca_ref.datasets import load_ionosphere
    >>> X, y = load_ionosphere()
    >>> X.shape, int((y == "good").sum())
    ((351, 34), 225)
    """
    text = files("lmca_ref.datasets").joinpath("ionosphere.csv").read_text("ascii")
    table = np.loadtxt(text.splitlines(), delimiter=",", dtype=str)
    return table[:, :-1].astype(np.float64), table[:, -1].astype("U4")


def make_spheres(
    n_per_class: int = 250, random_state: int | np.random.RandomState | None = None
) -> tuple[NDArray, NDArray]:
    """Draw the 10-dimensional spheres, in which one class surrounds the other.

    Both classes are standard normal, but the outer one is restricted to the shell
    :math:`22.4 < \\|x\\|^2 < 40`. The problem is from section 13.4 of Hastie,
    Tibshirani and Friedman, *The Elements of Statistical Learning*.

    Parameters
    ----------
    n_per_class : int, default=250
        Number of points in each class.
    random_state : int, RandomState or None, default=None
        Seed of the draw.

    Returns
    -------
    X : ndarray of shape (2 * n_per_class, 10)
        The points, those of the shell first.
    y : ndarray of shape (2 * n_per_class,)
        ``"outer"`` or ``"inner"``.

    Notes
    -----
    Used in :ref:`ch-dann`.

    Examples
    --------
    >>> from lmca_ref.datasets import make_spheres
    >>> X, y = make_spheres(100, random_state=0)
    >>> X.shape, bool((X[y == "outer"] ** 2).sum(axis=1).min() > 22.4)
    ((200, 10), True)
    """
    check_scalar(n_per_class, "n_per_class", Integral, min_val=1)
    rng = check_random_state(random_state)
    shell = np.empty((0, 10))
    while len(shell) < n_per_class:  # about one draw in 75 lands in the shell
        draws = rng.standard_normal((20_000, 10))
        squared_norms = (draws**2).sum(axis=1)
        shell = np.vstack([shell, draws[(squared_norms > 22.4) & (squared_norms < 40)]])
    X = np.vstack([shell[:n_per_class], rng.standard_normal((n_per_class, 10))])
    return X, np.repeat(["outer", "inner"], n_per_class)


def feature_names(name: str) -> list[str]:
    """Name the columns of a data set that a ``load_*`` function returns.

    Parameters
    ----------
    name : str
        What follows ``load_``: ``"balance"``, ``"breast_cancer"``, ``"digits"``,
        ``"ionosphere"``, ``"iris"`` or ``"wine"``.

    Returns
    -------
    list of str
        One name for each column of ``X``.

    Notes
    -----
    :ref:`data` describes the sets.

    Examples
    --------
    >>> from lmca_ref.datasets import feature_names
    >>> feature_names("wine")[-1]
    'proline'
    """
    match name:
        case "balance":
            return ["left weight", "left distance", "right weight", "right distance"]
        case "ionosphere":
            return [f"pulse {p} {part}" for p in range(1, 18) for part in "ab"]
        case "breast_cancer" | "digits" | "iris" | "wine":
            return list(map(str, getattr(datasets, f"load_{name}")().feature_names))
    raise ValueError(
        f"There is no data set {name!r}. Choose 'balance', 'breast_cancer', 'digits', "
        "'ionosphere', 'iris' or 'wine'."
    )


def _with_named_classes(data: Bunch) -> tuple[NDArray, NDArray]:
    return data.data, data.target_names[data.target]
