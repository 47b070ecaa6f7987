"""One line of a report for each group of variants, however many fail."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from torchcases.errors import FileError
from torchcases.model.case import Case
from torchcases.model.condition import CheckId
from torchcases.model.results import Result, Run
from torchcases.report.history import RunResult
from torchcases.variants.groups import and_the_rest, api_of, grouped
from torchcases.variants.load import Questions, VariantCase

if TYPE_CHECKING:
    from torchcases.report.comparison import LostCheck, Surprise


def one_for_each_group(results: Sequence[Result]) -> list[Result]:
    """Each is one that was confirmed, if any was, and its reason tells of the rest."""
    return [_leader(group) for group in grouped(results, lambda r: r.case, lambda r: r.verdict)]


def group_findings(findings: Sequence["Surprise"]) -> list["Surprise"]:
    found = []
    for group in grouped(
        findings, lambda f: f.key.case, lambda f: (f.key.job, f.first_bad.result.verdict)
    ):
        leader = _leader([finding.now.result for finding in group])
        first = next(finding for finding in group if finding.key.case == leader.case)
        if others := tuple(finding.key.case for finding in group if finding is not first):
            first = replace(first, now=RunResult(first.now.run, leader), others=others)
        found.append(first)
    return found


def group_gaps(gaps: Sequence["LostCheck"]) -> list["LostCheck"]:
    return [
        replace(group[0], reason=group[0].reason + and_the_rest([gap.key.case for gap in group]))
        for group in grouped(gaps, lambda gap: gap.key.case, lambda gap: (gap.key.job, gap.reason))
    ]


def find_case(cases: Mapping[str, Case], name: str, questions: Questions) -> Case | None:
    """A case, or a variant in the form of one."""
    check = CheckId.named(name)
    if not check.variant or check.case not in cases:
        return cases.get(name)
    try:
        variant = questions.find(cases[check.case], check.variant)
    except FileError:
        return None
    return VariantCase.of(variant) if variant else None


def plain_results(run: Run) -> list[Result]:
    return [result for result in run.results if not CheckId.named(result.case).variant]


def _leader(group: Sequence[Result]) -> Result:
    confirmed = (r for r in group if api_of(r.case) and r.observed and r.observed.fresh)
    first = next(confirmed, group[0])
    return replace(first, reason=first.reason + and_the_rest([r.case for r in group]))
