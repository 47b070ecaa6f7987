"""What a pull request must be checked on: its cases, at the ends of their ranges."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from torchcases.errors import UsageError
from torchcases.model.case import Case
from torchcases.model.expectation import spans
from torchcases.model.load import case_folders
from torchcases.model.matrix import load_matrix
from torchcases.model.versions import TorchVersion


def changed_folders(root: Path, base: str) -> list[Path]:
    """The case folders in which a file differs from the commit `base`."""
    command = [
        "git",
        "diff",
        "--name-only",
        "--relative",
        "-z",
        "--end-of-options",
        base,
        "--",
        ".",
    ]
    done = subprocess.run(command, cwd=root, capture_output=True, text=True)
    if done.returncode:
        raise UsageError(
            f"git cannot compare with {base!r}: {done.stderr.strip()}. Fetch it first."
        )
    touched = {folder for name in done.stdout.split("\0") for folder in (root / name).parents}
    return [folder for folder in case_folders(root) if folder in touched]


def boundaries(cases: Sequence[Case]) -> list[TorchVersion]:
    """The first and the last listed release of every CPU range."""
    ranges = [span.releases for case in cases for span in spans(case, "cpu", load_matrix())]
    return sorted({version for releases in ranges for version in releases[:1] + releases[-1:]})
