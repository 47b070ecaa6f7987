"""The answers of `diff` for every two releases, in tables that compare.js only looks up."""

from collections.abc import Sequence
from typing import Any

from torchcases.diff.changes import Side, compare
from torchcases.diff.render import HEADINGS, describe_entry, notes
from torchcases.model.case import DEVICES, Case, Entry, Expected
from torchcases.model.expectation import has_ended
from torchcases.model.versions import TorchVersion
from torchcases.site.data import SiteData
from torchcases.site.folder import api_url, case_url
from torchcases.site.release import outlook
from torchcases.util.text import printable
from torchcases.variants.history import History, describe
from torchcases.variants.states import ABSENT, FAILURES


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
    sides = [Side(version, version) for version in known.releases]
    sets = [each for each in known.buggy_sets if device in each.history.ranges]
    histories = {history: n for n, history in enumerate(dict.fromkeys(s.history for s in sets))}
    return {
        "notes": notes(compare([], sides[0], sides[0], device)),
        "cases": [
            _case(case, device, sides, known.case_apis[case.name].remedy)
            for case in known.cases
            if case.timeline(device)
        ],
        "histories": [_history(each, device, list(known.releases)) for each in histories],
        "variants": [
            {
                "api": each.api,
                "url": api_url(each.api),
                "history": histories[each.history],
                "names": [printable(variant.name) for variant in each.variants],
            }
            for each in sets
        ],
    }


def _case(case: Case, device: str, sides: Sequence[Side], remedy: str) -> dict[str, Any]:
    """Releases with the same entry are one state, so a case needs few comparisons."""
    keys = [(side.entry(case, device), has_ended(case, side.listed)) for side in sides]
    states = dict(zip(keys, sides, strict=True))
    return {
        "name": printable(case.name),
        "title": printable(case.title),
        "url": case_url(case.name),
        "remedy": printable(remedy),
        "stateOn": [list(states).index(key) for key in keys],
        "states": [_state(case, device, entry) for entry, _ in states],
        "changes": [
            [_change(case, device, old, new) for new in states.values()] for old in states.values()
        ],
    }


def _state(case: Case, device: str, entry: Entry | None) -> dict[str, Any]:
    return {
        "applies": entry is not None,
        "text": printable(describe_entry(entry)),
        "outlook": outlook(case, device, entry) if entry else "",
        "fixFails": entry is not None and entry.fixed != Expected(),
    }


def _change(case: Case, device: str, old: Side, new: Side) -> dict[str, Any] | None:
    changes = compare([case], old, new, device).changes
    return {"direction": changes[0].direction, "silent": changes[0].silent} if changes else None


def _history(history: History, device: str, releases: Sequence[TorchVersion]) -> list[Any]:
    """For each release, what happened and whether that is a failure; None where nothing did."""
    return [
        [describe(states), bool(states & FAILURES)] if states and ABSENT not in states else None
        for states in (history.measured(device, version) for version in releases)
    ]
