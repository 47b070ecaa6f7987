"""Results against a baseline: what is new, what goes on, what recovered and what went missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from torchcases.errors import Exit
from torchcases.model.case import Case, CheckId
from torchcases.model.expectation import Skip, expect
from torchcases.model.results import Results, Run, Verdict
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.project import Project
from torchcases.report.history import (
    Job,
    Key,
    ResultsByCheck,
    RunResult,
    as_results,
    is_judged,
    mismatched_shards,
    missing_shards,
    results_by_check,
    split,
    superseded_by,
    with_conditions,
    worth_keeping,
)
from torchcases.running.summary import leader_of, why_no_variants
from torchcases.running.surprises import with_cause
from torchcases.variants.account import Account
from torchcases.variants.groups import and_the_rest, grouped
from torchcases.variants.question import Variant


@dataclass(frozen=True)
class Surprise:
    key: Key
    now: RunResult
    first_bad: RunResult
    last_good: RunResult | None = None
    rechecked: bool = True  # if not, `now` is the last time that it ran
    others: tuple[str, ...] = ()  # variants that it stands for
    account: Account | None = None  # of a variant that the project has

    @property
    def recorded_range(self) -> tuple[TorchVersion, TorchVersion] | None:
        """The last good and the first bad by a variant's timeline, if the baseline lacks them."""
        if self.last_good or not self.account or not (good := self.account.last_good):
            return None
        return good, self.account.first_bad or self.first_bad.version

    @property
    def version_range(self) -> str:
        bad = self.first_bad.run.build.version
        if recorded := self.recorded_range:
            is_earlier = recorded[1] < self.first_bad.version
            return f"last good {recorded[0]}, first bad {recorded[1] if is_earlier else bad}"
        good = self.last_good.run.build.version if self.last_good else "not in the baseline"
        return f"last good {good}, first bad {bad}"


@dataclass(frozen=True)
class LostCheck:
    """A script that used to run, and did not."""

    key: Key
    last: RunResult
    reason: str


@dataclass(frozen=True)
class DrawnChange:
    """A failing finding of a hunt."""

    id: str
    summary: str
    sides: str  # what each build did
    script: str


@dataclass
class Report:
    results: Results
    has_baseline: bool
    new: list[Surprise] = field(default_factory=list)
    ongoing: list[Surprise] = field(default_factory=list)
    recovered: list[Surprise] = field(default_factory=list)
    reworded: list[Surprise] = field(default_factory=list)
    lost: list[LostCheck] = field(default_factory=list)
    retired: list[LostCheck] = field(default_factory=list)  # by the case's own choice, so no alarm
    drawn: list[DrawnChange] = field(default_factory=list)
    missing: list[Job] = field(default_factory=list)
    failed: list[tuple[Job, str]] = field(default_factory=list)  # jobs that could not run
    repeated: list[Run] = field(default_factory=list)  # nightlies that the baseline had already
    chores: list[str] = field(default_factory=list)  # other things that someone must act on
    untested: str = ""  # a device that has no runner
    without_variants: list[Job] = field(default_factory=list)  # though the baseline has them
    notes: list[str] = field(default_factory=list)
    next_baseline: Results = field(default_factory=Results)
    unusable_results: list[tuple[str, str]] = field(default_factory=list)  # (file or job, reason)

    @property
    def exit_code(self) -> Exit:
        if self.drawn and not self.results.errors:
            return Exit.SURPRISE
        if code := self.results.exit_code:
            return code
        if self.lost or self.missing or self.failed or self.unusable_results:
            return Exit.CANNOT_RUN
        return Exit.SURPRISE if self.chores else Exit.OK


def compare_with_baseline(
    results: Results,
    baseline: Results | None,
    project: Project,
    expected: Sequence[Job] = (),
) -> Report:
    """`expected` is the jobs that should have reported; without it, those of the baseline."""
    found = Report(results, baseline is not None)
    earlier = baseline.runs if baseline else []
    results = found.results = replace(results, runs=_current_runs(found, results_by_check(earlier)))
    jobs = list(dict.fromkeys(map(Job.of, results.runs)))
    named = expected
    if named:
        expected = with_conditions(named, map(Job.of, earlier), jobs)
    else:
        earlier = _paired(earlier, results.runs)
        expected = list(dict.fromkeys(map(Job.of, earlier)))
    found.missing = [job for job in expected if job not in jobs]
    for run in results.runs:
        if why := _failure(run, results.runs, is_named=bool(named) and Job.of(run) in expected):
            found.failed.append((Job.of(run), why))
    for job, shard in missing_shards(results.runs):
        found.unusable_results.append((str(job), f"shard {shard} has no results"))
    found.unusable_results += mismatched_shards(results.runs)
    found.failed += ((Job.of(run), why_no_variants(run)) for run in results.without_variants)
    had_variants = {Job.of(run) for run in earlier if run.variant_results}
    asked = {Job.of(run) for run in results.runs if run.variants}
    found.without_variants = [job for job in jobs if job in had_variants - asked]
    past = results_by_check(run for run in earlier if Job.of(run) in (*jobs, *expected))
    current = results_by_check(results.runs)
    known = {(Job.of(run), run.build.version) for run in earlier if run.ran}
    found.repeated = [
        run
        for run in results.runs
        if run.label == "nightly" and (Job.of(run), run.build.version) in known
    ]
    for key, results_now in current.items():
        _sort_out(found, key, past.get(key, []), results_now)
    _find_gaps(found, {key: seen for key, seen in past.items() if key not in current}, project)
    retired = {gap.key for gap in found.retired}
    kept = {
        key: worth_keeping(past.get(key, []), current.get(key, []))
        for key in past | current
        if key not in retired
    }
    found.next_baseline = as_results(kept, [*jobs, *expected])
    found.new, found.ongoing, found.recovered, found.reworded = (
        _group_findings([_accounted_for(finding, project) for finding in findings])
        for findings in (found.new, found.ongoing, found.recovered, found.reworded)
    )
    found.lost, found.retired = _group_gaps(found.lost), _group_gaps(found.retired)
    for findings in (found.new, found.ongoing):
        findings.sort(key=lambda f: (f.now.result.verdict is not Verdict.REGRESSION, f.key.case))
    return found


def _current_runs(found: Report, past: ResultsByCheck) -> list[Run]:
    """Without those that judged nothing, and those that are older than the baseline."""
    runs, set_aside = [], []
    for run in found.results.runs:
        if not is_judged(run):
            why = "its results have no verdicts. `torchcases run --json FILE` writes such results"
            found.unusable_results.append((str(Job.of(run)), why))
        elif newer := superseded_by(run, past):
            set_aside.append((run, newer.run))
        else:
            runs.append(run)
    for run, later in set_aside:
        if Job.of(run) not in map(Job.of, runs):
            why = (
                f"its results, of {_dated(run)}, are older than the baseline's, of {_dated(later)}"
            )
            found.unusable_results.append((str(Job.of(run)), why))
    return runs


def _dated(run: Run) -> str:
    return f"{run.build.version} at {run.started}" if run.started else run.build.version


def _paired(earlier: list[Run], runs: list[Run]) -> list[Run]:
    """One release against one other build is a comparison, and not a job gone missing."""
    before, now = set(map(Job.of, earlier)), set(map(Job.of, runs))
    if len(before) == len(now) == 1:
        (old,), (job,) = before, now
        if old.device == job.device and not old.moves:
            return [replace(run, label=job.torch) for run in earlier]
    return earlier


def _failure(run: Run, runs: Sequence[Run], *, is_named: bool) -> str:
    job = Job.of(run)
    whole = (
        [other for other in runs if other.shard and Job.of(other) == job] if run.shard else [run]
    )
    if run.error or any(part.ran for part in whole):
        return run.error
    # On an old release no case may apply, and a new card may have no kernels.
    has_no_kernels = any(result.skip == "kernels" for result in run.results)
    if run.results and not job.moves and (has_no_kernels or not is_named):
        return ""
    reasons = sorted({result.reason for result in run.results})
    return f"nothing ran: {'; '.join(reasons[:3]) or 'it has no results'}"


def _finding(key: Key, past: list[RunResult], now: RunResult) -> Surprise:
    good, streak = split(past, now)
    same = (each for each in streak if each.result.verdict is now.result.verdict)
    return Surprise(key, now, next(same, now), good)


def _sort_out(found: Report, key: Key, past: list[RunResult], current: list[RunResult]) -> None:
    for now in current:
        if now.bad:
            finding = _finding(key, past, now)
            (found.new if finding.first_bad is now else found.ongoing).append(finding)
        elif now.result.verdict is Verdict.REWORDED:
            found.reworded.append(Surprise(key, now, now))
    if past and past[-1].bad and not any(now.bad for now in current):
        found.recovered.append(replace(_finding(key, past, past[-1]), now=current[-1]))


def _find_gaps(found: Report, absent: ResultsByCheck, project: Project) -> None:
    runs = {Job.of(run): run for run in found.results.runs if not run.error}
    results = {Key(Job.of(run), r.case, r.script): r for run, r in found.results}
    # Unless these are the cases that ran, one's absence from them does not mean its removal.
    same_cases = not found.results.errors and all(
        CheckId.named(key.case).case in project.cases_by_name for key in results
    )
    for key, past in absent.items():
        run, is_variant = runs.get(key.job), bool(CheckId.named(key.case).variant)
        # A job without a run is reported whole, once. One without variants did not ask for them.
        if run and (run.variants or not is_variant):
            skipped, case = results.get(key), project.find(key.case)
            gap = LostCheck(key, past[-1], (skipped and skipped.reason) or "it has no result")
            if same_cases and case is None:
                found.retired.append(replace(gap, reason="the case has been removed"))
                continue
            # Hosted runners come with and without AVX-512, by chance.
            # A variant that newly tests nothing is a surprise, and is no skip.
            is_excused = skipped is not None and skipped.skip in ("processor", "untested")
            if is_excused or (isinstance(case, Case) and _no_longer_applies(case, key.script, run)):
                found.retired.append(gap)
                continue
            found.lost.append(gap)
        if past[-1].bad:
            found.ongoing.append(replace(_finding(key, past, past[-1]), rechecked=False))


def _no_longer_applies(case: Case, script: str, run: Run) -> bool:
    try:
        version = parse_version(run.build.version)
    except ValueError:
        return False
    return isinstance(expect(case, script, version, run.device), Skip)


def _accounted_for(finding: Surprise, project: Project) -> Surprise:
    """A results file need not name a surprise's cause, so the project is asked."""
    variant, now = project.find(finding.key.case), finding.now
    if not isinstance(variant, Variant):
        return finding
    result = with_cause(variant, now.result, now.version, now.run.device)
    account = Account(variant, result, now.version, now.run.device)
    return replace(finding, now=RunResult(now.run, result), account=account)


def _group_findings(findings: Sequence[Surprise]) -> list[Surprise]:
    found = []
    for group in grouped(
        findings,
        lambda f: f.key.case,
        lambda f: (f.key.job, f.first_bad.result.verdict),
        lambda f: f.now.result,
    ):
        leader = leader_of([finding.now.result for finding in group])
        first = next(finding for finding in group if finding.key.case == leader.case)
        if others := tuple(finding.key.case for finding in group if finding is not first):
            first = replace(first, now=RunResult(first.now.run, leader), others=others)
        found.append(first)
    return found


def _group_gaps(gaps: Sequence[LostCheck]) -> list[LostCheck]:
    return [
        replace(group[0], reason=group[0].reason + and_the_rest([gap.key.case for gap in group]))
        for group in grouped(gaps, lambda gap: gap.key.case, lambda gap: (gap.key.job, gap.reason))
    ]
