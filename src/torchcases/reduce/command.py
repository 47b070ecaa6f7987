"""`reduce`: from a file, a case or a variant to its shortest script."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from torchcases.builds.build import Target
from torchcases.builds.progress import progress
from torchcases.engine.engine import Engine
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, Exit, UsageError, shown
from torchcases.model.case import DEFAULT_TIMEOUT
from torchcases.model.suite import suite_of_scripts
from torchcases.project import Project
from torchcases.reduce.layout import lines_of
from torchcases.reduce.shortest import (
    FailingScript,
    Reduction,
    Unfinished,
    reduce_script,
    shortest_script,
)
from torchcases.reduce.tree import imported_modules
from torchcases.util.files import read_script, require_writable, write_text
from torchcases.util.text import count, printable

_ANY_NUMBER = 99  # of scripts, so that every worker starts


def names_a_file(name: str) -> bool:
    """If not, it names a case or a variant."""
    path = Path(name)
    return path.suffix == ".py" or (path.is_file() and path.name != "case.toml")


def reduce(
    project: Project,
    name: str,
    engine: Engine,
    *,
    bad: str,
    good: str | None,
    fixed: Path | None,
    timeout: float | None,
    out: Path | None,
) -> Exit:
    path = Path(name)
    if names_a_file(name):
        if fixed and good:
            raise UsageError("--good and --fixed are each a control. Give one of them.")
        script = Script(path.resolve(), timeout or DEFAULT_TIMEOUT)
        failing = FailingScript(
            name, read_script(path), script, read_script(fixed) if fixed else ""
        )
        suite = suite_of_scripts([path]) or engine.settings.suite
        engine = replace(engine, settings=replace(engine.settings, suite=suite))
        inputs, work = [path, *filter(None, [fixed])], partial(reduce_script, failing)
    else:
        subject = project.subject(name)
        case = subject.case
        if fixed or timeout:
            flag = "--fixed" if fixed else "--timeout"
            raise UsageError(f"{flag} is for a plain script, and {name} has its own. Leave it out.")
        if engine.device not in case.devices:
            raise UsageError(f"{name} is for {case.devices[0]} only. Add --device for that.")
        inputs, work = list(map(case.script, case.scripts)), partial(shortest_script, subject)
    if out:
        if out.exists() and any(map(out.samefile, inputs)):
            raise UsageError(
                f"--out {shown(out)} would replace the script itself. Name another file."
            )
        require_writable(out)
    targets = [engine.target(project.matrix, word) for word in filter(None, (bad, good))]
    if len(set(targets)) < len(targets):
        raise UsageError(
            f"--good and --bad are both {targets[0].label}. Give two different builds."
        )
    try:
        with ExitStack() as held:
            runner, *others = (_open(target, engine, held) for target in targets)
            with progress(printable(f"Reducing {name}")) as step:
                tell = lambda text: step(printable(text))  # noqa: E731
                result = work(runner, good=others[0] if others else None, progress=tell)
    except Unfinished as stopped:
        _deliver(stopped.text, out)
        print("Interrupted. That is the shortest so far, and is unconfirmed.", file=sys.stderr)
        return Exit.INTERRUPTED
    _deliver(result.text, out)
    print(_summary(result, [runner, *others], inputs[0]), file=sys.stderr)
    return Exit.OK


def _open(target: Target, engine: Engine, held: ExitStack) -> Runner:
    runner = held.enter_context(engine.open(target, _ANY_NUMBER))
    if runner.unusable:
        raise CannotRun(f"{runner.unusable}. Choose another build.")
    return runner


def _deliver(text: str, out: Path | None) -> None:
    if out:
        write_text(out, text)
    else:
        print(text, end="", flush=True)


def _summary(result: Reduction, runners: list[Runner], original: Path) -> str:
    bad, good = (f"torch {runner.record.version}" for runner in (runners[0], runners[-1]))
    lines = [
        f"{count(lines_of(result.text), 'line')}, after {result.tries} tries.",
        f"On {bad}, in fresh interpreters: {result.seen.describe()}",
    ]
    if result.control == "twin":
        lines.append("Its fixed twin, cut down with it, passes there.")
    elif result.control:
        lines.append(f"On {good} it passes.")
    if result.is_loose:
        lines.append(
            "Its check shows no steady values, so read it: it may fail for another reason."
        )
    for module in imported_modules(result.text):
        for path in (original.with_name(f"{module}.py"), original.with_name(module)):
            if path.exists():
                lines.append(
                    f"It still needs {shown(path)}. Paste that code in to cut it down too."
                )
    return printable("\n".join(lines))
