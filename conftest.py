"""Settings shared by the unit tests, the doctests and the chapters."""

from collections.abc import Iterator

import matplotlib
import matplotlib.pyplot as plt
import pytest

matplotlib.use("agg")


def pytest_collectstart(collector: pytest.Collector) -> None:
    """Let nbval skip HTML, which holds the sliders' pixels; it compares all text."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)


@pytest.fixture(autouse=True)
def close_figures() -> Iterator[None]:
    yield
    plt.close("all")
