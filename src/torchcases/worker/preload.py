"""The imports that a server does once for all its children. Nothing is hidden from a script."""

from __future__ import annotations

import importlib
import os
import sys
import warnings
import weakref
from typing import Any

from .report import ReportFile, watch_warnings


class Preload:
    def __init__(self, root: str) -> None:
        self._root = root
        # What the imports did outside this process, which each child must find done again.
        self._warnings: list[str] = []
        self._folders: list[str] = []
        self._finalizers: list[Any] = []

    def load(self, module: str) -> None:
        """Import `module`. One that this release of torch does not have is passed over."""
        os.chdir(os.path.join(self._root, "work"))
        self._make_folders()
        show = warnings.showwarning
        watch_warnings(self._warnings.append)
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            if module == "torch" or not f"{module}.".startswith(f"{error.name}."):
                raise
        warnings.showwarning = show
        self._folders = [folder for folder, _, _ in os.walk(self._root)]

    def hold_finalizers(self) -> None:
        """torch unregisters its operators at exit, which costs a child more than its script."""
        for finalizer in list(weakref.finalize._registry):  # type: ignore[attr-defined]
            if finalizer.atexit:
                finalizer.atexit = False
                self._finalizers.append(finalizer)

    def enter(self, script: str, report: ReportFile, real_exit: bool) -> None:
        """Make a forked child look like an interpreter that has only just done the imports."""
        if _shadows_a_module(os.path.dirname(script)):
            report.add({"needs_fresh": True})
            os._exit(0)
        self._make_folders()
        for text in self._warnings:
            report.warn(text)
        if real_exit:
            for finalizer in self._finalizers:
                finalizer.atexit = True
        _reseed()

    def _make_folders(self) -> None:
        for folder in self._folders:
            os.makedirs(folder, exist_ok=True)


def _shadows_a_module(folder: str) -> bool:
    """Whether a file beside the script would have replaced a module that is already loaded."""
    names = (name.partition(".")[0] for name in os.listdir(folder))
    places = (os.path.join(folder, name) for name in names if name in sys.modules)
    return any(os.path.exists(p + ".py") or os.path.exists(p + "/__init__.py") for p in places)


def _reseed() -> None:
    """Python reseeds `random` in a fork by itself. torch and numpy do not."""
    seed = int.from_bytes(os.urandom(7), "big")
    generator = getattr(sys.modules["torch"], "default_generator", None)
    if generator is not None:
        generator.manual_seed(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(seed % 2**32)
