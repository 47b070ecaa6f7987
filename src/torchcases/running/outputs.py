"""Getting a run's output files ready before it starts."""

from collections.abc import Iterable
from pathlib import Path

from torchcases.model.results import Results
from torchcases.util.files import require_writable


def claim_outputs(results: Iterable[Path], others: Iterable[Path] = ()) -> None:
    """Refuse a path that cannot be written, and leave no earlier run's file to pass for this one's.

    If this run is killed or refused, its results files say that it did not finish.
    """
    results, others = list(results), list(others)
    for path in (*results, *others):
        require_writable(path)
    for path in results:
        if not path.exists() or _is_plain_file(path):
            Results(interrupted=True).write(path)
    for path in filter(_is_plain_file, others):
        path.resolve().unlink()


def _is_plain_file(path: Path) -> bool:
    """Not /dev/stdout or its like, even where the shell has led that to a file."""
    return path.is_file() and str(path.parent) not in ("/dev", "/dev/fd", "/proc/self/fd")
