"""What there is to look for: the bugs of one release, or the changes between two."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from torchcases.diff.changes import Change, Side, compare, is_silent, next_sound
from torchcases.model.case import Case, Entry
from torchcases.model.devices import BY_NAME
from torchcases.model.expectation import spans
from torchcases.model.matrix import load_matrix
from torchcases.scan.triggers import Trigger, Triggers
from torchcases.util.text import squeeze

_WORDS = {"ok": "works", "wrong": "wrong result", "crash": "crash", "hang": "hang"}


@dataclass(frozen=True)
class Query:
    old: Side
    new: Side | None
    device: str

    @property
    def sides(self) -> list[Side]:
        return [self.old, self.new] if self.new else [self.old]


@dataclass(frozen=True, kw_only=True, eq=False)
class Concern:
    name: str  # of a case, or of a variant
    case: Case
    title: str
    change: str  # "gained", "changed" or "lost"; empty for a bug of the one release
    is_silent: bool
    symptom: str
    releases: str
    remedy: str
    link: str
    triggers: tuple[Trigger, ...]
    doubt: str = ""  # why no finding of it can be likely


def case_concerns(
    cases: Sequence[Case], triggers: Mapping[str, Triggers], query: Query
) -> Iterator[Concern]:
    """A case that has no triggers gives a concern with none, so that it can be counted."""
    for case in cases:
        own = triggers.get(case.name, Triggers())
        timelines = (query.device, *BY_NAME[query.device].borrows)
        device = next((each for each in timelines if case.timeline(each)), "")
        if not device or query.device not in own.devices:
            continue
        if case.kind == "user-error" and not own.calls:
            continue
        within = _within_timeline(case, query, device)
        if change := _change(case, query.old, query.new, device):
            yield _concern(change, own, query, device)
        elif change := _change_if_unmeasured(case, query, device):
            doubt = "that patch release, which was not measured, behaves as the one before it"
            yield replace(_concern(change, own, query, device), doubt=doubt)
        elif change := _change(case, within.old, within.new, device):
            first = case.timeline(device)[0].since
            doubt = f"releases before {first}, which were not measured, behave as it does"
            yield replace(_concern(change, own, within, device), doubt=doubt)


def _change(case: Case, old: Side, new: Side | None, device: str) -> Change | None:
    if new is None:
        entry = old.entry(case, device)
        return Change(case, "", None, entry) if entry and entry.bug else None
    changes = compare([case], old, new, device).changes
    return next((change for change in changes if change.direction != "reworded"), None)


def _change_if_unmeasured(case: Case, query: Query, device: str) -> Change | None:
    """A bug that is gone in 2.1.2 may still be in 2.1.0, for which 2.1.2 stands in."""

    def earlier(side: Side) -> Side:
        exact = Side(side.asked, side.asked)
        entry = exact.entry(case, device)
        return exact if entry and entry.bug else side

    return _change(case, earlier(query.old), query.new and earlier(query.new), device)


def _within_timeline(case: Case, query: Query, device: str) -> Query:
    """A timeline starts where its fix works, and the behaviour that changed may be older."""
    if case.kind != "behaviour-change" or query.new is None:
        return query
    first = case.timeline(device)[0].since
    old, new = (Side(first, first) if side.listed < first else side for side in query.sides)
    return Query(old, new, query.device)


def _concern(change: Change, own: Triggers, query: Query, device: str) -> Concern:
    case = change.case
    symptom = _symptom(change.after)
    if query.new:
        symptom = f"{_symptom(change.before)} on {query.old.asked}; {symptom} on {query.new.asked}"
    releases = _releases(change, device)
    if device != query.device:
        releases += f" (measured on {device} only)"
    urls = (source for source in case.sources if source.startswith("https://"))
    return Concern(
        name=case.name,
        case=case,
        title=squeeze(case.title),
        change=change.direction,
        is_silent=change.silent if query.new else is_silent(change.after),
        symptom=symptom,
        releases=releases,
        remedy=own.remedy or f"`torchcases show {case.name}` has a workaround.",
        link=next(urls, "").partition(" ")[0],
        triggers=own.calls,
    )


def _symptom(entry: Entry | None) -> str:
    if entry is None:
        return "not measured"
    error = " ".join(filter(None, [entry.type or "error", entry.message and f'"{entry.message}"']))
    # Where the change is intended, the script's check only tells the two results apart.
    words = _WORDS if entry.bug else _WORDS | {"wrong": "different result"}
    text = " or ".join(words.get(outcome, error) for outcome in entry.outcomes)
    return squeeze(f"{text} with a warning" if entry.warns else text)


def _releases(change: Change, device: str) -> str:
    entries = change.case.timeline(device)
    sides = [entry for entry in (change.after, change.before) if entry]
    bug = next((entry for entry in sides if entry.bug), None)
    if bug is None:
        first, last = min(e.since for e in sides), max(e.since for e in sides)
        steps = [str(e.since) for e in entries if first < e.since <= last]
        text = f"changed in {', '.join(steps)}" if steps else f"since {first}"
    else:
        sound = next_sound(entries, bug)
        start = bug
        while (position := entries.index(start)) and entries[position - 1].bug:
            start = entries[position - 1]
        listed = [v for span in spans(change.case, device, load_matrix()) for v in span.releases]
        affected = [v for v in listed if sound and start.since < v < sound.since]
        if sound is None:
            text = f"{start.since} onwards; no fix is recorded"
        elif affected:
            text = f"{start.since} to {affected[-1]}; fixed in {sound.since}"
        else:
            text = f"{start.since}; fixed in {sound.since}"
    return f"{text} (reported, not measured)" if any(e.reported for e in sides) else text
