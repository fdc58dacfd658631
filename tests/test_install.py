"""The package as users install it, far from the checkout. Run by `make test-install`.

The git URL installs the last commit; the wheel is built from the working tree.
"""

import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = pytest.mark.install

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module", params=["wheel", "git"])
def run(request, tmp_path_factory):
    """A function that runs code in a new environment with only the package."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        subprocess.run([sys.executable, "-m", "build", "-o", folder, ROOT], check=True)
        (source,) = folder.glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    venv.create(folder / "env", with_pip=True)
    python = (
        folder / "env" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    )
    subprocess.run([python, "-m", "pip", "install", "--quiet", source], check=True)

    def run(code):
        command = [python, "-I", "-W", "error::UserWarning", "-c", code]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    return run


def test_readme_example_runs(run):
    readme = (ROOT / "README.md").read_text("utf-8")
    result = run(re.search(r"```python\n(.*?)```", readme, re.DOTALL)[1])
    assert result.returncode == 0, result.stderr


def test_data_and_types_are_shipped_and_the_book_is_not(run):
    result = run(
        "from importlib import resources, util\n"
        "from lmca_ref import datasets\n"
        "print(datasets.load_ionosphere()[0].shape, datasets.load_balance()[0].shape)\n"
        "print(resources.files('lmca_ref').joinpath('py.typed').is_file())\n"
        "print(util.find_spec('book'), util.find_spec('matplotlib'))"
    )
    assert result.stdout == "(351, 34) (625, 4)\nTrue\nNone None\n", result.stderr


@pytest.mark.parametrize(
    ("extra", "call"),
    [("plots", "plots.plot_embedding(X, y)"), ("sdp", "LMNN(solver='sdp').fit(X, y)")],
)
def test_a_missing_extra_names_the_install_command(run, extra, call):
    setup = "from lmca_ref import LMNN, datasets, plots; X, y = datasets.load_iris()"
    assert f'pip install ".[{extra}]"' in run(f"{setup}; {call}").stderr
