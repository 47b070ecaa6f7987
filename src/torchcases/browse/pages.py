"""The Markdown pages beside the cases: their index, and the bugs that the variants found.

The index holds no count, and may lack new cases, so that adding a case need not touch it.
"""

from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import quote

from torchcases.browse.case_text import affected
from torchcases.model.case import Case
from torchcases.model.devices import CPU
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.util.text import markdown_code, markdown_link, markdown_text
from torchcases.variants.history import describe
from torchcases.variants.question import Variant
from torchcases.variants.states import OK, REFUSES
from torchcases.variants.triage import Ruling


def markdown_index(cases: Sequence[Case]) -> str:
    lines = [
        "# The cases",
        "",
        "From `torchcases list --markdown > cases/README.md`. The newest cases may be missing,",
        "since adding one leaves this page alone: `torchcases list` has them all.",
        "Releases are those on which the problem shows: on the CPU, unless CUDA is named.",
        "",
        "| Case | Symptom | Kind | Affected releases |",
        "|---|---|---|---|",
        *map(_row, cases),
    ]
    return "\n".join(lines) + "\n"


def first_false_row(text: str, cases: Sequence[Case]) -> int | None:
    """The line of an index that misstates a case, or lists one that is gone."""
    rows = set(map(_row, cases))
    lines = enumerate(text.split("\n"), 1)
    return next((n for n, line in lines if line.startswith("| [") and line not in rows), None)


def _row(case: Case) -> str:
    link = f"[{markdown_text(case.name)}]({quote(case.name)})"
    return f"| {link} | {markdown_text(case.title)} | {case.kind} | {affected(case)} |"


# Its last and first release, its states, its case, and its releases in words.
_PastFailure = tuple[TorchVersion, TorchVersion, str, str, str]


def bugs_page(variants: Sequence[Variant], newest: TorchVersion) -> str:
    alive: dict[Ruling, list[Variant]] = defaultdict(list)
    gone: dict[_PastFailure, list[Variant]] = defaultdict(list)
    for variant in variants:
        timeline = variant.timeline(CPU.name)
        if (today := timeline.measured_at(newest)) and today.bug and variant.ruling:
            alive[variant.ruling].append(variant)
            continue
        for span in _regressions_that_went(timeline):
            if not variant.question.triage.is_dropped(variant.name, span.since):
                failure = describe(span.outcomes)
                key = span.last, span.since, failure, variant.case.name, span.first_to_last
                gone[key].append(variant)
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
        since = first.timeline(CPU.name)[-1].since
        link = markdown_link(ruling.link)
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
    for (_, _, failure, _, releases), own in sorted(gone.items(), reverse=True):
        apis = list(dict.fromkeys(variant.api.name for variant in own))
        shown = ", ".join(apis[:6]) + (f" and {len(apis) - 6} more" if len(apis) > 6 else "")
        example = markdown_code(own[0].name)
        lines.append(f"| {releases} | {failure} | {example} | {markdown_text(shown)} |")
    return "\n".join(lines) + "\n"


def _regressions_that_went(timeline: Timeline) -> list[Span]:
    right = [n for n, span in enumerate(timeline) if set(span.outcomes) <= {OK, REFUSES}]
    worked = [number for number in right if OK in timeline[number].outcomes]
    return [span for span in timeline.spans[worked[0] : right[-1]] if span.bug] if worked else []
