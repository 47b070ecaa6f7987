"""What a case's timeline expects of one script on one build."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.timeline import Expected, Span, Timeline, entry_at
from torchcases.model.versions import NEWEST, TorchVersion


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
    unmeasured: bool = False  # a release that is judged by its neighbours

    @property
    def erratic_bugs(self) -> tuple[Expected, ...]:
        return tuple(old for old in self.earlier if old.is_erratic_bug)

    def describe(self) -> str:
        accepted = (self.current, *self.alternatives)
        if not self.loose:
            text = "; or ".join(dict.fromkeys(expected.describe() for expected in accepted))
            if self.unmeasured:
                text += " (as on its neighbours: this release was not measured)"
            return text
        kinds = dict.fromkeys(kind for expected in accepted for kind in expected.outcomes)
        origin = "borrowed from another device" if self.borrowed else "not measured here"
        return f"{' or '.join(kinds)} ({origin}, so only the kind of outcome is judged)"


def expect(
    case: Case,
    script: str,
    version: TorchVersion,
    device: str,
    *,
    as_nightly: bool = False,
    mid_cycle: bool = False,
) -> Expectation | Skip:
    """`mid_cycle` is for a source build, which bears the number of a release that is to come."""
    if BY_NAME[device].argument not in case.devices:
        return Skip(f"the case is for {' and '.join(case.devices)} only")
    timeline = _timeline_for(case, device, version)
    if not timeline:
        return Skip(f"the case has no {device} timeline")
    if timeline.has_ended(version):
        return Skip(f"the case ends at torch {case.until}")
    unmeasured = not mid_cycle and is_unmeasured(case, device, version)
    start = timeline[0].since
    if (span := timeline.at(version)) is None:
        reason = f"the case starts at torch {start} on {device}"
        if unmeasured and not any(version < each < start for each in timeline.releases):
            reason += f", and {version} was not measured"
        return Skip(reason)

    known = sorted({*timeline.releases, *(each.since for each in timeline if not each.reported)})
    if span.reported:
        known = sorted({*case.matrix.releases, *case.timeline(CPU.name).releases})
    possible = timeline.possible_on(version, known, mid_cycle=mid_cycle)
    if as_nightly:
        possible = [timeline[-1]]
    if None in possible and start.release == version.release:
        return Skip(
            f"the case starts at torch {TorchVersion(start.release)}, and this build is older"
        )
    if None in possible:
        return Skip(f"the case ends at {case.until} or before, and {version} is not listed")
    span, *others = accepted = list(filter(None, possible))

    def of(chosen: Sequence[Span]) -> tuple[Expected, ...]:
        return tuple(each if script == "repro" else each.fixed for each in chosen)

    position, borrowed = timeline.spans.index(span), timeline.device != device
    is_unmeasured_gpu = BY_NAME[device].is_gpu and not _was_run_on_a_gpu(case, timeline, version)
    earlier, later = timeline.spans[:position], timeline.spans[position + 1 :]
    if on_cpu := _changed_on_the_cpu(case, timeline, NEWEST if as_nightly else version):
        is_unmeasured_gpu = True
        others.append(on_cpu)
    # A fix that must be `ok` has no details to leave out, so it is not counted as loose.
    has_details = script == "repro" or any(each.fixed != Expected() for each in (span, *others))
    return Expectation(
        current=of([span])[0],
        alternatives=of(others),
        earlier=of(earlier),
        later=of(later),
        loose=(borrowed or is_unmeasured_gpu or span.reported) and has_details,
        borrowed=borrowed,
        symptoms=_symptoms(case, timeline, accepted, version) if script == "repro" else (),
        unmeasured=unmeasured and not as_nightly,
    )


def is_unmeasured(case: Case, device: str, version: TorchVersion) -> bool:
    """Whether it is a release on which the CPU's timeline was never run."""
    return device == CPU.name and not version.night and not case.timeline(device).knows(version)


def _was_run_on_a_gpu(case: Case, timeline: Timeline, version: TorchVersion) -> bool:
    """Past the matrix, the newest release counts. A file that lists none claims the matrix's."""
    release = min(TorchVersion(version.release), case.matrix.latest)
    return timeline.was_measured(version) or release in (case.measured_on_cuda or case.matrix.cuda)


def _changed_on_the_cpu(case: Case, timeline: Timeline, version: TorchVersion) -> Span | None:
    """What the CPU does, if that has changed since a GPU's `timeline` was last measured."""
    own, last = timeline.at(version), timeline.last_measured(version)
    if timeline.device == CPU.name or own is None or own.reported or last is None:
        return None
    then, now = map(case.timeline(CPU.name).at, (last, version))
    return None if now is then else now


def _timeline_for(case: Case, device: str, version: TorchVersion) -> Timeline:
    """Whose timeline holds: the device's own from its first entry, and a borrowed one before.

    Before a reported first entry nothing is borrowed, since the report says that the device
    differs, and not since when.
    """
    for timeline in filter(None, map(case.timeline, (device, *BY_NAME[device].borrows))):
        if entry_at(timeline.spans, version) or timeline[0].reported:
            return timeline
    return case.own_or_borrowed(device)


def _symptoms(
    case: Case, timeline: Timeline, accepted: Sequence[Span], version: TorchVersion
) -> tuple[str, ...]:
    """All that were recorded under these entries; none if `version` may show yet another."""
    entries, recorded = timeline.spans, case.symptoms.get(timeline.device, {})
    found: list[str] = []
    for entry in accepted:
        if set(entry.outcomes) <= {"ok", "raises"}:
            continue
        own = {since: text for since, text in recorded.items() if entry_at(entries, since) is entry}
        if not own or not all(own.values()) or not max(version, entry.since).has_reached(min(own)):
            return ()
        found += own.values()
    return tuple(found)
