"""Format and run chapters, and store them with their outputs.

    python -m book.tools.refresh book/07_lmca.ipynb

The source may also be a jupytext copy, kept anywhere under the chapter's name.
Ids and metadata are reset, so that an unchanged chapter gives an unchanged file.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import jupytext
import nbformat
from nbclient import NotebookClient

BOOK = Path(__file__).parents[1]
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def refresh(source: Path) -> Path:
    """Write the executed chapter into the book. An error leaves the book as it was."""
    chapter = BOOK / f"{source.stem}.ipynb"
    notebook = jupytext.read(source)
    notebook.metadata = nbformat.from_dict(METADATA)
    for command in (["check", "--select=I", "--fix-only"], ["format"]):
        formatted = subprocess.check_output(
            [sys.executable, "-m", "ruff", *command, "-q", "--stdin-filename", chapter],
            input=nbformat.writes(notebook),
            encoding="utf-8",
            cwd=BOOK.parent,
        )
        notebook = nbformat.reads(formatted, as_version=4)

    NotebookClient(notebook, coalesce_streams=True).execute(cwd=BOOK)
    notebook.metadata = nbformat.from_dict(METADATA)
    notebook.nbformat_minor = 5
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
    chapter.write_text(nbformat.writes(notebook) + "\n", "utf-8", newline="\n")
    return chapter


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sources", nargs="+", type=Path)
    for source in parser.parse_args().sources:
        print(refresh(source))
