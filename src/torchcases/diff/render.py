"""The changes between two releases, as text and as Markdown."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from textwrap import fill, indent

from torchcases.diff.changes import Change, Comparison
from torchcases.diff.facts import (
    HEADINGS,
    describe_entry,
    notes,
    sources_of,
    states_of,
    variant_notes,
    variants_of,
    workaround_of,
)
from torchcases.diff.removals import by_package
from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME
from torchcases.model.matrix import AskedRelease
from torchcases.model.timeline import Entry, Expected
from torchcases.util.text import (
    count,
    markdown_block,
    markdown_code,
    markdown_text,
    printable,
    squeeze,
)
from torchcases.variants.groups import api_of, apis_in_words

_REMOVED = "Removed names and parameters"
_BREAKS = "Code that worked, and now raises an error"
_ENDED = "Cases that no longer apply"
_WIDTH = 100
_LONGEST_FIX = 10
_MOST_APIS = 25


def as_text(comparison: Comparison) -> str:
    blocks = ["\n".join([f"{_title(comparison)}: {_totals(comparison)}", *notes(comparison)])]
    blocks += _removal_blocks(comparison, markdown=False)
    for heading, changes in _sections(comparison):
        blocks.append(_heading(heading, markdown=False))
        if _needs_no_action(changes[0]):
            blocks.append(_in_a_line_each(changes, comparison, markdown=False))
            continue
        for change in changes:
            lines = [f"{name:<8} {text}" for name, text in _facts(change, comparison)]
            if workaround_of(change):
                lines += ["Workaround:", indent(_short_fix(change), "  ")]
            head = f"{squeeze(change.subject.title)} [{change.subject.name}]"
            blocks.append("\n".join([head, indent("\n".join(lines), "  ")]))
    return printable("\n\n".join([*blocks, *_variant_blocks(comparison, markdown=False)]))


def as_markdown(comparison: Comparison) -> str:
    blocks = [f"# {_title(comparison)}", _totals(comparison)]
    blocks += map(markdown_text, notes(comparison))
    blocks += _removal_blocks(comparison, markdown=True)
    for heading, changes in _sections(comparison):
        blocks.append(_heading(heading, markdown=True))
        if _needs_no_action(changes[0]):
            blocks.append(_in_a_line_each(changes, comparison, markdown=True))
            continue
        for change in changes:
            facts = [f"- Case: {markdown_code(change.subject.name)}"]
            facts += [f"- {name}: {markdown_text(t)}" for name, t in _facts(change, comparison)]
            blocks += [f"### {markdown_text(change.subject.title)}", "\n".join(facts)]
            if fix := workaround_of(change):
                blocks += ["Workaround:", markdown_block(fix, "diff")]
    return "\n\n".join([*blocks, *_variant_blocks(comparison, markdown=True)])


def _title(comparison: Comparison) -> str:
    return f"From torch {comparison.old.asked} to {comparison.new.asked} on {comparison.device}"


def _totals(comparison: Comparison) -> str:
    found = [change.direction for change in comparison.changes]
    among = f"among {count(comparison.compared, 'case')}"
    text = f"No change {among}."
    if found:
        text = (
            f"{count(found.count('gained'), 'bug')} gained, {found.count('lost')} lost and "
            f"{count(found.count('changed'), 'other change')}, {among}."
        )
    if removals := comparison.removals:
        text += f" Public names and parameters removed: {len(removals)}."
    if reworded := found.count("reworded"):
        text += f" Left out: {count(reworded, 'reworded message')}."
    return text


def _heading(text: str, *, markdown: bool) -> str:
    return f"## {text}" if markdown else f"{text}\n{'-' * len(text)}"


def _removal_blocks(comparison: Comparison, *, markdown: bool) -> Iterator[str]:
    if not comparison.removals:
        return
    code = markdown_code if markdown else str
    lines = []
    for package, (names, more) in by_package(comparison.removals).items():
        rest = f", and {more} more, which --json lists" if more else ""
        line = f"- {code(package)}: {', '.join(map(code, names))}{rest}"
        wrapped = fill(line, _WIDTH, subsequent_indent="    ", break_long_words=False)
        lines.append(line if markdown else wrapped)
    yield _heading(f"{_REMOVED} ({len(comparison.removals)})", markdown=markdown)
    yield "\n".join(lines)
    flags = f"--torch {comparison.old.asked} --to {comparison.new.asked}"
    yield f"`torchcases scan . {flags}` finds those that your code uses."


def _sections(comparison: Comparison) -> Iterator[tuple[str, list[Change]]]:
    """What breaks comes first, and what needs no action comes last."""
    shown = (change for change in comparison.changes if change.direction != "reworded")
    sections: dict[str, list[Change]] = defaultdict(list)
    for change in sorted(shown, key=lambda each: (not each.breaks, _needs_no_action(each))):
        sections[_section_of(change)].append(change)
    return ((f"{heading} ({len(changes)})", changes) for heading, changes in sections.items())


def _section_of(change: Change) -> str:
    if change.breaks:
        return _BREAKS
    return _ENDED if change.after is None else HEADINGS[change.direction, change.silent]


def _needs_no_action(change: Change) -> bool:
    return change.direction == "lost" or change.after is None


def _in_a_line_each(changes: Sequence[Change], comparison: Comparison, *, markdown: bool) -> str:
    lines = []
    for change in changes:
        line = f"{squeeze(change.subject.title)} [{change.subject.name}]"
        if change.after and change.after.outcomes != ("ok",):
            line += f": now {describe_entry(change.after, change.subject.case)}"
        if variants := variants_of(change, comparison):
            line += f". Also {_summary(variants)}"
        lines.append(f"- {markdown_text(line) if markdown else line}")
    return "\n".join(lines)


def _facts(change: Change, comparison: Comparison) -> list[tuple[str, str]]:
    def on(side: AskedRelease, entry: Entry | None) -> str:
        if (
            entry is None
            and change.timeline[0].reported
            and not change.timeline.has_ended(side.listed)
        ):
            return f"not known; it was first reported on {change.timeline[0].since}"
        stand_in = change.timeline.stand_in(side)
        where = [] if stand_in == side.asked else [str(stand_in)]
        if change.timeline.device != comparison.device:
            where.append(f"the {BY_NAME[change.timeline.device].label}")
        text = describe_entry(entry, change.subject.case)
        return f"{text} (measured on {', on '.join(where)})" if where else text

    after = on(comparison.new, change.after)
    if change.after and change.after.bug:
        after += f"; {change.timeline.outlook(change.after)}"
    facts = [
        (str(comparison.old.asked), on(comparison.old, change.before)),
        (str(comparison.new.asked), after),
    ]
    if change.after and change.after.fixed != Expected():
        facts.append(("Beware", f"the workaround fails there too: {change.after.fixed.link}"))
    if variants := variants_of(change, comparison):
        facts.append(("Variants", _summary(variants)))
    return facts + [("Source", squeeze(source)) for source in sources_of(change)[:1]]


def _short_fix(change: Change) -> str:
    lines = [line for line in workaround_of(change).split("\n")[2:] if line[:1] in ("-", "+")]
    lines = [f"{line[0]} {line[1:]}" for line in lines if line[1:].strip()]
    if len(lines) > _LONGEST_FIX:
        lines[_LONGEST_FIX - 1 :] = [f"... `torchcases show {change.subject.name}` has the rest"]
    return "\n".join(lines)


def _variant_blocks(comparison: Comparison, *, markdown: bool) -> Iterator[str]:
    yield from variant_notes(comparison)
    for direction, verb in (("gained", "start"), ("lost", "stop")):
        shown = {each.subject.name for each in comparison.changes if each.direction == direction}
        cases: dict[str, Case] = {}
        by_api: dict[str, list[Change]] = defaultdict(list)
        for change in (each for each in comparison.variant_changes if each.direction == direction):
            if (case := change.case_of_bug) is None:
                by_api[api_of(change.subject.name)].append(change)
            elif case.name not in shown:
                cases[case.name] = case
        lines = []
        for case in cases.values():
            summary = _summary(comparison.variants_of(case, direction))
            line = squeeze(f"{case.title} [{case.name}]: {summary}. {case.remedy}")
            lines.append(f"- {markdown_text(line) if markdown else line}")
        for api, (first, *more) in list(by_api.items())[:_MOST_APIS]:
            name = markdown_code(first.subject.name) if markdown else first.subject.name
            rest = f" (and {len(more)} more of {api})" if more else ""
            lines.append(f"- {name}: {', then '.join(states_of(first).values())}{rest}")
        if len(by_api) > _MOST_APIS:
            lines.append(f"- and {len(by_api) - _MOST_APIS} more APIs, which --json lists")
        if lines:
            yield _heading(f"Variants that {verb} failing", markdown=markdown)
            yield printable("\n".join(lines))


def _summary(variants: Sequence[Change]) -> str:
    apis = apis_in_words(change.subject.name for change in variants)
    courses = dict.fromkeys(", then ".join(states_of(change).values()) for change in variants)
    return f"{count(len(variants), 'variant')} of {apis} ({'; '.join(courses)})"
