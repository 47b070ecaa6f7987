"""What changes between two releases, by the timelines."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from torchcases.errors import CannotRun, shown
from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Entry, Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.project import Project
from torchcases.surface.removals import Removal, removed_between
from torchcases.surface.table import surface
from torchcases.variants.question import Subject, Variant
from torchcases.variants.triage import Ruling

# In order of how much they matter to someone who is about to switch.
DIRECTIONS = ("gained", "changed", "lost", "reworded")


@dataclass(frozen=True)
class Change:
    subject: Subject
    timeline: Timeline
    direction: str
    before: Span | None  # None where the subject does not apply
    after: Span | None
    ruling: Ruling | None = None  # on a variant's failure

    @property
    def case_of_bug(self) -> Case | None:
        """For a variant."""
        return self.ruling.case if self.ruling else None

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
    def breaks(self) -> bool:
        """It worked, and now raises an error, as torch means it to."""
        outcomes = [span and span.outcomes for span in (self.before, self.after)]
        return self.direction == "changed" and outcomes == [("ok",), ("raises",)]

    @property
    def bug(self) -> Span | None:
        """The side on which torch is at fault, the new one first."""
        return next((span for span in (self.after, self.before) if span and span.bug), None)


@dataclass(frozen=True)
class Gap:
    """The cases that were not measured on a release that was asked about."""

    release: AskedRelease
    cases: tuple[Case, ...]  # for which another release of its minor stands in
    stand_ins: tuple[TorchVersion, ...]
    doubtful: tuple[Case, ...]  # those that behave differently just before it and just after
    unknown: tuple[Case, ...]  # for which none does, so that they are not compared
    variants: int  # likewise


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
    removals: tuple[Removal, ...] = ()  # of public names and parameters, on any device

    def variants_of(self, case: Case, direction: str) -> list[Change]:
        """The changes of the variants that gain or lose that case's bug."""
        return [
            change
            for change in self.variant_changes
            if change.direction == direction
            and (own := change.case_of_bug)
            and own.name == case.name
        ]


def compare_releases(
    project: Project, old: str, new: str, device: str, tags: Sequence[str]
) -> Comparison:
    """`old` and `new` are as the user typed them."""
    releases = project.matrix.release_named(old), project.matrix.release_named(new)
    cases = project.tagged(tags)
    comparison = compare(cases, project.variants(cases), *releases, device)
    if not comparison.compared and not project.errors:
        for gap in (each for each in comparison.gaps if each.unknown):
            raise CannotRun(
                f"torch {gap.release.asked} was not measured, so nothing was compared. "
                f"Run `torchcases record --all --torch {gap.release.asked}`."
            )
        raise CannotRun(
            f"{shown(project.root)}: no case has a {device} timeline for either release, so "
            "nothing was compared. Check --cases, --device and --tag."
        )
    before, after = (surface().stand_in(side.listed) for side in releases)
    if tags or not before or not after:
        return comparison
    return replace(comparison, removals=tuple(removed_between(before, after)))


def compare(
    cases: Sequence[Case],
    variants: Sequence[Variant],
    old: AskedRelease,
    new: AskedRelease,
    device: str,
) -> Comparison:
    changes: list[Change] = []
    compared = []
    unknown: dict[AskedRelease, list[Case]] = {old: [], new: []}
    for case in cases:
        if not (timeline := timeline_to_compare(case, device)):
            continue
        before, after = timeline.stand_in(old), timeline.stand_in(new)
        for release in unknown:
            if timeline.stand_in(release) is None:
                unknown[release].append(case)
        if before and after and (timeline.at(before) or timeline.at(after)):
            compared.append(case)
            changes += filter(None, [change_of(case, timeline, before, after)])
    changes.sort(key=lambda c: (not c.silent, DIRECTIONS.index(c.direction), c.subject.name))
    gaps = (_gap(compared, unknown[release], variants, release, device) for release in unknown)
    variant_changes = (variant_change(v, device, old, new) for v in variants if v.has_failure)
    return Comparison(
        old,
        new,
        device,
        len(compared),
        tuple(changes),
        tuple(gap for gap in gaps if gap.cases or gap.unknown or gap.variants),
        bool(variants),
        tuple(filter(None, variant_changes)),
    )


def timeline_to_compare(case: Case, device: str) -> Timeline:
    """A GPU borrows the CPU's for what torch means to do. A kernel's bug may be the CPU's alone."""
    own = case.timeline(device)
    if case.kind == "framework-bug" or BY_NAME[device].argument not in case.devices:
        return own
    on_cpu = case.timeline(CPU.name)
    # A record of a few releases on a GPU must not hide what changed on the others.
    is_sparse = not own or (not own[0].reported and not set(on_cpu.releases) <= set(own.releases))
    return on_cpu if on_cpu and is_sparse and case.kind == "behaviour-change" else own or on_cpu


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
    if not before or not after or before.bug == after.bug:
        return None
    change = change_of(variant, timeline, old.listed, new.listed)
    ruling = variant.ruling_on(new.listed if after.bug else old.listed, device)
    return change and replace(change, ruling=ruling)


def _gap(
    cases: Sequence[Case],
    unknown: Sequence[Case],
    variants: Sequence[Variant],
    release: AskedRelease,
    device: str,
) -> Gap:
    unmeasured, stand_ins, doubtful = [], set(), []
    for case in cases:
        timeline = timeline_to_compare(case, device)
        stand_in = timeline.stand_in(release)
        if stand_in is None or stand_in == release.asked:
            continue
        unmeasured.append(case)
        stand_ins.add(stand_in)
        known = {*case.matrix.releases, *timeline.releases, *(span.since for span in timeline)}
        below = max((version for version in known if version < release.asked), default=None)
        above = min((version for version in known if version > release.asked), default=None)
        change = below and above and change_of(case, timeline, below, above)
        if change and change.direction != "reworded":
            doubtful.append(case)
    timelines = Counter(variant.timeline(device) for variant in variants)
    # A variant that needs what old builds lack has no record of them, and that is no gap.
    lacking = sum(
        number
        for timeline, number in timelines.items()
        if timeline.last_measured(release.listed) and not timeline.was_measured(release.listed)
    )
    return Gap(
        release,
        tuple(unmeasured),
        tuple(sorted(stand_ins)),
        tuple(doubtful),
        tuple(unknown),
        lacking,
    )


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
