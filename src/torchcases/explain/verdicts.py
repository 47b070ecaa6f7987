"""What the recorded releases, and the user's own, do with a case."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from torchcases.explain.patterns import TABLES
from torchcases.model.case import DEVICES, Case
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion, parse_version

Step = tuple[tuple[int, int, int], str]
_VERBS = {"fails": "fails", "wrong": "gives a wrong result", "warns": "warns", "works": "works"}


@dataclass(frozen=True)
class ReleaseVerdict:
    history: str
    steps: tuple[Step, ...]  # the keys of [states] in patterns.toml, each from its release on
    is_constant: bool = False  # every release on record does the same

    def state_on(self, torch: str) -> str:
        """Empty where the user's version is not known."""
        if not torch:
            return ""
        release = parse_version(torch).release
        return next((state for since, state in self.steps[::-1] if since <= release), "unknown")

    def in_words(self, torch: str) -> str:
        if not torch or self.is_constant:
            return self.history
        return f"Your torch {torch} {TABLES['states'][self.state_on(torch)]} {self.history}"


def steps_of(states: Iterable[tuple[TorchVersion, str]]) -> tuple[Step, ...]:
    """From states in the order of their releases. Nothing is known of a later minor."""
    steps = [(version.release, state) for version, state in states]
    major, minor, _ = steps[-1][0]
    steps.append(((major, minor + 1, 0), "unknown"))
    return tuple(next(run) for _, run in groupby(steps, lambda step: step[1]))


def first_of_minor(version: TorchVersion) -> TorchVersion:
    return parse_version(version.minor)


def case_verdict(case: Case) -> ReleaseVerdict | None:
    """By the first device on which it shows its problem."""
    timelines = (case.timeline(device) for device in DEVICES)
    timeline = next((t for t in timelines if any(_state(span) != "works" for span in t)), None)
    if timeline is None:
        return None
    runs = [(state, list(spans)) for state, spans in groupby(timeline, _state)]
    is_constant = len(runs) == 1 and runs[0][0] == "fails" and case.kind == "user-error"
    if is_constant:
        history = f"every release on record refuses this ({_range(runs[0][1])})"
    else:
        parts = [f"{_VERBS[state]} {_when(spans)}" for state, spans in runs]
        history = "this " + " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
    device = BY_NAME[timeline.device]
    history = f"On {device.label}, {history}." if device.is_gpu else f"{_capital(history)}."
    if any(span.reported for span in timeline):
        history += " Some of that is reported, not measured."
    elif any(span.unmeasured for span in timeline):
        history += " Not every release was measured."
    return ReleaseVerdict(history, _steps(case, timeline), is_constant)


def _steps(case: Case, timeline: Timeline) -> tuple[Step, ...]:
    def state(version: TorchVersion) -> str:
        known = timeline.stand_in(AskedRelease(version, case.matrix.nearest(version).version))
        span = timeline.at(known) if known else None
        return _state(span) if span else "unknown"

    starts = {*map(first_of_minor, case.matrix.releases), *(span.since for span in timeline)}
    return steps_of((version, state(version)) for version in sorted(starts) if not version.night)


def _state(span: Span) -> str:
    if {"raises", "crash", "hang"} & set(span.outcomes):
        return "fails"
    if span.is_silent:
        return "wrong"
    return "warns" if span.warns or span.wrong_is_warning else "works"


def _when(spans: list[Span]) -> str:
    last = spans[-1]
    is_open = last.ends is None and all(each < last.last for each in last.unmeasured)
    return f"from {spans[0].since}" if is_open else f"on {_range(spans)}"


def _range(spans: list[Span]) -> str:
    first, last = spans[0].since, spans[-1].last
    return f"{first} to {last}" if first < last else str(first)


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
