"""The cache folder, and checked downloads into it."""

import os
from pathlib import Path

from .._extras import require


def cache_folder() -> Path:
    """The folder that ``LMCA_DATA`` names, by default ``~/.cache/lmca_ref``."""
    return Path(os.environ.get("LMCA_DATA") or "~/.cache/lmca_ref").expanduser()


def download(url: str, sha256: str | None) -> Path:
    """Return the cached copy of `url`, downloading it if there is no sound one.

    pooch moves a file into the cache only once it is complete and has its checksum.
    """
    pooch = require("pooch", extra="data")
    path = cache_folder() / url.rpartition("/")[2]
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, progressbar=True)
    except (OSError, ValueError) as error:  # ValueError is pooch's wrong checksum
        checksum = f" Its SHA-256 must be {sha256}." if sha256 else ""
        raise OSError(
            f"Could not download {path.name}. Get it from {url} and save it as {path}, "
            f"or set LMCA_DATA to a folder that holds it.{checksum} The cause: {error}"
        ) from error
    return path
