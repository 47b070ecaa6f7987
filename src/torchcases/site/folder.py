"""Writing the site into a folder that may hold other people's files."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from torchcases.errors import CannotRun, FileError, shown
from torchcases.util.files import write_text

PAGES = "case"
APIS, RELEASES = "api", "release"
_FOLDERS = (PAGES, APIS, RELEASES)


def replace_site(folder: Path, files: Mapping[str, str]) -> None:
    """Each file is stamped with its own name, and only a file so stamped is replaced or deleted."""
    try:
        _check(folder, files)
        for name, text in files.items():
            write_text(folder / name, f"{_stamp(name)}\n{text}")
        for page in [page for each in _FOLDERS for page in (folder / each).glob("*.html")]:
            name = f"{page.parent.name}/{page.name}"
            if name not in files and _is_ours(folder, name):
                page.unlink()
        # Without it GitHub Pages leaves out a page whose name starts with an underscore.
        if not os.path.lexists(folder / ".nojekyll"):
            write_text(folder / ".nojekyll", "")
    except OSError as error:
        raise CannotRun(
            f"{shown(error.filename or folder)}: cannot be used: {error.strerror}. "
            "Choose another folder for the site."
        ) from None


def _check(folder: Path, files: Mapping[str, str]) -> None:
    for path in (folder, *(folder / each for each in _FOLDERS)):
        if os.path.lexists(path) and not path.is_dir():
            raise FileError(path, "is not a folder. Choose another folder for the site.")
    for name in files:
        if os.path.lexists(folder / name) and not _is_ours(folder, name):
            raise FileError(
                folder / name,
                "is not from an earlier site, so nothing was written. "
                "Move it, or choose another folder.",
            )


def _stamp(name: str) -> str:
    # A digest, since a name could close the comment.
    text = f"written by torchcases: {hashlib.sha256(os.fsencode(name)).hexdigest()[:12]}"
    return f"<!-- {text} -->" if PurePosixPath(name).suffix == ".html" else f"/* {text} */"


def _is_ours(folder: Path, name: str) -> bool:
    path, stamp = folder / name, _stamp(name).encode()
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(stamp)) == stamp


def case_url(name: str) -> str:
    return _url(PAGES, name)


def api_url(name: str) -> str:
    return _url(APIS, name)


def release_url(name: str) -> str:
    return _url(RELEASES, name)


def _url(folder: str, name: str) -> str:
    return f"{folder}/{quote(name, safe='', errors='surrogateescape')}.html"
