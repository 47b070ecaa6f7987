"""Finding the project's files, and checking early that an output can be written."""

import errno
import os
import tempfile
from functools import cache
from pathlib import Path

from torchcases.errors import CannotRun, shown


def checkout() -> Path | None:
    """The checkout that we stand in. Its cases and its matrix replace the built-in ones."""
    return _checkout_around(os.getcwd())


@cache
def _checkout_around(start: str) -> Path | None:
    for folder in (Path(start), *Path(start).parents):
        if (folder / "matrix.toml").is_file() and (folder / "src" / "torchcases").is_dir():
            return folder
    return None


def require_writable(path: Path, *, is_folder: bool = False) -> None:
    """Raise CannotRun if `path` cannot be written. Nothing is changed."""
    try:
        if path.is_fifo():  # opening and closing it would end its reader's input
            return
        if path.exists() and not path.is_file() and not is_folder:
            with open(path, "ab", buffering=0) as device:
                device.write(b"")
            return
        if path.is_file() and not is_folder and not os.access(path, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        target = path.resolve()
        folders = [target, *target.parents] if is_folder else target.parents
        tempfile.TemporaryFile(dir=next(each for each in folders if each.exists())).close()
    except OSError as error:
        raise unwritable(path, error) from None


def unwritable(path: Path, error: OSError) -> CannotRun:
    return CannotRun(
        f"{shown(path)}: cannot be written: {error.strerror}. "
        "Free some space or choose another path."
    )
