"""Cases as pytest's collectors and items."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from torchcases.browse.variant_text import explain_variants
from torchcases.builds.build import Target
from torchcases.errors import CannotRun, FileError, UsageError, shown
from torchcases.model.case import SCRIPTS, Case
from torchcases.model.condition import CheckId
from torchcases.model.load import load_case
from torchcases.model.results import Result, Verdict, build_from_json
from torchcases.model.shard import unrecorded
from torchcases.model.suite import FILE, suite_of_cases
from torchcases.options import add_runner_options, changed_flags
from torchcases.plugin.builds import BUILDS
from torchcases.running.failure import explain_failure, rerun_command
from torchcases.util.text import printable
from torchcases.variants.load import has_variants
from torchcases.variants.question import Variant

# A tag is also a mark, for -m, unless pytest would act on a mark of that name.
_ACTIVE_MARKS = ("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings")
_TAGS = pytest.StashKey[set[str]]()
_FOLDERS = pytest.StashKey[dict[str, Path]]()


class CaseFolder(pytest.Directory):
    def collect(self) -> Iterator["CaseFile"]:
        yield CaseFile.from_parent(self, path=self.path / "case.toml")


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        from torchcases.plugin.nodes import variant_items  # which builds on this module

        try:
            case = load_case(self.path.parent)
            if problem := unrecorded(case):
                raise problem
            first = self.config.stash.setdefault(_FOLDERS, {}).setdefault(case.name, case.path)
            if first != case.path:
                raise FileError(case.path, f"has the same name as {shown(first)}. Rename one.")
            self._require_its_suite(case)
            variants, only_variants = self._variants(case)
        except FileError as error:
            # An item, because an error in collection would stop every other case from running.
            yield BadCase.from_parent(self, name="load", message=str(error))
            return
        for tag in case.tags:
            self._mark(tag)
        device = self.config.option.device
        for position, target in enumerate(self.config.stash[BUILDS].targets):
            suffix = f"[{target.label}-{device}]"
            for script in () if only_variants else SCRIPTS:
                name = script + suffix
                yield CaseItem.from_parent(self, name=name, case=case, script=script, at=position)
            yield from variant_items(self, variants, position, suffix)

    def _require_its_suite(self, case: Case) -> None:
        """A run has one set of packages, which the paths on its command line decide."""
        own, running = suite_of_cases(case.path), self.config.stash[BUILDS].suite
        if own != running and (suite := own or running):
            raise FileError(
                case.path,
                f"cannot share this run with other cases, since {shown(suite.root / FILE)} "
                f"applies to only some. Run {shown(suite.cases)} by itself.",
            )

    def _variants(self, case: Case) -> tuple[list[Variant], bool]:
        """Those to run, and whether they were named one by one."""
        builds = self.config.stash[BUILDS]
        ids = [name for name in self.config.option.variant if CheckId.named(name).case == case.name]
        try:
            if ids:
                return [builds.questions.named(case.path, name) for name in ids], True
        except UsageError as error:
            raise FileError(case.path, str(error)) from None
        if builds.engine.with_variants and has_variants(case):
            return list(builds.questions.of(case).variants.values()), False
        return [], False

    def _mark(self, tag: str) -> None:
        if tag in _ACTIVE_MARKS or not tag[0].isalpha() or set(tag) & set(":( "):
            return
        if tag not in (known := self.config.stash.setdefault(_TAGS, set())):
            known.add(tag)
            self.config.addinivalue_line("markers", f"{tag}: cases with this tag")
        self.add_marker(tag)


class Reported(pytest.Item):
    """An item that states its outcome rather than raising it, so no frame of ours is shown."""

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        """Fill in pytest's report, and return the facts for the collector."""
        raise NotImplementedError

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.parent.name} {self.name}"


class BadCase(Reported):
    def __init__(self, *, message: str, **rest: Any) -> None:
        super().__init__(**rest)
        self.message = message

    def runtest(self) -> None:
        """The fault was found on loading, and report() states it."""

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        report.outcome, report.longrepr = "failed", printable(self.message)
        return {"bad_case": self.message}


class CaseItem(Reported):
    variants: Sequence[Variant] = ()  # in place of a script

    def __init__(self, *, case: Case, script: str, at: int, **rest: Any) -> None:
        super().__init__(**rest)
        self.case, self.script, self.position = case, script, at
        self._outcome: Result | CannotRun | FileError | None = None
        self._first = False

    @property
    def target(self) -> Target:
        return self.config.stash[BUILDS].targets[self.position]

    def runtest(self) -> None:
        builds = self.config.stash[BUILDS]
        self._prepare()
        try:
            self._outcome = builds.result(self.case, self.script)
        except (CannotRun, FileError) as error:
            self._outcome = error

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        facts = self.config.stash[BUILDS].run_facts()
        result, self._outcome = self._outcome, None
        if isinstance(result, FileError):  # a script went missing during the run
            report.outcome, report.longrepr = "failed", printable(str(result))
            return {"bad_case": str(result)}
        if not isinstance(result, Result):
            self._could_not_run(report, result)
            return facts
        assert result.verdict is not None
        self.user_properties.append(("verdict", result.verdict.value))
        report.duration = result.observed.seconds if result.observed else 0.0
        if result.verdict is Verdict.SKIPPED:
            self._skip(report, result.reason)
        elif result.verdict is Verdict.KNOWN_BUG:
            report.outcome, report.wasxfail = "skipped", printable(f"known bug: {self.case.title}")
        elif result.verdict.fails(self.config.option.strict_wording):
            build = build_from_json(facts["build"])
            rerun = rerun_command(self.case, self._rerun_flags())
            text = explain_failure(self.case, result, build, facts["device"], rerun)
            report.outcome, report.longrepr = "failed", text
        return facts | {"results": [result.to_json()]}

    def _prepare(self) -> None:
        builds = self.config.stash[BUILDS]
        if not builds.is_on(self.target):
            self._first = True
            coming = self.session.items if builds.runs_ahead else [self]
            same = [i for i in coming if isinstance(i, CaseItem) and i.position == self.position]
            scripts = [(item.case, item.script) for item in same if not item.variants]
            builds.switch(self.target, scripts, [v for item in same for v in item.variants])

    def _could_not_run(self, report: pytest.TestReport, error: CannotRun | None) -> None:
        if self._first:
            report.outcome, report.longrepr = "failed", printable(str(error))
        else:
            self._skip(report, f"torch {self.target.label} could not be run")

    def _skip(self, report: pytest.TestReport, reason: str) -> None:
        report.outcome, report.longrepr = (
            "skipped",
            (str(self.path), 1, printable(f"Skipped: {reason}")),
        )

    def _rerun_flags(self) -> list[str]:
        options = self.config.option
        condition = self.config.stash[BUILDS].engine.settings.condition(options.device)
        own = changed_flags(options, add_runner_options)
        left_out = ("--discard", "--jobs", "--threads", "--env")
        flags = [*self.target.flags, *(flag for flag in own if not flag.startswith(left_out))]
        flags += condition.without_secrets().flags
        if options.as_nightly:
            flags.append("--as-nightly")
        if options.strict_wording:
            flags.append("--strict")
        if options.repeat > 1:
            flags.append(f"--repeat={options.repeat}")
        return flags


class VariantsItem(CaseItem):
    def __init__(self, *, variants: Sequence[Variant], **rest: Any) -> None:
        super().__init__(case=variants[0].question.case, script="repro", **rest)
        self.variants = variants
        self._results: list[Result] | CannotRun = []

    def runtest(self) -> None:
        builds = self.config.stash[BUILDS]
        self._prepare()
        try:
            self._results = builds.results_of(self.variants)
        except CannotRun as error:
            self._results = error

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        facts = self.config.stash[BUILDS].run_facts()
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
