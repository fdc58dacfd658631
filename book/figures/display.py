"""Figures, source code and tables that read alike in Jupyter and in the HTML."""

import ast
import base64
import inspect
import io
import re
import textwrap
from collections.abc import Callable
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from IPython.display import display
from matplotlib.figure import Figure
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

DPI = 150
PIXELS_PER_INCH = 100  # on the page; DPI is higher so that figures stay sharp


def show(*, caption: str, alt: str) -> None:
    """Show the current figure, in place of ``plt.show()``.

    `caption` is one paragraph of Markdown, and says what to learn from the
    figure. `alt` is plain text, and says what it looks like.
    """
    publish(photograph(plt.gcf()), caption, alt)


def show_source(*objects: Callable[..., Any]) -> None:
    """Show the source of functions, methods or classes, without docstrings."""
    code = "\n\n\n".join(_without_docstrings(obj) for obj in objects)
    markdown = f"```python\n{code}\n```"  # for the book, which colours it itself
    html = highlight(code, PythonLexer(), HtmlFormatter())  # for Jupyter
    display({"text/markdown": markdown, "text/html": html}, raw=True)


def table(
    frame: pd.DataFrame, digits: int = 2, *, index: bool = True, markdown: bool = False
) -> None:
    """Show a small data frame as one of the book's tables.

    Floats get `digits` decimals. Text stays text, unless `markdown` is true.
    """

    def cell(value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(cell(part) for part in value if part != "")
        if pd.isna(value):
            return "–"
        if isinstance(value, float):
            return f"{value:z,.{digits}f}"
        text = " ".join(str(value).split())
        return re.sub(r"(\|)" if markdown else r"([\\`*_{}\[\]<>|$&~@])", r"\\\1", text)

    if index:
        names = [name or "" for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    rule = ["--:" if pd.api.types.is_numeric_dtype(t) else ":--" for t in frame.dtypes]
    body = [map(cell, row) for row in frame.itertuples(index=False)]
    rows = [map(cell, frame.columns), rule, *body]
    _show_markdown("\n".join(f"| {' | '.join(row)} |" for row in rows))


def photograph(figure: Figure) -> Image.Image:
    """Render and close a figure. A palette makes the file a third of the size."""
    buffer = io.BytesIO()
    figure.savefig(buffer, format="tiff", dpi=DPI)
    plt.close(figure)
    return Image.open(buffer).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)


def encode(image: Image.Image, file_format: str) -> str:
    """Return an image file, compressed without loss, in base 64."""
    buffer = io.BytesIO()
    image.save(buffer, file_format, lossless=True)
    return base64.b64encode(buffer.getvalue()).decode()


def page_width(image: Image.Image) -> int:
    """Return the width of an image on the page, in CSS pixels."""
    return image.width * PIXELS_PER_INCH // DPI


def publish(image: Image.Image, caption: str, alt: str, html: str = "") -> None:
    """Output a picture and then its caption.

    Jupyter shows the two as they are. In the HTML, ``book.tools.extension``
    joins them into a numbered figure.
    """
    picture = {"image/png": encode(image, "png"), "text/plain": " ".join(alt.split())}
    if html:
        picture["text/html"] = html
    display(picture, raw=True, metadata={"image/png": {"width": page_width(image)}})
    _show_markdown(" ".join(caption.split()))


def _show_markdown(text: str) -> None:
    display({"text/markdown": text}, raw=True)


def _without_docstrings(obj: Callable[..., Any]) -> str:
    source = textwrap.dedent(inspect.getsource(obj))
    lines = dict(enumerate(source.splitlines(), start=1))
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and ast.get_docstring(node):
            docstring = node.body[0]
            for number in range(docstring.lineno, (docstring.end_lineno or 0) + 1):
                del lines[number]
    return "\n".join(lines.values())
