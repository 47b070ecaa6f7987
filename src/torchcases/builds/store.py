"""The per-user cache of builds.

A build is finished only once its receipt exists. Whoever uses one holds a shared lock on it, and
whoever installs or deletes one holds that lock alone.
"""

import errno
import fcntl
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from torchcases.builds.install import Installer, disk_full
from torchcases.builds.recipe import Recipe
from torchcases.errors import CannotRun
from torchcases.util.files import write_text

_RECEIPT = "torchcases-receipt.json"
_DOWNLOADS = "torchcases-downloads"


@dataclass(frozen=True)
class Stored:
    """A folder that this tool made. One with no version is an unfinished install."""

    path: Path
    version: str = ""
    origin: str = ""
    is_prerelease: bool = False  # a nightly or a release candidate
    suite: str = ""  # its folder, if this is a suite's packages over that version


@dataclass(frozen=True)
class CacheFolder:
    """A folder of the cache, and how to make it."""

    name: str
    what: str  # for messages
    receipt: Mapping[str, object]
    install: Callable[[Installer, Path], None]


class Store:
    def __init__(self, root: Path | None = None) -> None:
        import platformdirs

        chosen = root or os.environ.get("TORCHCASES_CACHE")
        self.root = Path(chosen or platformdirs.user_cache_dir("torchcases")).expanduser().resolve()
        self.downloads = self.root / _DOWNLOADS

    def prefix(self, recipe: Recipe) -> Path:
        return self.root / "builds" / recipe.name

    def has(self, recipe: Recipe) -> bool:
        return self.is_finished(recipe.name)

    @contextmanager
    def use(self, recipe: Recipe, *, discard: bool = False) -> Iterator[Path]:
        """The build's interpreter. `discard` deletes it afterwards, unless it was here before."""
        receipt = {"version": recipe.torch, "origin": recipe.origin, "passing": bool(recipe.wheel)}
        entry = CacheFolder(
            recipe.name,
            f"torch {recipe.torch}",
            receipt,
            lambda installer, prefix: installer.install(recipe, prefix),
        )
        with self.hold(entry, discard=discard) as prefix:
            yield prefix / "bin" / "python"

    def stored(self) -> list[Stored]:
        # The lock file is made before the folder, and is what marks the folder as ours.
        names = sorted(lock.stem for lock in self.root.glob("locks/*.lock"))
        found = []
        for path in (self.root / "builds" / name for name in names):
            if re.search(r"-[0-9a-f]{8}$", path.name) and path.is_dir() and not path.is_symlink():
                try:
                    receipt = json.loads((path / _RECEIPT).read_text())
                    facts = receipt["version"], receipt["origin"], receipt.get("passing", False)
                    found.append(Stored(path, *facts, receipt.get("suite", "")))
                except (OSError, ValueError, KeyError):
                    found.append(Stored(path))
        return found

    def remove(self, path: Path) -> bool:
        """Delete a build, unless a run or an install is using it."""
        with self._lock(path.name) as lock:
            if free := _try(lock, fcntl.LOCK_EX):
                _delete(path)
            return free

    def trim(self, keep: int) -> None:
        """Delete all but the `keep` nightlies and release candidates that were installed last."""
        # Another run may be trimming too, and the install that follows reports a bad cache.
        with suppress(OSError):
            paths = [stored.path for stored in self.stored() if stored.is_prerelease]
            paths.sort(key=lambda path: (path / _RECEIPT).stat().st_mtime_ns, reverse=True)
            for path in paths[keep:]:
                self.remove(path)

    def clear_downloads(self) -> bool:
        """Builds hold hard links to what they need, so they outlive the download cache."""
        if not self.downloads.exists():
            return True
        with self._lock(_DOWNLOADS) as lock:
            if free := _try(lock, fcntl.LOCK_EX):
                shutil.rmtree(self.downloads, ignore_errors=True)
            return free

    def is_finished(self, name: str) -> bool:
        prefix = self.root / "builds" / name
        return (prefix / _RECEIPT).is_file() and (prefix / "bin" / "python").is_file()

    @contextmanager
    def hold(self, entry: CacheFolder, *, discard: bool) -> Iterator[Path]:
        prefix = self.root / "builds" / entry.name
        discard = discard and not self.is_finished(entry.name)
        try:
            with ExitStack() as stack:
                try:
                    self._ensure(entry, stack.enter_context(self._lock(entry.name)))
                except OSError as error:
                    raise self._unusable(error, entry.what) from None
                yield prefix
        finally:
            if discard and prefix.exists():
                self.remove(prefix)
            if discard:  # also after an install that failed, perhaps for lack of space
                self.clear_downloads()

    def _ensure(self, entry: CacheFolder, lock: int) -> None:
        # Polling, because a wait for the exclusive lock would last for the winner's whole run.
        told = False
        while not (_try(lock, fcntl.LOCK_SH) and self.is_finished(entry.name)):
            fcntl.flock(lock, fcntl.LOCK_UN)
            if _try(lock, fcntl.LOCK_EX):
                if not self.is_finished(entry.name):
                    self._install(entry, lock)
                continue
            if not told:
                print(f"Waiting for another install of {entry.what}", file=sys.stderr)
                told = True
            time.sleep(0.2)

    def _install(self, entry: CacheFolder, lock: int) -> None:
        prefix = self.root / "builds" / entry.name
        _delete(prefix)
        try:
            with self.installer(entry.what, lock) as installer:
                prefix.mkdir(parents=True)
                entry.install(installer, prefix)
            write_text(prefix / _RECEIPT, json.dumps(entry.receipt))
        except BaseException:
            _delete(prefix)
            raise

    @contextmanager
    def installer(self, what: str, *locks: int) -> Iterator[Installer]:
        """The downloads are kept from being cleared while it works."""
        try:
            with self._lock(_DOWNLOADS) as downloads:
                fcntl.flock(downloads, fcntl.LOCK_SH)
                self.downloads.mkdir(exist_ok=True)
                yield Installer(self.downloads, (*locks, downloads))
        except OSError as error:
            raise self._unusable(error, what) from None

    @contextmanager
    def _lock(self, name: str) -> Iterator[int]:
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        with (self.root / "locks" / f"{name}.lock").open("a+") as file:
            yield file.fileno()

    def _unusable(self, error: OSError, what: str) -> CannotRun:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            return disk_full(f"install {what}", self.root)
        return CannotRun(
            f"cannot use the build cache {self.root}: {error.strerror}. "
            "Point TORCHCASES_CACHE at a folder that you can write."
        )


def _try(lock: int, kind: int) -> bool:
    try:
        fcntl.flock(lock, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _delete(prefix: Path) -> None:
    # The receipt goes first, so a deletion that is killed leaves nothing that looks finished.
    (prefix / _RECEIPT).unlink(missing_ok=True)
    shutil.rmtree(prefix, ignore_errors=True)
