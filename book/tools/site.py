"""The pages of the built book, and a browser to open them in."""

import os
import shutil
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
HTML = ROOT / "_build" / "html"
NO_BROWSER = "Found no Chromium or Chrome on PATH. Set CHROMIUM to the browser's path."


def parts() -> dict[str, list[str]]:
    """Return the names of the pages, in reading order, under their parts' titles."""
    toc = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))
    return {"": [Path(toc["root"]).name]} | {
        part["caption"]: [Path(page["file"]).name for page in part["chapters"]]
        for part in toc["parts"]
    }


def pages() -> list[str]:
    """Return the names of all pages, in reading order."""
    return [name for names in parts().values() for name in names]


def find_browser() -> str | None:
    """Return the path of Chromium or Chrome, if there is one."""
    names = ["chromium", "chromium-browser", "google-chrome", "chrome"]
    found = filter(None, map(shutil.which, names))
    return os.environ.get("CHROMIUM") or next(found, None)
