"""The page of bugs: those that are alive in the newest release, and regressions that went."""

from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from typing import NamedTuple

from torchcases.browse.case_text import affected
from torchcases.browse.pages import case_link
from torchcases.model.case import Case
from torchcases.model.devices import BY_NAME, CPU
from torchcases.model.timeline import Span, Timeline
from torchcases.model.versions import TorchVersion
from torchcases.util.text import markdown_code, markdown_link, markdown_text
from torchcases.variants.groups import apis_in_words
from torchcases.variants.history import describe
from torchcases.variants.question import Variant
from torchcases.variants.states import OK, REFUSES
from torchcases.variants.triage import Ruling

_SECTIONS = _TRAINING, _SILENT, _FATAL, _ERRORS, _CURIOSITIES, _REPORTED = (
    "Training goes wrong in silence",
    "Other silently wrong results",
    "Crashes and hangs",
    "Errors and warnings",
    "Curiosities, which real models hardly meet",
    "Only reported, and never measured",
)


class _LiveBug(NamedTuple):
    section: str
    cells: tuple[str, ...]


def bugs_page(cases: Sequence[Case], variants: Sequence[Variant], newest: TorchVersion) -> str:
    """It holds no count and is sorted by name, so that a new bug changes one line."""
    failing = [variant for variant in variants if variant.has_failure]
    alive = {
        case.name: bug
        for case in cases
        if not case.has_variants and (bug := _bug_of_case(case, newest))
    }
    bugs = [*(alive[name] for name in sorted(alive)), *_bugs_of_variants(failing, newest, alive)]
    lines = [
        f"# The bugs that are alive in torch {newest}",
        "",
        "From `torchcases list --variants --markdown > cases/BUGS.md`. All of it is on the CPU,",
        "unless CUDA is named. A bug may be older than the first release on which its case runs.",
        "The titles, the order and the rulings in [triage.toml](catalogue/triage.toml) are",
        "model-made.",
    ]
    for section in _SECTIONS:
        rows = [bug.cells for bug in bugs if bug.section == section]
        lines += _table(section, "", ("Bug", "Case", "Since", "Remedy", "Reports"), rows)
    lines += _table(
        "Regressions that came and went",
        f"Variants that were right, failed on some {_major(newest)}.x release, and then were right "
        "or refused.\n`torchcases list --variants` has the older ones, and `torchcases show 'ID'` "
        "prints a script.",
        ("Releases", "Failure", "Case, or a variant", "APIs"),
        _past_regressions(failing, newest),
    )
    return "\n".join(lines) + "\n"


def _table(
    heading: str, note: str, columns: Sequence[str], rows: Sequence[Sequence[str]]
) -> list[str]:
    if not rows:
        return []
    head, *body = (f"| {' | '.join(cells)} |" for cells in (columns, *rows))
    notes = [note, ""] if note else []
    return ["", f"## {heading}", "", *notes, head, "|---" * len(columns) + "|", *body]


def _bug_of_case(case: Case, newest: TorchVersion) -> _LiveBug | None:
    """What was measured comes before what was reported, and the CPU before a GPU."""
    timelines = map(case.own_or_borrowed, case.devices)
    live = [(each, span) for each in timelines if (span := each.at(newest)) and span.bug]
    if not live:
        return None
    timeline, span = min(live, key=lambda pair: (pair[1].reported, pair[0].device != CPU.name))
    since = _since(timeline, span)
    if span.reported:
        since += " (reported)"
    elif not timeline.was_measured(newest):
        since += f" (last measured on {span.last})"
    return _LiveBug(_section([span], case.impact), _cells(case, since))


def _bugs_of_variants(
    failing: Sequence[Variant], newest: TorchVersion, listed: Container[str]
) -> Iterator[_LiveBug]:
    """Those that no case shows on that release."""
    groups: dict[Hashable, list[tuple[Ruling, Variant, Span]]] = defaultdict(list)
    for variant in failing:
        span = variant.timeline(CPU.name).measured_at(newest)
        ruling = variant.ruling_on(newest)
        if span and span.bug and ruling and ruling.case_name not in listed:
            groups[ruling.bug].append((ruling, variant, span))
    for group in groups.values():
        ruling, example, span = min(group, key=lambda each: each[2].since)
        spans, name = [each[2] for each in group], markdown_code(example.name)
        if case := ruling.case:
            yield _LiveBug(_section(spans, case.impact), _cells(case, f"{span.since}, in {name}"))
        else:
            title, link = markdown_text(ruling.text), markdown_link(ruling.link)
            cells = title, f"None yet: see {name}", str(span.since), "", link
            yield _LiveBug(_section(spans, ""), cells)


def _section(spans: Sequence[Span], impact: str) -> str:
    if all(span.reported for span in spans):
        return _REPORTED
    if impact == "curiosity":
        return _CURIOSITIES
    if any(span.is_silent for span in spans):
        return _TRAINING if impact == "training" else _SILENT
    is_fatal = any({"crash", "hang"} & set(span.outcomes) for span in spans)
    return _FATAL if is_fatal else _ERRORS


def _since(timeline: Timeline, span: Span) -> str:
    device, since = BY_NAME[timeline.device], timeline.whole_bug(span).since
    return f"{device.label} {since}" if device.is_gpu else str(since)


def _cells(case: Case, since: str) -> tuple[str, ...]:
    reports = (
        markdown_link(source) + (" (closed)" if source in case.closed else "")
        for source in case.sources
    )
    title, remedy = markdown_text(case.title), markdown_text(case.remedy)
    return title, case_link(case), since, remedy, ", ".join(reports)


def _past_regressions(failing: Sequence[Variant], newest: TorchVersion) -> list[tuple[str, ...]]:
    """A row for each case, and one for the other variants that failed on the same releases."""
    groups: dict[str, list[tuple[Variant, Span, Case | None]]] = defaultdict(list)
    for variant in failing:
        for span in _regressions_that_went(variant.timeline(CPU.name)):
            is_dropped = variant.question.triage.is_dropped(variant.name, span.since)
            if _major(span.last) == _major(newest) and not is_dropped:
                case = variant.case_of_bug(span.last)
                groups[case.name if case else span.first_to_last].append((variant, span, case))
    rows = []
    for group in groups.values():
        example, first, case = group[0]
        cells = (
            affected(case) if case else first.first_to_last,
            describe({symptom for _, span, _ in group for symptom in span.symptoms}),
            case_link(case) if case else markdown_code(example.name),
            markdown_text(apis_in_words([variant.name for variant, _, _ in group])),
        )
        rows.append((max(span.last for _, span, _ in group), first.since, cells))
    return [cells for _, _, cells in sorted(rows, reverse=True)]


def _regressions_that_went(timeline: Timeline) -> list[Span]:
    right = [n for n, span in enumerate(timeline) if set(span.outcomes) <= {OK, REFUSES}]
    worked = [number for number in right if OK in timeline[number].outcomes]
    return [span for span in timeline.spans[worked[0] : right[-1]] if span.bug] if worked else []


def _major(version: TorchVersion) -> int:
    return version.release[0]
