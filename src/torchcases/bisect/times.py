"""What `bisect --slower` adds: telling builds apart by how long the script takes on them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.usage import RUNS, Figures, measured_run
from torchcases.errors import CannotRun, Error, UsageError
from torchcases.model.observation import Observation
from torchcases.model.versions import TorchVersion


@dataclass
class BisectedTimes:
    """A build is bad if its time is nearer to the bad end's than to the good end's, as a ratio."""

    script: Script
    good: TorchVersion
    bad: TorchVersion
    _seconds: dict[TorchVersion, list[float]] = field(default_factory=lambda: defaultdict(list))

    def add(self, version: TorchVersion, runner: Runner, seen: Observation) -> None:
        if seen.outcome != "ok":
            raise CannotRun(f"the script cannot be timed on {version}: {seen.describe(120)}")
        for _ in range(RUNS):
            self.confirm(version, runner)

    def add_run(self, version: TorchVersion, seen: Observation) -> None:
        """Such a run was not timed."""

    def confirm(self, version: TorchVersion, runner: Runner) -> None:
        if usage := measured_run(runner, self.script).usage:
            self._seconds[version].append(usage["seconds"])

    def is_bad(self, version: TorchVersion) -> bool:
        good, bad = self._of(self.good), self._of(self.bad)
        return bad.exceeds(good) and self._of(version).median > math.sqrt(good.median * bad.median)

    def describe(self, last_good: TorchVersion, first_bad: TorchVersion) -> Iterator[str]:
        ratio = self._of(first_bad).median / self._of(last_good).median
        yield f"time: {ratio:.2f} times as long. {self._both(last_good, first_bad)}."
        if not self._of(first_bad).exceeds(self._of(last_good)):
            yield "That step is within the spread of the runs, so the slowdown came gradually."

    def no_change(self) -> Error | None:
        return UsageError(
            f"{self.bad} is not slower than {self.good} beyond the spread of their runs. "
            f"{self._both(self.good, self.bad)}. Let the script run longer, or quieten the machine."
        )

    def notes(self) -> Iterator[str]:
        yield from ()

    def _of(self, version: TorchVersion) -> Figures:
        return Figures(self._seconds[version])

    def _both(self, *versions: TorchVersion) -> str:
        each = (f"{self._of(v).describe('s', 2)} on {v}" for v in versions)
        return f"Without imports, it takes {', and '.join(each)}"
