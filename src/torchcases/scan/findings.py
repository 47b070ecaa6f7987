"""One scan: from paths and releases to ranked findings."""

import gc
import signal
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path

from torchcases.errors import CannotRun, FileError, shown
from torchcases.model.case import Case
from torchcases.scan.concerns import Concern, Query, case_concerns
from torchcases.scan.discovery import find_files
from torchcases.scan.one_file import FileResult, FileScanner
from torchcases.scan.silencing import ScanSettingsFinder
from torchcases.scan.triggers import Triggers, read_triggers
from torchcases.scan.variants import variant_concerns
from torchcases.variants.load import Questions, has_variants

_Task = tuple[Path, set[str]]  # a file, and the cases that its project ignores there
_FILES_IN_A_CHUNK = 16
_workers_scanner: FileScanner


@dataclass(frozen=True, slots=True)
class Finding:
    concern: Concern
    file: str
    cell: int | None
    line: int
    api: str
    doubt: str  # what would have to hold as well
    is_evident: bool  # the call and its arguments are seen to match
    unseen: str  # what arguments that are set elsewhere would have to be, if `doubt` omits it

    @property
    def is_likely(self) -> bool:
        return not self.doubt

    @property
    def depends_on(self) -> str:
        return f"`{self.unseen}` holds, and {self.doubt}" if self.unseen else self.doubt

    @property
    def confidence(self) -> str:
        return "likely" if self.is_likely else "possible"


@dataclass
class Scan:
    query: Query
    findings: list[Finding] = field(default_factory=list)  # the most urgent first
    scanned: int = 0
    excluded: int = 0
    silenced: int = 0
    unread: list[FileError] = field(default_factory=list)
    bad_comments: list[str] = field(default_factory=list)
    without_triggers: list[str] = field(default_factory=list)  # cases that were not looked for


def scan(paths: Sequence[Path], cases: Sequence[Case], query: Query, jobs: int) -> Scan:
    """Raises FileError for a missing path, bad triggers or bad settings."""
    concerns = list(_concerns(cases, query))
    result = Scan(query, without_triggers=[c.name for c in concerns if not c.triggers])
    names = {case.name for case in cases}
    settings = ScanSettingsFinder(names)
    found = list(find_files(paths, result.unread.append))
    files = [path for path in found if not settings.of(path).excludes(path)]
    result.excluded = len(found) - len(files)
    tasks = [(path, settings.of(path).ignored_in(path)) for path in files]
    scanner = FileScanner(concerns, query.device, names)
    for path, own in zip(files, _scan_each(scanner, tasks, jobs), strict=True):
        result.scanned += own.is_read
        result.silenced += own.silenced
        result.unread += (FileError(path, *problem) for problem in own.problems)
        file = shown(path)
        result.bad_comments += (
            f"{file}:{place}: in this comment, {problem}" for place, problem in own.bad_comments
        )
        result.findings += (Finding(concerns[p.concern], file, *p[1:]) for p in own.places)
    result.findings.sort(key=_urgency)
    return result


def _concerns(cases: Sequence[Case], query: Query) -> Iterator[Concern]:
    triggers = {case.name: own for case in cases if (own := read_triggers(case.path))}
    yield from case_concerns([case for case in cases if not has_variants(case)], triggers, query)
    questions = Questions()
    for case in filter(has_variants, cases):
        yield from variant_concerns(questions.of(case), triggers.get(case.name, Triggers()), query)


def _scan_each(scanner: FileScanner, tasks: Sequence[_Task], jobs: int) -> Iterator[FileResult]:
    jobs = min(jobs, len(tasks) // _FILES_IN_A_CHUNK)
    if jobs < 2:
        yield from (scanner.scan(*task) for task in tasks)
        return
    with ProcessPoolExecutor(jobs, get_context("fork"), _start_worker, (scanner,)) as workers:
        try:
            yield from workers.map(_scan_in_worker, tasks, chunksize=_FILES_IN_A_CHUNK)
        except BrokenExecutor:
            raise CannotRun("a worker was killed, perhaps for memory. Try --jobs 1.") from None


def _start_worker(scanner: FileScanner) -> None:
    global _workers_scanner
    _workers_scanner = scanner
    # The parent answers Ctrl-C, and then stops its workers.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A syntax tree has many objects and no cycles, so looking for cycles in it is wasted time.
    gc.freeze()
    gc.set_threshold(200_000)


def _scan_in_worker(task: _Task) -> FileResult:
    return _workers_scanner.scan(*task)


def _urgency(finding: Finding) -> tuple[object, ...]:
    """Silent before loud, likely before possible, cases before variants, seen before guessed."""
    concern = finding.concern
    rank = concern.change == "lost", not concern.is_silent, not finding.is_likely
    is_variant = concern.name != concern.case.name
    place = finding.file, finding.cell or 0, finding.line
    return *rank, is_variant, not finding.is_evident, concern.case.name, *place
