"""Finding the files to scan."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from torchcases.errors import FileError

_SUFFIXES = (".py", ".pyw", ".ipynb")
_NOT_THE_PROJECTS = {".git", ".ipynb_checkpoints", "__pycache__", "site-packages", "node_modules"}
_MARKS_OF_AN_ENVIRONMENT = {"pyvenv.cfg", "conda-meta"}


def find_files(paths: Sequence[Path], report: Callable[[FileError], None]) -> Iterator[Path]:
    """Whatever is named is taken, even if git ignores it or it is in a virtual environment."""
    for path in paths:
        if not os.path.exists(path):
            raise FileError(path, "no such file or folder. Check the path.")
    seen: set[str] = set()
    for path in paths:
        for file in _files_under(path, report) if path.is_dir() else [path]:
            if (real := os.path.realpath(file)) not in seen:
                seen.add(real)
                yield file


def _files_under(root: Path, report: Callable[[FileError], None]) -> Iterator[Path]:
    def unreadable(error: OSError) -> None:
        report(FileError(error.filename, f"cannot be read: {error.strerror}. Check its rights."))

    ignored: set[Path] = set()
    for name, folders, files in os.walk(root, onerror=unreadable):
        folder = Path(name)
        if folder != root and not _MARKS_OF_AN_ENVIRONMENT.isdisjoint([*folders, *files]):
            folders.clear()
            continue
        if folder == root or ".git" in folders or ".git" in files:
            ignored |= _ignored_by_git(folder)
        own = (each for each in folders if each not in _NOT_THE_PROJECTS)
        folders[:] = sorted(each for each in own if folder / each not in ignored)
        for path in (folder / each for each in sorted(files) if each.lower().endswith(_SUFFIXES)):
            if path not in ignored and os.path.isfile(path):
                yield path


def _ignored_by_git(folder: Path) -> set[Path]:
    """git is asked, since only it knows the files that are tracked despite a pattern."""
    if _git(folder, "check-ignore", "--quiet", ".") is not None:
        return set()
    listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"]
    names = _git(folder, *listing)
    if names is None:  # as in an unpacked archive, which has a .gitignore and no repository
        with tempfile.TemporaryDirectory() as empty:
            _git(folder, "init", "--bare", "--template=", empty)
            names = _git(folder, "--git-dir", empty, "--work-tree", ".", *listing)
    return {folder / name for name in (names or "").split("\0") if name}


def _git(folder: Path, *arguments: str) -> str | None:
    """None if git fails or is not installed."""
    # A repository's own settings can name a monitor for git to run. A hook's variables would
    # point git at the hook's repository.
    command = ["git", "-c", "core.fsmonitor=", *arguments]
    hooks = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    env = {name: value for name, value in os.environ.items() if name not in hooks}
    try:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout)
