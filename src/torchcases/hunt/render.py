"""A hunt's report, as text."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from torchcases.hunt.findings import VERDICTS, HuntFinding
from torchcases.hunt.results import HuntReport
from torchcases.model.results import Verdict
from torchcases.util.text import count, printable

_MOST_APIS = 6
_WIDTH = 96


def as_text(report: HuntReport, *, strict: bool, with_scripts: bool) -> str:
    """A finding that does not fail gets a line at most."""
    lines = []
    for finding in report.failing(strict=strict):
        lines += [*_in_full(finding, report, with_scripts), ""]
    passing = [each for each in report.worst_first() if not each.fails(strict)]
    if passing:
        lines += ["These do not fail:", *_in_brief(passing), ""]
    return printable("\n".join([*lines, _summary(report)]))


def in_a_line(finding: HuntFinding) -> str:
    return f"{finding.verdict} {finding.id}: {_some(finding.apis)} ({finding.when})"


def _in_brief(findings: Sequence[HuntFinding]) -> Iterator[str]:
    """A line for each, but one list for those that are `reworded` for one reason."""
    alike = defaultdict(list)
    for finding in findings:
        if finding.verdict is Verdict.REWORDED and finding.reason:
            alike[finding.reason].append(finding.id)
        else:
            yield f"  {in_a_line(finding)}"
    for reason, names in alike.items():
        text = f"{Verdict.REWORDED}, since {reason}: {', '.join(names)}"
        first, *rest = textwrap.wrap(text, _WIDTH, break_on_hyphens=False)
        yield from (f"  {first}", *(f"    {line}" for line in rest))


def _in_full(finding: HuntFinding, report: HuntReport, with_script: bool) -> Iterator[str]:
    yield f"{finding.verdict} {finding.id}: {_some(finding.apis)}"
    yield f"  with {finding.when}"
    yield f"  good, {report.good_label}: {finding.good}"
    yield f"  bad, {report.bad_label}: {finding.bad}"
    if finding.reason:
        yield f"  {finding.reason}"
    if with_script:
        yield from ("", *(f"    {line}".rstrip() for line in finding.script.splitlines()))


def _summary(report: HuntReport) -> str:
    verdicts = Counter(each.verdict for each in report.findings)
    found = ", ".join(f"{verdicts[each]} {each}" for each in VERDICTS if verdicts[each])
    text = (
        f"{report.draws:,} draws of {count(report.subjects, 'subject')}, of which both builds "
        f"refused {report.refused:,}. Findings: {found or 'none'}."
    )
    if report.unconfirmed:
        others = count(len(report.unconfirmed), "other difference")
        text += f" {others} did not come again in a script."
    return text


def _some(names: Sequence[str]) -> str:
    rest = f" and {len(names) - _MOST_APIS} more" if len(names) > _MOST_APIS else ""
    return ", ".join(names[:_MOST_APIS]) + rest
