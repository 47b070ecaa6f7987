"""The shortest script that fails in the same way: what other commands call."""

import ast
from dataclasses import dataclass

from torchcases.engine.needs import lack_of
from torchcases.engine.runner import Runner
from torchcases.engine.settings import Script
from torchcases.errors import CannotRun, FileError, Unsteady, UsageError
from torchcases.model.observation import Observation
from torchcases.reduce.bench import Bench, folder_like_that_of
from torchcases.reduce.direct.description import Unwritable
from torchcases.reduce.direct.writer import written_script
from torchcases.reduce.failure import Signature, is_own_verdict, warnings_of
from torchcases.reduce.finishing import finish
from torchcases.reduce.layout import formatted
from torchcases.reduce.pair import merged
from torchcases.reduce.plan import cut_down
from torchcases.reduce.preparing import prepare
from torchcases.reduce.search import Progress, Reducer
from torchcases.reduce.start import (
    REMEDY_FOR_CHANCE,
    failure_of_control,
    seconds_to_hang,
    steady_failure,
)
from torchcases.reduce.tree import parse, undefined_names
from torchcases.reduce.trials import Control, Trials
from torchcases.variants.question import Subject, Variant


@dataclass(frozen=True)
class FailingScript:
    name: str  # for messages
    text: str
    script: (
        Script  # how it is run. Unless that has a text of its own, it may import its neighbours.
    )
    fixed: str = ""  # a twin that passes


@dataclass(frozen=True)
class Reduction:
    text: str
    seen: Observation  # how it fails in a fresh interpreter
    tries: int
    control: str = ""  # "twin" or "good build", if one kept the search honest
    is_loose: bool = False  # its check shows no steady values, so a reader should judge it


class Unfinished(KeyboardInterrupt):
    """Ctrl-C came during the search."""

    def __init__(self, text: str) -> None:
        self.text = text  # the shortest so far, which no fresh interpreter has confirmed


def shortest_script(
    subject: Subject,
    runner: Runner,
    *,
    good: Runner | None = None,
    progress: Progress | None = None,
) -> Reduction:
    """Of a case or a variant that fails on `runner`. See `reduce_script`."""
    for each in filter(None, (runner, good)):
        if lack := lack_of(each, subject):
            raise CannotRun(f"{subject.name} cannot run on torch {each.version}: {lack.reason}.")
    if isinstance(subject, Variant):
        tell = progress or (lambda _: None)
        try:
            tell("writing its call out")
            written = written_script(subject, runner, good=good)
        except Unwritable as reason:
            tell(f"searching, since {reason}")
        else:
            control = "good build" if good else "twin" if written.has_twin else ""
            return Reduction(written.text, written.seen, written.tries, control)
    script = Script.of(subject, "repro")
    twin = "" if subject.case.is_guard else subject.source("fixed")
    failing = FailingScript(subject.name, subject.source("repro"), script, twin)
    return reduce_script(failing, runner, good=good, progress=progress)


def reduce_script(
    failing: FailingScript,
    runner: Runner,
    *,
    good: Runner | None = None,
    progress: Progress | None = None,
) -> Reduction:
    """With `good`, the result passes there. Raises Error if the script cannot be reduced.

    It uses all of the runner's workers, so work that `Runner.map` runs must not call it.
    """
    with folder_like_that_of(failing.script) as folder:
        bench = Bench(runner, failing.script, folder)
        other = Bench(good, failing.script, folder) if good else None
        reducer, runs = _start(failing, bench, other, progress or (lambda _: None))
        try:
            prepare(failing.name, reducer, runs)
            cut_down(reducer)
            finished = finish(reducer)
        except KeyboardInterrupt:
            for each in filter(None, (runner, good)):
                each.stop()
            raise Unfinished(formatted(reducer.best.texts[0])) from None
    if finished is None:
        raise Unsteady(f"{failing.name} fails only sometimes. {REMEDY_FOR_CHANCE}")
    trials = reducer.trials
    control = "twin" if trials.has_twin else "good build" if good else ""
    return Reduction(*finished, trials.tries, control, trials.is_loose)


def _start(
    failing: FailingScript, bench: Bench, good: Bench | None, progress: Progress
) -> tuple[Reducer, list[Observation]]:
    tree = _parsed(failing.name, failing.text)
    twin = _parsed(f"the fixed twin of {failing.name}", failing.fixed)
    runs = steady_failure(failing.name, failing.text, bench)
    progress(f"it fails in each of {len(runs)} runs: {runs[0].describe(80)}")
    control = _control(failing, runs[0], bench, good)
    if control and control.is_twin:
        tree = merged(tree, twin)
    elif failing.fixed and not good:
        progress("its fixed twin fails too, so only the error's own words hold the search")
    timeout = bench.script.timeout
    if runs[0].outcome == "hang":
        progress("if it is only slow, stop now and raise --timeout")
        timeout = min(timeout, seconds_to_hang(failing.text, bench, runs))
    trials = Trials(bench, Signature.of(runs), control, timeout, warnings_of(runs))
    return Reducer(tree, trials, progress), runs


def _control(
    failing: FailingScript, seen: Observation, bench: Bench, good: Bench | None
) -> Control | None:
    if good:
        if how := failure_of_control(failing.text, good):
            raise UsageError(
                f"{failing.name} does not pass on torch {good.runner.record.version}: {how}. "
                "Give --good a build on which it passes."
            )
        return Control(good, is_twin=False)
    how = failure_of_control(failing.fixed, bench) if failing.fixed else ""
    if failing.fixed and not how:
        return Control(bench, is_twin=True)
    if is_own_verdict(seen):
        twin = f", and its fixed twin fails too ({how})" if how else ""
        raise UsageError(
            f"{failing.name} fails by a check of its own{twin}. With no control, it would be cut "
            "down to a check that fails everywhere. Give --good a build on which it passes, or "
            "give --fixed a copy with a workaround, which passes on this build."
        )
    return None


def _parsed(name: str, text: str) -> ast.Module:
    try:
        undefined_names(text)  # which compiles it, and so finds more than the parser does
        ast.unparse(tree := parse(text))
        return tree
    except RecursionError:
        raise FileError(
            name, "is nested too deeply to edit. Split its longest expression."
        ) from None
    except (SyntaxError, ValueError) as error:
        problem = f"is not valid Python: {getattr(error, 'msg', error)}. Mend it."
        raise FileError(name, problem, getattr(error, "lineno", None)) from None
