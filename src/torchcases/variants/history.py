"""timelines.toml: what each variant of a case does on each release. `record` writes it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from torchcases.model.case import DEVICES
from torchcases.model.table import Table
from torchcases.model.versions import TorchVersion, parse_version
from torchcases.util.files import read_text
from torchcases.variants.states import ABSENT, STATES

FILE = "timelines.toml"
_HEAD = "# Each variant's history, and a digest of its scripts. `torchcases record` writes this.\n"
States = frozenset[str]  # several, where runs differed


class Range(NamedTuple):
    first: TorchVersion
    last: TorchVersion
    states: States

    @property
    def releases(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first} to {self.last}"

    def __str__(self) -> str:
        return f"{self.releases}: {describe(self.states)}"


@dataclass(frozen=True, eq=False)
class History:
    """The measured ranges of each device, oldest first. Many variants share one."""

    ranges: Mapping[str, tuple[Range, ...]] = field(default_factory=dict)

    def measured(self, device: str, version: TorchVersion) -> States | None:
        inside = (r for r in self.ranges.get(device, ()) if r.first <= version <= r.last)
        return next((each.states for each in inside), None)

    def expected(
        self, device: str, version: TorchVersion, listed: Sequence[TorchVersion]
    ) -> States | None:
        """None if that is unknown. A release between two listed ones may do as either does."""
        ranges = self.ranges.get(device, ())
        if (states := self.measured(device, version)) or version in listed:
            return states
        before = [each for each in ranges if each.last < version]
        if version > listed[-1]:
            return before[-1].states if before else None
        below = [v for v in listed if v < version][-1:]
        above = next(v for v in listed if v > version)
        sides = [self.measured(device, v) for v in (*below, above)]
        if not below or None in sides:
            return None
        either = frozenset().union(*filter(None, sides))
        return frozenset([ABSENT]) if ABSENT in either else either

    def by_release(self, device: str, listed: Iterable[TorchVersion]) -> dict[TorchVersion, States]:
        ends = (v for each in self.ranges.get(device, ()) for v in (each.first, each.last))
        found = {v: self.measured(device, v) for v in sorted({*listed, *ends})}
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
