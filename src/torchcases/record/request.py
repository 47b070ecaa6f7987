"""What `record` was asked to do."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torchcases.engine.runner import Runner
from torchcases.errors import CannotRun
from torchcases.model.case import DEVICES
from torchcases.model.condition import Condition
from torchcases.model.versions import is_source_build, parse_version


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
    as_plain: bool
    forget: bool

    def why_unfit(self, version: str, condition: Condition) -> str:
        """Why a run on that build cannot become a timeline, with the remedy; or nothing."""
        if condition.device.name not in DEVICES:
            return f"it ran on {condition.device.label}, which has no timeline."
        if self.as_plain or self.dry_run:
            return ""
        if condition.flags:
            flags = shlex.join(condition.without_secrets().flags)
            return f"a run with {flags} is no plain timeline. Run it without, or pass --as-plain."
        if is_source_build(version):
            return (
                f"{version} is a source build, and would be taken for {parse_version(version)}. "
                "Record a release or a nightly, or pass --as-plain."
            )
        return ""

    def require_fit(self, runner: Runner) -> None:
        if problem := self.why_unfit(runner.record.version, runner.condition):
            raise CannotRun(problem)
