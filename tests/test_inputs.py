"""Awkward data and settings: each gets a good model or a clear error.

Any warning that a test does not expect fails it.
"""

import pickle
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_info, threadpool_limits

from lmca_ref import DANN, KLMCA, KNN, LMCA, LMNN, datasets, steps
from lmca_ref.coordinates import Coordinates
from tests import oracles
from tests.common import (
    FIVE,
    LEARNERS,
    MODELS,
    REDUCERS,
    SPARSE,
    blobs,
    each,
    make,
    mean_error,
    objective,
    peak_megabytes,
    standardised,
)

pytestmark = pytest.mark.filterwarnings("error")

# Five of Wine's features as whole numbers from 0 to 255, which every type can hold.
WINE, CLASSES = datasets.load_wine()
WINE = np.rint(128 + 28 * standardised(WINE[:, [0, 6, 9, 10, 12]]))
CLASSES = np.unique(CLASSES, return_inverse=True)[1]
X, y, Q, y_Q = WINE[::3], CLASSES[::3], WINE[1::3], CLASSES[1::3]


def cases(argument, table):
    return pytest.mark.parametrize(argument, table.values(), ids=table.keys())


@cache
def reference(name):
    return make(name).fit(X, y)


def assert_like_reference(name, model, queries):
    assert_array_equal(model.predict(queries), reference(name).predict(Q))
    if name in LEARNERS:
        assert model.loss_ == pytest.approx(reference(name).loss_, rel=5e-3)


def assert_sound(model, points, labels):
    """Require a finite embedding that has not collapsed, and an honest loss."""
    assert np.isfinite(model.kneighbors(points)[0]).all()
    if hasattr(model, "transform"):
        Z = model.transform(points)
        assert Z.dtype == np.float64
        assert np.ptp(Z, axis=0).max() > 0.5
        expected = objective(model, points, labels)
        assert model.loss_ == pytest.approx(expected, rel=1e-3, abs=1e-3)


# Units and origin


@each(MODELS)
@pytest.mark.parametrize(
    "scale, shift", [(1e-6, 0), (1e6, 0), (1, 1e9), (1e45, 0), (1e-48, 0)]
)
def test_units_and_origin(name, scale, shift):
    model = make(name).fit(scale * X + shift, y)
    assert_like_reference(name, model, scale * Q + shift)


@each(FIVE)
@pytest.mark.parametrize("scale", [1e-90, 1e90])
def test_numbers_too_extreme_to_square(name, scale):
    with pytest.raises(ValueError, match="Rescale X"):
        make(name).fit(scale * X, y)


def test_unscaled_wine():
    wine = datasets.load_wine()
    assert mean_error(KNN(), *wine, 10) == pytest.approx(30, abs=4)
    assert mean_error(LMNN(), *wine, 10) < 5.5
    assert mean_error(LMCA(), *wine, 10) < 5.5


# Types and layouts


def read_only(A):
    A = A.copy()
    A.flags.writeable = False
    return A


@each(MODELS)
@cases(
    "form",
    {
        "uint8": lambda A: A.astype(np.uint8),
        "float32": lambda A: A.astype(np.float32),
        "list": lambda A: A.tolist(),
        "read-only": read_only,
        "Fortran": np.asfortranarray,
        "nullable": lambda A: pd.DataFrame(A).astype({0: "Int64", 1: "Float32"}),
    },
)
def test_types_and_layouts(name, form):
    model = make(name).fit(form(X), y)
    assert_like_reference(name, model, form(Q))
    assert_allclose(model.kneighbors(form(Q)), reference(name).kneighbors(Q))


@each(MODELS)
def test_booleans(name):
    expected = make(name).fit(1.0 * (X > 128), y).kneighbors(1.0 * (Q > 128))
    assert_array_equal(make(name).fit(X > 128, y).kneighbors(Q > 128), expected)


@each(LEARNERS)
def test_float32_in_gives_float32_out(name):
    Z = make(name).fit_transform(X.astype(np.float32), y)
    assert Z.dtype == np.float32
    assert_allclose(Z, reference(name).transform(X), rtol=1e-6)
    assert reference(name).transform(X.astype(np.uint8)).dtype == np.float64


@each(MODELS)
def test_the_input_is_neither_changed_nor_kept(name):
    points, labels, queries = X.copy(), y.copy(), Q.copy()
    model = make(name).fit(points, labels)
    model.predict(queries)
    for after, before in [(points, X), (labels, y), (queries, Q)]:
        assert_array_equal(after, before)
    points[:], labels[:] = 0, 0
    assert_like_reference(name, model, Q)


# Labels

NAMES = np.array(["猫", "Ωμέγα", "$_x"])


@each([*FIVE, "lmca-energy"])
@cases(
    "rename",
    {
        "scripts": lambda y: NAMES[y],
        "list": lambda y: NAMES[y].tolist(),
        "category": lambda y: pd.Categorical(NAMES[y], categories=["unused", *NAMES]),
        "string": lambda y: pd.Series(NAMES[y], dtype="string"),
        "negative and gapped": lambda y: np.array([90, -1, -7])[y],
        "nullable": lambda y: pd.Series(2**60 - y, dtype="Int64"),
        "boxed integers": lambda y: (2 - y).astype(object),
        "whole floats": lambda y: 5.0 - y,
    },
)
def test_labels(name, rename):
    first = make(name, n_neighbors=2).fit(X, y)  # two voters often tie
    second = make(name, n_neighbors=2).fit(X, rename(y))
    assert second.predict(Q).tolist() == list(rename(first.predict(Q)))


@each(LEARNERS)
@pytest.mark.parametrize("size", [1, 2, 3])
def test_a_small_class(name, size):
    labels = NAMES[y].astype(object)
    labels[:size] = "rare"
    with pytest.warns(UserWarning, match="class 'rare'") as caught:
        model = make(name).fit(X, labels)
    assert len(caught) == 1
    assert caught[0].filename == __file__
    for i, row in enumerate(model.target_neighbors_[:size]):
        assert sorted(row[row >= 0]) == [j for j in range(size) if j != i]
    assert_sound(model, X, labels)  # that loss counts the rare points as impostors
    assert model.score(Q, NAMES[y_Q]) > 0.8


@each(["knn", "dann", "dann-full", "dann-sub"])
def test_a_singleton_is_no_trouble_where_there_are_no_targets(name):
    model = make(name, n_neighbors=1).fit(X, np.r_[9, y[1:]])
    assert model.predict(X[:1]) == [9]


@each(LEARNERS)
def test_data_with_nothing_to_learn_from(name):
    with pytest.raises(ValueError, match="Every class has one member"):
        make(name).fit(X[:9], np.arange(9))
    with pytest.raises(ValueError, match="All the rows of X are equal"):
        make(name).fit(np.ones_like(X), y)


# Errors


def spoilt(value):
    return np.r_[np.full((1, 5), value), X[1:]]


FRAME = pd.DataFrame(X, columns=list("abcde"))


@each(FIVE)
@cases(
    "points, labels, message",
    {
        "one class": (X, 0 * y, "one class"),
        "continuous y": (X, X[:, 0] / 7, "continuous"),
        "NaN": (spoilt(np.nan), y, "NaN"),
        "infinity": (spoilt(np.inf), y, "infinity"),
        "NA": (pd.DataFrame(spoilt(np.nan)).astype("Float64"), y, "NaN"),
        "NaN in y": (X, np.r_[np.nan, y[1:]], "y contains NaN"),
        "NaN among names": (X, [np.nan, *NAMES[y[1:]]], "missing labels"),
        "None among names": (X, pd.Series([None, *NAMES[y[1:]]]), "missing labels"),
        "no y": (X, None, "requires y"),
        "no rows": (X[:0], y[:0], "0 sample"),
        "no columns": (X[:, :0], y, "0 feature"),
        "one dimension": (X[:, 0], y, "2D array"),
        "lengths": (X, y[1:], "inconsistent numbers"),
        "text column": (FRAME.assign(colour="red"), y, "Column 'colour'"),
        "text in an array": (np.c_[X, NAMES[y]], y, "could not convert string"),
        "dates": (FRAME.assign(day=pd.Timestamp("2020")), y, "Column 'day'"),
        "durations": (FRAME.assign(wait=pd.Timedelta("1s")), y, "Column 'wait'"),
    },
)
def test_bad_data_are_named(name, points, labels, message):
    model = make(name)
    with pytest.raises(ValueError, match=message):
        model.fit(points, labels)
    with pytest.raises(NotFittedError):
        model.predict(Q)


@each(FIVE)
@cases(
    "queries, message",
    {
        "NaN": (spoilt(np.nan), "NaN"),
        "infinity": (spoilt(-np.inf), "infinity"),
        "huge": (spoilt(1e200), "Rescale X"),
        "no rows": (Q[:0], "0 sample"),
        "width": (Q[:, 1:], "4 features"),
    },
)
def test_bad_queries_are_named(name, queries, message):
    with pytest.raises(ValueError, match=message):
        reference(name).predict(queries)


BAD_SETTINGS = {
    "n_neighbors": [0, 2.5],
    "c": [0, np.inf],
    "alpha": [-1, np.nan],
    "tol": [-1, None],
    "max_iter": [0],
    "n_passes": [0],
    "rule": ["majority"],
    "solver": ["adam"],
    "n_components": [0, 0.9],
    "init": ["lda"],
    "kernel": ["gauss"],
    "gamma": [0, "scale"],
    "n_landmarks": [1],
    "neighborhood_size": [0],
    "epsilon": [-1],
    "covariance": ["spherical"],
    "n_iter": [0],
}


@each(FIVE)
def test_bad_settings_are_named(name):
    for setting in BAD_SETTINGS.keys() & make(name).get_params().keys():
        for value in BAD_SETTINGS[setting]:
            with pytest.raises((ValueError, TypeError), match=rf"^{setting}\b"):
                make(name, **{setting: value}).fit(X, y)


# Degenerate columns and rows


def variants(names):
    """List the models, and each learner again without its ridge."""
    plain = [pytest.param(name, {}, id=name) for name in names]
    bare = [
        pytest.param(name, {"alpha": 0}, id=f"{name}-alpha=0")
        for name in names
        if name in LEARNERS and name not in ("lmnn-projected", "lmca-gd", "klmca-gd")
    ]
    return pytest.mark.parametrize("name, settings", plain + bare)


@variants(MODELS)
@cases(
    "widen",
    {
        "constant": lambda A: np.c_[A, np.full((len(A), 6), 0.1), 0 * A[:, 0]],
        "repeated and collinear": lambda A: np.c_[A, A[:, :2], A[:, 2] - A[:, 3] / 3],
    },
)
def test_redundant_columns(name, settings, widen):
    model = make(name, **settings).fit(widen(X), y)
    assert_sound(model, widen(X), y)
    assert model.score(widen(Q), y_Q) > 0.8


@variants(MODELS)
def test_more_columns_than_rows(name, settings):
    points, labels = blobs(36, 24)
    model = make(name, **settings).fit(points[:15], labels[:15])
    assert_sound(model, points[:15], labels[:15])
    assert model.score(points[15:], labels[15:]) > 0.8
    if "lmnn" in name:
        assert model.components_.shape == (24, 24)


@each(REDUCERS)
@pytest.mark.parametrize("init", ["auto", "pca", "random"])
@pytest.mark.parametrize("n", [12, 60])
def test_more_components_than_the_rank(name, init, n):
    points, labels = blobs(n, 2, gap=3)
    points = points @ np.random.default_rng(0).normal(size=(2, 16))
    settings = (
        {"kernel": "linear", "n_components": 11}
        if "klmca" in name
        else {"n_components": 16}
    )
    model = make(name, init=init, random_state=0, **settings).fit(points, labels)
    assert model.transform(points).shape == (n, settings["n_components"])
    assert_sound(model, points, labels)


@cases(
    "model, message",
    {
        "lmca": (LMCA(6), "features, 5"),
        "dann": (DANN(n_components=6), "features, 5"),
        "klmca": (KLMCA(61), "rows, 60"),
        "landmarks": (KLMCA(11, n_landmarks=10), "landmarks, 10"),
    },
)
def test_more_components_than_can_exist(model, message):
    with pytest.raises(ValueError, match=f"more than the number of {message}"):
        model.fit(X, y)


@variants(MODELS)
@pytest.mark.parametrize("distinct, copies", [(12, 5), (3, 20)])
def test_so_many_copies_that_every_target_distance_is_zero(
    name, settings, distinct, copies
):
    rows = np.tile(np.linspace(0, 59, distinct).astype(int), copies)
    model = make(name, **settings).fit(X[rows] / 7, y[rows])
    assert_sound(model, X[rows] / 7, y[rows])
    assert model.score(X[rows] / 7, y[rows]) == 1
    if name in LEARNERS and not settings:
        assert np.min(model.ridge_) > 1e-6  # the variances stand in


@variants(MODELS)
def test_equal_rows_with_different_labels(name, settings):
    points, labels = np.r_[X, X[::20]], np.r_[y, (y[::20] + 1) % 3]
    model = make(name, **settings).fit(points, labels)
    assert_sound(model, points, labels)
    assert model.score(Q, y_Q) > 0.75


# Far classes, far clusters and outliers


@variants(MODELS)
@pytest.mark.parametrize("gap", [1e3, 1e6])
def test_classes_with_no_impostor(name, settings, gap):
    points = X + gap * y[:, None]
    model = make(name, **settings).fit(points, y)
    assert_sound(model, points, y)
    assert model.score(Q + gap * y_Q[:, None], y_Q) == 1
    if name in LEARNERS:
        assert model.loss_ < 0.01 * model.target_neighbors_.size


@pytest.mark.parametrize("solver", ["lbfgs", "sdp"])
def test_the_map_shrinks_until_a_margin_binds(solver):
    points = X + 300 * y[:, None]
    model = LMNN(solver=solver, tol=1e-4).fit(points, y)
    d2 = oracles.squared_distances(*[model.transform(points)] * 2)
    triples = oracles.triples(y, model.target_neighbors_)
    assert min(d2[i, l] - d2[i, j] for i, j, l in triples) == pytest.approx(1, abs=0.05)


@each(["lmca", "klmca-landmarks"])
@pytest.mark.parametrize("kind", ["far", "very far", "copies", "a column of labels"])
def test_degenerate_data_large_enough_for_float32(name, kind):
    points, labels = blobs(2100, 4, gap=4)
    points = {
        "far": points + 100 * labels[:, None],
        "very far": points + 1e9 * labels[:, None],
        "copies": np.tile(points[:21], (100, 1)),
        "a column of labels": np.c_[points, 5 * labels],
    }[kind]
    model = make(name, alpha=0).fit(points, labels)
    assert_sound(model, points, labels)
    assert model.score(points, labels) == 1


@each(MODELS)
def test_two_far_clusters_that_each_hold_every_class(name):
    def batches(A):
        return A + 1e6 * (np.arange(len(A)) % 2)[:, None]

    model = make(name).fit(batches(X), y)
    assert_sound(model, batches(X), y)
    assert model.score(batches(Q), y_Q) > 0.75


@each(["knn", "dann", "dann-full", "klmca", "klmca-gd", "klmca-landmarks"])
@pytest.mark.parametrize("value", [-99999, 1e20])
def test_a_wild_row_harms_no_local_method(name, value):
    assert make(name).fit(spoilt(value), y).score(Q, y_Q) > 0.85


@each(["lmnn", "lmnn-sdp", "lmca"])
@pytest.mark.parametrize("value", [-99999, 1e7])
def test_a_wild_row_does_not_collapse_a_linear_map(name, value):
    assert make(name).fit(spoilt(value), y).score(Q, y_Q) > 0.85


@each(["lmnn", "lmca"])
@cases(
    "points, settings",
    {
        "outlier": (spoilt(1e20), {}),
        "c": (X, {"c": 1e-7}),
        "alpha": (X, {"alpha": 1e7}),
    },
)
def test_a_collapse_is_reported(name, points, settings):
    with pytest.warns(UserWarning, match="extreme outliers.*lower alpha or raise c"):
        make(name, **settings).fit(points, y)


@each(["lmnn", "lmca", "klmca-landmarks"])
def test_random_labels_take_bounded_memory(name):
    rng = np.random.default_rng(0)
    points, labels = rng.normal(size=(2500, 10)), rng.integers(0, 2, 2500)
    model = make(name)
    assert peak_megabytes(lambda: model.fit(points, labels)) < 60
    assert model.n_iter_ < 500


# Sparse data


def documents(n, words):
    """Return unit rows of 20 random words, and 6 of the 10 that mark their class."""
    rng, labels = np.random.default_rng(0), np.arange(n) % 3
    marks = 10 * labels[:, None] + rng.integers(0, 10, (n, 6))
    columns = np.c_[marks, rng.integers(30, words, (n, 20))].ravel()
    rows = np.repeat(np.arange(n), 26)
    counts = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(n, words))
    return normalize(counts), labels


@each(["knn", "lmca", "lmca-gd", "lmca-energy", "klmca", "klmca-landmarks"])
def test_text_is_never_made_dense(name):
    points, labels = documents(450, 50_000)
    model, scores = make(name, **({} if name == "knn" else {"n_components": 2})), []
    if name == "lmca-gd":
        model.set_params(tol=0.5)

    def fit_and_score():
        model.fit(points[:300], labels[:300])
        scores.append(model.score(points[300:], labels[300:]))

    assert peak_megabytes(fit_and_score) < 40  # the dense rows alone take 114
    assert scores[0] > 0.9


def untidy(A):
    """Return read-only CSR in which each entry is stored as two halves, unsorted."""
    A = sparse.csr_array(A[:, ::-1])
    indices = A.shape[1] - 1 - np.repeat(A.indices, 2)
    parts = np.repeat(A.data / 2, 2), indices, 2 * A.indptr
    return sparse.csr_array(tuple(map(read_only, parts)), shape=A.shape)


@each(SPARSE)
@cases(
    "form",
    {
        "csr": sparse.csr_array,
        "csc matrix": sparse.csc_matrix,
        "coo uint8": lambda A: sparse.coo_array(A.astype(np.uint8)),
        "lil": sparse.lil_array,
        "untidy": untidy,
        "frame": lambda A: pd.DataFrame(A).astype(pd.SparseDtype(float, 0)),
    },
)
def test_sparse_formats_give_the_dense_model(name, form):
    points, queries = (X - 130).clip(0), (Q - 130).clip(0)
    dense, model = make(name).fit(points, y), make(name).fit(form(points), y)
    expected = dense.kneighbors(queries)[0]
    assert_allclose(dense.kneighbors(form(queries))[0], expected, atol=1e-6)
    assert_allclose(model.kneighbors(queries)[0], expected, rtol=0.02, atol=0.02)
    assert_array_equal(model.predict(form(queries)), dense.predict(queries))


@each(SPARSE)
def test_sparse_data_with_a_large_offset(name):
    points = sparse.csr_array(X + 1e9)
    model = make(name).fit(points, y)
    assert_array_equal(points.toarray(), X + 1e9)
    points.data[:] = 0
    assert_like_reference(name, model, sparse.csr_array(Q + 1e9))


@each(name for name in MODELS if name not in SPARSE)
def test_the_others_refuse_sparse_data_and_name_the_alternative(name):
    with pytest.raises(TypeError, match="does not take sparse X.*LMCA"):
        make(name).fit(*documents(30, 50_000))


# Kernels

K = rbf_kernel(X, gamma=1e-4)


@each(["klmca", "klmca-gd", "klmca-landmarks"])
@pytest.mark.parametrize("shift", [128, 60])
def test_an_indefinite_kernel_is_reported(name, shift):
    model, points = make(name, kernel="sigmoid"), X - shift
    with pytest.warns(UserWarning, match="indefinite") as caught:
        Z = model.fit_transform(points, y)
    assert len(caught) == 1
    assert_array_equal(Z, model.transform(points))
    assert_sound(model, points, y)


def test_negative_eigenvalues_of_the_size_of_rounding_are_dropped_quietly():
    rounded = (X @ X.T / 7).astype(np.float32)
    assert np.linalg.eigvalsh(rounded.astype(float)).min() < -1e-4
    model = KLMCA(kernel="precomputed").fit(rounded, y)
    assert model.score(Q @ X.T / 7, y_Q) > 0.85


@each(LEARNERS)
def test_fit_transform_is_fit_then_transform(name):
    assert_array_equal(make(name).fit_transform(X, y), reference(name).transform(X))


@cases(
    "matrix, message",
    {
        "shape": (K[:, :9], "must be square"),
        "asymmetric": (np.triu(K), "must be symmetric"),
        "distances": (oracles.squared_distances(X, X), "not a distance"),
    },
)
def test_bad_precomputed_kernels(matrix, message):
    with pytest.raises(ValueError, match=message):
        KLMCA(kernel="precomputed").fit(matrix, y)


def test_a_precomputed_kernel_is_left_alone_and_checked_at_predict():
    model = KLMCA(kernel="precomputed").fit(read_only(K), y)
    with pytest.raises(ValueError, match="9 features.*expecting 60"):
        model.predict(K[:, :9])


def test_a_kernel_that_gives_nan():
    with pytest.raises(ValueError, match="kernel gives NaN"):
        KLMCA(kernel=lambda a, b: np.nan).fit(X, y)


def test_a_precomputed_kernel_in_a_search():
    def scores(model, data):
        search = GridSearchCV(model, {"c": [0.3, 3]}, cv=3, error_score="raise")
        return search.fit(data, y).cv_results_["mean_test_score"]

    assert_allclose(
        scores(KLMCA(kernel="precomputed"), K), scores(KLMCA(gamma=1e-4), X)
    )


# Convergence


@each(name for name in LEARNERS if name != "lmnn-sdp")
def test_running_out_of_steps_warns(name):
    with pytest.warns(ConvergenceWarning, match="Raise max_iter") as caught:
        model = make(name, max_iter=2, n_passes=1).fit(X, y)
    assert caught[0].filename == __file__
    assert model.n_iter_ == 2
    assert objective(model, X, y) < model.loss_curve_[0]


@each(["lmnn", "lmca", "lmca-gd", "klmca"])
def test_a_line_search_that_fails_warns_and_keeps_the_start(name, monkeypatch):
    monkeypatch.setattr(steps, "backtrack", lambda f, W, here, *rest: (W, here, 0.0))
    with pytest.warns(ConvergenceWarning):
        model = make(name, max_iter=50).fit(X, y)
    assert objective(model, X, y) == pytest.approx(model.loss_curve_[0])


@each(FIVE)
@pytest.mark.parametrize(
    "data", ["iris", "wine", "balance", "ionosphere", "breast_cancer", "digits"]
)
def test_ordinary_data_give_no_warning(name, data):
    points, labels = getattr(datasets, f"load_{data}")()
    model = make(name).fit(points[:700:2], labels[:700:2])
    assert model.score(points[1:700:2], labels[1:700:2]) > 0.7


# Limits


@cases(
    "model, shape, message",
    {
        "SDP rows": (LMNN(solver="sdp"), (2001, 2), 'of 2,000. Use solver="lbfgs"'),
        "SDP features": (LMNN(solver="sdp"), (12, 41), 'of 40. Use solver="lbfgs"'),
        "SDP triples": (LMNN(solver="sdp"), (300, 40), "5,000,000. Use solver"),
        "metric": (LMNN(), (12, 5001), "of 5,000. Use LMCA"),
        "kernel": (KLMCA(), (20_001, 2), "of 400,000,000. Use KLMCA.n_landmarks"),
        "full W": (DANN(covariance="full"), (12, 2001), "of 2,000. Use DANN"),
        "sub-DANN": (DANN(n_components=2), (12, 2001), "of 2,000. Use DANN"),
        "span": (LMCA(), (20_001, 20_001), "of 20,000. Reduce X"),
    },
)
def test_a_problem_past_a_limit_is_refused_before_allocating(model, shape, message):
    large = min(shape) > 20_000
    points = sparse.eye_array(*shape) if large else blobs(*shape, gap=0)[0]

    def fit():
        with pytest.raises(ValueError, match=message):
            model.fit(points, np.arange(shape[0]) % 3)

    assert peak_megabytes(fit) < 20


def test_a_metric_too_large_to_return():
    points, labels = blobs(12, 5001)
    with pytest.raises(ValueError, match="of 5,000. Use components_"):
        LMCA(2).fit(points, labels).get_mahalanobis_matrix()
    with pytest.raises(ValueError, match="of 2,000"):
        DANN().fit(points, labels).local_metric(points)


# State


@each(MODELS)
def test_a_refit_a_clone_and_a_pickle_are_the_same_model(name):
    other, labels = blobs(30, 4, classes=2)
    frame = pd.DataFrame(other, columns=list("abcd"))
    refitted = make(name).fit(frame, NAMES[labels]).fit(X, y)
    copies = refitted, clone(refitted).fit(X, y), pickle.loads(pickle.dumps(refitted))
    for model in copies:
        assert vars(model).keys() == vars(reference(name)).keys()
        assert_array_equal(model.kneighbors(Q), reference(name).kneighbors(Q))
        assert_array_equal(model.predict(Q), reference(name).predict(Q))


@cases(
    "model",
    {
        "lmca": LMCA(2, init="random"),
        "klmca": KLMCA(2, init="random"),
        "landmarks": KLMCA(n_landmarks=9),
    },
)
def test_the_seed_decides_the_model(model):
    first, again, other = (
        clone(model).set_params(random_state=seed).fit_transform(X, y)
        for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


@each(LEARNERS)
def test_ctrl_c_leaves_the_model_and_the_threads_as_they_were(name, monkeypatch):
    def interrupt(*args):
        raise KeyboardInterrupt

    with threadpool_limits(2, user_api="blas"):
        threads, fresh, fitted = threadpool_info(), make(name), make(name).fit(X, y)
        threads_after_fit = threadpool_info()
        monkeypatch.setattr(Coordinates, "penalty", interrupt)
        for model in (fresh, fitted):
            with pytest.raises(KeyboardInterrupt):
                model.fit(*blobs(30, 4, classes=2))
        for after in (threads_after_fit, threadpool_info()):
            assert all(pool in after for pool in threads)
    assert vars(fresh) == vars(make(name))
    assert_like_reference(name, fitted, Q)
