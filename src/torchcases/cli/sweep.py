"""Run plain scripts on every release, or on the builds named, and print what each does where."""

import argparse
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.builds.targets import choose_targets
from torchcases.cli import complain
from torchcases.engine.certainty import observe_fresh
from torchcases.engine.engine import Engine
from torchcases.engine.needs import package_skip
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit, UsageError
from torchcases.model.case import DEFAULT_TIMEOUT
from torchcases.model.results import Result, Results, Run
from torchcases.model.suite import default_builds, suite_of_scripts
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.options import (
    add_build_options,
    add_output_options,
    positive_float,
    settings_from,
    tolerance_from,
)
from torchcases.running.outputs import claim_outputs
from torchcases.sweep.outputs import SweptOutputs
from torchcases.sweep.render import sweep_markdown, sweep_text
from torchcases.util.files import read_script, require_writable, write_text
from torchcases.util.text import printable


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scripts", nargs="*", type=Path, metavar="SCRIPT", help="Python files")
    add_build_options(add)
    add_output_options(add)
    add(
        "--timeout",
        type=positive_float,
        default=DEFAULT_TIMEOUT,
        metavar="S",
        help=f"seconds after which a script hangs (default: {DEFAULT_TIMEOUT:g})",
    )
    add("--json", type=Path, metavar="FILE", help="write the results")
    add(
        "--markdown",
        nargs="?",
        const="-",
        metavar="FILE",
        help="print Markdown for an issue in place of the table, or write it to FILE",
    )


def run(args: argparse.Namespace) -> int:
    if args.markdown and args.markdown.endswith(".py"):  # `--markdown a.py b.py` must not lose a.py
        args.scripts, args.markdown = [Path(args.markdown), *args.scripts], "-"
    if not args.scripts:
        raise UsageError("name the scripts to run, as in `torchcases sweep repro.py`.")
    tolerance = tolerance_from(args)
    paths = _named(args.scripts)
    scripts = {
        name: Script(path, args.timeout, keeps_stdout=bool(tolerance))
        for name, path in paths.items()
    }
    sources = {name: read_script(path) for name, path in paths.items()}
    if args.markdown not in (None, "-"):
        require_writable(Path(args.markdown))
    claim_outputs([args.json] if args.json else [])
    suite = suite_of_scripts(paths.values())
    settings = replace(settings_from(args), fresh=True, suite=suite)
    engine = Engine(args.device, settings, args.discard)
    words = default_builds(suite, args.torch, args.python) or ([] if args.python else ["all"])
    targets = choose_targets(words, args.python, args.device, env=engine.settings.env)
    outputs = SweptOutputs(engine, scripts, tolerance) if tolerance else None

    def work(target: Target, runner: Runner) -> Run:
        if runner.unusable:
            raise CannotRun(runner.unusable)

        def observe(name: str) -> Result:
            seen = observe_fresh(runner, scripts[name])
            which = "fixed" if paths[name].stem == "fixed" else "repro"
            if skip := package_skip(runner, seen):
                return Result(case=name, script=which, reason=skip.reason, skip=skip.kind)
            if outputs:
                outputs.add(name, target, runner, seen)
            return Result(case=name, script=which, observed=replace(seen, stdout=""))

        results = list(runner.map(observe, paths))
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
            _present(runs, sources, args.markdown)
        if outputs and not finished:
            complain(CannotRun("the sweep stopped early, so no output was compared."))
        if args.json:
            Results(runs=runs, interrupted=not finished).write(args.json)
    problems = [run.error for run in runs if run.error]
    if not problems and not any(run.ran for run in runs):
        problems.append("every script was skipped on every build, so nothing ran.")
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


def _named(scripts: Sequence[Path]) -> dict[str, Path]:
    """A script goes by its stem, unless another has the same one."""
    paths = {path.resolve(): path for path in scripts}
    stems = Counter(path.stem for path in paths.values())
    return {
        path.stem if stems[path.stem] == 1 else str(path.with_suffix("")): real
        for real, path in paths.items()
    }


def _oldest_first(run: Run) -> TorchVersion:
    try:
        return parse_version(run.build.version)
    except ValueError:
        return TorchVersion((10**6, 0, 0))


def _present(runs: Sequence[Run], sources: dict[str, str], markdown: str | None) -> None:
    page = "\n\n".join(sweep_markdown(runs, name, source) for name, source in sources.items())
    table = "\n\n".join(sweep_text(runs, name) for name in sources)
    print(printable(page if markdown == "-" else table))
    if markdown not in (None, "-"):
        write_text(Path(str(markdown)), page + "\n")
