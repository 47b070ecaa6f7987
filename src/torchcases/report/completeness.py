"""Whether the results that were handed in are all there, and are this run's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from torchcases.model.condition import Condition
from torchcases.model.results import Run
from torchcases.model.shard import Shard
from torchcases.report.history import Job, ResultsByCheck, RunResult, results_by_check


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
