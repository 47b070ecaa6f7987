"""What `bisect --output` adds: telling builds apart by what the script prints on them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import Error, Unsteady
from torchcases.model.observation import Observation
from torchcases.model.versions import TorchVersion
from torchcases.printout.compare import (
    Comparer,
    Difference,
    Printout,
    describe_differences,
    ignored_note,
    quoted,
    varying_note,
)
from torchcases.printout.sampling import confirm, printout_of
from torchcases.printout.tokens import Tolerance


@dataclass
class BisectedOutputs:
    """Every build is compared with the good end that was given, so that a slow drift adds up."""

    script: Script
    tolerance: Tolerance
    good: TorchVersion
    bad: TorchVersion
    _printouts: dict[TorchVersion, Printout] = field(default_factory=dict)

    def add(self, version: TorchVersion, runner: Runner, seen: Observation) -> None:
        if printout := printout_of(runner, self.script, seen, self.tolerance):
            self._printouts[version] = printout

    def add_run(self, version: TorchVersion, seen: Observation) -> None:
        if version in self._printouts:
            self._printouts[version].add_run(seen.stdout)

    def confirm(self, version: TorchVersion, runner: Runner) -> None:
        if version in self._printouts:
            confirm(runner, self.script, self._printouts[version])

    @property
    def varies(self) -> bool:
        return any(printout.example for printout in self._printouts.values())

    def no_change(self) -> Error | None:
        """The error for two ends that it cannot tell apart, if it has its own."""
        problem = (
            "the script's output is not steady, and the rest of it shows no change. "
            "Seed the script, or leave out what varies."
        )
        return Unsteady("\n".join([problem, *self.notes()])) if self.varies else None

    def differences(self, before: TorchVersion, after: TorchVersion) -> list[Difference]:
        if before not in self._printouts or after not in self._printouts:
            return []
        comparer = Comparer(self._printouts.values(), self.tolerance)
        return comparer.differences(self._printouts[before], self._printouts[after])

    def is_bad(self, version: TorchVersion) -> bool:
        """Only the lines in which the ends differ count, if the lines can be paired by number."""
        sought = {difference.line for difference in self.differences(self.good, self.bad)}
        if not sought:
            return False
        if version not in self._printouts:  # it hung
            return True
        lines = {difference.line for difference in self.differences(self.good, version)}
        if len({len(self._printouts[v].lines) for v in (self.good, self.bad, version)}) == 1:
            lines &= sought
        return bool(lines)

    def describe(self, last_good: TorchVersion, first_bad: TorchVersion) -> Iterator[str]:
        """The difference at the boundary, and what else the reader must know of it."""
        before = last_good
        if self.is_bad(first_bad) and not self.differences(last_good, first_bad):
            before = self.good
            yield (
                f"The output drifts: {first_bad} is within the tolerance of {last_good}, and is "
                f"only the first to be outside that of {self.good}."
            )
        older, newer = sorted((before, first_bad))
        if differences := self.differences(older, newer):
            yield f"output, from {older} (-) to {newer} (+):"
            yield from quoted(describe_differences(differences))
        if self.differences(first_bad, self.bad):
            yield (
                f"{self.bad} prints something else again. "
                f"To find that change, use --good {first_bad}."
            )
        yield from self.notes()

    def notes(self) -> Iterator[str]:
        examples = {
            v: p.describe_variation() for v, p in sorted(self._printouts.items()) if p.example
        }
        if examples:
            yield varying_note(map(str, examples))
            yield from quoted(max(examples.values(), key=len))
        if kinds := [kind for each in self._printouts.values() for kind in each.incidentals]:
            yield ignored_note(kinds)
