"""DANN, against a loop over the queries that follows the formula."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lmca_ref import DANN, KNN, datasets
from tests import oracles
from tests.common import blobs

X, y = blobs(90, 4)
X *= [1, 3, 0.2, 1]
Q = X[:12] + np.random.default_rng(1).normal(size=(12, 4)) / 3


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
@pytest.mark.parametrize("n_iter", [1, 3])
@pytest.mark.parametrize("size, epsilon", [(None, 1.0), (5, 0.2), (500, 4.0)])
def test_metric_neighbours_and_vote(covariance, n_iter, size, epsilon):
    model = DANN(
        neighborhood_size=size, epsilon=epsilon, covariance=covariance, n_iter=n_iter
    ).fit(X, y)
    settings = 5, min(size or 50, 90), epsilon, covariance == "full", n_iter
    found = [oracles.dann(X, y, query, *settings) for query in Q]
    Sigma, distances, rows = map(np.array, zip(*found, strict=True))
    assert_allclose(model.local_metric(Q), Sigma, rtol=1e-6, atol=1e-8)
    assert_allclose(model.kneighbors(Q)[0], distances, rtol=1e-6)
    assert_array_equal(model.kneighbors(Q)[1], rows)
    assert model.predict(Q).tolist() == [oracles.vote(y[r].tolist()) for r in rows]


def test_many_blocks_of_queries_and_a_fifth_of_the_rows_by_default():
    points, labels = blobs(1500, 3)
    rows = DANN().fit(points, labels).kneighbors(points + 0.1, return_distance=False)
    for i in range(0, 1500, 97):
        assert_array_equal(
            rows[i], oracles.dann(points, labels, points[i] + 0.1, 5, 300)[2]
        )


def test_leave_one_out_keeps_a_point_out_of_its_own_metric():
    rows = DANN(n_iter=2).fit(X, y).kneighbors(return_distance=False)
    for i in range(0, 90, 9):
        rest = np.delete(np.arange(90), i)
        found = oracles.dann(X[rest], y[rest], X[i], n_iter=2, variance=X.var(axis=0))
        assert_array_equal(rows[i], rest[found[2]])


def test_sub_dann_is_dann_on_the_leading_axes_of_the_mean_b():
    distances = np.sqrt(oracles.squared_distances(X, X))
    B = sum(oracles.local_covariances(X, y, row, 50)[0] for row in distances)
    axes = np.linalg.eigh(B).eigenvectors.T[:-3:-1]
    model = DANN(n_components=2).fit(X, y)
    assert_allclose(abs(model.components_ @ axes.T), np.eye(2), atol=1e-7)
    for query, Sigma in zip(Q, model.local_metric(Q), strict=True):
        expected = oracles.dann(X @ axes.T, y, axes @ query)[0]
        assert_allclose(Sigma, axes.T @ expected @ axes, rtol=1e-6, atol=1e-9)


def test_neighbourhoods_stretch_along_the_boundary():
    points = np.random.default_rng(0).uniform(-1, 1, (500, 2))
    Sigma = DANN().fit(points, points[:, 0] > 0).local_metric([[0, 0]])[0]
    assert Sigma[0, 0] > 4 * Sigma[1, 1]


@pytest.mark.parametrize("covariance", ["diagonal", "full"])
def test_a_neighbourhood_of_radius_zero(covariance):
    points, labels = np.repeat(X[:3], 60, axis=0), np.repeat(y[:3], 60)
    model = DANN(covariance=covariance).fit(points, labels)
    assert_array_equal(model.predict(X[:3]), y[:3])
    assert (np.linalg.eigvalsh(model.local_metric(X[:3])) > 0).all()


def test_spheres():
    def error(model):
        draws = [datasets.make_spheres(random_state=seed) for seed in range(20)]
        pairs = zip(draws[:10], draws[10:], strict=True)
        return 100 - 100 * np.mean([model.fit(*a).score(*b) for a, b in pairs])

    assert error(KNN(5)) == pytest.approx(38, abs=2)
    assert error(DANN(neighborhood_size=50)) < 18
    assert error(DANN()) < 18
