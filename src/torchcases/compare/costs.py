"""Time and memory on two builds, and the calls that account for a slowdown."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Literal

from torchcases.compare.judging import Replayer
from torchcases.compare.recording import Site, WatchedRun, site_of
from torchcases.compare.replays import SECONDS_OF_BACKWARD, Replayed
from torchcases.compare.results import Cost, SlowerCalls
from torchcases.engine.usage import RUNS, Figures

if TYPE_CHECKING:
    from torchcases.worker.protocol import RunUsage
    from torchcases.worker.watching.log import CallPlace

_LEAST_MIB = 10
_MOST_SLOWER = 5
_LEAST_SHARE = 0.1  # of all that the calls lose


def time_cost(good: Sequence[RunUsage], bad: Sequence[RunUsage]) -> Cost:
    return _cost(*([round(each["seconds"], 4) for each in runs] for runs in (good, bad)))


def memory_cost(good: Sequence[RunUsage], bad: Sequence[RunUsage]) -> Cost:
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


def slower_calls(good: WatchedRun, bad: WatchedRun, replayer: Replayer) -> list[SlowerCalls]:
    """Those that lose most, by their processor time in the watched runs."""
    before, after = _total(good, "seconds"), _total(bad, "seconds")
    lines = {site_of(each["api"], each["place"]): each for each in bad.timed}
    found = _worst(_calls(e["api"], e["place"], before[s], after[s]) for s, e in lines.items())
    if any(each.api.endswith(("backward", "autograd.grad")) for each in found):
        found += _worst(_parts_of_backward(good, replayer))
    return found


def _parts_of_backward(good: WatchedRun, replayer: Replayer) -> Iterator[SlowerCalls]:
    """Estimated from one kept call of each line, and from how often the line runs."""
    counts = _total(good, "count")
    for site, call in {each.site: each for each in good.calls if each.gradients}.items():
        pairs = replayer.answers([Replayed.of(call)] * RUNS, SECONDS_OF_BACKWARD)
        sides = ([pair[side].note or 0 for pair in pairs] for side in (0, 1))
        seconds = (min(each) * counts[site] for each in sides)
        yield _calls(f"the backward of {call.kept['api']}", call.kept["place"], *seconds)


def _calls(api: str, place: CallPlace, good: float, bad: float) -> SlowerCalls:
    calls = SlowerCalls(api=api, good=good, bad=bad)
    calls.put_at(place)
    return calls


def _worst(calls: Iterable[SlowerCalls]) -> list[SlowerCalls]:
    slower = sorted((e for e in calls if e.bad > e.good), key=lambda each: each.good - each.bad)
    least = _LEAST_SHARE * sum(each.bad - each.good for each in slower)
    return [each for each in slower[:_MOST_SLOWER] if each.bad - each.good >= least]


def _total(run: WatchedRun, key: Literal["seconds", "count"]) -> dict[Site, float]:
    totals: dict[Site, float] = defaultdict(float)
    for each in run.timed:
        totals[site_of(each["api"], each["place"])] += each[key]
    return totals
