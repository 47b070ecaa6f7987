"""The program's runs on one build, watched and not."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from torchcases.compare.recording import WatchedRun, watched_run
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.usage import MeasuredRun, instrumented, measured_run
from torchcases.model.observation import Observation
from torchcases.printout.compare import Printout
from torchcases.printout.sampling import versions_in
from torchcases.printout.tokens import Tolerance

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments, RunUsage

Losses = dict[int, float]  # by step


def losses_of(run: MeasuredRun) -> Losses:
    return dict(run.usage["losses"]) if run.usage else {}


@dataclass
class BuildRuns:
    runner: Runner
    label: str
    script: Script
    folder: Path  # for what the watched runs keep
    plain: list[MeasuredRun] = field(default_factory=list)
    watched: WatchedRun = field(init=False)

    @property
    def seen(self) -> Observation:
        return self.plain[0].seen

    @property
    def losses(self) -> Losses:
        return losses_of(self.plain[0])

    @property
    def usages(self) -> list[RunUsage]:
        return [each.usage for each in self.plain if each.usage]

    @property
    def gets_to_its_end(self) -> bool:
        """A run of pytest does so though tests fail."""
        return self.seen.outcome == "ok" or bool(self.seen.failed_tests)

    def run_plain(self) -> None:
        self.plain.append(measured_run(self.runner, self.script))

    def run_nudged(self, share: float) -> Losses:
        return losses_of(measured_run(self.runner, instrumented(self.script, {"nudge": share})))

    def run_watched(self, name: str, how: Instruments) -> WatchedRun:
        return watched_run(self.runner, self.script, self.folder / name, how)

    def printout(self, tolerance: Tolerance) -> Printout:
        printout = Printout(self.seen.stdout, tolerance, versions_in(self.runner.record))
        for run in self.plain[1:]:
            printout.add_run(run.seen.stdout)
        return printout
