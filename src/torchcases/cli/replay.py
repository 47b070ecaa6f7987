"""Show that a nightly would have caught every bug that has since been fixed.

Each range with bug = true that later ended is run on a release inside it, judged as a nightly.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from torchcases.builds.build import Target
from torchcases.builds.targets import ReleaseTarget
from torchcases.cli import complain
from torchcases.engine.engine import Engine
from torchcases.engine.settings import Settings
from torchcases.errors import CannotRun, Exit
from torchcases.model.case import Case
from torchcases.model.expectation import Span, spans
from torchcases.model.load import case_folders, cases_root, load_corpus
from torchcases.model.matrix import load_matrix
from torchcases.model.results import Verdict
from torchcases.model.suite import suite_of_cases
from torchcases.options import add_cases_option
from torchcases.util.text import count, printable


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="cases to replay (default: all)")
    add_cases_option(add)
    add("--discard", action="store_true", help="delete each build that this installs, after use")


def run(args: argparse.Namespace) -> int:
    corpus = load_corpus(case_folders(cases_root(args.cases), args.names))
    wanted: dict[Target, list[tuple[Case, Span]]] = defaultdict(list)
    for case in corpus.cases:
        for span in ended_bugs(case):
            wanted[ReleaseTarget(span.releases[-1], "cpu")].append((case, span))

    checks = {target: [(case, "repro") for case, _ in bugs] for target, bugs in wanted.items()}
    engine = Engine(
        "cpu", Settings(suite=suite_of_cases(args.cases)), args.discard, as_nightly=True
    )
    caught = missed = 0
    for bugs, ran in zip(wanted.values(), engine.check(checks, "Replaying").runs, strict=True):
        if ran.error:
            complain(CannotRun(ran.error))
            continue
        for (case, span), result in zip(bugs, ran.results, strict=True):
            if result.verdict is Verdict.REGRESSION:
                caught += 1
            else:
                missed += result.verdict is not Verdict.SKIPPED
                why = f"{result.verdict} {result.reason}".strip()
                print(printable(f"not caught: {case.name}, {span.describe()}: {why}"))
    total = sum(map(len, wanted.values()))
    print(f"{caught} of {count(total, 'past bug')} caught as regressions")
    for error in corpus.errors:
        complain(error)
    if corpus.errors or missed:
        return Exit.USAGE if corpus.errors else Exit.SURPRISE
    return Exit.OK if 0 < caught == total else Exit.CANNOT_RUN


def ended_bugs(case: Case) -> Sequence[Span]:
    """The CPU's ranges of bug = true that came to an end. Entries that touch are one range."""
    found = spans(case, "cpu", load_matrix())
    past = [s for s, after in pairwise(found) if s.entry.bug and not after.entry.bug and s.releases]
    # Where the same bug is back today, a nightly expects it.
    return [
        s for s in past if not found[-1].entry.bug or s.entry.outcomes != found[-1].entry.outcomes
    ]
