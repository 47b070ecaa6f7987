"""Cases as pytest's collectors and items."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pytest

from torchcases.builds.build import Target
from torchcases.errors import CannotRun, FileError, UsageError, shown
from torchcases.model.case import Case
from torchcases.model.results import Result, Verdict, build_from_json
from torchcases.model.suite import FILE, suite_of_cases
from torchcases.options import add_runner_options, changed_flags
from torchcases.plugin.builds import BUILDS
from torchcases.running.failure import RunFlags, explain_surprises
from torchcases.running.selection import Request, select
from torchcases.util.text import printable
from torchcases.variants.question import Subject, Variant

# A tag is also a mark, for -m, unless pytest would act on a mark of that name.
_ACTIVE_MARKS = ("skip", "skipif", "xfail", "parametrize", "usefixtures", "filterwarnings")
_TAGS = pytest.StashKey[set[str]]()
_FOLDERS = pytest.StashKey[dict[str, Path]]()


class CaseFolder(pytest.Directory):
    def collect(self) -> Iterator["CaseFile"]:
        yield CaseFile.from_parent(self, path=self.path / "case.toml")


class CaseFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        builds, options = self.config.stash[BUILDS], self.config.option
        project, known_errors = builds.project, len(builds.project.errors)
        # The shard is taken after -k and -m, so that shares stay even.
        request = Request(options.variant, options.tag, builds.wants_variants)
        subjects: list[Subject] = []
        try:
            case = project.load(self.path.parent)
            first = self.config.stash.setdefault(_FOLDERS, {}).setdefault(case.name, case.path)
            if first != case.path:
                raise FileError(case.path, f"has the same name as {shown(first)}. Rename one.")
            self._require_its_suite(case)
            subjects = select(project, [case], request)
        except FileError as error:
            project.note(error)
        except UsageError as error:
            project.note(FileError(self.path.parent, str(error)))
        for problem in project.errors[known_errors:]:
            # An item, because an error in collection would stop every other case from running.
            yield BadCase.from_parent(self, name="load", message=str(problem))
        if subjects:
            yield from self._items(subjects)

    def _items(self, subjects: Sequence[Subject]) -> Iterator[pytest.Item]:
        """For each build, an item for each script, and one for the variants of each API."""
        case = subjects[0].case
        for tag in case.tags:
            self._mark(tag)
        by_api: dict[str, list[Variant]] = defaultdict(list)
        for variant in (each for each in subjects if isinstance(each, Variant)):
            by_api[variant.api.name].append(variant)
        for at, target in enumerate(self.config.stash[BUILDS].targets):
            suffix = f"[{target.label}-{self.config.option.device}]"
            for script in case.scripts if subjects[0] is case else ():
                yield CaseItem.from_parent(
                    self, name=script + suffix, subjects=[case], script=script, at=at
                )
            for api, variants in by_api.items():
                yield CaseItem.from_parent(
                    self, name=api + suffix, subjects=variants, script="repro", at=at
                )

    def _require_its_suite(self, case: Case) -> None:
        """A run has one set of packages, which the paths on its command line decide."""
        own, running = suite_of_cases(case.path), self.config.stash[BUILDS].suite
        if own != running and (suite := own or running):
            raise FileError(
                case.path,
                f"cannot share this run with other cases, since {shown(suite.root / FILE)} "
                f"applies to only some. Run {shown(suite.cases)} by itself.",
            )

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
    """One script of a case, or its variants of one API, on one build."""

    def __init__(self, *, subjects: Sequence[Subject], script: str, at: int, **rest: Any) -> None:
        super().__init__(**rest)
        self.subject, self.script, self.position = subjects[0], script, at
        self.variants = [each for each in subjects if isinstance(each, Variant)]
        self._outcome: list[Result] | CannotRun | FileError = []
        self._first = False

    @property
    def target(self) -> Target:
        return self.config.stash[BUILDS].targets[self.position]

    def runtest(self) -> None:
        builds = self.config.stash[BUILDS]
        if not builds.is_on(self.target):
            self._first = True
            coming = self.session.items if builds.runs_ahead else [self]
            same = [i for i in coming if isinstance(i, CaseItem) and i.position == self.position]
            scripts = [(item.subject.case, item.script) for item in same if not item.variants]
            builds.switch(self.target, scripts, [v for item in same for v in item.variants])
        try:
            if self.variants:
                self._outcome = builds.results_of(self.variants)
            else:
                self._outcome = [builds.result(self.subject.case, self.script)]
        except (CannotRun, FileError) as error:
            self._outcome = error

    def report(self, report: pytest.TestReport) -> dict[str, Any]:
        facts = self.config.stash[BUILDS].run_facts()
        results, self._outcome = self._outcome, []
        if isinstance(results, CannotRun) and not self._first:
            self._skip(report, f"torch {self.target.label} could not be run")
            return facts
        if not isinstance(results, list):
            report.outcome, report.longrepr = "failed", printable(str(results))
            # A FileError means that a script went missing during the run.
            return {"bad_case": str(results)} if isinstance(results, FileError) else facts
        if not self.variants:
            self.user_properties.append(("verdict", str(results[0].verdict)))
            report.duration = results[0].observed.seconds if results[0].observed else 0.0
        if surprises := [r for r in results if r.fails(self.config.option.strict_wording)]:
            build, subjects = build_from_json(facts["build"]), [self.subject, *self.variants]
            text = explain_surprises(
                subjects, surprises, build, facts["device"], self._rerun_flags()
            )
            report.outcome, report.longrepr = "failed", text
        elif not any(result.observed for result in results):
            self._skip(report, results[0].reason if results else "no variant applies to this build")
        elif any(result.verdict is Verdict.KNOWN_BUG for result in results):
            report.outcome = "skipped"
            report.wasxfail = printable(f"known bug: {self.subject.case.title}")
        return facts | {"results": [result.to_json() for result in results]}

    def _skip(self, report: pytest.TestReport, reason: str) -> None:
        report.outcome, report.longrepr = (
            "skipped",
            (str(self.path), 1, printable(f"Skipped: {reason}")),
        )

    def _rerun_flags(self) -> RunFlags:
        options = self.config.option
        condition = self.config.stash[BUILDS].engine.settings.condition(options.device)
        own = changed_flags(options, add_runner_options)
        left_out = ("--discard", "--jobs", "--threads", "--env")
        running = [flag for flag in own if not flag.startswith(left_out)]
        running += condition.without_secrets().flags
        flags = []
        if options.as_nightly:
            flags.append("--as-nightly")
        if options.strict_wording:
            flags.append("--strict")
        if options.repeat > 1:
            flags.append(f"--repeat={options.repeat}")
        return RunFlags(self.target.flags, running, flags)
