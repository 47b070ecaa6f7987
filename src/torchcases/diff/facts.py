"""What every form of a diff says of a change, and of the comparison as a whole."""

from torchcases.diff.changes import Change, Comparison
from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.timeline import Entry
from torchcases.surface.removals import why_not_compared
from torchcases.util.text import (
    count,
    shorten,
    squeeze,
)
from torchcases.variants.history import describe

HEADINGS = {
    ("gained", True): "Silent bugs that you gain",
    ("changed", True): "Results that change silently",
    ("lost", True): "Silent bugs that you lose",
    ("gained", False): "Other bugs that you gain",
    ("changed", False): "Other behaviour that changes",
    ("lost", False): "Other bugs that you lose",
}
_WORDS = {"ok": "works", "wrong": "wrong result", "crash": "crashes", "hang": "hangs"}


def notes(comparison: Comparison) -> list[str]:
    """What a reader must know before trusting the list."""
    found = []
    for gap in comparison.gaps:
        asked, stand_ins = gap.release.asked, " or ".join(map(str, gap.stand_ins))
        if gap.unknown:
            names = shorten(", ".join(case.name for case in gap.unknown), 300)
            left_out = count(len(gap.unknown), "case")
            found.append(
                f"{asked} was not measured for {left_out}, which this leaves out: {names}."
            )
        if gap.variants:
            left_out = count(gap.variants, "variant")
            found.append(f"{asked} was not measured for {left_out}, which this leaves out.")
        if not gap.cases:
            continue
        some = "" if len(gap.cases) == comparison.compared else f" for {len(gap.cases)} of them"
        found.append(
            f"{asked} was not measured{some}, so {stand_ins} stands in for it. The two may differ."
        )
        if gap.doubtful:
            names = ", ".join(case.name for case in gap.doubtful)
            found.append(
                f"These changed around {asked}, which may do as before or as after: {names}."
            )
    if found and comparison.old.listed == comparison.new.listed:
        found.append("Where both rest on one measurement, a change between them cannot show.")
    found += why_not_compared(comparison.old.listed, comparison.new.listed)
    if BY_NAME[comparison.device].borrows:
        found.append(
            "What torch means to do is taken from the CPU where CUDA was not measured. Bugs that "
            "were measured on the CPU alone are left out: `diff` without --device lists those."
        )
    return found


def variant_notes(comparison: Comparison) -> list[str]:
    return [
        f"Variants are measured once for each minor, so {side.listed} answers for {side.asked}."
        for side in dict.fromkeys((comparison.old, comparison.new))
        if comparison.has_variants and side.asked != side.listed
    ]


def describe_entry(entry: Entry | None, case: Case) -> str:
    if entry is None:
        return "the case does not apply"
    error = ": ".join(filter(None, [entry.type or "an error", entry.message]))
    words = _WORDS
    if case.kind == "behaviour-change" and not entry.bug:
        words = _WORDS | {"wrong": "different result"}
    text = " or ".join(words.get(outcome, error) for outcome in entry.outcomes)
    text += f', and warns "{entry.warns}"' if entry.warns else ""
    text += " (reported, not measured)" if entry.reported else ""
    return squeeze(text)


def workaround_of(change: Change) -> str:
    """A question's fixed.py is a control, and no workaround."""
    case = change.subject.case
    return "" if case.has_variants else case.fix_diff()


def sources_of(change: Change) -> tuple[str, ...]:
    """A question's sources prompted it, and are no reports of what it finds."""
    case = change.subject.case
    return () if case.has_variants else case.sources


def variants_of(change: Change, comparison: Comparison) -> list[Change]:
    return comparison.variants_of(change.subject.case, change.direction)


def states_of(change: Change) -> dict[str, str]:
    sides = {"before": change.before, "after": change.after}
    return {name: describe(span.symptoms) for name, span in sides.items() if span}
