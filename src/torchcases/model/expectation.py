"""What a case's timeline expects of one script on one build."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.timeline import Expected, Possible, Span, Timeline, entry_at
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
    is_unmeasured = not mid_cycle and is_unmeasured_patch(case, device, version)
    start = timeline[0].since
    if (span := timeline.at(version)) is None:
        reason = f"the case starts at torch {start} on {device}"
        if is_unmeasured and case.matrix.borders_on(version, start):
            reason += f", and {version} was not measured"
        return Skip(reason)

    known = (case.timeline(CPU.name) if span.reported else timeline).releases
    possible = timeline.possible_on(version, known, mid_cycle=mid_cycle)
    if as_nightly:
        possible = Possible([timeline[-1]], is_between=False)
    if None in possible.spans and start.release == version.release:
        return Skip(
            f"the case starts at torch {TorchVersion(start.release)}, and this build is older"
        )
    if None in possible.spans:
        return Skip(f"the case ends at {case.until} or before, and {version} is not listed")
    span, *others = accepted = list(filter(None, possible.spans))

    def of(chosen: Sequence[Span]) -> tuple[Expected, ...]:
        return tuple(each if script == "repro" else each.fixed for each in chosen)

    position, borrowed = timeline.spans.index(span), timeline.device != device
    is_unmeasured_gpu = possible.is_between and BY_NAME[device].is_gpu
    # A fix that must be `ok` has no details to leave out, so it is not counted as loose.
    has_details = script == "repro" or span.fixed != Expected()
    return Expectation(
        current=of([span])[0],
        alternatives=of(others),
        earlier=of(timeline.spans[:position]),
        later=of(timeline.spans[position + 1 :]),
        loose=(borrowed or is_unmeasured_gpu or span.reported) and has_details,
        borrowed=borrowed,
        symptoms=_symptoms(case, timeline, accepted, version) if script == "repro" else (),
        unmeasured=is_unmeasured and not as_nightly,
    )


def is_unmeasured_patch(case: Case, device: str, version: TorchVersion) -> bool:
    is_patch = device == CPU.name and case.matrix.is_unlisted_patch(version)
    return is_patch and not case.timeline(device).was_measured(version)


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
