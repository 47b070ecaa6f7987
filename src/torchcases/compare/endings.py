"""How the program itself ends on the two builds: an error, or tests that fail."""

import re
from collections.abc import Iterator

from torchcases.compare.results import TEST, ProgramDifference
from torchcases.compare.runs import BuildRuns
from torchcases.engine.projects import lack_shown_by
from torchcases.errors import CannotRun
from torchcases.hunt.changes import RAISES, gist_of
from torchcases.model.messages import cause
from torchcases.util.text import shorten

_FRAME = re.compile(r'^  File "(.*)", line (\d+)', re.M)
_WIDTH = 300


def require_sound(runs: BuildRuns, *, must_pass: bool) -> None:
    """Raises CannotRun if its run says nothing of torch."""
    seen = runs.seen
    remedy = lack_shown_by(seen)
    if seen.outcome == "hang" and must_pass:
        remedy = "Cut it off with --steps N, or raise --timeout."
    if seen.fault and not remedy:
        raise CannotRun(f"the program was not compared. On {runs.label}, {seen.fault}.")
    has_failed = seen.outcome != "ok" and not seen.passed_tests
    is_for_a_package = bool(remedy) and seen.type != "FileNotFoundError"
    if has_failed and (must_pass or is_for_a_package):
        lacking = "".join(f" {each}." for each in runs.runner.build.lacking)
        said = "" if remedy else f"\n{(seen.traceback or seen.output)[-2000:].rstrip()}"
        raise CannotRun(
            f"the program fails on {runs.label}, so nothing was compared: "
            f"{seen.describe()}.{lacking} {remedy or 'Mend that, or choose another build.'}{said}"
        )


def broken_tests(good: BuildRuns, bad: BuildRuns) -> Iterator[ProgramDifference]:
    lines = bad.seen.traceback.splitlines()
    for test in bad.seen.broken_since(good.seen):
        file = test.partition("::")[0]
        starts = [f"{each}: " for each in (test, file)]
        said = (e.removeprefix(start) for start in starts for e in lines if e.startswith(start))
        yield ProgramDifference(
            id=test,
            api="",
            change=TEST,
            file=file,
            good="it passes",
            bad=shorten(next(said, "it fails"), _WIDTH),
            reason=test,
        )


def failure_of(bad: BuildRuns, projects: list[str]) -> ProgramDifference:
    """The error, crash or hang that ends the program there."""
    seen = bad.seen
    change = RAISES if seen.outcome in ("raises", "wrong") else seen.outcome
    said = f"{seen.type}: {cause(seen.message)}" if seen.type else seen.message
    found = ProgramDifference(
        id=f"{change}-program",
        api="",
        change=change,
        good="it works",
        bad=shorten(said, _WIDTH),
        reason="The program ends here, so nothing after it has run on that build.",
    )
    for file, line in _FRAME.findall(seen.traceback):
        own = (file.removeprefix(f"{each}/") for each in projects if file.startswith(f"{each}/"))
        if (name := next(own, "")) and "-packages/" not in name:
            found.file, found.line = name, int(line)
    watched = bad.watched
    if watched.failure and gist_of(watched.run.seen.message) == gist_of(seen.message):
        found.api, found.operands = watched.failure["api"], watched.failure["operands"]
        found.put_at(watched.failure["place"])
    return found


def is_the_same(replayed: ProgramDifference, failure: ProgramDifference) -> bool:
    """Whether a call that was made alone fails as the program does."""
    if replayed.change != failure.change:
        return False
    return failure.change != RAISES or gist_of(
        replayed.bad.removeprefix("in backward, ")
    ) == gist_of(failure.bad)
