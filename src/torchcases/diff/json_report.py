"""The changes between two releases, as JSON."""

from typing import Any

from torchcases.diff.changes import Change, Comparison
from torchcases.diff.facts import (
    notes,
    sources_of,
    states_of,
    variant_notes,
    variants_of,
    workaround_of,
)
from torchcases.model.timeline import Entry


def as_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": 1,
        "from": str(comparison.old.asked),
        "to": str(comparison.new.asked),
        "device": comparison.device,
        "compared": comparison.compared,
        "notes": notes(comparison) + variant_notes(comparison),
        "unmeasured": [
            {
                "release": str(gap.release.asked),
                "cases": [case.name for case in (*gap.cases, *gap.unknown)],
                "doubtful": [case.name for case in gap.doubtful],
            }
            for gap in comparison.gaps
        ],
        "removed": [
            {"name": each.path, "parameter": each.keyword or None, "only_raises": each.only_raises}
            for each in comparison.removals
        ],
        "changes": [
            {
                "case": change.subject.name,
                "title": change.subject.title,
                "change": change.direction,
                "silent": change.silent,
                "measured_on": change.timeline.device,
                "before": _entry_json(change.before),
                "after": _entry_json(change.after),
                "fixed_in": _fixed_in(change),
                "fix": workaround_of(change),
                "sources": list(sources_of(change)),
                "variants": [each.subject.name for each in variants_of(change, comparison)],
            }
            for change in comparison.changes
        ],
        "variants": list(map(_variant_json, comparison.variant_changes)),
    }


def _fixed_in(change: Change) -> str | None:
    fix = change.bug and change.timeline.fix_of(change.bug)
    return str(fix.since) if fix else None


def _entry_json(entry: Entry | None) -> dict[str, Any] | None:
    if entry is None:
        return None
    return {
        "since": str(entry.since),
        "outcomes": list(entry.outcomes),
        "type": entry.type,
        "message": entry.message,
        "warns": entry.warns,
        "bug": entry.bug,
        "evidence": "reported" if entry.reported else "measured",
    }


def _variant_json(change: Change) -> dict[str, str]:
    found = {"variant": change.subject.name, "change": change.direction, **states_of(change)}
    if case := change.case_of_bug:
        found |= {"case": case.name, "title": case.title, "remedy": case.remedy}
    return found
