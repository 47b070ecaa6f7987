"""Gathering results from reports, whichever process made them, and closing the run with them."""

import os
from dataclasses import asdict, replace
from typing import Any

import pytest

from torchcases.errors import Error, Exit
from torchcases.model.results import BuildRecord, Result, Results, Run, build_from_json
from torchcases.plugin.builds import BUILDS
from torchcases.running.summary import one_for_each_group, summarise
from torchcases.util.text import printable

_MOST_REPEATS = 100  # variants that fail as another does


class ResultCollector:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._runs: dict[tuple[str, BuildRecord], Run] = {}
        self._unwritten: list[Error] = []
        self._reported = 0
        self.results = Results()

    @property
    def exit_code(self) -> Exit:
        code = self.results.exit_code
        return Exit.CANNOT_RUN if self._unwritten and code is Exit.OK else code

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._reported += report.when == "teardown"
        facts = getattr(report, "torchcases", None)
        if facts is None:
            if report.failed and "case.toml::" in report.nodeid:  # as when an xdist worker dies
                self.results.interrupted = True
        elif "bad_case" in facts:
            if facts["bad_case"] not in self.results.errors:  # cases share a catalogue
                self.results.errors.append(facts["bad_case"])
        else:
            self._run(facts).results += map(Result.from_json, facts["results"])

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        facts = getattr(report, "torchcases", None)
        # The summary states these once, so they stay out of pytest's list of failures.
        if facts is not None and report.failed and not facts.get("results"):
            return "could not run", "E", "COULD NOT RUN"
        return None

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        builds = self._config.stash[BUILDS]
        cut_short = self._reported < session.testscollected and not self._config.option.collectonly
        if exitstatus == pytest.ExitCode.INTERRUPTED or cut_short:
            self.results.interrupted = True
            for result in builds.unreported():
                self._run(builds.run_facts()).results.append(result)
        if builds.refusal:
            self.refuse(builds.refusal)
        if not self._config.option.collectonly:
            for path in self._config.option.json:
                try:
                    self.results.write(path)
                except Error as error:
                    self._unwritten.append(error)
        builds.release()
        surprises = [result for run in self.results.runs for result in run.surprises]
        if len(surprises) - len(one_for_each_group(surprises)) > _MOST_REPEATS:
            self._config.option.tbstyle = "no"  # the summary has a line for each group
        if exitstatus == pytest.ExitCode.OK and self.results.runs and self.exit_code:
            ran = any(run.ran for run in self.results.runs)
            session.exitstatus = (
                pytest.ExitCode.TESTS_FAILED if ran else pytest.ExitCode.NO_TESTS_COLLECTED
            )

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self._config.stash[BUILDS].refusal:
            return
        if self.results.runs or self.results.errors:
            terminalreporter.write_sep("=", "torchcases")
            terminalreporter.write_line(summarise(self.results))
            for name in ("PYTEST_ADDOPTS", "PYTEST_PLUGINS"):
                if value := os.environ.get(name):
                    note = f"{name}={value} applied to this run, and may have left cases out."
                    terminalreporter.write_line(printable(note), yellow=True)
        for error in self._unwritten:
            terminalreporter.write_line(printable(str(error)), red=True)

    def refuse(self, error: Error) -> None:
        """Note that no build could even be chosen, so that a results file says so too."""
        label = " ".join(self._config.option.torch + self._config.option.python) or "installed"
        run = self._config.stash[BUILDS].engine.new_run(label)
        self._run(asdict(replace(run, error=str(error))))

    def _run(self, facts: dict[str, Any]) -> Run:
        key = facts["label"], build_from_json(facts["build"])
        if key not in self._runs:
            self._runs[key] = replace(Run(**facts), build=key[1], results=[])
            self.results.runs.append(self._runs[key])
        run = self._runs[key]
        run.error = run.error or facts["error"]
        run.notes = tuple(dict.fromkeys([*run.notes, *facts["notes"]]))
        return run


COLLECTOR = pytest.StashKey[ResultCollector]()
