"""What there is to look for: the bugs of one release, or the changes between two."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from torchcases.diff.changes import Change, change_of
from torchcases.model.case import Case, CheckId
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Entry, Timeline
from torchcases.model.versions import TorchVersion, in_words
from torchcases.scan.triggers import Trigger, Triggers
from torchcases.util.text import squeeze
from torchcases.variants.question import Variant

_WORDS = {"ok": "works", "wrong": "wrong result", "crash": "crash", "hang": "hang"}


@dataclass(frozen=True)
class Query:
    old: AskedRelease
    new: AskedRelease | None
    device: str

    @property
    def sides(self) -> list[AskedRelease]:
        return [self.old, self.new] if self.new else [self.old]


@dataclass(frozen=True, kw_only=True, eq=False)
class KnownProblem:
    """What a finding says."""

    name: str  # of a case, of a variant whose bug has none, or of a removal that has none
    title: str
    explanation: str
    change: str  # "gained", "changed" or "lost"; empty for a bug of the one release
    is_silent: bool
    symptom: str
    releases: str
    remedy: str
    link: str
    is_relief: bool = False  # the move ends a bug or an error, and brings no other
    variant: Variant | None = None  # that brings it

    @property
    def bug(self) -> tuple[str, ...]:
        """The same for all that is one bug."""
        return (self.name,)

    @property
    def silenced_by(self) -> set[str]:
        return {self.name, CheckId.named(self.name).case}


@dataclass(frozen=True, kw_only=True, eq=False)
class Concern(KnownProblem):
    """A problem that a case or a variant shows."""

    case: Case  # the bug's, else the variant's question
    triggers: tuple[Trigger, ...]
    doubt: str = ""  # why no finding of it can be likely
    error: str = ""  # the type that it raises on the release in question, if it always does

    @property
    def bug(self) -> tuple[str, ...]:
        """Variants that no ruling joins are told apart by what they do, and on which releases."""
        course = (self.symptom, self.releases) if self.title == self.case.title else ()
        return (self.case.name, self.title, *course) if self.case.has_variants else (self.name,)

    @property
    def silenced_by(self) -> set[str]:
        more = (self.variant.name, self.variant.case.name) if self.variant else ()
        return {self.case.name, *more}


def case_concerns(
    cases: Sequence[Case], triggers: Mapping[str, Triggers], query: Query
) -> Iterator[Concern]:
    """A case that has no triggers gives a concern with none, so that it can be counted."""
    for case in cases:
        own = triggers.get(case.name, Triggers())
        timeline = case.own_or_borrowed(query.device)
        if not timeline or query.device not in own.devices:
            continue
        if case.kind == "user-error" and not own.calls:
            continue
        within = _within_timeline(case, timeline, query)
        unknown = [side.asked for side in query.sides if not timeline.stand_in(side)]
        if change := _change(case, timeline, *(_nearest(timeline, s) for s in query.sides)):
            doubt = f"{in_words(unknown)}, which was not measured, behaves as the release before"
            yield replace(_concern(change, own, query), doubt=doubt if unknown else "")
        elif change := _change(case, timeline, *(_earlier(timeline, s) for s in query.sides)):
            doubt = "that patch release, which was not measured, behaves as the one before it"
            yield replace(_concern(change, own, query), doubt=doubt)
        elif change := _change(case, timeline, *(_nearest(timeline, s) for s in within.sides)):
            first = timeline[0].since
            doubt = f"releases before {first}, which were not measured, behave as it does"
            yield replace(_concern(change, own, within), doubt=doubt)


def _change(
    case: Case, timeline: Timeline, old: TorchVersion, new: TorchVersion | None = None
) -> Change | None:
    if new is None:
        span = timeline.at(old)
        return Change(case, timeline, "", None, span) if span and span.bug else None
    change = change_of(case, timeline, old, new)
    return change if change and change.direction != "reworded" else None


def _earlier(timeline: Timeline, release: AskedRelease) -> TorchVersion:
    """A bug that is gone in 2.1.2 may still be in 2.1.0, for which 2.1.2 stands in."""
    span = timeline.at(release.asked)
    return release.asked if span and span.bug else _nearest(timeline, release)


def _nearest(timeline: Timeline, release: AskedRelease) -> TorchVersion:
    return timeline.stand_in(release) or release.asked


def _within_timeline(case: Case, timeline: Timeline, query: Query) -> Query:
    """A timeline starts where its fix works, and the behaviour that changed may be older."""
    if case.kind != "behaviour-change" or query.new is None:
        return query
    first = timeline[0].since
    old, new = (AskedRelease(first, first) if side.listed < first else side for side in query.sides)
    return Query(old, new, query.device)


def _concern(change: Change, own: Triggers, query: Query) -> Concern:
    case, device = change.subject.case, change.timeline.device
    symptom = _symptom(change.after)
    if query.new:
        symptom = f"{_symptom(change.before)} on {query.old.asked}; {symptom} on {query.new.asked}"
    releases = _releases(change)
    if device != query.device:
        releases += f" (measured on {device} only)"
    return Concern(
        name=case.name,
        case=case,
        title=squeeze(case.title),
        explanation=case.explanation,
        change=change.direction,
        is_silent=change.silent,
        symptom=symptom,
        releases=releases,
        remedy=case.remedy,
        link=case.link,
        is_relief=change.direction == "lost" or _is_accepted_now(change),
        triggers=tuple(_on_its_devices(each, change, own) for each in own.calls),
        error=_error(change.after),
    )


def _is_accepted_now(change: Change) -> bool:
    before, after = change.before, change.after
    is_fine = after is not None and after.outcomes == ("ok",) and not after.warns
    return is_fine and before is not None and before.outcomes == ("raises",)


def _error(entry: Entry | None) -> str:
    if entry is None or entry.outcomes != ("raises",):
        return ""
    return entry.type or ""


def _on_its_devices(trigger: Trigger, change: Change, own: Triggers) -> Trigger:
    """A project that uses none of the devices of a bug cannot meet it."""
    having = filter(change.subject.case.own_or_borrowed, own.devices)
    return replace(trigger, needs=(*trigger.needs, frozenset(having)))


def _symptom(entry: Entry | None) -> str:
    if entry is None:
        return "not measured"
    error = " ".join(filter(None, [entry.type or "error", entry.message and f'"{entry.message}"']))
    # Where the change is intended, the script's check only tells the two results apart.
    words = _WORDS if entry.bug else _WORDS | {"wrong": "different result"}
    text = " or ".join(words.get(outcome, error) for outcome in entry.outcomes)
    return squeeze(f"{text} with a warning" if entry.warns else text)


def _releases(change: Change) -> str:
    timeline, sides = change.timeline, [span for span in (change.after, change.before) if span]
    if change.bug:
        bug = timeline.whole_bug(change.bug)
        text = f"{bug.when}; {timeline.outlook(bug)}"
    else:
        first, last = min(span.since for span in sides), max(span.since for span in sides)
        steps = [str(span.since) for span in timeline if first < span.since <= last]
        text = f"changed in {', '.join(steps)}" if steps else f"since {first}"
    return f"{text} (reported, not measured)" if any(span.reported for span in sides) else text
