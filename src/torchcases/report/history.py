"""What each job has seen of each script. A baseline is this, kept as a results file."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from torchcases.model.condition import Condition
from torchcases.model.results import BuildRecord, Result, Results, Run
from torchcases.model.shard import Shard
from torchcases.model.versions import TorchVersion, parse_version


class Job(NamedTuple):
    """What stays the same from one night to the next: `nightly`, `rc` or a release, on a device."""

    torch: str
    device: str  # the name of a Condition, which for a plain run is that of its device

    @staticmethod
    def of(run: Run) -> "Job":
        label = "nightly" if run.as_nightly else run.label or run.build.version
        return Job.named(label, run.condition.name)

    @staticmethod
    def named(label: str, device: str) -> "Job":
        try:
            version = parse_version(label)
        except ValueError:
            return Job("nightly" if label.startswith("nightly-") else label, device)
        return Job("nightly" if version.night else str(version), device)

    @property
    def moves(self) -> bool:
        return self.torch in ("nightly", "rc")

    def __str__(self) -> str:
        return f"{self.torch} on {self.device}"


class Key(NamedTuple):
    job: Job
    case: str
    script: str

    def __str__(self) -> str:
        return f"{self.case} {self.script}, {self.job}"


@dataclass(frozen=True)
class RunResult:
    """A script that ran."""

    run: Run
    result: Result

    @property
    def version(self) -> TorchVersion:
        return parse_version(self.run.build.version)

    @property
    def bad(self) -> bool:
        return self.result.fails(self.run.strict)


ResultsByCheck = dict[Key, list[RunResult]]


def results_by_check(runs: Iterable[Run]) -> ResultsByCheck:
    """Oldest first. Where machines disagree about one version, the surprise counts as the later."""
    history: ResultsByCheck = {}
    for run in runs:
        job = Job.of(run)
        for result in run.results:
            if result.observed and result.verdict:
                key = Key(job, result.case, result.script)
                history.setdefault(key, []).append(RunResult(run, result))
    for results in history.values():
        results.sort(key=lambda ran: (ran.version, ran.bad))
    return history


def split(past: list[RunResult], now: RunResult) -> tuple[RunResult | None, list[RunResult]]:
    """The last good ran up to `now`, and the bad ones since."""
    past = [each for each in past if each.bad or each.version <= now.version]
    good = max((n for n, each in enumerate(past) if not each.bad), default=-1)
    return past[good] if good >= 0 else None, past[good + 1 :]


def worth_keeping(past: list[RunResult], current: list[RunResult]) -> list[RunResult]:
    """All that a later night needs, so that a baseline does not grow with time."""
    if not current:
        return past
    if not (bad := [ran for ran in current if ran.bad]):
        return current[-1:]
    good, streak = split(past, bad[0])
    firsts = {ran.result.verdict: ran for ran in reversed(streak)}
    return [*filter(None, [good]), *firsts.values(), *bad]


def as_results(history: ResultsByCheck, jobs: Iterable[Job]) -> Results:
    """A job that has never run still gets an entry, so that its absence is noticed later."""
    runs: dict[object, Run] = {}
    for key, results in history.items():
        for ran in results:
            run = replace(ran.run, results=[], label=key.job.torch, error="", shard="")
            runs.setdefault((key.job, id(ran.run)), run).results.append(ran.result)
    for job in set(jobs) - {key.job for key in history}:
        condition = Condition.named(job.device)
        runs[job] = Run(
            build=BuildRecord(version=job.torch),
            device=condition.device.name,
            label=job.torch,
            threads=condition.threads,
            env=dict(condition.env),
        )
    return Results(runs=list(runs.values()))


def with_conditions(named: Iterable[Job], earlier: Iterable[Job], now: Iterable[Job]) -> list[Job]:
    """A job that is named by its device alone stands for each condition that it ran under.

    Those are the baseline's conditions, or this run's if the baseline lacks the job.
    """
    before, current = _by_device(earlier), _by_device(now)
    jobs = (each for job in named for each in before[job] or current[job] or [job])
    return list(dict.fromkeys(jobs))


def _by_device(jobs: Iterable[Job]) -> dict[Job, list[Job]]:
    groups: dict[Job, list[Job]] = defaultdict(list)
    for job in jobs:
        groups[Job(job.torch, Condition.named(job.device).device.name)].append(job)
    return groups


def is_judged(run: Run) -> bool:
    """A sweep's run is not."""
    return not run.ran or any(result.verdict for result in run.results)


def superseded_by(run: Run, past: ResultsByCheck) -> RunResult | None:
    """A result in the baseline that is of a later build than `run`, or from a later run."""
    for key, (now, *_) in results_by_check([run]).items():
        for then in past.get(key, ()):
            ran_later = "" < run.started < then.run.started
            if then.version > now.version or (then.version == now.version and ran_later):
                return then
    return None


def missing_shards(runs: Sequence[Run]) -> Iterator[tuple[Job, Shard]]:
    present: dict[tuple[Job, int], set[int]] = defaultdict(set)
    for run in runs:
        if run.shard:
            shard = Shard.parse(run.shard)
            present[Job.of(run), shard.total].add(shard.number)
    for (job, total), numbers in present.items():
        yield from ((job, Shard(n, total)) for n in range(1, total + 1) if n not in numbers)


def mismatched_shards(runs: Sequence[Run]) -> Iterator[tuple[str, str]]:
    """Each job whose shards do not add up to one run, with the reason."""
    shards: dict[Job, list[Run]] = defaultdict(list)
    for run in runs:
        if run.shard and not run.error:
            shards[Job.of(run)].append(run)
    for job, own in shards.items():
        builds = {(run.build.version, run.build.commit) for run in own}
        selections = {run.selection for run in own if run.selection}  # older files have none
        if len(builds) > 1:
            versions = " and ".join(sorted(version for version, _ in builds))
            yield str(job), f"its shards ran on different builds: {versions}. Run them on one"
        elif len({run.variants for run in own}) > 1:
            yield str(job), "only some of its shards had --variants. Give all the same flags"
        elif len(selections) > 1:
            yield str(job), "its shards differ in their cases or flags. Run all from one commit"
