"""The data of the site's scripts: all that `explain` knows, and `diff` for every two releases."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from torchcases.browse.case_text import affected
from torchcases.diff.changes import change_of, compare, timeline_to_compare
from torchcases.diff.facts import HEADINGS, describe_entry, notes
from torchcases.explain.causes import CommonError, all_common_errors
from torchcases.explain.hints import all_hints
from torchcases.explain.match import HALF_PRECISION, Matcher, MatchRule, Wording, all_rules, prior
from torchcases.explain.names import attributes, changed_keywords, name_verdict
from torchcases.explain.patterns import TABLES
from torchcases.explain.render import next_step, where_said
from torchcases.explain.verdicts import ReleaseVerdict, case_verdict
from torchcases.model.case import DEVICES, Case
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Expected, Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.site.data import SiteData
from torchcases.site.folder import api_url, case_url
from torchcases.util.text import printable, squeeze
from torchcases.variants.history import describe
from torchcases.variants.question import Variant


def comparison_data(known: SiteData) -> dict[str, Any]:
    return {
        "sections": [
            {"heading": heading, "direction": direction, "silent": silent}
            for (direction, silent), heading in HEADINGS.items()
        ],
        "releases": [{"name": name, "version": str(v)} for v, name in known.releases.items()],
        "devices": {device: _device(known, device) for device in DEVICES},
    }


def _device(known: SiteData, device: str) -> dict[str, Any]:
    releases = list(known.releases)
    sets = [each for each in known.buggy_sets if each.example.timeline(device)]
    timelines = dict.fromkeys(each.example.timeline(device) for each in sets)
    numbers = {timeline: number for number, timeline in enumerate(timelines)}
    listed = AskedRelease(releases[0], releases[0])
    return {
        "notes": notes(compare([], [], listed, listed, device)),
        "cases": [
            _case(case, timeline, releases, known.case_apis[case.name].remedy)
            for case in known.cases
            if (timeline := timeline_to_compare(case, device))
        ],
        "bugs": {
            case.name: {
                "title": printable(case.title),
                "url": case_url(case.name),
                "remedy": printable(case.remedy),
            }
            for each in sets
            for case in each.example.cases_of_bugs
        },
        "histories": [_history(timeline, releases) for timeline in timelines],
        "variants": [
            {
                "api": each.api,
                "url": api_url(each.api),
                "history": numbers[each.example.timeline(device)],
                "names": [printable(variant.name) for variant in each.variants],
                "bugs": _bugs(each.example, releases, device),
            }
            for each in sets
        ],
    }


def _case(
    case: Case, timeline: Timeline, releases: Sequence[TorchVersion], remedy: str
) -> dict[str, Any]:
    """Releases with the same entry are one state, so a case needs few comparisons."""
    keys = [(timeline.at(v), timeline.has_ended(v), timeline.knows(v)) for v in releases]
    states = dict(zip(keys, releases, strict=True))
    return {
        "name": printable(case.name),
        "title": printable(case.title),
        "url": case_url(case.name),
        "remedy": printable(remedy),
        "stateOn": [list(states).index(key) for key in keys],
        "states": [_state(case, timeline, entry) | {"known": knows} for entry, _, knows in states],
        "changes": [
            [_change(case, timeline, old, new) for new in states.values()]
            for old in states.values()
        ],
    }


def _state(case: Case, timeline: Timeline, entry: Span | None) -> dict[str, Any]:
    return {
        "applies": entry is not None,
        "text": printable(describe_entry(entry, case)),
        "outlook": timeline.outlook(entry) if entry and entry.bug else "",
        "fixFails": entry is not None and entry.fixed != Expected(),
    }


def _change(
    case: Case, timeline: Timeline, old: TorchVersion, new: TorchVersion
) -> dict[str, Any] | None:
    change = change_of(case, timeline, old, new)
    return {"direction": change.direction, "silent": change.silent} if change else None


def _bugs(variant: Variant, releases: Sequence[TorchVersion], device: str) -> dict[int, str]:
    """The case of its bug, by the position of each release on which it has one."""
    cases = (variant.case_of_bug(version, device) for version in releases)
    return {position: case.name for position, case in enumerate(cases) if case}


def _history(timeline: Timeline, releases: Sequence[TorchVersion]) -> list[Any]:
    """For each release, what happened and whether that is a failure; None where nothing did."""
    spans = map(timeline.measured_at, releases)
    return [[describe(span.symptoms), span.bug] if span else None for span in spans]


def explain_data(cases: Sequence[Case]) -> dict[str, Any]:
    matcher = Matcher(cases)
    known = [case for case in cases if case.name in matcher.names]
    numbers = {case.name: number for number, case in enumerate(known)}
    verdicts: dict[ReleaseVerdict, int] = {}  # each is stored once, since most are shared

    def place(verdict: ReleaseVerdict | None) -> int | None:
        return verdicts.setdefault(verdict, len(verdicts)) if verdict else None

    members: dict[str, dict[str, int | None]] = {}
    for name in attributes():
        owner, _, member = name.path.rpartition(".")
        members.setdefault(owner, {})[member] = place(name_verdict(name))
    return {
        "tables": TABLES,
        "vocabulary": sorted(matcher.vocabulary),
        "searched": len(cases),
        "cases": [
            _explained_case(case, matcher) | {"verdict": place(case_verdict(case))}
            for case in known
        ],
        "wordings": [
            {"text": text, "uses": [_use(each, numbers[each.case.name]) for each in wordings]}
            for text, wordings in matcher.wordings.items()
        ],
        "hints": [asdict(hint) for hint in all_hints()],
        "afterDeviceAssert": next_step("device-side"),
        "commonErrors": [_common_error(error) for error in all_common_errors()],
        "attributes": members,
        "keywords": {
            keyword: {path: place(verdict) for path, verdict in takers.items()}
            for keyword, takers in changed_keywords().items()
        },
        "verdicts": [asdict(verdict) for verdict in verdicts],
    }


def _common_error(error: CommonError) -> dict[str, Any]:
    """JavaScript names a group without the P."""
    return asdict(error) | {"patterns": [each.replace("(?P<", "(?<") for each in error.patterns]}


def _explained_case(case: Case, matcher: Matcher) -> dict[str, Any]:
    return {
        "name": case.name,
        "kind": case.kind,
        "names": matcher.names[case.name],
        "prior": prior(case),
        "hasHalf": bool(HALF_PRECISION.search(case.source("repro"))),
        "rule": asdict(all_rules().get(case.name, MatchRule())),
        "url": case_url(case.name),
        "title": printable(case.title),
        "affected": affected(case),
        "explanation": printable(squeeze(case.explanation)),
        "fix": printable(case.fix_diff()).split("\n")[2:],
    }


def _use(wording: Wording, case: int) -> dict[str, Any]:
    return {
        "case": case,
        "type": wording.type,
        "isWarning": wording.is_warning,
        "isWrapper": wording.is_wrapper,
        "known": printable(f"{squeeze(wording.text)} [{where_said(wording)}]"),
        "nextStep": next_step(wording.text) if wording.is_wrapper else "",
    }
