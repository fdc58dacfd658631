"""The book's ways of showing results. The sliders are played in test_site.py."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


@pytest.fixture
def kit():
    with plt.rc_context():  # importing it sets the style
        import book.figures

        yield book.figures


@pytest.fixture
def outputs(kit, monkeypatch):
    shown = []
    monkeypatch.setattr(kit.display, "display", lambda data, **_: shown.append(data))
    return shown


def test_text_in_a_table_stays_text(kit, outputs):
    names = ["$5 to $10", "a|b", "<b>x</b>", "_y_", "`z` & [w](v)"]
    kit.table(pd.DataFrame({"*": [1.26, -0.01, np.nan, 1e4, 2]}, index=names), 1)
    parser = MarkdownIt().enable("table").use(dollarmath_plugin)
    html = BeautifulSoup(parser.render(outputs[0]["text/markdown"]), "html.parser")
    cells = [cell.get_text() for cell in html.select("td")]
    assert cells[::2] == names
    assert cells[1::2] == ["1.3", "0.0", "–", "10,000.0", "2.0"]


def test_source_loses_only_its_docstrings(kit, outputs):
    def double(x):
        """A docstring
        of two lines."""
        return 2 * x  # a comment

    kit.show_source(double)
    expected = "def double(x):\n    return 2 * x  # a comment"
    assert outputs[0]["text/markdown"] == f"```python\n{expected}\n```"


def test_a_slider_opens_on_its_start_and_closes_its_figures(kit, outputs):
    def draw(a, b):
        plt.figure(figsize=(1, 1)).text(0, 0, f"{a} {b}")

    controls = {"a": [1, 2], "<b>": [0.5, 1 / 3]}
    kit.slider(draw, controls, start=(2, 1 / 3), caption="Caption", alt='A "plot"')
    html = BeautifulSoup(outputs[0]["text/html"], "html.parser")
    (opening,) = html.select('img[style="display: block"]')
    assert opening["alt"] == 'A "plot" (a: 2, <b>: 0.333)'
    assert len({image["src"] for image in html.select("img")}) == 4
    assert not plt.get_fignums()
    with pytest.raises(ValueError, match="start"):
        kit.slider(draw, controls, start=(3, 0.5), caption="", alt="")
