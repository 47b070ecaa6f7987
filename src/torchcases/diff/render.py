"""The changes between two releases, as text, Markdown and JSON."""

from collections.abc import Iterator
from itertools import groupby
from textwrap import indent
from typing import Any

from torchcases.browse.case_text import fix_diff
from torchcases.diff.changes import Change, Comparison, Side, next_sound
from torchcases.model.case import Entry, Expected
from torchcases.model.devices import BY_NAME
from torchcases.util.text import (
    count,
    markdown_block,
    markdown_code,
    markdown_text,
    printable,
    squeeze,
)

HEADINGS = {
    ("gained", True): "Silent bugs that you gain",
    ("changed", True): "Results that change silently",
    ("lost", True): "Silent bugs that you lose",
    ("gained", False): "Other bugs that you gain",
    ("changed", False): "Other behaviour that changes",
    ("lost", False): "Other bugs that you lose",
}
_WORDS = {"ok": "works", "wrong": "wrong result", "crash": "crashes", "hang": "hangs"}
_LONGEST_FIX = 10


def as_text(comparison: Comparison) -> str:
    blocks = ["\n".join([f"{_title(comparison)}: {_tally(comparison)}", *notes(comparison)])]
    for heading, changes in _sections(comparison):
        blocks.append(f"{heading}\n{'-' * len(heading)}")
        for change in changes:
            lines = [f"{name:<8} {text}" for name, text in _facts(change, comparison)]
            lines += ["Workaround:", indent(_short_fix(change), "  ")]
            head = f"{squeeze(change.case.title)} [{change.case.name}]"
            blocks.append("\n".join([head, indent("\n".join(lines), "  ")]))
    return printable("\n\n".join(blocks))


def as_markdown(comparison: Comparison) -> str:
    blocks = [f"# {_title(comparison)}", _tally(comparison)]
    blocks += map(markdown_text, notes(comparison))
    for heading, changes in _sections(comparison):
        blocks.append(f"## {heading}")
        for change in changes:
            facts = [f"- Case: {markdown_code(change.case.name)}"]
            facts += [f"- {name}: {markdown_text(t)}" for name, t in _facts(change, comparison)]
            blocks += [f"### {markdown_text(change.case.title)}", "\n".join(facts)]
            blocks += ["Workaround:", markdown_block(fix_diff(change.case), "diff")]
    return "\n\n".join(blocks)


def as_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "format": 1,
        "from": str(comparison.old.asked),
        "to": str(comparison.new.asked),
        "device": comparison.device,
        "compared": comparison.compared,
        "notes": notes(comparison),
        "unmeasured": [
            {
                "release": str(gap.side.asked),
                "cases": [case.name for case in gap.cases],
                "doubtful": [case.name for case in gap.doubtful],
            }
            for gap in comparison.gaps
        ],
        "changes": [
            {
                "case": change.case.name,
                "title": change.case.title,
                "change": change.direction,
                "silent": change.silent,
                "before": _entry_json(change.before),
                "after": _entry_json(change.after),
                "fixed_in": _fixed_in(change, comparison.device),
                "fix": fix_diff(change.case),
                "sources": list(change.case.sources),
            }
            for change in comparison.changes
        ],
    }


def notes(comparison: Comparison) -> list[str]:
    """What a reader must know before trusting the list."""
    found = []
    for gap in comparison.gaps:
        asked, stand_ins = gap.side.asked, " or ".join(map(str, gap.stand_ins))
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
    if BY_NAME[comparison.device].borrows:
        found.append("Only cases with a CUDA timeline of their own are compared.")
    return found


def _title(comparison: Comparison) -> str:
    return f"From torch {comparison.old.asked} to {comparison.new.asked} on {comparison.device}"


def _tally(comparison: Comparison) -> str:
    found = [change.direction for change in comparison.changes]
    among = f"among {count(comparison.compared, 'case')}"
    if not found:
        return f"No change {among}."
    text = (
        f"{count(found.count('gained'), 'bug')} gained, {found.count('lost')} lost and "
        f"{count(found.count('changed'), 'other change')}, {among}."
    )
    if reworded := found.count("reworded"):
        text += f" Left out: {count(reworded, 'reworded message')}."
    return text


def _sections(comparison: Comparison) -> Iterator[tuple[str, list[Change]]]:
    shown = (change for change in comparison.changes if change.direction != "reworded")
    for key, group in groupby(shown, lambda change: (change.direction, change.silent)):
        changes = list(group)
        yield f"{HEADINGS[key]} ({len(changes)})", changes


def _facts(change: Change, comparison: Comparison) -> list[tuple[str, str]]:
    def on(side: Side, entry: Entry | None) -> str:
        stand_in = side.stand_in(change.case, comparison.device)
        return describe_entry(entry) + (
            f" (measured on {stand_in})" if stand_in != side.asked else ""
        )

    after = on(comparison.new, change.after)
    if change.after and change.after.bug:
        fixed_in = _fixed_in(change, comparison.device)
        after += f"; fixed in {fixed_in}" if fixed_in else "; no fix is recorded"
    facts = [
        (str(comparison.old.asked), on(comparison.old, change.before)),
        (str(comparison.new.asked), after),
    ]
    if change.after and change.after.fixed != Expected():
        facts.append(("Beware", f"the workaround fails there too: {change.after.fixed.link}"))
    return facts + [("Source", squeeze(source)) for source in change.case.sources[:1]]


def describe_entry(entry: Entry | None) -> str:
    if entry is None:
        return "the case does not apply"
    error = ": ".join(filter(None, [entry.type or "an error", entry.message]))
    text = " or ".join(_WORDS.get(outcome, error) for outcome in entry.outcomes)
    text += f', and warns "{entry.warns}"' if entry.warns else ""
    text += " (reported, not measured)" if entry.reported else ""
    return squeeze(text)


def _fixed_in(change: Change, device: str) -> str | None:
    """The release that ends the bug on either side, the new side first."""
    bug = next((entry for entry in (change.after, change.before) if entry and entry.bug), None)
    sound = bug and next_sound(change.case.timeline(device), bug)
    return str(sound.since) if sound else None


def _short_fix(change: Change) -> str:
    lines = [line for line in fix_diff(change.case).split("\n")[2:] if line[:1] in ("-", "+")]
    lines = [f"{line[0]} {line[1:]}" for line in lines if line[1:].strip()]
    if len(lines) > _LONGEST_FIX:
        lines[_LONGEST_FIX - 1 :] = [f"... `torchcases show {change.case.name}` has the rest"]
    return "\n".join(lines)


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
