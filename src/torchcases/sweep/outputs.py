"""What `sweep --output` adds: comparing each build's output with that of the builds before it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from torchcases.builds.build import Target
from torchcases.engine.engine import Engine
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Run
from torchcases.printout.compare import Comparer, Difference, Printout, describe_differences
from torchcases.printout.sampling import confirm, is_confirmed, printout_of
from torchcases.printout.tokens import Tolerance


@dataclass(frozen=True)
class _Step:
    """One build against the first of the range so far, so that a slow drift adds up."""

    target: Target
    first: Target
    differences: list[Difference]
    is_drift: bool  # it is within the tolerance of the build just before it


@dataclass
class SweptOutputs:
    engine: Engine
    scripts: Mapping[str, Script]
    tolerance: Tolerance
    _printouts: dict[tuple[str, Target], Printout] = field(default_factory=dict)

    def add(self, name: str, target: Target, runner: Runner, seen: Observation) -> None:
        if printout := printout_of(runner, self.scripts[name], seen, self.tolerance):
            self._printouts[name, target] = printout
            if self.engine.discard:  # the build will be gone when the changes are known
                confirm(runner, self.scripts[name], printout)

    def compare(self, runs: dict[Target, Run]) -> dict[Target, Run]:
        """`runs`, which are oldest first, with each change confirmed and in its result."""
        while True:
            steps = {name: list(self._steps(name, runs)) for name in self.scripts}
            if not (due := self._unconfirmed(steps)):
                break
            self._confirm(due, runs)
        for name in self.scripts:
            for step in steps[name]:
                run, printout = runs[step.target], self._printouts[name, step.target]
                first = runs[step.first].build.version
                run.results = [
                    _with_step(result, step, printout, first) if result.case == name else result
                    for result in run.results
                ]
        return runs

    def _steps(self, name: str, runs: Mapping[Target, Run]) -> Iterator[_Step]:
        printouts = {
            target: self._printouts[name, target]
            for target, run in runs.items()
            if not run.error and (name, target) in self._printouts
        }
        comparer = Comparer(printouts.values(), self.tolerance)
        first = previous = None
        for target, printout in printouts.items():
            first, previous = first or target, previous or target
            differences = comparer.differences(printouts[first], printout)
            may_be_drift = bool(differences) and previous != first
            is_drift = may_be_drift and not comparer.differences(printouts[previous], printout)
            yield _Step(target, first, differences, is_drift)
            previous = target
            if differences:
                first = target

    def _unconfirmed(self, steps: Mapping[str, list[_Step]]) -> dict[Target, set[str]]:
        due: dict[Target, set[str]] = defaultdict(set)
        for name in self.scripts:
            for step in steps[name]:
                for target in (step.first, step.target):
                    if step.differences and not is_confirmed(self._printouts[name, target]):
                        due[target].add(name)
        return due

    def _confirm(self, due: Mapping[Target, set[str]], runs: dict[Target, Run]) -> None:
        def work(target: Target, runner: Runner) -> None:
            def confirm_script(name: str) -> None:
                confirm(runner, self.scripts[name], self._printouts[name, target])

            list(runner.map(confirm_script, due[target]))

        done: dict[Target, CannotRun | None] = {}
        self.engine.each(list(due), work, done, "Confirming")
        for target, error in done.items():
            if error:
                runs[target] = replace(runs[target], results=[], error=str(error))


def _with_step(result: Result, step: _Step, printout: Printout, first: str) -> Result:
    verdict = "same" if printout.lines else "empty"
    if step.differences:
        verdict = "drifted" if step.is_drift else "changed"
    return replace(
        result,
        output_verdict=verdict,
        output_against=first,
        output_difference=tuple(describe_differences(step.differences)),
        output_varies=tuple(printout.describe_variation()),
        output_ignored=tuple(printout.incidentals),
    )
