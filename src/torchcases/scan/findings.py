"""One scan: from paths and releases to ranked findings."""

import gc
import signal
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import active_children, get_context
from pathlib import Path

from torchcases.errors import CannotRun, FileError, shown
from torchcases.model.case import Case
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.scan.concerns import Concern, KnownProblem, Query, case_concerns
from torchcases.scan.discovery import find_files
from torchcases.scan.places import FileResult, FileScanner, FileTask, Place
from torchcases.scan.removed import REMOVED
from torchcases.scan.silencing import ScanSettingsFinder
from torchcases.scan.triggers import Triggers, read_triggers
from torchcases.scan.variants import variant_concerns
from torchcases.util.orphans import exit_with_parent

LEVELS = ("likely", "possible", "rare")
_FILES_IN_A_CHUNK = 16
_RECURSION_LIMIT = 4000  # a long chain of `+` or `elif` is a deep tree
_workers_scanner: FileScanner


@dataclass(frozen=True, slots=True)
class Finding:
    problem: KnownProblem
    file: str
    place: Place

    @property
    def is_likely(self) -> bool:
        return not self.place.doubt

    @property
    def will_break(self) -> bool:
        return self.is_likely and self.place.breaks

    @property
    def depends_on(self) -> str:
        doubt, unseen = self.place.doubt, self.place.unseen
        return f"`{unseen}` holds, and {doubt}" if unseen else doubt

    @property
    def confidence(self) -> str:
        return "likely" if self.is_likely else "possible"

    @property
    def level(self) -> str:
        """One of LEVELS."""
        return "rare" if self.place.is_rare else self.confidence


@dataclass
class Scan:
    query: Query
    findings: list[Finding] = field(default_factory=list)  # the most urgent first
    scanned: int = 0
    excluded: int = 0
    silenced: int = 0
    ruled_out: int = 0  # findings that need what the project does not use
    unused: set[str] = field(default_factory=set)  # by any file's settings
    passed_over: int = 0  # cells of notebooks
    unread: list[FileError] = field(default_factory=list)
    bad_comments: list[str] = field(default_factory=list)
    unmeasured: Counter[TorchVersion] = field(default_factory=Counter)  # cases, by release
    without_triggers: list[str] = field(default_factory=list)  # cases that were not looked for

    def fails(self, least: str) -> bool:
        """A bug that goes away is no reason to fail. A file that was not read may hold anything."""
        if least == "never":
            return False
        levels = {each.level for each in self.findings if not each.problem.is_relief}
        return bool(self.unread) or not levels.isdisjoint(LEVELS[: LEVELS.index(least) + 1])


def scan(
    paths: Sequence[Path], project: Project, query: Query, jobs: int, unused: Collection[str] = ()
) -> Scan:
    """Raises FileError for a missing path, bad triggers or bad settings."""
    cases = project.cases()
    if not cases and not project.errors:
        raise CannotRun(f"{shown(project.root)} holds no cases, so there is nothing to look for.")
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _RECURSION_LIMIT))
    concerns = list(_concerns(project, cases, query))
    result = Scan(query, without_triggers=[c.name for c in concerns if not c.triggers])
    timelines = filter(None, (case.own_or_borrowed(query.device) for case in cases))
    result.unmeasured.update(
        side.asked
        for timeline in timelines
        for side in set(query.sides)
        if not timeline.stand_in(side)
    )
    names = {REMOVED, *(case.name for case in cases)}
    settings = ScanSettingsFinder(names)
    found = list(find_files(paths, result.unread.append))
    files = [path for path in found if not settings.of(path).excludes(path)]
    result.excluded = len(found) - len(files)
    tasks = [
        FileTask(path, settings.of(path).ignored_in(path), {*unused, *settings.of(path).unused})
        for path in files
    ]
    result.unused.update(*(task.unused for task in tasks))
    scanner = FileScanner(concerns, query, names)
    for path, own in zip(files, _scan_each(scanner, tasks, jobs), strict=True):
        result.scanned += own.is_read
        result.silenced += own.silenced
        result.ruled_out += own.ruled_out
        result.passed_over += own.passed_over
        result.unread += (FileError(path, *problem) for problem in own.problems)
        file = shown(path)
        result.bad_comments += (
            f"{file}:{place}: in this comment, {problem}" for place, problem in own.bad_comments
        )
        result.findings += (Finding(scanner.problem(key), file, at) for key, at in own.places)
    if not (result.scanned or result.excluded or result.unread):
        raise CannotRun(
            f"{', '.join(map(shown, paths))}: no Python file or notebook to scan. Check the path."
        )
    result.findings.sort(key=_urgency)
    return result


def _concerns(project: Project, cases: Sequence[Case], query: Query) -> Iterator[Concern]:
    triggers = {case.name: own for case in cases if (own := read_triggers(case.path))}
    plain = list(case_concerns([case for case in cases if not case.has_variants], triggers, query))
    yield from plain
    for case in (each for each in cases if each.has_variants):
        yield from variant_concerns(
            project.question(case), triggers.get(case.name, Triggers()), query, plain
        )


def _scan_each(scanner: FileScanner, tasks: Sequence[FileTask], jobs: int) -> list[FileResult]:
    jobs = min(jobs, len(tasks) // _FILES_IN_A_CHUNK)
    if jobs < 2:
        return [scanner.scan(task) for task in tasks]
    with ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (scanner,)) as workers:
        try:
            return list(workers.map(_scan_in_worker, tasks, chunksize=_FILES_IN_A_CHUNK))
        except BrokenExecutor:
            raise CannotRun("a worker was killed, perhaps for memory. Try --jobs 1.") from None
        except KeyboardInterrupt:  # the pool would first finish the chunks that it has queued
            for worker in active_children():
                worker.kill()
            raise


def _start_worker(scanner: FileScanner) -> None:
    global _workers_scanner
    _workers_scanner = scanner
    # The parent answers Ctrl-C, and then stops its workers.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    exit_with_parent()
    # A syntax tree has many objects and no cycles, so looking for cycles in it is wasted time.
    gc.freeze()
    gc.set_threshold(200_000)


def _scan_in_worker(task: FileTask) -> FileResult:
    return _workers_scanner.scan(task)


def _urgency(finding: Finding) -> tuple[object, ...]:
    """What will break, then silent before loud, likely before possible, and seen before guessed."""
    problem, place = finding.problem, finding.place
    group = problem.is_relief, not finding.will_break, not problem.is_silent
    rank = LEVELS.index(finding.level), problem.variant is not None, not place.is_evident
    return *group, *rank, problem.bug[0], finding.file, place.cell or 0, place.line
