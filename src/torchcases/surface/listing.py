"""Asking a build for its names."""

from __future__ import annotations

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, cast

from torchcases import worker
from torchcases.builds.build import Build
from torchcases.builds.targets import python_environment
from torchcases.errors import CannotRun

if TYPE_CHECKING:
    from torchcases.worker.names import BuildNames

_TIMEOUT = 900  # seconds; it takes about 20


def list_names(build: Build, known: Iterable[str]) -> BuildNames:
    """`known` are asked for by name, whether or not their module lists them. Raises CannotRun."""
    with tempfile.TemporaryDirectory(prefix="torchcases-") as name:
        folder = Path(name)
        shutil.copytree(Path(worker.__file__).parent, folder / "worker")
        (folder / "known.json").write_text(json.dumps(sorted(known)))
        command = [str(build.python), "-s", "-m", "worker.names", "known.json", "listing.json"]
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=python_environment(None),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                errors="replace",
                timeout=_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise CannotRun(f"{build.python} did not list its names in {_TIMEOUT} s.") from None
        if done.returncode:
            last = done.stderr.strip().rpartition("\n")[2] or f"exit status {done.returncode}"
            raise CannotRun(f"{build.python} could not list its names: {last}")
        return cast("BuildNames", json.loads((folder / "listing.json").read_text()))
