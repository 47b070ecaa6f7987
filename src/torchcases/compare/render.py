"""A comparison as text."""

import shlex
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from torchcases.compare.results import (
    LOSS,
    OUTPUT,
    TEST,
    Cost,
    Located,
    ProgramComparison,
    ProgramDifference,
)
from torchcases.engine.usage import RUNS, Figures
from torchcases.util.text import count, printable

_MOST_PLACES = 4
_MOST_OPERANDS = 6
_WIDTH = 100
_TITLES = {
    "value": "gives other numbers",
    "gradient": "gives another gradient",
    "input": "leaves other values in a tensor that it was given",
    "dtype": "gives another type",
    "shape": "gives another shape",
    "raises": "raises an error",
    "crash": "crashes",
    "hang": "hangs",
}


def as_text(report: ProgramComparison, labels: tuple[str, str], *, has_out: bool) -> str:
    kinds = [list(same) for _, same in groupby(report.differences, lambda each: each.id)]
    blocks = [[_headline(report, len(kinds), labels)]]
    blocks += [list(_difference(same, labels, has_out)) for same in kinds]
    blocks.append(list(_not_compared(report)))
    blocks.append([*report.notes, *_costs(report, labels)])
    if not has_out and any(each.script for each in report.differences):
        blocks.append(["Add --out DIR for a short script of each, which `bisect` takes as it is."])
    return printable("\n\n".join("\n".join(map(_wrapped, lines)) for lines in blocks if lines))


def _wrapped(line: str) -> str:
    indent = " " * (len(line) - len(line.lstrip()) + 2) if line.startswith(" ") else ""
    if "\n" in line:
        return line
    return textwrap.fill(
        line, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )


def _headline(report: ProgramComparison, kinds: int, labels: tuple[str, str]) -> str:
    if kinds:
        verdict = f"{count(kinds, 'difference')} from {labels[0]} to {labels[1]}"
    elif report.not_compared or not report.is_complete:
        verdict = f"No difference from {labels[0]} to {labels[1]} in the part that was compared"
    else:
        verdict = f"The same on {labels[0]} and {labels[1]}"
    scope = f"{count(report.calls, 'call')} from {count(report.lines, 'line')}"
    if report.steps:
        scope += f", over {'the first ' if report.is_cut_off else ''}{count(report.steps, 'step')}"
    return f"{verdict}: {scope}."


def _difference(
    same: Sequence[ProgramDifference], labels: tuple[str, str], has_out: bool
) -> Iterator[str]:
    first = same[0]
    if first.change == TEST:
        yield f"{first.reason} fails"
        yield f"  {labels[1]}: {first.bad}"
        return
    if first.change in (LOSS, OUTPUT):
        yield f"The {first.change} differs"
    else:
        yield f"{first.api or 'The program'} {_TITLES[first.change]}"
    yield from _places(same, f"{first.api} " if first.change in (LOSS, OUTPUT) else "")
    if first.operands:
        more = len(first.operands) - _MOST_OPERANDS
        listed = [*first.operands[:_MOST_OPERANDS], *([f"{more} more"] if more > 0 else [])]
        yield f"  with {'; '.join(listed)}"
    yield f"  {labels[0]}: {first.good}"
    yield f"  {labels[1]}: {first.bad}"
    if first.reason:
        yield f"  {first.reason}"
    for case in () if first.explanation else first.cases:
        yield f"  may be known: torchcases show {shlex.quote(case)}"
    if first.script and has_out:
        yield f"  script: {first.id}.py"
    if first.explanation:
        yield f"\n{textwrap.indent(first.explanation, '  ')}"


def _places(same: Sequence[Located], what: str = "") -> Iterator[str]:
    places = [each.where for each in same if each.file]
    yield from (f"  {what}at {each}" for each in places[:_MOST_PLACES])
    if len(places) > _MOST_PLACES:
        yield f"  and at {count(len(places) - _MOST_PLACES, 'more line')}"


def _not_compared(report: ProgramComparison) -> Iterator[str]:
    ordered = sorted(report.not_compared, key=lambda e: (e.what, e.reason, e.file, e.line or 0))
    for (what, reason), same in groupby(ordered, lambda each: (each.what, each.reason)):
        yield f"Not compared: {what}, since {reason}."
        yield from _places(list(same))


def _costs(report: ProgramComparison, labels: tuple[str, str]) -> Iterator[str]:
    if not (report.seconds and report.peak_mib):
        return
    yield _cost("Time without imports", report.seconds, "s", 2, ("slower", "faster"))
    for calls in report.slower:
        yield f"  {calls.api} at {calls.where}: {calls.good:.2f} s, then {calls.bad:.2f} s"
    yield _cost("Peak memory", report.peak_mib, "MiB", 0, ("more", "less"))
    makers = report.good.origin, report.bad.origin
    if makers[0] != makers[1]:
        yield (
            f"{labels[0]} is from {makers[0]} and {labels[1]} from {makers[1]}. Their libraries "
            "differ, so time and memory say little of the releases themselves."
        )


def _cost(title: str, cost: Cost, unit: str, digits: int, words: tuple[str, str]) -> str:
    verdicts = {
        "more": words[0],
        "less": words[1],
        "same": "within the spread",
        "unknown": f"it takes {RUNS} runs to tell",
    }
    good, bad = (Figures(each).describe(unit, digits) for each in (cost.good, cost.bad))
    return f"{title}: {cost.ratio:.2f} times, {verdicts[cost.verdict]} ({good}, then {bad})."
