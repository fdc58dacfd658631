"""Checks of input and settings, each in one place for all the estimators."""

import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_scalar, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from ._typing import Array, Matrix


def check_count(value: Any, name: str, optional: bool = False, least: int = 1) -> None:
    """Require a whole number of `least` or more (or None, if it is optional)."""
    if not (optional and value is None):
        check_scalar(value, name, Integral, min_val=least)


def check_number(value: Any, name: str, positive: bool = False) -> None:
    """Require a finite number of at least 0, or above 0 if `positive`."""
    bounds = "neither" if positive else "left"
    check_scalar(value, name, Real, min_val=0, include_boundaries=bounds)
    if not np.isfinite(value):
        raise ValueError(f"{name} must be finite, but it is {value}.")


def check_option(value: Any, name: str, options: Collection[str]) -> None:
    """Require one of a few names."""
    if not (isinstance(value, str) and value in options):
        raise ValueError(f"{name} must be one of {list(options)}, not {value!r}.")


def check_limit(size: int, limit: int, what: str, instead: str) -> None:
    """Refuse a problem that is too large, before anything is allocated."""
    if size > limit:
        raise ValueError(f"{what} is {size:,}, past the limit of {limit:,}. {instead}")


def as_float64(X: Matrix) -> Matrix:
    """Return X in the one form that the mathematics expects: float64 rows."""
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()  # or SciPy would do it later, to the caller's arrays
        return X
    return np.ascontiguousarray(X, dtype=np.float64)


def check_points(X: Any, y: Any, accept_sparse: bool = True) -> tuple[Matrix, Array]:
    """Check the labelled points that a public function is given."""
    _check_columns(X)
    y = _as_labels(y)
    X, y = check_X_y(X, y, accept_sparse=accept_sparse, dtype=np.float64)
    return _check_range(as_float64(X), smallest=0.0), y


def check_map(L: Any, X: Any) -> tuple[Array, Matrix]:
    """Check that the map L can be applied to the rows of X."""
    L = check_array(L, dtype=np.float64, input_name="the map")
    X = check_array(X, dtype=np.float64, accept_sparse="csr", input_name="X")
    if L.shape[1] != X.shape[1]:
        raise ValueError(
            f"The map has {L.shape[1]} columns, but the data have {X.shape[1]}."
        )
    return L, X


def check_targets(targets: Any, n: int) -> Array:
    """Check that `targets` has a row of row indices for each of n points."""
    targets = check_array(targets, dtype=None, input_name="targets")
    is_index = targets.dtype.kind in "iu" and -1 <= targets.min() <= targets.max() < n
    if len(targets) != n or not is_index:
        raise ValueError(
            f"targets must have {n} rows of integers from -1 to {n - 1}, "
            "as target_neighbors returns."
        )
    return targets.astype(np.intp)


def encode(y: Array) -> Array:
    """Number the classes in order of appearance, which renaming cannot change."""
    _, first, inverse = np.unique(y, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def check_training_data(model: BaseEstimator, X: Any, y: Any) -> tuple[Matrix, Array]:
    """Check the arguments of `fit`, and record the features' number and names."""
    _check_columns(X)
    y = _as_labels(y)
    X, y = validate_data(model, X, y, accept_sparse="csr", dtype=np.float64)
    check_classification_targets(y)
    if (y == y[0]).all():
        raise ValueError(f"y has one class, {y[0]}. At least two are needed.")
    return _check_range(as_float64(X), smallest=1e-50), y


def check_queries(model: BaseEstimator, X: Any) -> Matrix:
    """Check new points against those of `fit`. float32 stays float32."""
    _check_columns(X)
    floats = [np.float64, np.float32]
    X = validate_data(model, X, reset=False, accept_sparse="csr", dtype=floats)
    return _check_range(X, smallest=0.0)


def warn_of_small_classes(classes: Array, sizes: Array, k: int) -> None:
    """Warn, once, of the classes whose points cannot have k targets."""
    if len(small := classes[sizes <= k]):
        names = ", ".join(repr(name) for name in small[:10].tolist())
        more = f" and {len(small) - 10} more" if len(small) > 10 else ""
        warnings.warn(
            f"Too few members for n_neighbors={k} in class {names}{more}. "
            "Their points get fewer target neighbours.",
            stacklevel=5,
        )


def _check_columns(X: Any) -> None:
    """Name the columns of a data frame that hold text or dates."""
    if not hasattr(X, "select_dtypes"):
        return
    for name, column in X.loc[:, [t.kind not in "biuf" for t in X.dtypes]].items():
        try:
            np.asarray(column.dropna().astype(object), dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"Column {name!r} does not hold numbers ({error}). Drop it, encode "
                "it with OneHotEncoder, or check the file's decimal mark."
            ) from error


def _as_labels(y: Any) -> Any:
    """Unbox integer labels. Refuse missing ones, which would become a class "nan"."""
    if y is None or sparse.issparse(y):
        return y  # scikit-learn's checks say what is wrong
    is_list = isinstance(y, list | tuple)
    if (values := np.asarray(y, dtype=object if is_list else None)).dtype != object:
        return values
    is_text = {isinstance(label, str) for label in values.flat}
    if len(is_text) > 1 or any(label is None for label in values.flat):
        raise ValueError(
            "y has missing labels (NaN or None), or mixes text with numbers. "
            "Drop the unlabelled rows, and give all labels one type."
        )
    return y if is_text == {True} else np.array(values.tolist())


def _check_range(X: Matrix, smallest: float) -> Matrix:
    """Refuse numbers whose squares would overflow or vanish."""
    values = X.data if sparse.issparse(X) else X
    largest = float(max(values.max(initial=0), -values.min(initial=0)))
    if largest > 1e50 or 0 < largest < smallest:
        raise ValueError(
            f"The largest value in X is {largest:.0e}. Rescale X to bring it "
            "between 1e-50 and 1e+50, so that distances can be squared."
        )
    return X


def check_components(n_components: int | None, most: int, of: str) -> None:
    """Require no more output dimensions than the input can have."""
    check_count(n_components, "n_components", optional=True)
    if n_components is not None and n_components > most:
        raise ValueError(
            f"n_components={n_components} is more than the number of {of}, {most}."
        )
