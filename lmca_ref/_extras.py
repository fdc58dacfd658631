"""Import of the libraries that only some features need."""

from importlib import import_module
from types import ModuleType


def require(module: str, extra: str) -> ModuleType:
    """Import `module`, or say how to install the extra that brings it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This feature needs {module.partition('.')[0]}. Install it by running "
            f'pip install ".[{extra}]" in your clone of lmca_ref.'
        ) from error
