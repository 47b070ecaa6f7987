"""What `list` and `show` print."""

from collections.abc import Iterator, Sequence

from torchcases.browse.bugs import bugs_page
from torchcases.browse.case_text import affected, describe_case, describe_span
from torchcases.browse.pages import markdown_index
from torchcases.model.case import Case
from torchcases.project import Project
from torchcases.util.text import printable, squeeze
from torchcases.variants.history import describe
from torchcases.variants.question import Subject, Variant
from torchcases.variants.states import ABSENT


def listing(
    project: Project, tags: Sequence[str], kind: str | None, *, variants: bool, markdown: bool
) -> str:
    cases = [case for case in project.tagged(tags) if kind in (None, case.kind)]
    if variants and markdown:
        return bugs_page(cases, project.variants(cases), project.matrix.latest)
    if markdown:
        return markdown_index(cases)
    if variants:
        lines = [f"{each.name}  {_history(each)}" for each in project.variants(cases)]
    else:
        width = max((len(case.name) for case in cases), default=0)
        lines = [f"{c.name:<{width}}  {squeeze(c.title)} [{_releases(c)}]" for c in cases]
    return "".join(printable(line) + "\n" for line in lines)


def _releases(case: Case) -> str:
    """A question's own script may pass on releases on which its variants fail."""
    return "a question: see list --variants" if case.has_variants else affected(case)


def show(subject: Subject, script: str | None) -> str:
    if isinstance(subject, Variant):
        text = script_with_heading(subject, script or "repro")
    else:
        text = subject.source(script) if script else describe_case(subject.case)
    return printable(text.rstrip("\n"))


def script_with_heading(subject: Subject, which: str = "repro") -> str:
    """Its comments say what it is and what it does on each release, for a bug report."""
    if isinstance(subject, Variant):
        comments = [subject.name, _history(subject), *_cases_of_bugs(subject)]
    else:
        comments = [f"{subject.name}: {subject.title}"]
        for device in subject.devices:
            comments += (f"{device} {s.when}: {describe_span(s)}" for s in subject.timeline(device))
    return "".join(f"# {squeeze(each)}\n" for each in comments) + subject.source(which)


def _cases_of_bugs(variant: Variant) -> Iterator[str]:
    for case in variant.cases_of_bugs:
        yield squeeze(f"Its bug on {affected(case)} is the case {case.name}. {case.remedy}")


def _history(variant: Variant) -> str:
    parts = []
    for timeline in variant.timelines:
        spans = (f"{span.first_to_last}: {describe(span.outcomes)}" for span in timeline)
        parts.append(f"{timeline.device} {', '.join(spans) or ABSENT}")
    return "; ".join(parts) or "not recorded"
