"""Time and memory on two builds, and the calls that account for a slowdown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from torchcases.compare.recording import Site, WatchedRun, site_of
from torchcases.compare.results import Cost, SlowerCalls
from torchcases.engine.usage import RUNS, Figures

if TYPE_CHECKING:
    from torchcases.worker.protocol import Usage

_LEAST_MIB = 10
_MOST_SLOWER = 5
_LEAST_SHARE = 0.1  # of all that the calls lose


def time_cost(good: Sequence[Usage], bad: Sequence[Usage]) -> Cost:
    return _cost(*([round(each["seconds"], 4) for each in runs] for runs in (good, bad)))


def memory_cost(good: Sequence[Usage], bad: Sequence[Usage]) -> Cost:
    peaks = ([round(each["peak_kib"] / 1024, 1) for each in runs] for runs in (good, bad))
    return _cost(*peaks, least=_LEAST_MIB)


def _cost(*runs: list[float], **least: float) -> Cost:
    good, bad = map(Figures, runs)
    verdict = "same" if min(map(len, runs)) >= RUNS else "unknown"
    if bad.exceeds(good, **least):
        verdict = "more"
    elif good.exceeds(bad, **least):
        verdict = "less"
    return Cost(runs[0], runs[1], bad.median / max(good.median, 1e-4), verdict)


def slower_calls(good: WatchedRun, bad: WatchedRun) -> Iterator[SlowerCalls]:
    """Those that lose most, by their processor time in the watched runs."""
    before, after = _seconds(good), _seconds(bad)
    lost = {site: after[site] - before[site] for site in after if after[site] > before[site]}
    for site in sorted(lost, key=lost.__getitem__, reverse=True)[:_MOST_SLOWER]:
        if lost[site] >= _LEAST_SHARE * sum(lost.values()):
            timed = next(each for each in bad.timed if site_of(each["api"], each["place"]) == site)
            calls = SlowerCalls(api=timed["api"], good=before[site], bad=after[site])
            calls.put_at(timed["place"])
            yield calls


def _seconds(run: WatchedRun) -> dict[Site, float]:
    seconds: dict[Site, float] = defaultdict(float)
    for each in run.timed:
        seconds[site_of(each["api"], each["place"])] += each["seconds"]
    return seconds
