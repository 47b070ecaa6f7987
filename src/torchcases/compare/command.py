"""`compare`: from a program and two builds to its differences."""

from __future__ import annotations

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from torchcases.builds.progress import progress
from torchcases.compare.comparing import Comparing
from torchcases.compare.render import as_text
from torchcases.engine.engine import Engine
from torchcases.engine.invocation import PYTEST, Invocation
from torchcases.engine.settings import Script
from torchcases.engine.usage import instrumented
from torchcases.engine.worker import scratch_folder
from torchcases.errors import CannotRun, Exit
from torchcases.hunt.sides import opened
from torchcases.model.versions import parse_version
from torchcases.printout.sampling import printing_whole
from torchcases.project import Project
from torchcases.util.files import require_writable, write_text
from torchcases.util.text import printable

if TYPE_CHECKING:
    from torchcases.worker.protocol import Instruments

DEFAULT_PROGRAM_TIMEOUT = 600.0
_OLDEST = parse_version("1.11.0")


@dataclass(frozen=True, kw_only=True)
class CompareRequest:
    good: str
    bad: str
    steps: int | None
    runs: int
    timeout: float
    json: Path | None
    out: Path | None


def compare(request: CompareRequest, program: Script, engine: Engine, project: Project) -> Exit:
    if request.json:
        require_writable(request.json)
        if request.json.is_file():
            request.json.unlink()  # an earlier comparison's file must not pass for this one's
    if request.out:
        require_writable(request.out, is_folder=True)
    targets = [engine.target(project.matrix, word) for word in (request.good, request.bad)]
    engine = replace(engine, settings=replace(engine.settings, jobs=1))
    with opened(engine, targets, [engine.device] * 2) as sides, scratch_folder({}) as folder:
        for runner in (sides.good.runner, sides.bad.runner):
            if runner.version < _OLDEST:
                raise CannotRun(
                    f"torch {runner.version} is older than 1.11, so its calls cannot be compared. "
                    "Use `torchcases sweep --output`."
                )
        comparing = Comparing(
            _prepared(program, request), sides, folder, project, runs=request.runs, out=request.out
        )
        labels = comparing.good.label, comparing.bad.label
        try:
            with progress(printable(f"Comparing {program.path.name}")) as step:
                comparing.run(step)
        except KeyboardInterrupt:
            print("Interrupted. These are the differences so far.", file=sys.stderr)
    report = comparing.report
    if request.json:
        report.write(request.json)
    for each in report.differences:
        if request.out and each.script:
            write_text(request.out / f"{each.id}.py", each.script)
    print(as_text(report, labels, has_out=bool(request.out)))
    return report.exit_code


def _prepared(program: Script, request: CompareRequest) -> Script:
    how = program.invocation or Invocation()
    how = replace(how, arguments=how.arguments or ())
    wanted: Instruments = {"seeds": True}
    if request.steps:
        wanted["most_steps"] = request.steps
    variables = (("PYTHONHASHSEED", "0"),)
    script = replace(program, invocation=how, timeout=request.timeout, default_env=variables)
    script = instrumented(script, wanted)
    return script if how.module == PYTEST else printing_whole(script)
