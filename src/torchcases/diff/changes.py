"""What changes between two releases, by the timelines."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.errors import UsageError
from torchcases.model.case import Case, Entry
from torchcases.model.devices import CPU
from torchcases.model.expectation import entry_at, has_ended
from torchcases.model.matrix import Matrix, load_matrix
from torchcases.model.measured import measured_releases
from torchcases.model.versions import TorchVersion, parse_version

# In order of how much they matter to someone who is about to switch.
DIRECTIONS = ("gained", "changed", "lost", "reworded")


@dataclass(frozen=True)
class Side:
    """A release that was asked about, and the listed one that speaks for it where need be."""

    asked: TorchVersion
    listed: TorchVersion

    def entry(self, case: Case, device: str) -> Entry | None:
        return _entry_on(case, device, self.stand_in(case, device))

    def stand_in(self, case: Case, device: str) -> TorchVersion:
        """The release itself if the case was measured on it, else the nearest of its minor."""
        known = {self.listed, *(entry.since for entry in case.timeline(device))}
        if device == CPU.name:
            known.update(case.also_measured)
        if self.asked in known:
            return self.asked
        same_minor = sorted(v for v in known if v.minor == self.asked.minor and not v.night)
        return next((version for version in same_minor if version > self.asked), same_minor[-1])


@dataclass(frozen=True)
class _Gap:
    """The cases that were not measured on a release that was asked about."""

    side: Side
    cases: tuple[Case, ...]
    stand_ins: tuple[TorchVersion, ...]
    doubtful: tuple[Case, ...]  # those that behave differently just before it and just after


@dataclass(frozen=True)
class Change:
    case: Case
    direction: str
    before: Entry | None  # None where the case does not apply
    after: Entry | None

    @property
    def silent(self) -> bool:
        """Whether a result differs with no error to say so."""
        if self.direction == "lost":
            return is_silent(self.before)
        works = self.after is not None and self.after.outcomes == ("ok",)
        return is_silent(self.after) or (is_silent(self.before) and works)


@dataclass(frozen=True)
class Comparison:
    old: Side
    new: Side
    device: str
    compared: int
    changes: tuple[Change, ...]
    gaps: tuple[_Gap, ...] = ()


def is_silent(entry: Entry | None) -> bool:
    return entry is not None and "wrong" in entry.outcomes


def next_sound(entries: Sequence[Entry], entry: Entry) -> Entry | None:
    """The first entry after `entry` in which torch is no longer at fault."""
    return next((later for later in entries if later.since > entry.since and not later.bug), None)


def resolve(text: str, matrix: Matrix) -> Side:
    listed = matrix.listed()
    named = {"latest": listed[-1], "default": matrix.default}
    choose = f"Name one from {listed[0].minor} to {listed[-1].minor}, or latest."
    try:
        asked = named.get(text) or parse_version(text)
    except ValueError:
        raise UsageError(f"{text!r} is not a torch release. {choose}") from None
    same_minor = [version for version in listed if version.minor == asked.minor]
    if not same_minor:
        raise UsageError(f"torch {text} was never measured, so nothing is known of it. {choose}")
    nearest = next((version for version in same_minor if version >= asked), same_minor[-1])
    return Side(nearest if text.lstrip("v") == asked.minor else asked, nearest)


def compare(cases: Sequence[Case], old: Side, new: Side, device: str) -> Comparison:
    changes, compared = [], []
    for case in cases:
        before, after = old.entry(case, device), new.entry(case, device)
        if before or after:
            compared.append(case)
        ended = has_ended(case, new.stand_in(case, device))
        if direction := _direction(before, after, ended=ended):
            changes.append(Change(case, direction, before, after))
    changes.sort(key=_importance)
    gaps = (_gap(compared, side, device) for side in dict.fromkeys((old, new)))
    return Comparison(
        old, new, device, len(compared), tuple(changes), tuple(gap for gap in gaps if gap.cases)
    )


def _entry_on(case: Case, device: str, version: TorchVersion) -> Entry | None:
    return None if has_ended(case, version) else entry_at(case.timeline(device), version)


def _gap(cases: Sequence[Case], side: Side, device: str) -> _Gap:
    matrix = load_matrix()
    unmeasured, doubtful = [], []
    for case in cases:
        if side.stand_in(case, device) == side.asked:
            continue
        unmeasured.append(case)
        starts = (entry.since for entry in case.timeline(device))
        known = {*measured_releases(case, CPU.name, matrix), *starts}
        below = max((version for version in known if version < side.asked), default=None)
        above = min((version for version in known if version > side.asked), default=None)
        if below and above:
            before, after = (_entry_on(case, device, version) for version in (below, above))
            if _direction(before, after, ended=has_ended(case, above)) not in ("", "reworded"):
                doubtful.append(case)
    stand_ins = sorted({side.stand_in(case, device) for case in unmeasured})
    return _Gap(side, tuple(unmeasured), tuple(stand_ins), tuple(doubtful))


def _importance(change: Change) -> tuple[bool, int, str]:
    return not change.silent, DIRECTIONS.index(change.direction), change.case.name


def _direction(before: Entry | None, after: Entry | None, *, ended: bool) -> str:
    if after is None:
        # A case that cannot be run says nothing of its bug, so this is never a bug lost.
        return "changed" if before and (ended or before.bug) else ""
    if before is None:
        return "gained" if after.bug else ""
    if after.bug and (not before.bug or (is_silent(after) and not is_silent(before))):
        return "gained"
    if before.bug and not after.bug:
        return "lost"
    if _behaviour(before) != _behaviour(after):
        return "changed"
    return "reworded" if (before.message, before.warns) != (after.message, after.warns) else ""


def _behaviour(entry: Entry) -> tuple[object, ...]:
    return set(entry.outcomes), entry.type, entry.at, bool(entry.warns)
