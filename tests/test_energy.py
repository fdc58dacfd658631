"""The energy rule, against its three sums written as loops."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from lmca_ref import KLMCA, LMCA, LMNN
from lmca_ref.energy import energies
from tests import oracles
from tests.common import blobs

X, y = blobs(36, gap=0.8)
Q = blobs(25, seed=1, gap=0.8)[0]


def literal(model):
    Z, T, c = model.transform(X), model.target_neighbors_, model.c
    return [
        min(range(3), key=lambda label: oracles.energy(Z, y, T, z, label, c))
        for z in model.transform(Q)
    ]


@pytest.mark.parametrize("c, k", [(1, 3), (0.2, 1), (5, 4)])
@pytest.mark.parametrize("leave_out", [False, True])
def test_energies_with_a_singleton_and_a_pair(c, k, leave_out):
    labels = np.r_[3, 4, 4, y[3:]]
    L, T = np.array([[0.5, 0.2, 0], [0, -0.4, 0.9]]), oracles.targets(X, labels, k)
    E = energies(X @ L.T, labels, T, None if leave_out else Q @ L.T, c)
    for t, x in enumerate(X if leave_out else Q):
        rest = {"c": c, "without": t if leave_out else None}
        expected = [
            oracles.energy(X @ L.T, labels, T, L @ x, label, **rest)
            for label in range(5)
        ]
        assert_allclose(E[t], expected)


@pytest.mark.parametrize("learner", [LMNN, LMCA, KLMCA])
def test_predictions_have_the_least_energy(learner):
    model = learner(rule="energy", c=2).fit(X, y)
    assert model.predict(Q).tolist() == literal(model)
    assert not hasattr(model, "predict_proba")


def test_blocks_of_queries_agree_with_single_ones():
    points, labels = blobs(1200)
    model = LMCA(rule="energy").fit(points, labels)
    Z, T = model.transform(points), model.target_neighbors_
    left_out = model.predict(None)
    for t in range(0, 1200, 171):
        E = [oracles.energy(Z, labels, T, Z[t], a, 1, t) for a in range(3)]
        assert left_out[t] == np.argmin(E)
    assert_array_equal(model.predict(points)[::171], model.predict(points[::171]))


def test_switching_rules_after_a_fit():
    by_energy, by_vote = LMCA(rule="energy").fit(X, y), LMCA().fit(X, y)
    assert (by_energy.predict(Q) != by_vote.predict(Q)).any()
    switched = by_vote.set_params(rule="energy")
    assert_array_equal(switched.predict(Q), by_energy.predict(Q))
