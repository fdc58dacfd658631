"""The blocked search, against the full table of distances."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lmca_ref import impostors as module
from lmca_ref.impostors import Sample, impostors, join
from tests import oracles
from tests.common import seeded


@seeded(60)
@given(
    seed=st.integers(0, 999),
    n=st.integers(2, 70),
    classes=st.integers(2, 12),
    gap=st.sampled_from([0, 30, 500, 1e6]),
    dtype=st.sampled_from([np.float32, np.float64]),
)
def test_every_impostor_comes_once_whatever_the_tiles(seed, n, classes, gap, dtype):
    rng = np.random.default_rng(seed)
    Z = (rng.normal(size=(n, 2)) + gap * rng.integers(0, 2, (n, 1))).astype(dtype)
    labels, radius = rng.integers(0, classes, n), rng.uniform(0, 6, n)
    radius[0] = -np.inf  # a point with no target
    found = np.zeros((n, n), dtype=int)
    with pytest.MonkeyPatch.context() as patch:
        for name, size in {"ROWS": 7, "COLUMNS": 11, "BATCH": 20}.items():
            patch.setattr(module, name, size)
        for batch in impostors(Z, labels, radius):
            np.add.at(found, batch, 1)
    excess = oracles.squared_distances(Z.astype(float), Z) - radius[:, None]
    differ = labels[:, None] != labels
    assert found.max() <= 1
    assert found[differ & (excess < -1e-5)].all()
    assert not found[~differ | (excess > 0.5)].any()


def test_batches_stay_small_when_every_pair_qualifies():
    batches = impostors(np.zeros((3000, 2)), np.arange(3000) % 2, np.ones(3000))
    sizes = [len(i) for i, _ in batches]
    assert sum(sizes) == 3000 * 1500
    assert max(sizes) <= module.BATCH + module.ROWS * module.COLUMNS


@pytest.mark.parametrize("budget, stride", [(1024, 1), (1023, 2), (100, 16)])
def test_a_sample_passes_everything_on_and_keeps_its_budget(budget, stride):
    batches = [(part, -part) for part in np.arange(1024).reshape(8, -1)]
    sample = Sample(budget)
    assert join(sample.watch(batches))[0].tolist() == list(range(1024))
    i, l = join(sample.batches)
    assert sample.stride == stride
    assert i.tolist() == (-l).tolist() == list(range(0, 1024, stride))
