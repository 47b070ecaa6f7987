"""Which entries of a timeline hold for a build."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.model.case import Case, Entry, Expected
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.matrix import Matrix
from torchcases.model.measured import borders_on, is_unmeasured_patch, measured_releases
from torchcases.model.versions import TorchVersion


@dataclass(frozen=True)
class Skip:
    """`kind` is for programs: see docs/results.md."""

    reason: str
    kind: str = "timeline"


@dataclass(frozen=True)
class Expectation:
    """Everything that the judge knows about one script on one build."""

    current: Expected
    alternatives: tuple[Expected, ...] = ()  # as acceptable, on a release that nobody measured
    earlier: tuple[Expected, ...] = ()
    later: tuple[Expected, ...] = ()
    loose: bool = False  # only the kind of outcome is judged
    borrowed: bool = False  # from another device, whose bugs this one need not share
    symptoms: tuple[str, ...] = ()  # the ways in which it has been seen to fail
    incidental: tuple[str, ...] | None = None  # warnings that the fix shows too, if it was run
    unmeasured: bool = False  # a patch release, which is judged by its neighbours

    @property
    def erratic_bugs(self) -> tuple[Expected, ...]:
        return tuple(old for old in self.earlier if old.is_erratic_bug)

    def describe(self) -> str:
        accepted = (self.current, *self.alternatives)
        if not self.loose:
            text = "; or ".join(dict.fromkeys(expected.describe() for expected in accepted))
            if self.unmeasured:
                text += " (as on its neighbours: this patch release was not measured)"
            return text
        kinds = dict.fromkeys(kind for expected in accepted for kind in expected.outcomes)
        origin = "borrowed from another device" if self.borrowed else "not measured here"
        return f"{' or '.join(kinds)} ({origin}, so only the kind of outcome is judged)"


@dataclass(frozen=True)
class Span:
    """An entry, and the listed releases on which it holds.

    Where it holds on none, `releases` has the patch releases on which it was measured.
    """

    entry: Entry
    releases: tuple[TorchVersion, ...]
    ends: TorchVersion | None  # where it stops holding, or None if it still does
    last: TorchVersion | None = None  # the newest release on which it was measured

    def describe(self) -> str:
        first = self.entry.since
        if self.ends is None:
            return f"{first} onwards"
        last = self.last or max(self.releases, default=first)
        return f"{first} to {last}" if last > first else str(first)


def entry_at(entries: Sequence[Entry], version: TorchVersion) -> Entry | None:
    """The entry in force. A nightly counts as its release, unless an entry dates that cycle."""
    if not any(e.since.night and e.since.release == version.release for e in entries):
        version = TorchVersion(version.release)
    return next((entry for entry in reversed(entries) if entry.since <= version), None)


def has_ended(case: Case, version: TorchVersion) -> bool:
    if case.until is None:
        return False
    return case.until <= (version if case.until.night else TorchVersion(version.release))


def spans(case: Case, device: str, matrix: Matrix) -> list[Span]:
    """The device's own timeline, as ranges of measured releases."""
    entries = case.timeline(device)
    ends = [entry.since for entry in entries[1:]] + [case.until]
    measured = measured_releases(case, CPU.name, matrix) if device == CPU.name else matrix.listed()
    found = []
    for entry, end in zip(entries, ends, strict=False):
        inside = tuple(v for v in measured if entry.since <= v and (end is None or v < end))
        listed = tuple(version for version in inside if version in matrix.releases)
        found.append(Span(entry, listed or inside, end, max(inside, default=None)))
    return found


def expect(
    case: Case,
    script: str,
    version: TorchVersion,
    device: str,
    matrix: Matrix,
    *,
    as_nightly: bool = False,
    mid_cycle: bool = False,
) -> Expectation | Skip:
    """`mid_cycle` is for a source build, which bears the number of a release that is to come."""
    if BY_NAME[device].argument not in case.devices:
        return Skip(f"the case is for {' and '.join(case.devices)} only")
    source = _timeline_for(case, device, version)
    entries, borrowed = case.timeline(source), source != device
    if not entries:
        return Skip(f"the case has no {device} timeline")
    if has_ended(case, version):
        return Skip(f"the case ends at torch {case.until}")
    is_unmeasured = not mid_cycle and is_unmeasured_patch(case, device, version, matrix)
    entry = entry_at(entries, version)
    if entry is None:
        reason = f"the case starts at torch {entries[0].since} on {device}"
        if is_unmeasured and borders_on(version, entries[0].since, matrix):
            reason += f", and {version} was not measured"
        return Skip(reason)

    others: list[Entry] = []
    unmeasured_gpu = False
    if as_nightly:
        entry = entries[-1]
    else:
        listed = measured_releases(case, CPU.name if entry.reported else source, matrix)
        release = TorchVersion(version.release)
        # A dated entry says on which night its change came, so a nightly needs no allowance.
        is_dated = any(e.since.night and e.since.release == version.release for e in entries)
        if mid_cycle or (version.night and release <= listed[-1] and not is_dated):
            # Each change of this cycle may have come before the build was made, or after.
            others = [e for e in entries if e.since.release == version.release]
            if others and others[0] is entries[0]:
                return Skip(f"the case starts at torch {release}, and this build is older")
            if others:
                others.insert(0, entries[entries.index(others[0]) - 1])
            version = release
        above = next((v for v in listed if v > version), None)
        if above and version.night is None and version != entry.since and version not in listed:
            if has_ended(case, above):
                return Skip(f"the case ends at {case.until} or before, and {version} is not listed")
            # The change that a later entry records may have come with this very release.
            others += [other for other in entries if version < other.since <= above]
            unmeasured_gpu = BY_NAME[device].is_gpu
        others = [other for other in others if other is not entry]

    def of(chosen: Sequence[Entry]) -> tuple[Expected, ...]:
        return tuple(e if script == "repro" else e.fixed for e in chosen)

    position = entries.index(entry)
    # A fix that must be `ok` has no details to leave out, so it is not counted as loose.
    has_details = script == "repro" or entry.fixed != Expected()
    symptoms = _symptoms(case, source, [entry, *others], version) if script == "repro" else ()
    return Expectation(
        current=of([entry])[0],
        alternatives=of(others),
        earlier=of(entries[:position]),
        later=of(entries[position + 1 :]),
        loose=(borrowed or unmeasured_gpu or entry.reported) and has_details,
        borrowed=borrowed,
        symptoms=symptoms,
        unmeasured=is_unmeasured and not as_nightly,
    )


def _timeline_for(case: Case, device: str, version: TorchVersion) -> str:
    """Whose timeline holds: the device's own from its first entry, and a borrowed one before.

    Before a reported first entry nothing is borrowed, since the report says that the device
    differs, and not since when.
    """
    choices = [name for name in (device, *BY_NAME[device].borrows) if case.timeline(name)]
    for name in choices:
        if entry_at(case.timeline(name), version) or case.timeline(name)[0].reported:
            return name
    return choices[0] if choices else device


def _symptoms(
    case: Case, device: str, accepted: Sequence[Entry], version: TorchVersion
) -> tuple[str, ...]:
    """All that were recorded under these entries; none if `version` may show yet another."""
    entries, recorded = case.timeline(device), case.symptoms.get(device, {})
    found: list[str] = []
    for entry in accepted:
        if set(entry.outcomes) <= {"ok", "raises"}:
            continue
        own = {since: text for since, text in recorded.items() if entry_at(entries, since) is entry}
        if not own or not all(own.values()) or min(own) > max(version, entry.since):
            return ()
        found += own.values()
    return tuple(found)
