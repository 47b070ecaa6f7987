"""How someone's own program is started: its arguments, and a copy of its project for each run."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from torchcases.util.files import MIB

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments

PYTEST = "pytest"
MOST_BYTES, MOST_FILES = 1024 * MIB, 20_000  # of a project that is copied
_NOT_COPIED = {".git", ".nox", ".tox", "__pycache__", "node_modules"}
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")


@dataclass(frozen=True)
class ProjectFiles:
    """What a folder held when the command started. Links are followed, so no write gets out."""

    root: Path
    folders: tuple[str, ...] = field(repr=False)
    files: tuple[str, ...] = field(repr=False)

    @staticmethod
    def under(root: Path) -> ProjectFiles | None:
        """None if it is over the limits."""
        folders: list[str] = []
        files: list[str] = []
        size = 0
        for entry in _entries(root, (root,)):
            (folders if entry.is_dir() else files).append(os.path.relpath(entry, root))
            size += entry.stat().st_size
            if size > MOST_BYTES or len(files) + len(folders) > MOST_FILES:
                return None
        return ProjectFiles(root, tuple(folders), tuple(files))

    def copy_to(self, copy: Path) -> None:
        for name in ("", *self.folders):
            (copy / name).mkdir()
        for name in self.files:
            with suppress(FileNotFoundError):  # it was deleted since
                shutil.copy2(self.root / name, copy / name)


def _entries(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Readable files and folders. `above` has the real paths that a link must not lead back to."""
    for path in folder.iterdir():
        if path.name in _NOT_COPIED or not os.access(path, os.R_OK):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not _is_an_environment(path):
            real = path.resolve()
            if not any(each.is_relative_to(real) for each in above):
                yield path
                yield from _entries(path, (*above, real))


def _is_an_environment(folder: Path) -> bool:
    return any(os.path.exists(folder / mark) for mark in _MARKS_OF_AN_ENVIRONMENT)


@dataclass(frozen=True, kw_only=True)
class Invocation:
    module: str = ""  # to run as `python -m` does, in place of the script
    arguments: tuple[str, ...] | None = None  # None gives the name of a GPU, as a case gets it
    folder: Path | None = None  # to run in; None gives an empty one
    files: ProjectFiles | None = None  # if given, the run sees a copy of these in their place
    instruments: Instruments | None = field(default=None, hash=False)


def project_around(script: Path | None) -> tuple[Path, ProjectFiles] | None:
    """The folder to run in, and the widest project that has the script and is not too large.

    That is the git checkout around the current folder, that folder, or the script's own.
    """
    here = Path.cwd().resolve()
    checkout = next((each for each in (here, *here.parents) if (each / ".git").exists()), here)
    choices = [(here, checkout), (here, here)]
    if script:
        choices.append((script.parent, script.parent))
    for folder, root in dict.fromkeys(choices):
        if script and not script.is_relative_to(root):
            continue
        files = ProjectFiles.under(root)
        if files and _holds(files, folder, script):
            return folder, files
    return None


def _holds(files: ProjectFiles, folder: Path, script: Path | None) -> bool:
    has_folder = os.path.relpath(folder, files.root) in (".", *files.folders)
    return has_folder and (script is None or os.path.relpath(script, files.root) in files.files)
