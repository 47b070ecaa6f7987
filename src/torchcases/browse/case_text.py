"""A case in words."""

import textwrap

from torchcases.model.case import DEVICES, Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.timeline import Expected, Span, joined
from torchcases.model.versions import in_words
from torchcases.util.text import squeeze


def affected_spans(case: Case, device: str) -> list[Span]:
    """Where the case's problem shows. For a bug, an error that rightly refuses does not count."""
    all_spans = case.timeline(device)
    if bugs := [span for span in all_spans if span.bug]:
        return bugs
    if case.kind == "framework-bug":
        return []
    return [span for span in all_spans if span.outcomes != ("ok",) or span.warns]


def affected(case: Case) -> str:
    """The releases on which the problem shows, such as `1.6.0 to 2.11.0`."""
    parts = []
    for device in DEVICES:
        merged = joined(affected_spans(case, device))
        if text := ", ".join(span.when for span in merged):
            reported = " (reported)" if any(span.reported for span in merged) else ""
            label = f"{BY_NAME[device].label} " if BY_NAME[device].is_gpu else ""
            parts.append(f"{label}{text}{reported}")
    return "; ".join(parts) or "none recorded"


def wrap(text: str, width: int = 96) -> str:
    paragraphs = (" ".join(part.split()) for part in text.split("\n\n"))
    return "\n\n".join(textwrap.fill(part, width, break_long_words=False) for part in paragraphs)


def describe_span(span: Span) -> str:
    text = span.describe()
    if span.reported:
        text += " [reported, not measured]"
    if span.fixed != Expected():
        text += f"; fixed.py {span.fixed.describe()}: {span.fixed.link}"
    return text


def timeline_lines(case: Case) -> list[str]:
    lines = []
    if case.has_variants:
        lines.append("Of this script alone. `torchcases list --variants` has its variants'.")
    for device in case.devices:
        found = case.timeline(device)
        borrowed = any(map(case.timeline, BY_NAME[device].borrows))
        missing = "never measured; judged by the CPU's kinds of outcome" if borrowed else "none yet"
        lines.append(f"On {device}:" if found else f"On {device}: {missing}")
        for span in found:
            lines.append(f"  {span.when:<18} {describe_span(span)}")
    if (on_cpu := case.timeline(CPU.name)) and (
        before := [v for v in case.matrix.releases if v < on_cpu[0].since and not on_cpu.knows(v)]
    ):
        lines.append(f"Before that, not measured on {in_words(before)}")
    if case.also_measured:
        patches = ", ".join(map(str, case.also_measured))
        lines.append(f"Also measured on the CPU on these patch releases: {patches}")
    if case.until:
        lines.append(f"No longer applies from {case.until}")
    return lines


def describe_case(case: Case) -> str:
    facts = [case.name, "guard" if case.is_guard else "", case.kind, ", ".join(case.tags)]
    facts += [f"needs {', '.join(case.needs)}"] if case.needs else []
    source, fix = "Source", "The fix"
    if case.has_variants:
        source, fix = "Prompted by", "The control, which is no workaround for a variant's bug"
    blocks = [
        f"{case.title}\n{' | '.join(filter(None, facts))}",
        wrap(case.explanation),
        "\n".join(f"Also worded as: {squeeze(text)}" for text in case.wordings),
        "\n".join(f"{source}: {each}" for each in case.sources),
        "\n".join(timeline_lines(case)),
        "repro.py:\n" + textwrap.indent(case.source("repro").rstrip(), "  "),
    ]
    if not case.is_guard:
        blocks.append(f"{fix}:\n" + textwrap.indent(case.fix_diff(), "  "))
    return "\n\n".join(filter(None, blocks))
