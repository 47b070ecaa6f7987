"""Running a script until it is known which parts of its output vary. See docs/bisecting.md."""

import re
from dataclasses import replace

from torchcases.engine.certainty import observe_fresh
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.engine.usage import instrumented
from torchcases.model.observation import Observation
from torchcases.model.results import BuildRecord
from torchcases.printout.compare import Printout
from torchcases.printout.tokens import Tolerance

_RUNS_WITHOUT_NEWS = 6
_MOST_RUNS = 16


def printing_whole(script: Script) -> Script:
    """Its output is kept, and torch and numpy leave out no part of a tensor."""
    return replace(instrumented(script, {"prints_whole": True}), keeps_stdout=True)


def versions_in(build: BuildRecord) -> frozenset[str]:
    """Those that a script may print there, also without a suffix such as +cpu."""
    own = build.version, build.python, build.numpy, build.cuda, build.cudnn
    whole = [*filter(None, own), *(each.partition("==")[2] for each in build.packages)]
    return frozenset([*whole, *(each.partition("+")[0] for each in whole), *map(_release, whole)])


def _release(version: str) -> str:
    return ".".join(re.findall(r"\d+", version)[:3])


def printout_of(
    runner: Runner, script: Script, seen: Observation, tolerance: Tolerance
) -> Printout | None:
    """From the run that gave `seen` and one more. None if that run was cut off."""
    if seen.fault or seen.outcome == "hang":
        return None
    printout = Printout(seen.stdout, tolerance, versions_in(runner.record))
    printout.add_run(observe_fresh(runner, script).stdout)
    return printout


def is_confirmed(printout: Printout) -> bool:
    """Whether a change may be blamed on its build.

    Of many random values some repeat by chance, so runs go on while each shows more that vary.
    """
    return printout.runs_without_news >= _RUNS_WITHOUT_NEWS or printout.runs >= _MOST_RUNS


def confirm(runner: Runner, script: Script, printout: Printout) -> None:
    while not is_confirmed(printout):
        printout.add_run(observe_fresh(runner, script).stdout)
    if printout.runs_without_news < _RUNS_WITHOUT_NEWS:
        printout.distrust()
