"""timelines.toml: what each variant of a case does on each release. `record` writes it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from torchcases.model.case import DEVICES
from torchcases.model.matrix import Matrix
from torchcases.model.table import Table
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.files import read_text
from torchcases.variants.states import ABSENT, FAILURES, STATES

FILE = "timelines.toml"
_HEAD = "# Each variant's history, and a digest of its scripts. `torchcases record` writes this.\n"
States = frozenset[str]  # several, where runs differed


class Range(NamedTuple):
    first: TorchVersion
    last: TorchVersion
    states: States

    def __str__(self) -> str:
        releases = self.first if self.first == self.last else f"{self.first} to {self.last}"
        return f"{releases}: {describe(self.states)}"


@dataclass(frozen=True, eq=False)
class History:
    """The measured ranges of each device, oldest first. Many variants share one."""

    ranges: Mapping[str, tuple[Range, ...]] = field(default_factory=dict)

    @cached_property
    def has_failure(self) -> bool:
        return any(each.states & FAILURES for ranges in self.ranges.values() for each in ranges)

    def _measured(self, device: str, version: TorchVersion) -> States | None:
        inside = (r for r in self.ranges.get(device, ()) if r.first <= version <= r.last)
        return next((each.states for each in inside), None)

    def by_release(self, device: str, listed: Iterable[TorchVersion]) -> dict[TorchVersion, States]:
        ends = (v for each in self.ranges.get(device, ()) for v in (each.first, each.last))
        found = {v: self._measured(device, v) for v in sorted({*listed, *ends})}
        return {version: states for version, states in found.items() if states}

    def replacing(
        self, device: str, states: Mapping[TorchVersion, States], listed: Iterable[TorchVersion]
    ) -> "History":
        ranges = []
        for same, group in groupby(sorted({*listed, *states}), key=states.get):
            versions = list(group)
            if same:
                ranges.append(Range(versions[0], versions[-1], same))
        return History({**self.ranges, device: tuple(ranges)})


class Recorded(NamedTuple):
    digest: str
    history: History


@cache
def timeline_of(
    history: History | None, device: str, matrix: Matrix, is_intended: bool
) -> Timeline:
    """A release on which the variant is absent was measured, and has no span."""
    ranges = history.ranges.get(device, ()) if history else ()
    applying = [each for each in ranges if ABSENT not in each.states]
    ends = [*(each.first for each in applying[1:]), None]
    spans = tuple(
        Span(
            since=each.first,
            last=each.last,
            ends=end,
            releases=tuple(v for v in matrix.releases if each.first <= v <= each.last),
            outcomes=tuple(sorted(each.states)),
            bug=bool(each.states & FAILURES) and not is_intended,
        )
        for each, end in zip(applying, ends, strict=False)
    )
    measured = history.by_release(device, matrix.releases) if history else {}
    # Absence means that it has not started, so a later absence counts as no measurement.
    releases = (
        version
        for version, states in measured.items()
        if ABSENT not in states or not spans or version < spans[0].since
    )
    return Timeline(device, spans, tuple(releases))


def expected_states(
    timeline: Timeline, version: TorchVersion, matrix: Matrix, *, mid_cycle: bool = False
) -> States | None:
    """None unless it was measured on that release or on the listed ones on both sides of it.

    A build that is newer than the matrix is held to the newest record.
    """
    if mid_cycle and version in matrix.releases:
        version = TorchVersion(version.release, night=1)  # which lies between two releases
    if version > matrix.latest:
        is_known = any(measured <= version for measured in timeline.releases)
    else:
        below = max((v for v in matrix.releases if v <= version), default=None)
        above = min(v for v in matrix.releases if v >= version)
        is_known = version in timeline.releases or {below, above} <= set(timeline.releases)
    if not is_known:
        return None
    known = sorted({*matrix.releases, *timeline.releases})
    spans = timeline.possible_on(version, known, mid_cycle=mid_cycle).spans
    if None in spans:
        return frozenset([ABSENT])
    return frozenset(state for span in filter(None, spans) for state in span.outcomes)


def describe(states: Iterable[str]) -> str:
    return " or ".join(sorted(states))


def read_timelines(folder: Path) -> dict[str, Recorded]:
    """By the part of a variant's id that is in brackets."""
    path = folder / FILE
    if not path.is_file():
        return {}
    top = Table.parse(read_text(path), path)
    top.allow(["history"])
    found = {}
    for table in top.tables("history"):
        table.allow([*DEVICES, "variants"])
        try:
            devices = (device for device in DEVICES if device in table.data)
            history = History({d: tuple(map(_range, table.strings(d))) for d in devices})
            for label, digest in map(str.split, table.string("variants").strip().splitlines()):
                found[label] = Recorded(digest, history)
        except ValueError:
            table.fail("variants", "is damaged. Restore it, or delete it and record the variants.")
    return found


def as_toml(recorded: Mapping[str, Recorded]) -> str:
    groups: dict[str, list[str]] = defaultdict(list)
    headings: dict[History, str] = {}
    for label, (digest, history) in sorted(recorded.items()):
        if history not in headings:
            headings[history] = "".join(
                f"{device} = {[str(each) for each in ranges]}\n".replace("'", '"')
                for device, ranges in sorted(history.ranges.items())
            )
        groups[headings[history]].append(f"{label} {digest}\n")
    return _HEAD + "".join(
        f"\n[[history]]\n{heading}variants = '''\n{''.join(lines)}'''\n"
        for heading, lines in sorted(groups.items())
    )


@cache
def _range(text: str) -> Range:
    releases, words = text.split(": ")
    first, _, last = releases.partition(" to ")
    states = frozenset(words.split(" or "))
    if not states <= STATES:
        raise ValueError(words)
    return Range(parse_version(first), parse_version(last or first), states)
