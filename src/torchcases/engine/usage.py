"""A program's time, memory and losses, and when one build's figures are beyond another's."""

from __future__ import annotations

import json
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from torchcases.engine.invocation import Invocation
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.worker import scratch_folder
from torchcases.model.observation import Observation

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments, RunUsage

RUNS = 3  # the fewest that show a spread
_LEAST_SHARE = 0.05  # a smaller gap is within what a machine's state can do
_LEAST_SECONDS = 0.05


@dataclass(frozen=True)
class MeasuredRun:
    seen: Observation
    usage: RunUsage | None  # None if the program did not get to its end, as after a crash


def instrumented(script: Script, more: Instruments) -> Script:
    how = script.invocation or Invocation()
    return replace(script, invocation=replace(how, instruments={**(how.instruments or {}), **more}))


def measured_run(runner: Runner, script: Script) -> MeasuredRun:
    with scratch_folder({"usage": ""}) as folder:
        seen = runner.observe(instrumented(script, {"usage": str(folder / "usage")}))
        text = (folder / "usage").read_text()
    return MeasuredRun(seen, json.loads(text) if text.endswith("}") else None)


@dataclass(frozen=True)
class Figures:
    """One quantity, from several runs on one build."""

    values: Sequence[float]

    @property
    def median(self) -> float:
        return statistics.median(self.values)

    @property
    def spread(self) -> float:
        return max(self.values) - min(self.values)

    def exceeds(self, other: Figures, least: float = _LEAST_SECONDS) -> bool:
        """Whether the gap between the two is wider than the spread of either."""
        if min(len(self.values), len(other.values)) < RUNS:
            return False
        gap = min(self.values) - max(other.values)
        return gap > max(self.spread, other.spread, _LEAST_SHARE * other.median, least)

    def describe(self, unit: str, digits: int) -> str:
        low, high = (f"{each:.{digits}f}" for each in (min(self.values), max(self.values)))
        return f"{low} {unit}" if low == high else f"{low} to {high} {unit}"
