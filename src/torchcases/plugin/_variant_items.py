"""Variants as pytest's items: one for each case and API."""

from collections.abc import Iterator, Sequence
from typing import Any

import pytest

from torchcases._variants.question import Variant
from torchcases.errors import CannotRun
from torchcases.model.results import Result, Verdict, build_from_json
from torchcases.plugin.bench import BENCH
from torchcases.plugin.nodes import CaseItem
from torchcases.reports._variant_text import explain_variants


class VariantsItem(CaseItem):
    def __init__(self, *, variants: Sequence[Variant], **rest: Any) -> None:
        super().__init__(case=variants[0].question.case, script="repro", **rest)
        self.variants = variants
        self._results: list[Result] | CannotRun = []

    def runtest(self) -> None:
        bench = self.config.stash[BENCH]
        self._prepare()
        try:
            self._results = bench.results_of(self.variants)
        except CannotRun as error:
            self._results = error

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        facts = self.config.stash[BENCH].run_facts()
        results, self._results = self._results, []
        if isinstance(results, CannotRun):
            self._could_not_run(report, results)
            return facts
        strict = self.config.option.strict_wording
        if surprises := [r for r in results if r.verdict and r.verdict.fails(strict)]:
            build, flags = build_from_json(facts["build"]), self._rerun_flags()
            text = explain_variants(self.variants, surprises, build, facts["device"], flags)
            report.outcome, report.longrepr = "failed", text
        elif not any(result.observed for result in results):
            self._skip(report, results[0].reason if results else "no variant applies to this build")
        elif any(result.verdict is Verdict.KNOWN_BUG for result in results):
            report.outcome, report.wasxfail = "skipped", "known failures"
        return facts | {"results": [result.to_json() for result in results]}


def variant_items(
    parent: pytest.Collector, variants: Sequence[Variant], position: int, suffix: str
) -> Iterator[VariantsItem]:
    by_api: dict[str, list[Variant]] = {}
    for variant in variants:
        by_api.setdefault(variant.api.name, []).append(variant)
    for api, own in by_api.items():
        yield VariantsItem.from_parent(parent, name=f"{api}{suffix}", variants=own, at=position)
