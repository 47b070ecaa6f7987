"""`sweep`: running plain scripts on builds, and saying what went wrong with that."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.engine.certainty import observe_fresh
from torchcases.engine.engine import Engine
from torchcases.engine.needs import package_skip
from torchcases.engine.projects import lack_shown_by
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit
from torchcases.model.matrix import Matrix
from torchcases.model.observation import Observation
from torchcases.model.results import Result, Results, Run, claim_outputs
from torchcases.model.versions import NEWEST, TorchVersion, parse_version
from torchcases.printout.compare import Comparer, Difference, Printout, describe_differences
from torchcases.printout.sampling import confirm, is_confirmed, printing_whole, printout_of
from torchcases.printout.tokens import Tolerance
from torchcases.sweep.render import sweep_markdown, sweep_text
from torchcases.util.files import read_script, require_writable, write_text
from torchcases.util.text import complain, printable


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


def sweep(
    programs: Mapping[Path, Script],
    engine: Engine,
    tolerance: Tolerance | None,
    *,
    matrix: Matrix,
    torch: Sequence[str],
    pythons: Sequence[str],
    timeout: float,
    markdown: str | None,
    json: Path | None,
) -> Exit:
    """With a `tolerance`, outputs are compared. `markdown` is a path, or - for standard output."""
    scripts = {name: replace(each, timeout=timeout) for name, each in _named(programs).items()}
    if tolerance:
        scripts = {name: printing_whole(each) for name, each in scripts.items()}
    sources = {name: _source_of(each) for name, each in scripts.items()}
    if markdown not in (None, "-"):
        require_writable(Path(markdown))
    claim_outputs([json] if json else [])
    engine = replace(engine, settings=replace(engine.settings, fresh=True))
    targets = engine.targets(matrix, torch, pythons, default=["all"])
    outputs = SweptOutputs(engine, scripts, tolerance) if tolerance else None

    def work(target: Target, runner: Runner) -> Run:
        def observe(name: str) -> Result:
            seen = observe_fresh(runner, scripts[name])
            which = "fixed" if scripts[name].path.stem == "fixed" else "repro"
            if skip := package_skip(runner, seen):
                return Result(case=name, script=which, reason=skip.reason, skip=skip.kind)
            if outputs:
                outputs.add(name, target, runner, seen)
            kept = replace(seen, stdout="", passed_tests=())
            return Result(case=name, script=which, observed=kept)

        results = list(runner.map(observe, scripts))
        return replace(engine.new_run(target.label, runner), results=results)

    done: dict[Target, Run | CannotRun] = {}

    def runs_so_far() -> dict[Target, Run]:
        pairs = ((t, engine.as_run(t, done[t])) for t in targets if t in done)
        return dict(sorted(pairs, key=lambda pair: _oldest_first(pair[1])))

    finished = False
    try:
        engine.each(targets, work, done, "Sweeping")
        if outputs:
            done.update(outputs.compare(runs_so_far()))
        finished = True
    finally:
        runs = list(runs_so_far().values())
        if any(run.results for run in runs):
            _present(runs, sources, markdown, matrix.listed(engine.device))
        if outputs and not finished:
            complain(CannotRun("the sweep stopped early, so no output was compared."))
        if json:
            Results(runs=runs, interrupted=not finished).write(json)
    problems = [run.error for run in runs if run.error]
    if not problems and not any(run.ran for run in runs):
        problems.append("every script was skipped on every build, so nothing ran.")
    problems += filter(None, (_never_started(name, runs) for name in scripts))
    if outputs:
        problems += _uncompared(runs)
    for problem in problems:
        complain(CannotRun(problem))
    return Exit.CANNOT_RUN if problems else Exit.OK


def _uncompared(runs: Sequence[Run]) -> list[str]:
    faults = {
        r.case: r.observed.fault
        for run in runs
        for r in run.results
        if r.observed and r.observed.fault
    }
    return [
        f"the output of {name} was not compared everywhere: {fault}."
        for name, fault in faults.items()
    ]


def _never_started(name: str, runs: Sequence[Run]) -> str:
    """The problem, if no build got past a missing file or package, or a fault of the script's."""
    seen = [r.observed for run in runs for r in run.results if r.case == name and r.observed]
    if not seen or not all(lack_shown_by(each) or each.fault for each in seen):
        return ""
    if remedy := lack_shown_by(seen[-1]):
        return f"{name} fails on every build: {seen[-1].describe()}. {remedy}"
    return f"{name} says nothing of any build: {seen[-1].fault}."


def _source_of(script: Script) -> str:
    how = script.invocation
    if how and how.module:
        return f"# {shlex.join(['python', '-m', how.module, *(how.arguments or ())])}"
    return read_script(script.path)


def _named(programs: Mapping[Path, Script]) -> dict[str, Script]:
    """A script goes by its stem, unless another has the same one."""
    paths = {script.path: path for path, script in programs.items()}.values()
    stems = Counter(path.stem for path in paths)
    return {
        path.stem if stems[path.stem] == 1 else str(path.with_suffix("")): programs[path]
        for path in paths
    }


def _oldest_first(run: Run) -> TorchVersion:
    try:
        return parse_version(run.build.version)
    except ValueError:
        return NEWEST


def _present(
    runs: Sequence[Run],
    sources: dict[str, str],
    markdown: str | None,
    listed: Sequence[TorchVersion],
) -> None:
    page = "\n\n".join(
        sweep_markdown(runs, name, source, listed) for name, source in sources.items()
    )
    table = "\n\n".join(sweep_text(runs, name, listed) for name in sources)
    print(printable(page if markdown == "-" else table))
    if markdown not in (None, "-"):
        write_text(Path(str(markdown)), page + "\n")
