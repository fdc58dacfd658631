"""Guards on the stored chapters, for what nbval and Sphinx would let through."""

import re
from pathlib import Path

import nbclient
import nbformat
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from book.tools.site import pages

BOOK = Path(__file__).parents[1] / "book"
NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted(BOOK.glob("*.ipynb"))}

each_notebook = pytest.mark.parametrize("name", NOTEBOOKS)


def cells(name, kind):
    return [cell for cell in NOTEBOOKS[name].cells if cell.cell_type == kind]


def prose(name):
    return "\n".join(cell.source for cell in cells(name, "markdown"))


def figures(name):
    """Pairs of a picture and the output after it."""
    for cell in cells(name, "code"):
        outputs = [output.get("data", {}) for output in cell.outputs] + [{}]
        for output, following in zip(outputs, outputs[1:], strict=False):
            if any(kind.startswith("image/") for kind in output):
                yield output, following


def exercises(name):
    return re.findall(r"\{exercise\}.*\n:label: (\S+)", prose(name))


def test_every_page_is_in_the_contents():
    files = [*BOOK.glob("*.ipynb"), *BOOK.glob("*.md")]
    assert sorted(path.stem for path in files) == sorted(pages())


@each_notebook
def test_was_run_from_top_to_bottom(name):
    """nbval compares nothing in a cell that was never run."""
    counts = [cell.execution_count for cell in cells(name, "code")]
    assert counts == list(range(1, len(counts) + 1))


@each_notebook
def test_no_cell_is_removed_or_escapes_comparison(name):
    for cell in cells(name, "code"):
        tags = set(cell.metadata.get("tags", []))
        assert tags <= {"hide-input", "solution", "raises-exception"}
        assert "NBVAL_" not in cell.source
        assert "stderr" not in [output.get("name") for output in cell.outputs]


@each_notebook
def test_is_small(name):
    assert (BOOK / f"{name}.ipynb").stat().st_size < 1.5e6


@each_notebook
def test_first_cell_says_what_to_install(name):
    first = NOTEBOOKS[name].cells[0].source
    assert re.search(r"^# \S", first, re.MULTILINE)
    assert "pip install -r requirements.txt" in first


@each_notebook
def test_uses_nothing_that_jupyterlab_drops(name):
    assert not re.findall(r"\{(?:literalinclude|glue\S*|eval\S*|numref)\}", prose(name))


@each_notebook
def test_figures_have_captions_and_alt_text(name):
    for picture, caption in figures(name):
        assert re.match(r"[^<].{15}", picture["text/plain"])
        assert len(caption.get("text/markdown", "")) > 15


@each_notebook
def test_exercises_have_folded_solutions(name):
    solved = re.findall(r"\{solution\} (\S+)\n(?::.*\n)*?:class: dropdown", prose(name))
    assert solved == exercises(name)
    assert len(solved) == prose(name).count("{exercise}")


def test_the_book_has_its_figures_sliders_and_exercises():
    pictures = [picture for name in NOTEBOOKS for picture, _ in figures(name)]
    assert len(pictures) >= 50
    assert sum("book-slider" in each.get("text/html", "") for each in pictures) >= 8
    assert sum(len(exercises(name)) for name in NOTEBOOKS) >= 40
    assert "book-slider" in next(figures("index"))[0]["text/html"]


WRONG_GRADIENT = """
import functools
import lmca_ref

@functools.wraps(lmca_ref.{function})
def five_percent_off(*args, **kwargs):
    loss, gradient = five_percent_off.__wrapped__(*args, **kwargs)
    return loss, 1.05 * gradient

lmca_ref.{function} = five_percent_off
"""


@pytest.mark.parametrize(
    ("name", "function"), [("07_lmca", "lmca_loss"), ("08_kernel", "klmca_loss")]
)
def test_a_wrong_gradient_fails_its_chapter(name, function):
    notebook = nbformat.read(BOOK / f"{name}.ipynb", 4)
    fault = nbformat.v4.new_code_cell(WRONG_GRADIENT.format(function=function))
    notebook.cells.insert(0, fault)
    with pytest.raises(CellExecutionError) as failure:
        NotebookClient(notebook).execute(cwd=BOOK)
    assert failure.value.ename == "AssertionError"


def test_the_progress_bar_shows_in_a_notebook():
    code = "from lmca_ref import *\nfrom lmca_ref import datasets\n"
    code += "_ = LMCA(verbose=True).fit(*datasets.load_iris())"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    outputs = nbclient.execute(notebook).cells[0].outputs
    shown = "".join(output.text for output in outputs)
    assert re.search(r"LMCA: \d+ steps .*loss [\d,.]+, active triples \d", shown)
    assert "Warning" not in shown
