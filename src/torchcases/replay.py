"""`replay`: whether a nightly would have caught each bug that has since been fixed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from torchcases.builds.build import Target
from torchcases.builds.targets import ReleaseTarget
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Settings
from torchcases.errors import CannotRun, Exit
from torchcases.model.devices import CPU
from torchcases.model.results import Verdict
from torchcases.model.timeline import Span
from torchcases.project import Project
from torchcases.util.text import complain, count, printable
from torchcases.variants.question import Subject, Variant
from torchcases.variants.states import FAILURES


def replay(project: Project, names: Sequence[str], *, with_variants: bool, discard: bool) -> Exit:
    wanted: dict[Target, list[tuple[Subject, Span]]] = defaultdict(list)
    for subject in project.subjects(project.cases(names), names, with_variants=with_variants):
        for span in _past_bugs(subject):
            wanted[ReleaseTarget(span.releases[-1], CPU.name, project.matrix)].append(
                (subject, span)
            )

    subjects = {target: [subject for subject, _ in bugs] for target, bugs in wanted.items()}
    engine = Engine(CPU.name, Settings(suite=project.suite), discard, as_nightly=True)
    runs = engine.check(subjects, "Replaying", scripts=["repro"]).runs
    caught = missed = 0
    for bugs, run in zip(wanted.values(), runs, strict=True):
        if run.error:
            complain(CannotRun(run.error))
            continue
        results = {result.case: result for result in run.results}
        for subject, span in bugs:
            result = results.get(subject.name)
            if result and result.verdict is Verdict.REGRESSION:
                caught += 1
                continue
            if result and result.verdict is not Verdict.SKIPPED:
                missed += 1
            why = f"{result.verdict} {result.reason}".strip() if result else "it does not run there"
            print(printable(f"not caught: {subject.name}, {span.when}: {why}"))
    total = sum(map(len, wanted.values()))
    print(f"{caught} of {count(total, 'past bug')} caught as regressions")
    if missed:
        return Exit.SURPRISE
    return Exit.OK if 0 < caught == total else Exit.CANNOT_RUN


def _past_bugs(subject: Subject) -> list[Span]:
    """The last span of each bug on the CPU that was fixed."""
    timeline = subject.timeline(CPU.name)
    past = [
        span for span, after in pairwise(timeline) if span.bug and not after.bug and span.releases
    ]
    if not past:
        return []
    today = timeline[-1]
    if isinstance(subject, Variant):
        # No failure of one that fails today is a regression, and one that came and went may hide.
        return [] if today.bug else [span for span in past if FAILURES.issuperset(span.outcomes)]
    # Where the same bug is back today, a nightly expects it.
    return [span for span in past if not today.bug or span.outcomes != today.outcomes]
