"""What changes between two releases, by the timelines."""

from collections.abc import Sequence
from dataclasses import dataclass

from torchcases.errors import CannotRun, shown
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Entry, Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.variants.question import Subject, Variant

# In order of how much they matter to someone who is about to switch.
DIRECTIONS = ("gained", "changed", "lost", "reworded")


@dataclass(frozen=True)
class Change:
    subject: Subject
    timeline: Timeline
    direction: str
    before: Span | None  # None where the subject does not apply
    after: Span | None

    @property
    def silent(self) -> bool:
        """Whether a result differs with no error to say so."""
        was_silent = self.before is not None and self.before.is_silent
        if self.direction == "lost":
            return was_silent
        if self.after is None:
            return False
        return self.after.is_silent or (was_silent and self.after.outcomes == ("ok",))

    @property
    def bug(self) -> Span | None:
        """The side on which torch is at fault, the new one first."""
        return next((span for span in (self.after, self.before) if span and span.bug), None)


@dataclass(frozen=True)
class Gap:
    """The cases that were not measured on a release that was asked about."""

    release: AskedRelease
    cases: tuple[Case, ...]
    stand_ins: tuple[TorchVersion, ...]
    doubtful: tuple[Case, ...]  # those that behave differently just before it and just after


@dataclass(frozen=True)
class Comparison:
    old: AskedRelease
    new: AskedRelease
    device: str
    compared: int  # cases
    changes: tuple[Change, ...]  # of cases, the most important first
    gaps: tuple[Gap, ...]
    has_variants: bool
    variant_changes: tuple[Change, ...]


def compare_releases(
    project: Project, old: str, new: str, device: str, tags: Sequence[str]
) -> Comparison:
    """`old` and `new` are as the user typed them."""
    releases = project.matrix.release_named(old), project.matrix.release_named(new)
    cases = project.tagged(tags)
    comparison = compare(cases, project.variants(cases), *releases, device)
    if not comparison.compared and not project.errors:
        raise CannotRun(
            f"{shown(project.root)}: no case has a {device} timeline for either release, so "
            "nothing was compared. Check --cases, --device and --tag."
        )
    return comparison


def compare(
    cases: Sequence[Case],
    variants: Sequence[Variant],
    old: AskedRelease,
    new: AskedRelease,
    device: str,
) -> Comparison:
    changes, compared = [], []
    for case in cases:
        timeline = case.timeline(device)
        before, after = timeline.stand_in(old), timeline.stand_in(new)
        if timeline.at(before) or timeline.at(after):
            compared.append(case)
        if change := change_of(case, timeline, before, after):
            changes.append(change)
    changes.sort(key=lambda c: (not c.silent, DIRECTIONS.index(c.direction), c.subject.name))
    gaps = (_gap(compared, release, device) for release in dict.fromkeys((old, new)))
    variant_changes = (variant_change(v, device, old, new) for v in variants if v.has_failure)
    return Comparison(
        old,
        new,
        device,
        len(compared),
        tuple(changes),
        tuple(gap for gap in gaps if gap.cases),
        bool(variants),
        tuple(filter(None, variant_changes)),
    )


def change_of(
    subject: Subject, timeline: Timeline, old: TorchVersion, new: TorchVersion
) -> Change | None:
    before, after = timeline.at(old), timeline.at(new)
    direction = _direction(before, after, ended=timeline.has_ended(new))
    return Change(subject, timeline, direction, before, after) if direction else None


def variant_change(
    variant: Variant, device: str, old: AskedRelease, new: AskedRelease
) -> Change | None:
    """Only if it applies on both releases and fails on just one. The rest would be thousands."""
    timeline = variant.timeline(device)
    before, after = timeline.measured_at(old.listed), timeline.measured_at(new.listed)
    if before and after and before.bug != after.bug:
        return change_of(variant, timeline, old.listed, new.listed)
    return None


def _gap(cases: Sequence[Case], release: AskedRelease, device: str) -> Gap:
    unmeasured, stand_ins, doubtful = [], set(), []
    for case in cases:
        timeline = case.timeline(device)
        if (stand_in := timeline.stand_in(release)) == release.asked:
            continue
        unmeasured.append(case)
        stand_ins.add(stand_in)
        known = {*case.timeline(CPU.name).releases, *(span.since for span in timeline)}
        below = max((version for version in known if version < release.asked), default=None)
        above = min((version for version in known if version > release.asked), default=None)
        change = below and above and change_of(case, timeline, below, above)
        if change and change.direction != "reworded":
            doubtful.append(case)
    return Gap(release, tuple(unmeasured), tuple(sorted(stand_ins)), tuple(doubtful))


def _direction(before: Entry | None, after: Entry | None, *, ended: bool) -> str:
    if after is None:
        # A case that cannot be run says nothing of its bug, so this is never a bug lost.
        return "changed" if before and (ended or before.bug) else ""
    if before is None:
        return "gained" if after.bug else ""
    if after.bug and (not before.bug or (after.is_silent and not before.is_silent)):
        return "gained"
    if before.bug and not after.bug:
        return "lost"
    if _behaviour(before) != _behaviour(after):
        return "changed"
    return "reworded" if (before.message, before.warns) != (after.message, after.warns) else ""


def _behaviour(entry: Entry) -> tuple[object, ...]:
    return set(entry.outcomes), entry.type, entry.at, bool(entry.warns)
