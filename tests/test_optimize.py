"""The stopping rule, the working set, the steps and the progress bar."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_classification

from lmca_ref import KLMCA, LMCA, LMNN, datasets, lmca_loss, target_neighbors
from lmca_ref.coordinates import Coordinates
from lmca_ref.loss import Loss
from lmca_ref.objective import Objective, WorkingSet
from lmca_ref.optimize import minimise
from lmca_ref.steps import LBFGS, GradientDescent
from tests import oracles
from tests.common import LEARNERS, blobs, each, make, objective

long_runs = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def load(data):
    X, y = getattr(datasets, f"load_{data}")()
    return X[:600], y[:600]


@long_runs
@pytest.mark.parametrize("settings", [{}, {"alpha": 0}], ids=["default", "no ridge"])
@pytest.mark.parametrize("d", [2, None])
@pytest.mark.parametrize(
    "data", ["iris", "wine", "ionosphere", "balance", "breast_cancer", "digits"]
)
def test_the_default_tol_ends_within_two_per_cent_of_a_long_run(data, d, settings):
    X, y = load(data)
    quick = LMCA(d, **settings).fit(X, y)
    long = LMCA(d, tol=1e-5, max_iter=400, **settings).fit(X, y)
    near_zero = 0.001 * quick.target_neighbors_.size
    assert quick.loss_ <= 1.02 * long.loss_ + near_zero
    assert quick.n_iter_ < long.n_iter_


@long_runs
@pytest.mark.parametrize("d", [2, None])
def test_so_does_the_kernel_method(d):
    X, y = load("ionosphere")
    long = KLMCA(d, tol=1e-5, max_iter=400).fit(X, y)
    assert KLMCA(d).fit(X, y).loss_ <= 1.02 * long.loss_


@pytest.mark.parametrize("name", ["lmnn", "lmca", "klmca"])
def test_a_smaller_tol_gives_a_better_optimum(name):
    X, y = load("wine")
    losses = [make(name, tol=tol).fit(X, y).loss_ for tol in (0.3, 1e-2, 1e-4)]
    assert losses[0] > losses[1] > losses[2]


@long_runs
@each(LEARNERS)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_iter": 1},
        {"tol": 0, "max_iter": 150},
        {"c": 1e4, "max_iter": 150},
        {"c": 0.01},
    ],
    ids=str,
)
def test_loss_is_the_true_objective_and_the_curve_falls_to_it(name, settings):
    X, y = blobs()
    model = make(name, **settings).fit(X, y)
    assert model.loss_ == pytest.approx(objective(model, X, y), rel=1e-8)
    assert model.loss_ == model.loss_curve_[-1] < model.loss_curve_[0]
    assert (np.diff(model.loss_curve_) <= 0).all()
    assert model.n_iter_ <= model.max_iter * model.n_passes


@pytest.mark.parametrize("n, accuracy", [(900, 1e-9), (2100, 1e-5)], ids=["64", "32"])
def test_loss_is_true_where_the_working_set_is_a_sample(n, accuracy):
    X, y = blobs(n, 8, classes=6, gap=0.3)
    model = LMCA(1).fit(X, y)
    problem = Objective(Coordinates(X, 0.0), y, model.target_neighbors_, 1.0)
    assert WorkingSet(problem, model.components_, 0.1).sample.stride > 1
    assert model.loss_ == pytest.approx(objective(model, X, y), rel=accuracy)


def test_a_sample_is_exact_at_its_scan_and_moves_no_optimum():
    X, y = blobs(900, 8, classes=6, gap=0.3)
    model = LMCA(1, alpha=0, tol=1e-3).fit(X, y)
    L, T = model.components_, model.target_neighbors_
    working = WorkingSet(Objective(Coordinates(X, 0.0), y, T, 1.0), L, 0.1)
    assert working.sample.stride > 1
    assert working(L, 0.1).plain == pytest.approx(oracles.large_loss(X @ L.T, y, T))
    assert_allclose(working(L, 0.1).gradient, working.loss.gradient, atol=1e-6)
    for move in 0.03 * np.linalg.norm(L) * np.r_[np.eye(8), -np.eye(8)]:
        assert oracles.large_loss(X @ (L + move).T, y, T) > 0.999 * model.loss_


def wide(n=360):
    """Four classes that a linear map can shrink to points, one margin apart."""
    rng, y = np.random.default_rng(0), np.arange(n) % 4
    return rng.normal(size=(n, 8 * n)) + 0.2 * rng.normal(size=(4, 8 * n))[y], y


def test_wide_data_get_the_true_loss_everywhere_in_place_of_a_sample():
    X, y = wide()
    T, rng = target_neighbors(X, y), np.random.default_rng(1)
    L, far = rng.normal(size=(2, 2, X.shape[1])) / 100
    sampled = WorkingSet(Objective(Coordinates(X, 0.0), y, T, 1.0), L, 0.1)
    assert sampled.sample.stride > 1
    working = sampled.rescan(L, 0.1).rescan(L, 0.1)
    assert working(far, 0.1).plain == pytest.approx(oracles.large_loss(X @ far.T, y, T))
    step = 1e-6 * L
    change = working(far + step, 0.1).value - working(far - step, 0.1).value
    assert np.vdot(working(far, 0.1).gradient, 2 * step) == pytest.approx(change, 1e-5)


def test_wide_data_reach_the_least_map_that_sends_each_class_to_a_point():
    X, y = wide()
    model = LMCA(5).fit(X, y)
    F, corners = (X - X.mean(axis=0)) / np.sqrt(model.ridge_), np.eye(4)[y] / 2**0.5
    only_the_ridge = (np.linalg.lstsq(F, corners, 1e-10)[0] ** 2).sum()
    assert model.loss_ == pytest.approx(objective(model, X, y), rel=1e-8)
    assert model.loss_ == pytest.approx(only_the_ridge, rel=0.02)


def test_float32_inside_reaches_the_optimum_of_float64(monkeypatch):
    X, y = make_classification(2100, 8, n_informative=4, class_sep=2, random_state=0)
    single, whiten = LMCA().fit(X, y), Coordinates.whiten
    monkeypatch.setattr(
        Coordinates, "whiten", lambda self, T, _: whiten(self, T, False)
    )
    assert single.loss_ == pytest.approx(LMCA().fit(X, y).loss_, rel=0.01)
    assert single.components_.dtype == np.float64


def whitened_problem():
    X, y = blobs()
    coordinates, T = Coordinates(X * [1, 5, 0.2], 3.0), target_neighbors(X, y)
    coordinates.whiten(T)
    return Objective(coordinates, y, T, 2.0), np.random.default_rng(0).normal(
        size=(2, 3)
    )


def test_the_gradient_in_whitened_coordinates_with_the_ridge():
    problem, W = whitened_problem()
    numeric = oracles.finite_differences(
        lambda W: WorkingSet(problem, W, 0.3).loss.value, W
    )
    assert_allclose(WorkingSet(problem, W, 0.3).loss.gradient, numeric, rtol=1e-6)


def test_steps_that_go_wrong_never_give_a_result_worse_than_the_start():
    class Wild(GradientDescent):
        def __call__(self, f, W, here, longest):
            return -50 * W, here._replace(value=here.value / 2)

    problem, W = whitened_problem()
    solution = minimise(problem, 10 * W, Wild(), 30, 0.01, lambda n_iter, loss: None)
    assert_allclose(solution.W, 10 * W)
    assert not solution.converged


@pytest.mark.parametrize("rule, steps", [(LBFGS, 40), (GradientDescent, 400)])
def test_steps_minimise_a_quadratic(rule, steps):
    def f(W):
        return Loss(
            float((curvature * (W - 1) ** 2).sum()), 2 * curvature * (W - 1), 0, 0
        )

    curvature, step, W = np.arange(1.0, 7).reshape(2, 3), rule(), np.full((2, 3), 5.0)
    for _ in range(steps):
        if f(W).value > 1e-16:
            W, _ = step(f, W, f(W), np.inf)
    assert_allclose(W, 1, atol=1e-7)


@each(LEARNERS)
def test_the_bar_shows_the_loss_and_the_active_triples(name, capsys):
    quiet = make(name).fit(*blobs())
    assert capsys.readouterr() == ("", "")
    model = make(name, verbose=True).fit(*blobs())
    last = capsys.readouterr().err.split("\r")[-1]
    assert last.startswith(f"{type(model).__name__}: ")
    assert "active triples" in last
    shown = float(last.split("loss ")[1].split(", ")[0].replace(",", ""))
    assert shown == pytest.approx(model.loss_, rel=0.02)
    assert model.loss_ == quiet.loss_


@pytest.mark.parametrize("learner", [LMCA, LMNN])
def test_a_rehearsal_changes_neither_the_loss_nor_its_meaning(learner, monkeypatch):
    points, labels = datasets.load_digits()
    direct = learner(alpha=0).fit(points, labels)
    monkeypatch.setattr("lmca_ref.rehearsal.FOLD", 200)
    model = learner(alpha=0).fit(points, labels)
    true = lmca_loss(model.components_, points, labels, model.target_neighbors_)[0]
    assert model.loss_curve_[0] < direct.loss_curve_[0]
    assert model.loss_ == pytest.approx(true)
    assert model.loss_ == pytest.approx(direct.loss_, rel=0.02)
