"""Variants in words: for a failure, `list`, `diff`, `coverage` and the page of bugs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from torchcases.model.matrix import load_matrix
from torchcases.model.results import BuildRecord, Result
from torchcases.model.versions import TorchVersion
from torchcases.running.failure import explain_failure, rerun_command
from torchcases.util.text import count, markdown_code, markdown_text, printable
from torchcases.variants.groups import and_the_rest
from torchcases.variants.history import Range, describe
from torchcases.variants.load import VariantCase
from torchcases.variants.question import Variant
from torchcases.variants.states import ABSENT, FAILURES, OK, REFUSES
from torchcases.variants.triage import BUG, INTENDED, NO_REPORT, Ruling

_MOST_APIS = 25


class Shift(NamedTuple):
    """A variant that fails on just one of two releases."""

    variant: Variant
    change: str  # "gained" or "lost"
    before: str
    after: str


def explain_variants(
    variants: Sequence[Variant],
    surprises: Sequence[Result],
    build: BuildRecord,
    device: str,
    flags: Sequence[str],
) -> str:
    """The first surprise in full, and the names of the others."""
    first, *others = sorted(surprises, key=lambda r: not (r.observed and r.observed.fresh))
    case = VariantCase.of(next(v for v in variants if v.name == first.case))
    first = replace(first, reason=first.reason + and_the_rest([r.case for r in surprises]))
    text = explain_failure(case, first, build, device, rerun_command(case, flags))
    return text + "".join(printable(f"\n  also      {each.case}") for each in others)


def history_of(variant: Variant) -> str:
    if variant.history is None:
        return "not recorded"
    parts = (
        f"{device} {', '.join(str(each) for each in ranges if ABSENT not in each.states) or ABSENT}"
        for device, ranges in variant.history.ranges.items()
    )
    return "; ".join(parts)


def shifts(
    variants: Iterable[Variant], old: TorchVersion, new: TorchVersion, device: str
) -> list[Shift]:
    """Only between releases on which it applies, and was measured."""
    found = []
    for variant in variants:
        if not variant.history:
            continue
        before, after = (variant.history.measured(device, version) for version in (old, new))
        if before and after and ABSENT not in before | after:
            was, now = (not FAILURES.isdisjoint(states) for states in (before, after))
            if was != now and not _is_intended(variant):
                change = "gained" if now else "lost"
                found.append(Shift(variant, change, describe(before), describe(after)))
    return found


def describe_shifts(found: Sequence[Shift], *, markdown: bool) -> str:
    blocks = []
    for change, verb in (("gained", "start"), ("lost", "stop")):
        by_api: dict[str, list[Shift]] = defaultdict(list)
        for shift in (each for each in found if each.change == change):
            by_api[shift.variant.api.name].append(shift)
        lines = []
        for api, (first, *more) in list(by_api.items())[:_MOST_APIS]:
            name = markdown_code(first.variant.name) if markdown else first.variant.name
            rest = f" (and {len(more)} more of {api})" if more else ""
            lines.append(f"- {name}: {first.before}, then {first.after}{rest}")
        if len(by_api) > _MOST_APIS:
            lines.append(f"- and {len(by_api) - _MOST_APIS} more APIs, which --json lists")
        if lines:
            heading = f"Variants that {verb} failing"
            blocks += [f"## {heading}" if markdown else f"{heading}\n{'-' * len(heading)}"]
            blocks.append("\n".join(lines))
    return printable("\n\n".join(blocks))


def bugs_page(variants: Sequence[Variant]) -> str:
    newest = max(load_matrix().releases)
    alive: dict[Ruling, list[Variant]] = defaultdict(list)
    gone: dict[tuple[Range, str], list[Variant]] = defaultdict(list)
    for variant in variants:
        ruling = variant.question.triage.ruling_on(variant.name)
        states = variant.history and variant.history.measured("cpu", newest)
        if states and states & FAILURES and ruling and ruling.kind == BUG:
            alive[ruling].append(variant)
        elif not _is_intended(variant):
            for each in _regressions_that_went(variant):
                if not variant.question.triage.is_dropped(variant.name, each.first):
                    gone[each, variant.question.case.name].append(variant)
    lines = [
        "# What the variants have found",
        "",
        "From `torchcases list --variants --markdown > cases/BUGS.md`. All of it is on the CPU.",
        "`torchcases show 'ID'` prints an example as a standalone script.",
        "",
        f"## Alive in {newest}",
        "",
        "The titles and the rulings are model-made, in [triage.toml](catalogue/triage.toml).",
        "",
        "| Bug | Example | Fails since | Variants | Upstream |",
        "|---|---|---|---|---|",
    ]
    for ruling, (first, *more) in alive.items():
        assert first.history
        since = first.history.ranges["cpu"][-1].first
        link = NO_REPORT if ruling.link == NO_REPORT else f"<{ruling.link}>"
        example = markdown_code(first.name)
        lines.append(
            f"| {markdown_text(ruling.text)} | {example} | {since} | {len(more) + 1} | {link} |"
        )
    lines += [
        "",
        "## Regressions that came and went",
        "",
        "Each was right, then failed, and then was right or refused. They are not triaged.",
        "",
        "| Releases | Failure | Example | APIs |",
        "|---|---|---|---|",
    ]
    for (span, _), own in sorted(
        gone.items(), key=lambda pair: _newest_last(*pair[0]), reverse=True
    ):
        apis = list(dict.fromkeys(variant.api.name for variant in own))
        shown = ", ".join(apis[:6]) + (f" and {len(apis) - 6} more" if len(apis) > 6 else "")
        example = markdown_code(own[0].name)
        lines.append(
            f"| {span.releases} | {describe(span.states)} | {example} | {markdown_text(shown)} |"
        )
    return "\n".join(lines) + "\n"


def _newest_last(span: Range, case: str) -> tuple[TorchVersion, TorchVersion, str, str]:
    return span.last, span.first, describe(span.states), case


def describe_coverage(
    version: str, status: Mapping[str, str], applying: Sequence[Variant], *, by_api: bool
) -> str:
    """`status` says of each public routine whether it is "covered", "excluded" or "lacking"."""
    namespaces: dict[str, Counter[str]] = defaultdict(Counter)
    for name, word in status.items():
        namespaces[name.rpartition(".")[0]][word] += 1
    namespaces["all"] = Counter(status.values())
    lines = [f"{f'torch {version}':<24} {'covered':>8} {'excluded':>8} {'lacking':>8}"]
    lines += (
        f"{name:<24} {tally['covered']:>8} {tally['excluded']:>8} {tally['lacking']:>8}"
        for name, tally in namespaces.items()
    )
    questions: dict[str, list[str]] = defaultdict(list)
    for variant in applying:
        questions[variant.question.case.name].append(variant.api.name)
    questions["all"] = [variant.api.name for variant in applying]
    width = max(map(len, questions))
    lines += ["", f"{'question':<{width}} {'APIs':>8} {'variants':>8}"]
    lines += (f"{name:<{width}} {len(set(a)):>8} {len(a):>8}" for name, a in questions.items())
    if by_api:
        tally = Counter(questions["all"])
        lines.append("")
        lines += (
            f"{name}: {word}, {count(tally[name], 'variant')}" for name, word in status.items()
        )
    if lacking := [name for name, word in status.items() if word == "lacking"]:
        lines += ["", f"Neither in the catalogue nor excluded: {', '.join(lacking)}"]
    return printable("\n".join(lines))


def _is_intended(variant: Variant) -> bool:
    ruling = variant.question.triage.ruling_on(variant.name)
    return ruling is not None and ruling.kind == INTENDED


def _regressions_that_went(variant: Variant) -> Iterator[Range]:
    ranges = variant.history.ranges.get("cpu", ()) if variant.history else ()
    right = [number for number, each in enumerate(ranges) if each.states <= {OK, REFUSES}]
    worked = [number for number in right if OK in ranges[number].states]
    if worked:
        yield from (each for each in ranges[worked[0] : right[-1]] if each.states & FAILURES)
