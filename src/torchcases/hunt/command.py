"""`hunt`: from two builds to their findings."""

import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain, groupby
from pathlib import Path

from torchcases.builds.progress import progress
from torchcases.engine.engine import Engine
from torchcases.engine.settings import default_jobs
from torchcases.errors import CannotRun, Exit, UsageError
from torchcases.hunt import arguments, rulings
from torchcases.hunt.findings import Findings
from torchcases.hunt.planning import Planner
from torchcases.hunt.probing import probed
from torchcases.hunt.programs import Programs
from torchcases.hunt.render import as_text, in_a_line
from torchcases.hunt.results import HuntReport
from torchcases.hunt.search import SubjectSearch, draw_together
from torchcases.hunt.selection import selected
from torchcases.hunt.sides import Sides, opened
from torchcases.hunt.space import space_of
from torchcases.hunt.subjects import subjects_of
from torchcases.hunt.verdicts import Judged, judge
from torchcases.model.devices import CPU
from torchcases.model.matrix import Matrix
from torchcases.model.shard import Shard
from torchcases.reduce.direct.description import ANY_DEVICE
from torchcases.util.files import require_writable, write_text
from torchcases.util.text import printable
from torchcases.variants.catalogue import Catalogue

DEFAULT_DRAWS = 750
_SECONDS_BETWEEN_LINES = 30
# Subjects that share processes, which are dear to start. They are fewer in a small hunt, so that
# every core has work, and with more draws, so that memory stays flat.
_SMALL_GROUP, _LARGE_GROUP = 8, 24
_FEWEST_GROUPS = 6
_FEW_FINDINGS = 5  # the report shows the scripts of so many


@dataclass(frozen=True, kw_only=True)
class HuntRequest:
    good: str | None  # None for the bad build's own CPU
    bad: str
    keyword: str
    draws: int
    seed: int
    shard: Shard | None
    strict: bool
    again: Path | None
    json: Path | None
    out: Path | None


def hunt(request: HuntRequest, catalogue: Catalogue, engine: Engine, matrix: Matrix) -> Exit:
    if not request.good and engine.device == CPU.argument:
        raise UsageError("there is nothing to compare with. Add --good, or --device cuda.")
    device = engine.device if request.good else ANY_DEVICE
    subjects = selected(subjects_of(catalogue, device), request.keyword, request.shard)
    values = arguments.values_of(catalogue)
    all_rulings = rulings.read_rulings(catalogue.folder / rulings.FILE)
    earlier = HuntReport.read(request.again).failing(strict=request.strict) if request.again else []
    if request.json:
        require_writable(request.json)
        if request.json.is_file() and not (request.again and request.again.samefile(request.json)):
            request.json.unlink()  # an earlier hunt's file must not pass for this one's
    if request.out:
        require_writable(request.out, is_folder=True)
    targets = [engine.target(matrix, word) for word in (request.good or request.bad, request.bad)]
    devices = engine.device if request.good else CPU.argument, engine.device
    with opened(engine, targets, devices) as sides:
        good, bad = sides.good.runner, sides.bad.runner
        ruled = rulings.rulings_between(all_rulings, good.version, bad.version)
        findings = Findings(strict=request.strict, ruled=ruled)
        shard = str(request.shard or "")
        report = HuntReport(good.record, bad.record, good.device, bad.device, request.seed, shard)
        try:
            with progress(f"Hunting from {report.good_label} to {report.bad_label}") as step:
                findings.add_if_still_true(earlier, sides)
                present = list(probed(subjects, sides.good, device))
                _run(present, sides, values, request, report, findings, step)
            report.is_complete = True
        except KeyboardInterrupt:
            print("Interrupted. These are the findings so far.", file=sys.stderr)
        finally:
            report.findings = list(findings.confirmed.values())
            report.unconfirmed = findings.unconfirmed
            for finding in report.findings:
                rulings.rule_on(finding, ruled)
            _write_files(report, request)
    failing = report.failing(strict=request.strict)
    with_scripts = len(failing) <= _FEW_FINDINGS
    print(as_text(report, strict=request.strict, with_scripts=with_scripts))
    if not with_scripts and not request.out:
        print("Add --out DIR for a script of each.")
    if not report.is_complete:
        return Exit.INTERRUPTED
    if not failing and not report.has_compared_all:
        raise CannotRun("the good build accepted no draw, so nothing was compared. Choose another.")
    return Exit.SURPRISE if failing else Exit.OK


def _run(
    present: Sequence[Programs],
    sides: Sides,
    values: Mapping[str, Sequence[str]],
    request: HuntRequest,
    report: HuntReport,
    findings: Findings,
    step: Callable[[str], None],
) -> None:
    """Subjects are searched side by side and taken in order, so that a finding's script is always
    that of the first subject to show it."""

    def planner_for(programs: Programs) -> Planner:
        subject, draws = programs.subject, request.draws
        if subject.most_draws:
            draws = max(1, subject.most_draws * draws // DEFAULT_DRAWS)
        return Planner(space_of(programs, values), f"{request.seed} {subject.name}", draws)

    def search_all(group: Sequence[Programs]) -> list[tuple[SubjectSearch, list[Judged]]]:
        planners = {SubjectSearch(each, sides): planner_for(each) for each in group}
        draw_together(planners)
        return [(search, judge(search, search.with_fewest_factors())) for search in planners]

    runners = sides.good.runner, sides.bad.runner
    told = time.monotonic()
    with ThreadPoolExecutor(runners[1].settings.jobs or default_jobs(runners[1].device)) as threads:
        try:
            groups = _groups(present, request.draws)
            for search, suspects in chain.from_iterable(threads.map(search_all, groups)):
                for finding in list(findings.add(search, suspects)):
                    if findings.would_fail(finding.id, finding.verdict):
                        step(printable(in_a_line(finding)))
                report.subjects += 1
                report.draws += search.draws
                report.refused += search.refused
                if time.monotonic() > told + _SECONDS_BETWEEN_LINES or sys.stderr.isatty():
                    step(f"{report.subjects} of {len(present)} subjects, {report.draws:,} draws")
                    told = time.monotonic()
        except BaseException:
            threads.shutdown(wait=False, cancel_futures=True)
            for runner in runners:
                runner.interrupt()
            raise


def _groups(present: Sequence[Programs], draws: int) -> Iterator[Sequence[Programs]]:
    usual = min(max(len(present) // _FEWEST_GROUPS, _SMALL_GROUP), _LARGE_GROUP)
    size = max(1, usual * DEFAULT_DRAWS // max(draws, DEFAULT_DRAWS))
    for _, group in groupby(present, lambda each: each.subject.scope):
        same = list(group)
        yield from (same[start : start + size] for start in range(0, len(same), size))


def _write_files(report: HuntReport, request: HuntRequest) -> None:
    if request.json:
        report.write(request.json)
    for finding in report.findings if request.out else ():
        assert request.out
        write_text(request.out / f"{finding.id}.py", finding.script)
