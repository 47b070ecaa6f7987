"""What `record` was asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, kw_only=True)
class RecordRequest:
    names: Sequence[str]
    only_gaps: bool  # variants run only where they have no record
    torch: Sequence[str]
    pythons: Sequence[str]
    files: Sequence[Path]  # results to adopt, in place of any run
    patches: str | None
    accept_regression: bool
    link: str
    dry_run: bool
